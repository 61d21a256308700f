"""The folder that holds the record: Results, folds of unfinished Cells, and Studies."""

import gc
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.results.files import (
    encode,
    file_name,
    write_atomically,
)
from harness.results.folder import Folder
from harness.results.record import CellInfo, Result, StudyRecord
from harness.results.study_files import StudyFiles
from harness.results.unfinished import Unfinished


def workspace_path(given: str | None) -> Path:
    return Path(given or os.environ.get("HARNESS_WORKSPACE") or "outputs").expanduser().resolve()


def is_whole(result: Result, cell_id: str) -> bool:
    """Whether it is that Cell's, and has every fold that its status promises."""
    splits = result.cell.splits
    enough = result.status != "ok" or len(result.folds) >= splits.outer * splits.repeats
    return enough and result.cell.id == cell_id


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Results are millions of lists in no cycle, and looking for one doubles the time to load."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Workspace(Folder):
    @property
    def unfinished(self) -> Unfinished:
        return Unfinished(self.root, self.warn)

    @property
    def studies(self) -> StudyFiles:
        return StudyFiles(self.root, self.warn)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        (self.root / "tmp").mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.root / "tmp") as folder:
            yield Path(folder)

    def report_folder(self, study: str) -> Path:
        return self.root / "reports" / file_name(study)

    def log_failure(self, cell: CellInfo, text: str) -> Path:
        path = self.root / "logs" / f"{cell.id}.log"
        write_atomically(path, text.encode())
        return path

    def load_result(self, cell_id: str) -> Result | None:
        return self.read(self._result_path(cell_id), Result, lambda r: is_whole(r, cell_id))

    def result_stamp(self, cell_id: str) -> tuple[int, int] | None:
        """Changes whenever the Cell's Result is saved."""
        try:
            status = self._result_path(cell_id).stat()
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_mtime_ns

    def save_result(self, result: Result) -> None:
        write_atomically(self._result_path(result.cell.id), encode(result))

    def finish(self, result: Result, suffices: Callable[[Result], bool] = bool) -> Result:
        """Saves a Result and returns it, or one that `suffices` from a command that was first."""
        with self.lock("results"):
            saved = self.reusable_result(result.cell)
            if saved and suffices(saved):
                result = saved
            elif not saved or result.status == "ok":  # failing to add to a Result leaves it whole
                self.save_result(result)
            if result.status != "failed":  # a failed Cell is tried again, from its finished folds
                shutil.rmtree(self.root / "unfinished" / result.cell.id, ignore_errors=True)
        return result

    def reusable_result(self, cell: CellInfo) -> Result | None:
        """The Cell's Result, if computing it again would give the same."""
        result = self.load_result(cell.id)
        return result if result and result.holds_for(cell) else None

    def results(self, study: StudyRecord) -> list[Result]:
        """Those of its Cells that have ended."""
        with _without_garbage_collection():
            return self.readable(study.cell_ids, self.load_result)

    def _result_path(self, cell_id: str) -> Path:
        return self.root / "results" / f"{cell_id}.json"
