"""Runs the WorkItems of many Cells on one pool, and deals with those that crash or overrun."""

import time
import traceback
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from harness.arrays import Floats
from harness.errors import WARNING, Infeasible
from harness.evaluation.cell import Cell
from harness.results.cell_names import cell_label
from harness.results.record import Result, Status
from harness.results.secrets import redact
from harness.results.workspace import Workspace
from harness.running.cell_work import CellWork, WorkItem
from harness.running.forecast.estimate import Forecast
from harness.running.forecast.work import UNITS, guessed_price, guessed_seconds
from harness.running.observer import Observer
from harness.running.pools.pool import Pool, PoolBroken
from harness.running.pools.processes import WorkerDied
from harness.tuning.selection import NoCandidate
from harness.tuning.tuner import Tuner

_TICK_SECONDS = 0.1


@dataclass(eq=False)
class _Run:
    """How far one Cell has come."""

    work: CellWork
    price: Floats  # see `forecast/work.py`
    done: Floats = field(default_factory=lambda: np.zeros(len(UNITS)))  # in this command
    n_open: int = 0  # WorkItems that wait or run
    seconds: float = 0.0  # wall time during which a worker had some of its work
    ended: bool = False

    def seconds_left(self) -> float:
        return 0.0 if self.ended else float(self.work.left @ self.price)


@dataclass(frozen=True, eq=False)
class _Queued:
    run: _Run
    step: WorkItem
    alone: bool = False  # its worker died, and it gets a second try with the pool to itself


def execute(
    cells: list[Cell], pool: Pool, observer: Observer, workspace: Workspace | None = None
) -> Iterator[Result]:
    """Yields each Cell's Result as it ends. A workspace saves and resumes outer folds."""
    return _Execution(cells, pool, observer, workspace).results()


def _share_done(elapsed: float) -> float:
    """Of a WorkItem that has run for this share of its expected time. It never reaches 1."""
    return elapsed if elapsed < 0.7 else 1 - 0.3 * 0.7 / elapsed


