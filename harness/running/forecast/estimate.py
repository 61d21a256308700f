"""How long a run will take, and how much memory it needs."""

import threading
import time
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import dataclass
from statistics import geometric_mean

import numpy as np
from scipy import sparse

from harness.arrays import Floats
from harness.evaluation.cell import Cell
from harness.learners.kernel_learner import kernels_of
from harness.phrases import counted
from harness.planning.large import is_large
from harness.running.forecast.work import (
    guessed_price,
    longest_chain,
    problem_shares,
    rows_trained_on,
    rows_tuned_on,
)
from harness.running.pools.pool import ProcessPool
from harness.solvers.compilation import is_compiled
from harness.tuning.sampled.recheck import most_rows
from harness.tuning.tuner import Tuner

_WORTH_A_PILOT, _WORTH_SAYING, _TOO_LONG = 15, 25, 1800  # seconds of a run
_PILOT_SECONDS, _PILOT_LIMIT = 7.0, 13.0  # what it plans to take, and when it is stopped
_MANY_ROWS = 10_000  # on which even a few candidates can take far longer than guessed
_MOST_PILOTED = 8  # Cells
_COMMAND_BYTES, _WORKER_BYTES = 450e6, 120e6  # of the libraries
_CHUNK_BYTES = 1e9  # of a problem whose kernel matrix does not fit

Work = dict[Cell, Floats]  # what is left of each Cell, in the units of `forecast/work.py`


@dataclass(frozen=True)
class Forecast:
    prices: dict[Cell, Floats]
    seconds: float
    memory: float  # bytes, in all processes
    workers: int
    gains_by_large: bool

    def text(self) -> str | None:
        """None for a short run."""
        if self.seconds < _WORTH_SAYING:
            return None
        text = (
            f"Forecast: about {duration(self.seconds)} on {counted(self.workers, 'worker')}, and "
            f"{float(f'{self.memory / 1e9:.2g}'):g} GB of memory."
        )
        if self.seconds > _TOO_LONG:
            text += (
                " large=true is far quicker: it tunes on a sample, and says what it approximates."
                if self.gains_by_large
                else " large=true would change nothing here. A smaller grid or fewer folds would."
            )
        return text


def duration(seconds: float) -> str:
    """Rounded, since a forecast is rough."""
    units = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))
    name, size = next((each for each in units if seconds >= 2 * each[1]), units[-1])
    count = float(f"{seconds / size:.2g}")
    return counted(int(round(count, -1 if name == "second" else 0)), name)


def forecast(work: Work, workers: int) -> Forecast | None:
    """Takes some seconds on one core. None, and at once, for a run that is plainly short."""
    guessed = {cell: guessed_price(cell) for cell, left in work.items() if left.any()}
    has_many_rows = any(c.info.family == "svm" and rows_tuned_on(c) > _MANY_ROWS for c in guessed)
    if _wall_seconds(work, guessed, workers) < _WORTH_A_PILOT and not has_many_rows:
        return None
    prices = _piloted(work, guessed)
    return Forecast(
        prices,
        _wall_seconds(work, prices, workers),
        _memory(list(prices), workers),
        workers,
        any(is_large(cell.dataset) and not cell.config["large"] for cell in prices),
    )


def in_background(work: Work, workers: int) -> Future[Forecast | None]:
    """So that the real work need not wait for it."""
    future = Future[Forecast | None]()
    threading.Thread(target=lambda: future.set_result(forecast(work, workers)), daemon=True).start()
    return future


def _piloted(work: Work, guessed: dict[Cell, Floats]) -> dict[Cell, Floats]:
    """The heaviest Cells are timed. They correct the guesses at the others of their family."""
    weights = {cell: float(work[cell] @ price) for cell, price in guessed.items()}
    heaviest = sorted(weights, key=weights.__getitem__, reverse=True)
    # First one of each kind, since kinds differ more than sizes tell.
    kinds = {(c.dataset, c.info.learner, c.info.settings.get("kernel")): c for c in heaviest[::-1]}
    chosen = sorted(heaviest, key=lambda cell: cell not in kinds.values())[:_MOST_PILOTED]
    from harness.running.forecast.pilot import Pilot  # late, since it loads the compiler

    prices = {}
    # Processes of its own, so that it never queues behind the real work and can be stopped.
    with closing(ProcessPool(1)) as pool:
        asked, must_compile = time.monotonic(), not is_compiled()
        with suppress(Exception):  # the real work reports what fails
            pool.submit(Tuner.load, chosen[0].tuner).result()
        started = time.monotonic()
        deadline = (started if must_compile else asked) + _PILOT_LIMIT
        for place, cell in enumerate(chosen):
            shares = np.sqrt([weights[each] for each in chosen[place:]])
            left = max(started + _PILOT_SECONDS - time.monotonic(), 0)
            with suppress(Exception):
                seconds = left * shares[0] / shares.sum()
                prices[cell] = Pilot(cell, pool, deadline).price(seconds)
    factors: dict[str, list[float]] = {}
    for cell, price in prices.items():
        factors.setdefault(cell.info.family, []).append(float(work[cell] @ price) / weights[cell])
    return {
        cell: prices.get(cell, price * geometric_mean(factors.get(cell.info.family, [1])))
        for cell, price in guessed.items()
    }


def _wall_seconds(work: Work, prices: dict[Cell, Floats], workers: int) -> float:
    """All the work shared out, or else the longest chain of steps that wait for each other."""
    total = sum(float(work[cell] @ price) for cell, price in prices.items())
    chains = [float(x @ np.minimum(work[cell], longest_chain(cell))) for cell, x in prices.items()]
    return max([total / workers, *chains])


def _memory(cells: list[Cell], workers: int) -> float:
    """Every process has the data. A worker also has copies of a fold, and its kernel values."""
    sizes = {cell.dataset: _data_bytes(cell) for cell in cells}
    busiest = max(4 * sizes[cell.dataset] + _kernel_bytes(cell) for cell in cells)
    return _COMMAND_BYTES + 2 * sum(sizes.values()) + workers * (_WORKER_BYTES + busiest)


def _data_bytes(cell: Cell) -> float:
    dataset = cell.dataset
    if sparse.issparse(dataset.X):
        return float(12 * dataset.X.nnz)
    width = sum(len(column.categories or [0]) for column in dataset.columns)
    is_encoded_densely = width <= max(1000, 4 * len(dataset.columns))
    words = 0 if dataset.documents is None else 4 * sum(map(len, dataset.documents))
    return 8.0 * len(dataset) * (width if is_encoded_densely else len(dataset.columns)) + words


def _kernel_bytes(cell: Cell) -> float:
    if cell.info.family != "svm" or cell.info.settings.get("solver") == "primal":
        return 0.0
    from harness.learners.svm.matrices import bytes_per_pair

    limits, rows = cell.tuner.limits, rows_tuned_on(cell)
    if limits.tune_rows:
        rows = min(rows_trained_on(cell), most_rows(limits))
    rows = min(rows, limits.region_rows or rows)
    wholes = bytes_per_pair(*kernels_of(cell.tuner.learner)) * (rows * problem_shares(cell)) ** 2
    in_chunks = min(cell.tuner.memory, _CHUNK_BYTES)
    return float(np.where(wholes <= cell.tuner.memory, wholes, in_chunks).max())
