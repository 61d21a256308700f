"""What comes back from the steps within a large outer fold, kept so that a run can resume there."""

from typing import Any

from harness.evaluation.cell import Cell
from harness.results.workspace import Workspace
from harness.tuning.stages import Call

_LEAST_ROWS = 3000  # with fewer, an exact fold is over in moments


class SavedSteps:
    def __init__(self, cell: Cell, workspace: Workspace | None) -> None:
        is_large = len(cell.dataset) >= _LEAST_ROWS or any(cell.tuner.limits)
        self._cell, self._workspace = cell, workspace if is_large else None

    def load(self, place: int, call: Call) -> Any:
        """None if it has to be computed. `place` is the outer fold's."""
        if not (self._workspace and call.saved_as):
            return None
        name, kind = call.saved_as
        return self._workspace.unfinished.load_step(self._cell.info, self._fold(place), name, kind)

    def save(self, place: int, call: Call, value: Any) -> None:
        if self._workspace and call.saved_as:
            self._workspace.unfinished.save_step(
                self._cell.info, self._fold(place), call.saved_as[0], value
            )

    def _fold(self, place: int) -> tuple[int, int]:
        split = self._cell.splits.outer[place]
        return split.repeat, split.fold
