"""The default RBF search and the final fit, on one thread, beside liquidSVM if it is installed.

liquidSVM has its own folds and a model without an offset, so only the times can be compared.
"""

import importlib.util
import time
from collections.abc import Callable
from statistics import geometric_mean, median

import numpy as np
from bench_search import RBF_SETS
from sklearn.preprocessing import StandardScaler
from studies import cell, markdown_row
from threadpoolctl import threadpool_limits

from harness import TunedSVC

CS, GAMMAS = 2.0 ** np.arange(-5, 16, 2), 2.0 ** np.arange(-15, 4, 2)


def median_seconds(work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(3):
        started = time.process_time()
        work()
        seconds.append(time.process_time() - started)
    return median(seconds)


def measure(line: str) -> float:
    from liquidSVM import mcSVM

    data = cell(f"dataset={line}").dataset
    X = StandardScaler().fit_transform(data.X)
    grid = {"gammas": (GAMMAS**-0.5).tolist(), "c_values": CS.tolist()}
    with threadpool_limits(1):
        ours = median_seconds(lambda: TunedSVC(n_jobs=1).fit(data.X, data.y))
        theirs = median_seconds(lambda: mcSVM(X, data.y + 1.0, threads=1, **grid))
    print(markdown_row(f"`{line}`", f"{theirs:.2f} s", f"{ours:.2f} s", f"{theirs / ours:.1f}x"))
    return theirs / ours


def main() -> None:
    if not importlib.util.find_spec("liquidSVM"):
        print("liquidSVM is not installed.\n")
        return
    print(markdown_row("Data", "liquidSVM", "TunedSVC", "ratio"))
    print(markdown_row(*["---"] * 4))
    print(f"\nGeometric mean: {geometric_mean([measure(line) for line in RBF_SETS]):.1f}x\n")
