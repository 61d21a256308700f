"""What is left to compute of one Cell, as steps for a pool, and what has come back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any

from harness.evaluation.cell import Cell
from harness.evaluation.inspection import inspect_again, lacking
from harness.evaluation.nested import assess_outer_fold
from harness.evaluation.permutation import shuffled_score
from harness.evaluation.selection import InnerFold
from harness.evaluation.tuning import score_inner_fold
from harness.results.record import FoldResult, Result, Status
from harness.results.secrets import redact
from harness.results.workspace import Workspace
from harness.running.resume import is_complete, saved_folds, saved_shuffles


@dataclass(frozen=True, eq=False)
class Step:
    function: Callable[..., Any]  # it takes the Cell's Tuning and Dataset, then `arguments`
    arguments: tuple[Any, ...]
    cost: float
    keep: Callable[[Any], list["Step"]]  # takes what it returned, and gives the Steps that follow


def step_cost(cell: Cell) -> float:
    """A rough guess at one inner fold's time, for ordering the work and for the time left."""
    learner, n = cell.tuning.learner, len(cell.dataset)
    growth = 1.5 if learner.family == "svm" else 1.0
    return float(len(learner.candidates) * (n + 100) ** growth)


def result_of(
    cell: Cell, status: Status, reason: object = "", folds: Iterable[FoldResult] = (), **more: Any
) -> Result:
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    reason = redact(str(reason))
    return Result(
        cell=cell.info, status=status, reason=reason, folds=list(folds), finished=now, **more
    )


class CellWork:
    """A Step for each inner fold, then one for each outer fold, and one for each permutation.

    Five outer folds alone would not fill the cores evenly. A workspace saves and resumes them.
    """

    def __init__(self, cell: Cell, workspace: Workspace | None) -> None:
        self.cell, self._workspace = cell, workspace
        places = {(split.repeat, split.fold): k for k, split in enumerate(cell.splits.outer)}
        saved = saved_folds(cell, workspace) if workspace else []
        self._folds = {places[fold.repeat, fold.fold]: fold for fold in saved}
        self._shuffles = saved_shuffles(cell, workspace) if workspace else {}
        self._inner: dict[int, dict[int, InnerFold]] = {}
        self.tracebacks: dict[str, str] = {}  # by reason, of candidates that failed unexpectedly

    def first_steps(self) -> list[Step]:
        cell, cost, steps = self.cell, step_cost(self.cell), []
        for place, (outer, inner) in enumerate(
            zip(cell.splits.outer, cell.splits.inner, strict=True)
        ):
            if (fold := self._folds.get(place)) is None:
                pooled = cell.tuning.pools(cell.dataset, inner)
                for k, split in enumerate(inner):
                    keep = partial(self._keep_inner, place, k)
                    steps.append(Step(score_inner_fold, (split, pooled), cost, keep))
            elif lacking(fold, cell.inspections):
                keep = partial(self._keep_fold, place)
                steps.append(Step(inspect_again, (outer, fold, cell.inspections), cost, keep))
        whole_loop = cost * len(cell.splits.outer) * (cell.splits.info.inner + 1)
        return steps + [
            Step(shuffled_score, (cell.splits.cv, k), whole_loop, partial(self._keep_shuffle, k))
            for k in self._shuffles_to_do()
        ]

    def cost(self) -> float:
        """Of the first Steps and of those that follow them."""
        refits = len(self.cell.splits.outer) - len(self._folds)
        return sum(step.cost for step in self.first_steps()) + refits * step_cost(self.cell)

    def n_fits(self) -> int:
        """Candidates x inner folds, and a refit, for each outer fold that is left."""
        splits = self.cell.splits
        n_folds = len(splits.outer) * (1 + len(self._shuffles_to_do())) - len(self._folds)
        again = sum(bool(lacking(fold, self.cell.inspections)) for fold in self._folds.values())
        return n_folds * (len(self.cell.info.candidates) * splits.info.inner + 1) + again

    def end(self, status: Status, reason: object = "") -> Result:
        folds = [fold for _, fold in sorted(self._folds.items())] if status == "ok" else []
        shuffles = dict(sorted(self._shuffles.items())) if status == "ok" else {}
        result = result_of(self.cell, status, reason, folds, shuffled_scores=shuffles)
        self._folds, self._inner = {}, {}
        if self._workspace:
            return self._workspace.finish(result, lambda saved: is_complete(saved, self.cell))
        return result

    def _shuffles_to_do(self) -> list[int]:
        return [k for k in range(self.cell.permutations) if k not in self._shuffles]

    def _keep_inner(self, place: int, position: int, fold: InnerFold) -> list[Step]:
        self.tracebacks |= {each.reason: each.traceback for each in fold.scores if each.traceback}
        finished = self._inner.setdefault(place, {})
        finished[position] = fold
        if len(finished) < len(self.cell.splits.inner[place]):
            return []
        inner = [fold for _, fold in sorted(self._inner.pop(place).items())]
        arguments = (self.cell.splits.outer[place], inner, self.cell.inspections)
        keep = partial(self._keep_fold, place)
        return [Step(assess_outer_fold, arguments, step_cost(self.cell), keep)]

    def _keep_fold(self, place: int, fold: FoldResult) -> list[Step]:
        self._folds[place] = fold
        if self._workspace:
            self._workspace.save_fold(self.cell.info, fold)
        return []

    def _keep_shuffle(self, number: int, score: float | None) -> list[Step]:
        self._shuffles[number] = score
        if self._workspace:
            self._workspace.save_shuffle(self.cell.info, number, score)
        return []
