"""The `results` command."""

import json
import sys
from typing import Any

from harness.analysis.rows import LEVELS, rows
from harness.cli.arguments import open_workspace, workspace_parser
from harness.console import note, print_table
from harness.phrases import amount, assignments
from harness.report.spreadsheet import write_csv
from harness.scoring.metrics import METRICS

# What fits a terminal: text columns, then numbers. CSV and JSON have every column.
_TABLE_COLUMNS = {
    "cell": (
        ["dataset", "label", "status", "cell_id"],
        ["error", "error_low", "error_high", "n_support", "n_leaves", "search_seconds"],
    ),
    "fold": (["dataset", "label", "params"], ["repeat", "fold", "error", "n_support", "n_leaves"]),
    "prediction": (["cell_id", "truth", "prediction"], ["repeat", "fold", "row"]),
    "feature": (
        ["cell_id", "label", "feature"],
        ["importance", "importance_low", "importance_high", "selected_share", "kernel_share"],
    ),
    "size": (["cell_id", "label"], ["n_train", "score", "score_low", "score_high"]),
    "comparison": (
        ["label", "against", "verdict"],
        ["score", "against_score", "difference", "difference_low", "difference_high", "p"],
    ),
}
_ASKED_FOR_BY = {"feature": "importance=true or reduce=anova", "size": "learning_curve=true"}


def main(arguments: list[str]) -> int:
    parser = workspace_parser("results", study=True)
    parser.add_argument("--level", choices=list(LEVELS), default="cell")
    parser.add_argument("--format", choices=["table", "csv", "json"], default="table")
    options = parser.parse_args(arguments)
    workspace = open_workspace(options.workspace)
    study = workspace.studies.find(options.study)
    results = workspace.results(study)
    if missing := len(study.cell_ids) - len(results):
        note(f"{missing} of the study's {len(study.cell_ids)} Cells have no Result yet.")

    table = rows(results, options.level, study.reading_options)
    if not table and options.level in _ASKED_FOR_BY:
        note(f"No Cell of the study has these rows. Run it with {_ASKED_FOR_BY[options.level]}.")
    if options.format == "json":
        print(json.dumps(table, indent=2))
    elif options.format == "csv":
        write_csv(sys.stdout, [*table[:1], *(row.values() for row in table)])
    else:
        texts, numbers = _TABLE_COLUMNS[options.level]
        tuned_for = [result.cell.metric for result in results if "error" in numbers]
        if (
            table
            and "positive" in table[0]
            and any(METRICS[r.cell.metric].two_class for r in results)
        ):
            texts = [*texts, "positive"]
        keys = list(dict.fromkeys([*texts, *numbers, *tuned_for]))
        if results and not any(result.cell.dataset.classes for result in results):
            keys = list(dict.fromkeys(key.replace("error", "rmse") for key in keys))
        print_table(keys, ([_text(row[key]) for key in keys] for row in table), len(texts))
    return 0


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(assignments(value))
    if isinstance(value, float):
        return f"{value:.4f}" if 1e-5 < abs(value) < 1 or not value else amount(value)
    return "" if value is None else str(value)
