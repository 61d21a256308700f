"""Runs the work of many Cells on one pool: a task per inner fold, then one per outer fold."""

import time
import traceback
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from harness.errors import Infeasible
from harness.evaluation.cell import Cell
from harness.evaluation.nested import Tuning, assess_outer_fold, score_inner_fold
from harness.evaluation.selection import InnerFold, NoCandidate
from harness.results.record import FoldResult, Result, Status
from harness.results.secrets import redact
from harness.results.workspace import Workspace
from harness.running.pools.pool import Pool, PoolBroken
from harness.running.pools.processes import WorkerDied

_TICK_SECONDS = 0.1


class Observer:
    """Hears how a run goes. This one says nothing."""

    def progress(self, done: float, total: float) -> None:
        """Work in arbitrary units, roughly proportional to time."""

    def ended(self, result: Result) -> None:
        """A Cell was just computed."""

    def concluding(self) -> None:
        """All Cells have ended, and the reports and MLflow's runs are being written."""


@dataclass(eq=False)
class _CellWork:
    cell: Cell
    folds: dict[int, FoldResult]  # finished, by position among the outer splits
    inner: dict[int, dict[int, InnerFold]] = field(default_factory=dict)
    remaining: float = 0.0
    seconds: float = 0.0  # wall time during which a worker had one of its tasks
    ended: bool = False


@dataclass(frozen=True, eq=False)
class _Task:
    work: _CellWork
    outer: int
    inner: int | None  # None for the refit
    alone: bool = False  # its worker died, and it gets a second try with the pool to itself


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


def result_of(
    cell: Cell, status: Status, reason: object = "", folds: Iterable[FoldResult] = ()
) -> Result:
    return Result(
        cell=cell.info,
        status=status,
        reason=redact(str(reason)),
        folds=list(folds),
        finished=datetime.now(UTC).isoformat(timespec="milliseconds"),
    )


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
        self.busy: set[_CellWork] = set()
        self.last_tick = time.monotonic()

    def run(self) -> Iterator[Result]:
        self.observer.progress(0, self.total)
        yield from (self._end(work, "ok") for work in self.works if not work.remaining)
        if self.pool.timeout:
            self._compile_first()
        while self._fill_pool():
            finished = wait(self.running, _TICK_SECONDS, FIRST_COMPLETED).done
            self._count_time()
            for future in finished:
                task = self.running.pop(future, None)
                if task and (result := self._collect(task, future)):
                    yield result
            yield from self._stop_overdue()
            self.observer.progress(self.done, self.total)

    def _compile_first(self) -> None:
        """A first compile must not count against a Cell's time limit."""
        tunings = (work.cell.tuning for work in self.works if work.cell.info.family == "svm")
        for tuning in {(each.search, each.learner.name): each for each in tunings}.values():
            wait([self.pool.submit(Tuning.load, tuning) for _ in range(self.pool.workers)])

    def _resumed(self, cell: Cell) -> _CellWork:
        places = {(split.repeat, split.fold): i for i, split in enumerate(cell.splits.outer)}
        saved = self.workspace.load_folds(cell.info) if self.workspace else []
        return _CellWork(cell, {places[fold.repeat, fold.fold]: fold for fold in saved})

    def _fill_pool(self) -> bool:
        """Keeps a task in reserve for each worker. False once nothing is left."""
        while self.waiting and len(self.running) < 2 * self.pool.workers:
            task = self.waiting[0]
            if self.running and (task.alone or next(iter(self.running.values())).alone):
                break
            self.waiting.popleft()
            if not task.work.ended:
                self.running[self._submit(task)] = task
        return bool(self.running)

    def _count_time(self) -> None:
        busy = {task.work for job, task in self.running.items() if job.running() or job.done()}
        now = time.monotonic()
        for work in busy & self.busy:
            work.seconds += now - self.last_tick
        self.busy, self.last_tick = busy, now

    def _stop_overdue(self) -> Iterator[Result]:
        limit = self.pool.timeout
        for work in self.busy:
            if limit and work.seconds > limit and not work.ended:
                reason = f"It ran past the time limit of {limit:g} s. Raise compute.timeout."
                yield self._end(work, "failed", reason)

    def _submit(self, task: _Task) -> Future[Any]:
        cell = task.work.cell
        if task.inner is not None:
            split = cell.splits.inner[task.outer][task.inner]
            return self.pool.submit(score_inner_fold, cell.tuning, cell.dataset, split)
        inner = [fold for _, fold in sorted(task.work.inner[task.outer].items())]
        split = cell.splits.outer[task.outer]
        return self.pool.submit(assess_outer_fold, cell.tuning, cell.dataset, split, inner)

    def _collect(self, task: _Task, future: Future[Any]) -> Result | None:
        work = task.work
        if error := future.exception():
            return self._on_error(task, error)
        work.remaining -= task_cost(work.cell)
        self.done += task_cost(work.cell)
        if task.inner is not None:
            finished = work.inner.setdefault(task.outer, {})
            finished[task.inner] = future.result()
            if len(finished) == work.cell.splits.info.inner:
                self.waiting.appendleft(_Task(work, task.outer, None))
            return None
        work.folds[task.outer] = future.result()
        del work.inner[task.outer]
        if self.workspace:
            self.workspace.save_fold(work.cell.info, work.folds[task.outer])
        return self._end(work, "ok") if len(work.folds) == len(work.cell.splits.outer) else None

    def _on_error(self, task: _Task, error: BaseException) -> Result | None:
        work = task.work
        if isinstance(error, PoolBroken):
            raise error
        if isinstance(error, WorkerDied):
            if not task.alone:  # another task may have been the cause, or have taken the memory
                self.waiting.appendleft(replace(task, alone=True))
                return None
            reason = f"Its worker died twice ({error}): it crashed, or ran out of memory."
            return self._end(work, "failed", reason)
        if isinstance(error, Infeasible | NoCandidate):
            status: Status = "infeasible" if isinstance(error, Infeasible) else "failed"
            return self._end(work, status, error)
        reason = f"{type(error).__name__}: {error}"
        if self.workspace:
            trace = "".join(traceback.format_exception(error))
            log = self.workspace.log_failure(work.cell.info, redact(trace))
            reason += f" (traceback in logs/{log.name})"
        return self._end(work, "failed", reason)

    def _end(self, work: _CellWork, status: Status, reason: object = "") -> Result:
        for future in [future for future, task in self.running.items() if task.work is work]:
            future.cancel()
            del self.running[future]
        folds = [fold for _, fold in sorted(work.folds.items())] if status == "ok" else []
        work.ended, work.folds, work.inner = True, {}, {}
        self.total -= work.remaining
        result = result_of(work.cell, status, reason, folds)
        if self.workspace:
            result = self.workspace.finish(result)
        self.observer.ended(result)
        return result
