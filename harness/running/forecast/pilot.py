"""Prices a Cell's work by timing its search and its refit on ever larger samples of its rows."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np

from harness.arrays import Floats, Params
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.evaluation.cell import Cell
from harness.evaluation.splits import all_rows
from harness.learners.kernel_learner import kernels_of
from harness.learners.svm.base import Svm
from harness.learners.svm.matrices import (
    WHOLE_MATRIX_FOR_ONE_FIT,
    bytes_per_pair,
    most_rows_at_once,
)
from harness.learners.svm.regions import WITH_BORDER
from harness.running.forecast.work import problem_shares, rows_trained_on, rows_tuned_on
from harness.running.pools.pool import Pool
from harness.tuning.grid_tuner import GridTuner
from harness.tuning.sampled import recheck
from harness.tuning.tuner import Tuner

_FIRST_ROWS, _MOST_ROWS = 320, 64_000
_MOST_VALUES = 10_000_000  # copying more would eat into the pilot's time
_MOST_CLASSES = 4  # of one-vs-one, whose duels stand for all the others
_LEAST_MEMORY = bytes_per_pair() * 128**2  # smaller chunks would time only their overhead
_TRAINED_SHARE = 0.8
_SEARCH_SHARE = 0.75  # of a pilot's time
# The least and the largest power of the rows by which time was seen to grow.
_SVM_POWERS, _CHUNKED_POWERS, _OTHER_POWERS = (1.5, 2.4), (1.5, 1.9), (0.8, 1.3)
_STEEPENING = 0.3  # of that power beyond the pilot, where fixed costs no longer hide it
_RECHECKED_CANDIDATES = 27  # up to three rounds of a winner and its eight neighbours
_QUICK_SECONDS = 0.15  # a timing this short is worth taking even when its share of time is spent


@dataclass
class Timings:
    """Seconds at sizes that double, and what they foretell of any size."""

    powers: tuple[float, float]
    rows: list[float] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)

    def power(self) -> float:
        if len(self.rows) < 2:
            return float(np.mean(self.powers))
        seen = np.polyfit(np.log(self.rows[-3:]), np.log(self.seconds[-3:]), 1)[0]
        return float(np.clip(seen + _STEEPENING, *self.powers))

    def at(self, n_rows: float) -> float:
        if n_rows <= self.rows[-1]:
            return float(np.interp(n_rows, self.rows, self.seconds))
        return float(self.seconds[-1] * (n_rows / self.rows[-1]) ** self.power())


def _chunked_search_powers(support_share: float) -> tuple[float, float]:
    """Its cost is about rows times support vectors, which on small samples the overhead hides.

    The line was set by eye on eight searches on 13,000 to 37,000 rows.
    """
    least, most = _CHUNKED_POWERS
    by_support = 1.35 + 0.8 * support_share
    return max(least, by_support), max(most, by_support)


class Pilot:
    def __init__(self, cell: Cell, pool: Pool, deadline: float) -> None:
        self._cell, self._pool, self._deadline = cell, pool, deadline
        self._region_rows = cell.tuner.limits.region_rows or np.inf
        # It times one SVM at a time, without regions.
        exact = GridTuner(cell.spec, cell.tuner.search, cell.tuner.memory)
        self._tuner = exact if any(cell.tuner.limits) else cell.tuner
        self._data, self._row_share, self._work_share = _fewer_classes(cell)

    def price(self, seconds: float) -> Floats:
        """Spends about `seconds`. Raises TimeoutError if it knows nothing by the deadline."""
        cell, learner, started = self._cell, self._cell.tuner.learner, time.monotonic()
        n_tuned, n_train = rows_tuned_on(cell), rows_trained_on(cell)
        n_rechecked = 0.0
        if cell.splits.tune_rows and learner.moving_parameters():
            n_rechecked = min(recheck.most_rows(cell.tuner.limits), n_train)
            n_rechecked *= 1 - 1 / recheck.N_FOLDS
        until = started + _SEARCH_SHARE * seconds
        n_searched, memory = max(n_tuned, n_rechecked), cell.tuner.memory
        has_chunks = cell.tuner.search == "path"  # LIBSVM has none
        chunks_search = has_chunks and self._exceeds(n_searched, memory)
        chunks_refit = has_chunks and self._exceeds(n_train, min(memory, WHOLE_MATRIX_FOR_ONE_FIT))
        search, (winner, support) = self._timings(_time_search, n_searched, chunks_search, until)
        if chunks_search:
            search.powers = _chunked_search_powers(support)
        refit, _ = self._timings(_time_refit, n_train, chunks_refit, started + seconds, winner)
        searching = self._seconds(search, n_tuned, WITH_BORDER)
        share = min(_RECHECKED_CANDIDATES / cell.info.n_first_candidates, 1)
        rechecking = share * self._seconds(search, n_rechecked) if n_rechecked else 0.0
        refitting = self._seconds(refit, n_train, WITH_BORDER)
        return np.array([searching, rechecking, refitting])

    def _seconds(self, timings: Timings, n_rows: float, border: int = 1) -> float:
        at_once, n_fits = (
            min(n_rows, border * self._region_rows),
            max(n_rows / self._region_rows, 1),
        )
        return timings.at(at_once * self._row_share) / self._work_share * n_fits

    def _exceeds(self, n_rows: float, memory: int) -> bool:
        """Whether it is an SVM whose largest kernel matrix does not fit."""
        variables = min(n_rows, self._region_rows) * problem_shares(self._cell).max()
        most = most_rows_at_once(memory, *kernels_of(self._cell.tuner.learner))
        return self._cell.info.family == "svm" and bool(variables > most)

    def _scaled_down(self, row_share: float) -> Tuner:
        """Memory shrinks with the kernel matrix, so that a sample is chunked if all rows are.

        Chunks are slower than a whole matrix if most rows are support vectors, and else far faster.
        """
        memory = max(self._tuner.memory * min(row_share, 1) ** 2, _LEAST_MEMORY)
        return replace(self._tuner, memory=int(memory))

    def _timings(
        self, task: Callable[..., Any], n_rows: float, in_chunks: bool, until: float, *more: Any
    ) -> tuple[Timings, Any]:
        """Up to about half of `n_rows`. Also gives the task's value on the largest sample."""
        powers = _SVM_POWERS if self._cell.info.family == "svm" else _OTHER_POWERS
        found = Timings(_CHUNKED_POWERS if in_chunks else powers)
        whole = min(n_rows, self._region_rows) * self._row_share / _TRAINED_SHARE
        size, value = max(int(min(_FIRST_ROWS, whole)), 4 * len(self._data.classes)), None
        while not found.rows or (
            size <= min(0.7 * whole, len(self._data))
            and found.at(_TRAINED_SHARE * size) < max(until - time.monotonic(), _QUICK_SECONDS)
        ):
            sample = self._data.sample(size, self._tuner.spec.seed)
            future = self._pool.submit(task, self._scaled_down(len(sample) / whole), sample, *more)
            try:
                seconds, value = future.result(max(self._deadline - time.monotonic(), 0))
            except TimeoutError:
                future.cancel()
                if not found.rows:
                    raise
                break
            found.rows.append(_TRAINED_SHARE * len(sample))
            found.seconds.append(max(seconds, 1e-4))
            size *= 2
        return found, value


