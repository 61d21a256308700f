"""An RBF search and the final fit, on one thread, beside liquidSVM if it is installed.

liquidSVM has its own folds and a model without an offset, so only the times can be compared.
"""

import importlib.util
from statistics import geometric_mean

from bench_search import CS, GAMMAS, RBF_SETS, median_seconds
from sklearn.preprocessing import StandardScaler
from studies import cell, markdown_row

from harness import TunedSVC

# TunedSVC's arguments, and liquidSVM's, whose gamma is a bandwidth.
GRIDS = {
    "The same grid": (
        {"C": CS, "gamma": GAMMAS},
        {"c_values": CS, "gammas": [gamma**-0.5 for gamma in GAMMAS]},
    ),
    "Each one's default": ({}, {}),
}


def seconds(line: str, our_grid: dict, their_grid: dict) -> tuple[float, float]:
    from liquidSVM import mcSVM

    data = cell(f"dataset={line}").dataset
    X = StandardScaler().fit_transform(data.X)
    return (
        median_seconds(lambda: mcSVM(X, data.y + 1.0, threads=1, **their_grid)),
        median_seconds(lambda: TunedSVC(n_jobs=1, **our_grid).fit(data.X, data.y)),
    )


def liquid() -> None:
    if not importlib.util.find_spec("liquidSVM"):
        print("liquidSVM is not installed.\n")
        return
    for name, grids in GRIDS.items():
        print(markdown_row(name, "liquidSVM", "TunedSVC", "ratio"))
        print(markdown_row(*["---"] * 4))
        ratios = []
        for line in RBF_SETS:
            theirs, ours = seconds(line, *grids)
            ratios.append(theirs / ours)
            times = (f"{theirs:.2f} s", f"{ours:.2f} s", f"{ratios[-1]:.1f}x")
            print(markdown_row(f"`{line}`", *times), flush=True)
        print(f"\nGeometric mean: {geometric_mean(ratios):.1f}x\n")
