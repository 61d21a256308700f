"""What `benchmark` returns."""

import html
import warnings
from os import PathLike, fspath
from pathlib import Path

import pandas as pd

from harness.analysis.comparison import comparisons
from harness.analysis.rows import LEVELS, rows
from harness.errors import InputError, unknown
from harness.results import record
from harness.results.files import write_atomically
from harness.results.workspace import Workspace, workspace_path
from harness.wording.verdict import verdict

_GLANCE = (
    "dataset",
    "label",
    "status",
    "error",
    "error_low",
    "error_high",
    "rmse",
    "rmse_low",
    "rmse_high",
)


class Study:
    """The Results of a Study. It shows as the verdict and a short table."""

    def __init__(self, study: record.StudyRecord, results: list[record.Result]) -> None:
        self._record, self._results = study, results

    @staticmethod
    def load(workspace: str | PathLike[str] | None = None, study: str | None = None) -> "Study":
        """A saved Study, with the command's defaults: `outputs`, and the Study last run."""
        home = Workspace(workspace_path(fspath(workspace or "")), warnings.warn)
        found = home.studies.find(study)
        if not (results := home.results(found)):
            raise InputError(f"No Cell of the study '{found.name}' has ended yet.")
        return Study(found, results)

    def table(self, level: str = "cell") -> pd.DataFrame:
        """What the `results` command prints: a row per cell, fold, prediction, comparison,
        feature or size."""
        if level not in LEVELS:
            raise unknown("level", level, LEVELS)
        return pd.DataFrame(rows(self._results, level, self._record.reading_options))

    def verdict(self) -> str:
        """Which SVM to use and whether it beats the tree, in a few lines."""
        return "\n".join(verdict(comparisons(self._results, self._record.reading_options)))

    def report(self, path: str | PathLike[str]) -> Path:
        """Writes the report, one self-contained HTML file, and returns its path."""
        from harness.report.page import render_report  # seaborn takes a second to import

        file = Path(path).expanduser()
        write_atomically(file, render_report(self._record, self._results).encode())
        return file

    def __repr__(self) -> str:
        return f"{self._glance().to_string(index=False, na_rep='')}\n\n{self.verdict()}"

    def _repr_html_(self) -> str:
        table = self._glance().to_html(index=False, na_rep="", border=0)
        return f"<p>{'<br>'.join(map(html.escape, self.verdict().splitlines()))}</p>\n{table}"

    def _glance(self) -> pd.DataFrame:
        table = self.table()
        columns = dict.fromkeys([*_GLANCE, *table["metric"], "n_support", "n_leaves"])
        return table[list(columns)].dropna(axis="columns", how="all").round(3)