def _fewer_classes(cell: Cell) -> tuple[Dataset, float, float]:
    """The rows to time, with their share of all rows and of the work.

    A few duels of their real size tell more than hundreds of tiny ones.
    """
    data, learner = replace(cell.dataset, splits=None), cell.tuner.learner
    data = data.take(all_rows(data).train) if data.is_novelty else data
    n_rows = min(_MOST_ROWS, max(_MOST_VALUES // len(data.columns), 16 * _FIRST_ROWS))
    data = data.sample(n_rows, cell.spec.seed)
    has_duels = isinstance(learner, Svm) and learner.strategy.one_vs_one
    if not has_duels or len(data.classes) <= _MOST_CLASSES:
        return data, 1.0, 1.0
    counts = np.bincount(data.y)
    largest = np.argsort(-counts, kind="stable")[:_MOST_CLASSES]
    rows = np.flatnonzero(np.isin(data.y, largest))

    def work(sizes: Any) -> float:
        return float(sum((a + b) ** 1.5 for a, b in combinations(sizes.tolist(), 2)))

    return data.take(rows), len(rows) / len(data), work(counts[largest]) / work(counts)


def _split(sample: Dataset) -> Split:
    order = np.random.default_rng(0).permutation(len(sample))
    n_train = int(_TRAINED_SHARE * len(order))
    return Split(np.sort(order[:n_train]), np.sort(order[n_train:]))


def _time_search(tuner: Tuner, sample: Dataset) -> tuple[float, tuple[Params, float]]:
    """In CPU seconds, since the real work runs beside it.

    Also gives the winner, and the candidates' mean share of support vectors.
    """
    tuner.load()
    started = time.process_time()
    split = _split(sample)
    searched = tuner.run_here(sample, tuner.stages(sample, split, [split]))
    winner = searched.table.candidates[searched.finalists[0].chosen if searched.finalists else 0]
    support = np.mean([size or 0 for size in searched.table.sizes]) / len(split.train)
    return time.process_time() - started, (winner, float(support))


def _time_refit(tuner: Tuner, sample: Dataset, params: Params) -> tuple[float, None]:
    started = time.process_time()
    tuner.fit(sample, _split(sample), params).decide(tuner.learner.inputs(sample))
    return time.process_time() - started, None