class _Execution:
    def __init__(
        self, cells: list[Cell], pool: Pool, observer: Observer, workspace: Workspace | None
    ) -> None:
        self.pool, self.observer, self.workspace = pool, observer, workspace
        # Largest first, so that no core idles at the end; Cell by Cell, so that folds finish early.
        works = [
            CellWork(cell, workspace) for cell in sorted(cells, key=guessed_seconds, reverse=True)
        ]
        self.runs = [_Run(work, guessed_price(work.cell)) for work in works]
        self.queue = deque[_Queued]()
        self.running: dict[Future[Any], _Queued] = {}
        for run in self.runs:
            steps = run.work.first_steps()
            run.n_open = len(steps)
            self.queue += [_Queued(run, step) for step in steps]
        self.started: dict[Future[Any], float] = {}
        self.total = self.left = sum(run.seconds_left() for run in self.runs)
        self.forecast: Future[Forecast | None] | None = None
        self.busy: set[_Run] = set()
        self.last_tick = time.monotonic()

    def results(self) -> Iterator[Result]:
        self.observer.progress(0, self.left)
        left = {run.work.cell: run.work.left for run in self.runs if run.n_open}
        self.forecast = self.observer.foresee(left, self.pool.workers)
        yield from (self._end(run, "ok") for run in self.runs if not run.n_open)
        if self.pool.timeout:
            self._compile_first()
        while self._fill_pool():
            finished = wait(self.running, _TICK_SECONDS, FIRST_COMPLETED).done
            self._count_time()
            for future in finished:
                queued = self.running.pop(future, None)
                if queued and (result := self._collect(queued, future)):
                    yield result
            yield from self._stop_overdue()
            self._show_progress()

    def _show_progress(self) -> None:
        """Running work counts in part, so that it moves even while one item takes an hour."""
        if self.forecast and self.forecast.done():
            self._reprice(self.forecast.result())
            self.forecast = None
        now, begun = time.monotonic(), 0.0
        self.started = {f: self.started.get(f, now) for f in self.running if f.running()}
        for future, started in self.started.items():
            queued = self.running[future]
            if expected := float(queued.step.work @ queued.run.price):
                begun += expected * _share_done((now - started) / expected)
        done = self.total - self.left + begun if self.running or self.queue else self.total
        self.observer.progress(done, self.total)

    def _reprice(self, forecast: Forecast | None) -> None:
        for run in self.runs:
            run.price = (forecast.prices if forecast else {}).get(run.work.cell, run.price)
        self.left = sum(run.seconds_left() for run in self.runs)
        self.total = self.left + sum(float(run.done @ run.price) for run in self.runs)

    def _compile_first(self) -> None:
        """A first compile must not count against a Cell's time limit."""
        tuners = (run.work.cell.tuner for run in self.runs if run.work.cell.info.family == "svm")
        for tuner in {(each.search, each.learner.name): each for each in tuners}.values():
            wait([self.pool.submit(Tuner.load, tuner) for _ in range(self.pool.workers)])

    def _fill_pool(self) -> bool:
        """Keeps a WorkItem in reserve for each worker. False once nothing is left."""
        while self.queue and len(self.running) < 2 * self.pool.workers:
            queued = self.queue[0]
            if self.running and (queued.alone or next(iter(self.running.values())).alone):
                break
            self.queue.popleft()
            if not queued.run.ended:
                cell, step = queued.run.work.cell, queued.step
                future = self.pool.submit(step.function, cell.tuner, cell.dataset, *step.arguments)
                self.running[future] = queued
        return bool(self.running)

    def _count_time(self) -> None:
        busy = {
            each.run for future, each in self.running.items() if future.running() or future.done()
        }
        now = time.monotonic()
        for run in busy & self.busy:
            run.seconds += now - self.last_tick
        self.busy, self.last_tick = busy, now

    def _stop_overdue(self) -> Iterator[Result]:
        limit = self.pool.timeout
        for run in self.busy:
            if limit and run.seconds > limit and not run.ended:
                reason = f"It ran past the time limit of {limit:g} s. Raise compute.timeout."
                yield self._end(run, "failed", reason)

    def _collect(self, queued: _Queued, future: Future[Any]) -> Result | None:
        run, step = queued.run, queued.step
        if error := future.exception():
            return self._on_error(queued, error)
        before = run.seconds_left()
        run.work.count_as_done(step)
        following = step.keep(future.result())
        run.done += step.work
        self.left -= before - run.seconds_left()
        self.total -= before - run.seconds_left() - float(step.work @ run.price)  # found saved
        self.queue.extendleft(_Queued(run, each) for each in following)
        run.n_open += len(following) - 1
        return None if run.n_open else self._end(run, "ok")

    def _on_error(self, queued: _Queued, error: BaseException) -> Result | None:
        run = queued.run
        if isinstance(error, PoolBroken):
            raise error
        if isinstance(error, WorkerDied):
            if (
                not queued.alone
            ):  # another WorkItem may have been the cause, or have taken the memory
                self.queue.appendleft(replace(queued, alone=True))
                return None
            reason = f"Its worker died twice ({error}): it crashed, or ran out of memory."
            return self._end(run, "failed", reason)
        if isinstance(error, Infeasible):
            return self._end(run, "infeasible", error)
        if isinstance(error, NoCandidate):
            return self._end(run, "failed", f"{error}{self._logged(run)}")
        trace = "".join(traceback.format_exception(error))
        return self._end(
            run, "failed", f"{type(error).__name__}: {error}{self._logged(run, trace)}"
        )

    def _logged(self, run: _Run, *traces: str) -> str:
        """Writes the Cell's tracebacks, if it has any, and says where."""
        text = "\n".join([*traces, *run.work.tracebacks.values()])
        if not (text and self.workspace):
            return ""
        log = self.workspace.log_failure(run.work.cell.info, redact(text))
        return f" (traceback in logs/{log.name})"

    def _end(self, run: _Run, status: Status, reason: object = "") -> Result:
        for future in [future for future, queued in self.running.items() if queued.run is run]:
            future.cancel()
            del self.running[future]
        self.total -= run.seconds_left()
        self.left -= run.seconds_left()
        run.ended = True
        result = run.work.end(status, reason)
        if status == "ok" and run.work.tracebacks:
            cause = redact(next(iter(run.work.tracebacks))).partition("\n")[0].rstrip(".")
            self.observer.trouble(
                f"{WARNING}{cell_label(result.cell)}: some candidates failed unexpectedly, and "
                f"tuning chose among the others. {cause}{self._logged(run)}."
            )
        self.observer.ended(result)
        return result
