"""The finished parts of Cells that have no Result yet."""

import shutil
from pathlib import Path
from typing import Any, Generic, TypeVar

from harness.results.files import (
    Damaged,
    Stored,
    decode,
    encode,
    write_atomically,
)
from harness.results.folder import Folder
from harness.results.record import CellInfo, FoldResult, Result

T = TypeVar("T")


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


class Unfinished(Folder):
    def load_folds(self, cell: CellInfo) -> list[FoldResult]:
        saved = (
            self.read(path, _SavedFold, lambda found: found.cell_id == cell.id)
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
        saved = (self.read(path, _SavedShuffle) for path in paths)
        return {each.number: each.score for each in saved if each}

    def save_shuffle(self, cell: CellInfo, number: int, score: float | None) -> None:
        path = self._fold_folder(cell) / "shuffles" / f"{number}.json"
        with self.lock("results"):
            write_atomically(path, encode(_SavedShuffle(number, score)))

    def _fold_folder(self, cell: CellInfo) -> Path:
        return self.root / "unfinished" / cell.id / cell.fingerprint

    def _step_folder(self, cell: CellInfo, fold: tuple[int, int]) -> Path:
        return self._fold_folder(cell) / "steps-{}-{}".format(*fold)
