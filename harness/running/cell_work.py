"""What is left to compute of one Cell, as steps for a pool, and what has come back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any

from harness.arrays import Floats
from harness.evaluation.cell import Cell
from harness.evaluation.inspection import inspect_again, lacking
from harness.evaluation.nested import outer_fold
from harness.evaluation.permutation import shuffled_score
from harness.results.record import FoldResult, Result, Status
from harness.results.secrets import redact
from harness.results.workspace import Workspace
from harness.running.forecast.work import last_step_work, stages_work, whole_fold_work, work_of
from harness.running.resume import is_complete, saved_folds, saved_shuffles
from harness.running.saved_steps import SavedSteps
from harness.tuning.selection import InnerFold
from harness.tuning.stages import Stages


@dataclass(frozen=True, eq=False)
class WorkItem:
    function: Callable[..., Any]  # it takes the Cell's Tuner and Dataset, then `arguments`
    arguments: tuple[Any, ...]
    work: Floats  # see `forecast/work.py`
    keep: Callable[
        [Any], list["WorkItem"]
    ]  # takes what it returned, and gives the WorkItems that follow


def result_of(
    cell: Cell, status: Status, reason: object = "", folds: Iterable[FoldResult] = (), **more: Any
) -> Result:
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    reason = redact(str(reason))
    return Result(
        cell=cell.info, status=status, reason=reason, folds=list(folds), finished=now, **more
    )


class CellWork:
    """A WorkItem for each Call of each outer fold, and one for each permutation.

    Five outer folds alone would not fill the cores evenly. A workspace saves and resumes them.
    """

    def __init__(self, cell: Cell, workspace: Workspace | None) -> None:
        self.cell, self._workspace = cell, workspace
        places = {(split.repeat, split.fold): k for k, split in enumerate(cell.splits.outer)}
        saved = saved_folds(cell, workspace) if workspace else []
        self._folds = {places[fold.repeat, fold.fold]: fold for fold in saved}
        self._shuffles = saved_shuffles(cell, workspace) if workspace else {}
        self._saved_steps = SavedSteps(cell, workspace)
        # What is still to be done. It is right once `first_steps` has looked at the workspace.
        self.left = (len(places) - len(self._folds)) * (stages_work(cell) + last_step_work(cell))
        self.tracebacks: dict[str, str] = {}  # by reason, of candidates that failed unexpectedly

    def first_steps(self) -> list[WorkItem]:
        """Call it once."""
        cell, steps = self.cell, []
        for place, (outer, inner) in enumerate(
            zip(cell.splits.outer, cell.splits.inner, strict=True)
        ):
            if (fold := self._folds.get(place)) is None:
                stages = outer_fold(cell.tuner, cell.dataset, outer, inner, cell.inspections)
                steps += self._next_stage(place, stages)
            elif lacking(fold, cell.inspections):
                arguments, keep = (outer, fold, cell.inspections), partial(self._keep_fold, place)
                steps.append(WorkItem(inspect_again, arguments, last_step_work(cell), keep))
                self.left = self.left + last_step_work(cell)
        whole_loop = len(cell.splits.outer) * whole_fold_work(cell)
        self.left = self.left + len(self._shuffles_to_do()) * whole_loop
        return steps + [
            WorkItem(
                shuffled_score, (cell.splits.cv, k), whole_loop, partial(self._keep_shuffle, k)
            )
            for k in self._shuffles_to_do()
        ]

    def count_as_done(self, step: WorkItem) -> None:
        self.left = self.left - step.work

    def n_fits(self) -> int:
        """Candidates x inner folds, and a refit, for each outer fold that is left."""
        splits = self.cell.splits
        n_folds = len(splits.outer) * (1 + len(self._shuffles_to_do())) - len(self._folds)
        again = sum(bool(lacking(fold, self.cell.inspections)) for fold in self._folds.values())
        return n_folds * (self.cell.info.n_first_candidates * splits.info.inner + 1) + again

    def end(self, status: Status, reason: object = "") -> Result:
        folds = [fold for _, fold in sorted(self._folds.items())] if status == "ok" else []
        shuffles = dict(sorted(self._shuffles.items())) if status == "ok" else {}
        result = result_of(self.cell, status, reason, folds, shuffled_scores=shuffles)
        self._folds = {}
        if self._workspace:
            return self._workspace.finish(result, lambda saved: is_complete(saved, self.cell))
        return result

    def _shuffles_to_do(self) -> list[int]:
        return [k for k in range(self.cell.permutations) if k not in self._shuffles]

    def _next_stage(
        self, place: int, work: Stages[FoldResult], values: list[Any] | None = None
    ) -> list[WorkItem]:
        """`values` are what the stage before returned."""
        try:
            calls = next(work) if values is None else work.send(values)
        except StopIteration as end:
            return self._keep_fold(place, end.value)
        found = [self._saved_steps.load(place, call) for call in calls]

        def keep_value(position: int, value: Any) -> list[WorkItem]:
            found[position] = value
            self._saved_steps.save(place, calls[position], value)
            if isinstance(value, InnerFold):
                self.tracebacks |= {x.reason: x.traceback for x in value.scores if x.traceback}
            is_whole = all(each is not None for each in found)
            return self._next_stage(place, work, found) if is_whole else []

        steps = []
        for position, call in enumerate(calls):
            amount = work_of(call, self.cell)
            if not call.is_foreseen:
                self.left = self.left + amount
            if found[position] is None:
                keep = partial(keep_value, position)
                steps.append(WorkItem(call.function, call.arguments, amount, keep))
            else:
                self.left = self.left - amount
        return steps or self._next_stage(place, work, found)

    def _keep_fold(self, place: int, fold: FoldResult) -> list[WorkItem]:
        self._folds[place] = fold
        if self._workspace:
            self._workspace.unfinished.save_fold(self.cell.info, fold)
        return []

    def _keep_shuffle(self, number: int, score: float | None) -> list[WorkItem]:
        self._shuffles[number] = score
        if self._workspace:
            self._workspace.unfinished.save_shuffle(self.cell.info, number, score)
        return []


def work_left(cells: list[Cell], workspace: Workspace) -> dict[Cell, Floats]:
    """Without starting any of it."""
    works = [CellWork(cell, workspace) for cell in cells]
    return {work.cell: work.left for work in works if work.first_steps()}
