"""Computes Cells from scratch for the gate, beside a job that measures the machine's speed."""

from time import perf_counter

from sklearn.datasets import load_digits
from sklearn.svm import SVC

from harness.evaluation.cell import Cell
from harness.results.record import Result
from harness.running.execution import execute
from harness.running.observer import Observer
from harness.running.pools.pool import Pool


def recompute(cells: list[Cell], pool: Pool, observer: Observer) -> tuple[list[Result], float]:
    """Reads no saved Result and saves none. Also gives the calibration job's seconds."""
    results = {(r.cell.id, r.cell.search): r for r in execute(cells, pool, observer)}
    # One on each worker, since the Cells too were timed with all workers busy.
    timings = [pool.submit(calibration_seconds) for _ in range(pool.workers)]
    seconds = sum(timing.result() for timing in timings) / len(timings)
    return [results[cell.info.id, cell.info.search] for cell in cells], seconds


def calibration_seconds() -> float:
    """Fixed work that runs none of our code. Changing it would void every reference's times."""
    X, y = load_digits(return_X_y=True)
    started = perf_counter()
    for _ in range(5):
        SVC(C=1, gamma=0.001).fit(X, y)
    return perf_counter() - started
