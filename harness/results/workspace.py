"""The folder that holds the record: Results, folds of unfinished Cells, and Studies."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock

from harness.errors import InputError, unknown
from harness.results.files import Damaged, NewerFormat, decode, file_name, write_atomically
from harness.results.record import FORMAT, CellInfo, FoldResult, Result, Study

T = TypeVar("T")


class _SavedFold(msgspec.Struct):
    format: int
    fold: FoldResult


def workspace_path(given: str | None) -> Path:
    return Path(given or os.environ.get("HARNESS_WORKSPACE") or "outputs").expanduser().resolve()


@dataclass(frozen=True)
class Workspace:
    root: Path
    warn: Callable[[str], None]

    def lock(self, name: str) -> FileLock:
        """Keeps other commands out. The system releases it if this process dies."""
        (self.root / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.root / "locks" / name)

    def report_folder(self, study: str) -> Path:
        return self.root / "reports" / file_name(study)

    def log_failure(self, cell: CellInfo, text: str) -> Path:
        path = self.root / "logs" / f"{cell.id}.log"
        write_atomically(path, text.encode())
        return path

    def load_result(self, cell_id: str) -> Result | None:
        return self._read(self._result_path(cell_id), Result)

    def save_result(self, result: Result) -> None:
        write_atomically(self._result_path(result.cell.id), msgspec.json.encode(result))
        if result.status != "failed":  # a failed Cell is tried again, from its finished folds
            shutil.rmtree(self.root / "unfinished" / result.cell.id, ignore_errors=True)

    def load_folds(self, cell: CellInfo) -> list[FoldResult]:
        saved = (self._read(path, _SavedFold) for path in self._fold_folder(cell).glob("*.json"))
        return [each.fold for each in saved if each]

    def save_fold(self, cell: CellInfo, fold: FoldResult) -> None:
        path = self._fold_folder(cell) / f"{fold.repeat}-{fold.fold}.json"
        write_atomically(path, msgspec.json.encode(_SavedFold(FORMAT, fold)))

    def extend_study(self, name: str, cell_ids: list[str], command: str) -> Study:
        """Adds Cells to a Study, which becomes the one last run."""
        with self.lock("studies"):
            old = self._read(self._study_path(name), Study) or Study(name=name)
            study = Study(
                name=name,
                cell_ids=list(dict.fromkeys([*old.cell_ids, *cell_ids])),
                commands=list(dict.fromkeys([*old.commands, command])),
            )
            write_atomically(self._study_path(name), msgspec.json.encode(study))
            write_atomically(self.root / "last-study", name.encode())
        return study

    def studies(self) -> list[Study]:
        found = (self._read(path, Study) for path in sorted(self.root.glob("studies/*.json")))
        return [study for study in found if study]

    def study(self, name: str | None) -> Study:
        """The Study of that name, else the one last run."""
        studies = {study.name: study for study in self.studies()}
        if not studies:
            raise InputError(
                f"There are no results in {self.root}. Run a sweep first, or name its folder "
                "with --workspace."
            )
        if name is None:
            last = self.root / "last-study"
            name = last.read_text("utf-8") if last.exists() else next(iter(studies))
        if name not in studies:
            raise unknown("study", name, studies)
        return studies[name]

    def results(self, study: Study) -> list[Result]:
        """Those of its Cells that have ended."""
        results = []
        for cell_id in study.cell_ids:
            try:
                if result := self.load_result(cell_id):
                    results.append(result)
            except NewerFormat as error:
                self.warn(str(error))
        return results

    def _read(self, path: Path, kind: type[T]) -> T | None:
        try:
            return decode(path.read_bytes(), kind, FORMAT, path)
        except FileNotFoundError:
            return None
        except Damaged as error:
            self.warn(f"{error} It is ignored, and its sweep computes it again.")
            return None

    def _result_path(self, cell_id: str) -> Path:
        return self.root / "results" / f"{cell_id}.json"

    def _fold_folder(self, cell: CellInfo) -> Path:
        return self.root / "unfinished" / cell.id / cell.fingerprint

    def _study_path(self, name: str) -> Path:
        return self.root / "studies" / f"{file_name(name)}.json"
