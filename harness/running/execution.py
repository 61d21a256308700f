"""Runs the work of many Cells on one pool: a task per inner fold, then one per outer fold."""

import traceback
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from harness.errors import Infeasible
from harness.evaluation.cell import Cell
from harness.evaluation.nested import assess_outer_fold, score_inner_fold
from harness.evaluation.selection import InnerFold, NoCandidate
from harness.results.record import FoldResult, Result, Status
from harness.results.workspace import Workspace
from harness.running.pool import Pool


class Observer:
    """Hears how a run goes. This one says nothing."""

    def progress(self, done: float, total: float) -> None:
        """Work in arbitrary units, roughly proportional to time."""

    def ended(self, result: Result) -> None:
        """A Cell was just computed."""


@dataclass(eq=False)
class _CellWork:
    cell: Cell
    folds: dict[int, FoldResult]  # finished, by position among the outer splits
    inner: dict[int, dict[int, InnerFold]] = field(default_factory=dict)
    remaining: float = 0.0
    ended: bool = False


@dataclass(frozen=True, eq=False)
class _Task:
    work: _CellWork
    outer: int
    inner: int | None  # None for the refit


def execute(
    cells: list[Cell], pool: Pool, observer: Observer, workspace: Workspace | None = None
) -> Iterator[Result]:
    """Yields each Cell's Result as it ends. A workspace saves and resumes outer folds."""
    return _Execution(cells, pool, observer, workspace).run()


def task_cost(cell: Cell) -> float:
    """A rough guess at one task's time, for ordering the work and for the time left."""
    learner, n = cell.tuning.learner, len(cell.dataset)
    growth = 1.5 if learner.family == "svm" else 1.0
    return float(len(learner.candidates) * (n + 100) ** growth)


class _Execution:
    def __init__(
        self, cells: list[Cell], pool: Pool, observer: Observer, workspace: Workspace | None
    ) -> None:
        self.pool, self.observer, self.workspace = pool, observer, workspace
        # Largest first, so that no core idles at the end; Cell by Cell, so that folds finish early.
        self.works = [self._resumed(cell) for cell in sorted(cells, key=task_cost, reverse=True)]
        self.waiting = deque[_Task]()
        self.running: dict[Future[Any], _Task] = {}
        for work in self.works:
            for outer, inner_splits in enumerate(work.cell.splits.inner):
                if outer not in work.folds:
                    self.waiting += [_Task(work, outer, i) for i in range(len(inner_splits))]
                    work.remaining += task_cost(work.cell) * (len(inner_splits) + 1)
        self.total = sum(work.remaining for work in self.works)
        self.done = 0.0

    def run(self) -> Iterator[Result]:
        self.observer.progress(0, self.total)
        yield from (self._end(work, "ok") for work in self.works if not work.remaining)
        while self._fill_pool():
            for future in wait(self.running, return_when=FIRST_COMPLETED).done:
                task = self.running.pop(future, None)
                if task and (result := self._collect(task, future)):
                    yield result
            self.observer.progress(self.done, self.total)

    def _resumed(self, cell: Cell) -> _CellWork:
        places = {(split.repeat, split.fold): i for i, split in enumerate(cell.splits.outer)}
        saved = self.workspace.load_folds(cell.info) if self.workspace else []
        return _CellWork(cell, {places[fold.repeat, fold.fold]: fold for fold in saved})

    def _fill_pool(self) -> bool:
        """Keeps a task in reserve for each worker. False once nothing is left."""
        while self.waiting and len(self.running) < 2 * self.pool.workers:
            task = self.waiting.popleft()
            if not task.work.ended:
                self.running[self._submit(task)] = task
        return bool(self.running)

    def _submit(self, task: _Task) -> Future[Any]:
        cell = task.work.cell
        if task.inner is not None:
            split = cell.splits.inner[task.outer][task.inner]
            return self.pool.submit(score_inner_fold, cell.tuning, cell.dataset, split)
        inner = [fold for _, fold in sorted(task.work.inner.pop(task.outer).items())]
        split = cell.splits.outer[task.outer]
        return self.pool.submit(assess_outer_fold, cell.tuning, cell.dataset, split, inner)

    def _collect(self, task: _Task, future: Future[Any]) -> Result | None:
        work = task.work
        if error := future.exception():
            return self._give_up(work, error)
        work.remaining -= task_cost(work.cell)
        self.done += task_cost(work.cell)
        if task.inner is not None:
            finished = work.inner.setdefault(task.outer, {})
            finished[task.inner] = future.result()
            if len(finished) == work.cell.splits.info.inner:
                self.waiting.appendleft(_Task(work, task.outer, None))
            return None
        work.folds[task.outer] = future.result()
        if self.workspace:
            self.workspace.save_fold(work.cell.info, work.folds[task.outer])
        return self._end(work, "ok") if len(work.folds) == len(work.cell.splits.outer) else None

    def _give_up(self, work: _CellWork, error: BaseException) -> Result:
        for future in [future for future, task in self.running.items() if task.work is work]:
            future.cancel()
            del self.running[future]
        self.total -= work.remaining
        if isinstance(error, Infeasible | NoCandidate):
            return self._end(
                work, "infeasible" if isinstance(error, Infeasible) else "failed", error
            )
        reason = f"{type(error).__name__}: {error}"
        if self.workspace:
            trace = "".join(traceback.format_exception(error))
            log = self.workspace.log_failure(work.cell.info, trace)
            reason += f" (traceback in logs/{log.name})"
        return self._end(work, "failed", reason)

    def _end(self, work: _CellWork, status: Status, reason: object = "") -> Result:
        work.ended = True
        result = Result(
            cell=work.cell.info,
            status=status,
            reason=str(reason),
            folds=[fold for _, fold in sorted(work.folds.items())] if status == "ok" else [],
            finished=datetime.now(UTC).isoformat(timespec="milliseconds"),
        )
        if self.workspace:
            self.workspace.save_result(result)
        self.observer.ended(result)
        return result
