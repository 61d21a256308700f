"""The folder that holds the record: Results, folds of unfinished Cells, and Studies."""

import gc
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from filelock import FileLock
from msgspec.structs import replace

from harness.errors import InputError, unknown
from harness.results.files import (
    Damaged,
    NewerFormat,
    Stored,
    decode,
    encode,
    file_name,
    write_atomically,
)
from harness.results.record import CellInfo, FoldResult, Judging, Result, StudyRecord
from harness.results.secrets import redact
from harness.results.studies import merged, without

K = TypeVar("K")
T = TypeVar("T")
S = TypeVar("S", bound=Stored)


class _SavedFold(Stored, frozen=True):
    KIND, FORMAT = "fold", Result.FORMAT

    cell_id: str
    fold: FoldResult


class _SavedShuffle(Stored, frozen=True):
    KIND, FORMAT = "permutation", 1

    number: int
    score: float | None


class _SavedStep(Stored, Generic[T], frozen=True):
    KIND, FORMAT = "step", 1  # it lies under the fingerprint, so only its own code reads it

    value: T


class _Server(Stored, frozen=True):
    KIND, FORMAT = "server", 1

    uri: str  # without secrets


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


@dataclass(frozen=True)
class Workspace:
    root: Path
    warn: Callable[[str], None]

    def lock(self, name: str) -> FileLock:
        """Keeps other commands out. The system releases it if this process dies."""
        (self.root / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.root / "locks" / name)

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
        return self._read(self._result_path(cell_id), Result, lambda r: is_whole(r, cell_id))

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

    def load_folds(self, cell: CellInfo) -> list[FoldResult]:
        saved = (
            self._read(path, _SavedFold, lambda found: found.cell_id == cell.id)
            for path in self._fold_folder(cell).glob("*.json")
        )
        return [each.fold for each in saved if each]

    def save_fold(self, cell: CellInfo, fold: FoldResult) -> None:
        path = self._fold_folder(cell) / f"{fold.repeat}-{fold.fold}.json"
        with self.lock("results"):  # or another command's `finish` could remove the folder
            write_atomically(path, encode(_SavedFold(cell.id, fold)))
            shutil.rmtree(self._step_folder(cell, (fold.repeat, fold.fold)), ignore_errors=True)

    def load_step(self, cell: CellInfo, fold: tuple[int, int], name: str, kind: Any) -> Any:
        """None if it is missing or unreadable: it is then computed again, and nothing is lost."""
        path = self._step_folder(cell, fold) / f"{name}.json"
        try:
            return decode(path.read_bytes(), _SavedStep[kind], path).value
        except (FileNotFoundError, Damaged):
            return None

    def save_step(self, cell: CellInfo, fold: tuple[int, int], name: str, value: Any) -> None:
        """`fold` is the outer fold's repeat and number."""
        content = encode(_SavedStep(value))
        with self.lock("results"):
            write_atomically(self._step_folder(cell, fold) / f"{name}.json", content)

    def load_shuffles(self, cell: CellInfo) -> dict[int, float | None]:
        paths = self._fold_folder(cell).glob("shuffles/*.json")
        saved = (self._read(path, _SavedShuffle) for path in paths)
        return {each.number: each.score for each in saved if each}

    def save_shuffle(self, cell: CellInfo, number: int, score: float | None) -> None:
        path = self._fold_folder(cell) / "shuffles" / f"{number}.json"
        with self.lock("results"):
            write_atomically(path, encode(_SavedShuffle(number, score)))

    def remember_server(self, study: str, uri: str | None) -> None:
        """Keeps a sweep's `tracking.uri` for the commands that take no config keys."""
        if uri:
            content = encode(_Server(redact(uri)))
            write_atomically(self._server_path(study), content)
        else:
            self._server_path(study).unlink(missing_ok=True)

    def remembered_server(self, study: str) -> str | None:
        server = self._read(self._server_path(study), _Server)
        return server.uri if server else None

    def extend_study(self, name: str, cell_ids: list[str], judging: Judging) -> None:
        """Adds Cells to a Study, which becomes the one last run."""
        with self.lock("studies"):
            new = StudyRecord(name=name, cell_ids=cell_ids, judging=judging)
            self._save_study(merged(self.record(name), new))
            write_atomically(self.root / "last-study", name.encode())

    def record_command(self, name: str, command: str, cell_ids: list[str]) -> None:
        with self.lock("studies"):
            old = self.record(name)
            new = StudyRecord(
                name=name,
                commands=[command],
                cells_by_command={command: cell_ids},
                judging=old.judging,
            )
            self._save_study(merged(old, new))

    def remove_from_study(self, name: str, cell_ids: list[str]) -> StudyRecord:
        """Their Results stay."""
        with self.lock("studies"):
            self._save_study(study := without(self.record(name), cell_ids))
        return study

    def rename_study(self, old_name: str, new_name: str) -> None:
        """The old name keeps an emptied record, which tells a later `sync` what has left it."""
        with self.lock("studies"):
            old, taken = self.record(old_name), self.record(new_name)
            if taken.cell_ids:
                raise InputError(f"There is already a study '{new_name}'. Choose another name.")
            self._save_study(merged(taken, replace(old, name=new_name)))
            self.remember_server(new_name, self.remembered_server(old_name))
            self._save_study(without(old, old.cell_ids))
            if self.last_study() == old_name:
                write_atomically(self.root / "last-study", new_name.encode())

    def record(self, name: str) -> StudyRecord:
        """Empty if there is no such Study."""
        return self._read(self._study_path(name), StudyRecord) or StudyRecord(name=name)

    def records(self) -> list[StudyRecord]:
        """With those of Studies that were removed or renamed, which have no Cells."""
        paths = sorted((self.root / "studies").glob("*.json"))
        return self._readable(paths, lambda path: self._read(path, StudyRecord))

    def studies(self) -> list[StudyRecord]:
        return [study for study in self.records() if study.cell_ids]

    def last_study(self) -> str | None:
        path = self.root / "last-study"
        return path.read_text("utf-8", "replace") if path.exists() else None

    def study(self, name: str | None) -> StudyRecord:
        """The Study of that name, else the one last run."""
        studies = {study.name: study for study in self.studies()}
        if not studies:
            raise InputError(
                f"There are no results in {self.root}. Run a sweep first, or name its folder "
                "with --workspace."
            )
        if name is None:
            return studies.get(self.last_study() or "") or next(iter(studies.values()))
        if name not in studies:
            raise unknown("study", name, studies)
        return studies[name]

    def results(self, study: StudyRecord) -> list[Result]:
        """Those of its Cells that have ended."""
        with _without_garbage_collection():
            return self._readable(study.cell_ids, self.load_result)

    def _readable(self, keys: list[K], read: Callable[[K], T | None]) -> list[T]:
        """For readers, whom one file of a newer format should not keep from the others."""
        found = []
        for key in keys:
            try:
                if item := read(key):
                    found.append(item)
            except NewerFormat as error:
                self.warn(str(error))
        return found

    def _read(
        self, path: Path, kind: type[S], belongs: Callable[[S], bool] = lambda found: True
    ) -> S | None:
        try:
            found = decode(path.read_bytes(), kind, path)
            if not belongs(found):
                raise Damaged(f"{path} is incomplete or belongs to another Cell.")
        except FileNotFoundError:
            return None
        except Damaged as error:
            self.warn(f"{error} It is ignored, and running its sweep replaces it.")
            return None
        return found

    def _save_study(self, study: StudyRecord) -> None:
        write_atomically(self._study_path(study.name), encode(study))

    def _result_path(self, cell_id: str) -> Path:
        return self.root / "results" / f"{cell_id}.json"

    def _fold_folder(self, cell: CellInfo) -> Path:
        return self.root / "unfinished" / cell.id / cell.fingerprint

    def _step_folder(self, cell: CellInfo, fold: tuple[int, int]) -> Path:
        return self._fold_folder(cell) / "steps-{}-{}".format(*fold)

    def _study_path(self, name: str) -> Path:
        return self.root / "studies" / f"{file_name(name)}.json"

    def _server_path(self, study: str) -> Path:
        return self.root / "servers" / f"{file_name(study)}.json"
