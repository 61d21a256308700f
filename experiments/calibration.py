"""Checks the intervals and the verdict on simulated data, where the truth is known.

    python experiments/calibration.py [--count 200]

Every dataset goes through the harness's own nested loop and statistics. The true error of an
outer model is its error on a large fresh sample. Exits 1 if a target is missed.
"""

import argparse
import sys
from dataclasses import replace
from functools import cache
from statistics import fmean

import numpy as np
from threadpoolctl import threadpool_limits

from harness.analysis.comparison import Comparison, Selection, comparisons
from harness.cli.sweep import compose_sweep
from harness.data.simulated import Circles, Gaussians, Moons, Simulated, Xor
from harness.evaluation.cell import Cell
from harness.evaluation.nested import assess_outer_fold, refit, score_inner_fold
from harness.evaluation.splits import draw_splits
from harness.planning.plan import plan
from harness.results.record import Result

FRESH_ROWS = 10_000
INNER = 3
# The grids are small to save time. The statistics see only the outer folds.
SMALL = "dataset=noise C=[0.5,8] nu=[0.7,0.4] kernel.gamma=0.5 cp=[0.02,0.005] min_leaf=7"
TWO_SVMS = f"{SMALL} kernel=linear,rbf"
TEN_SVMS = (
    f"{SMALL} learner=c_svm,nu_svm kernel=linear,poly,rbf,laplace,sigmoid kernel.degree=2 "
    "kernel.coef0=1"
)
LINEAR_SVM = f"{SMALL} kernel=linear C=[0.03,0.5]"
GAP_FEATURES = 7  # a slanted boundary in this many dimensions costs the tree just under 0.10


@cache
def planned(line: str) -> list[Cell]:
    sweep = compose_sweep(line.split(), True, [])
    return plan(sweep.jobs, sweep.catalog).cells


def run(line: str, source: Simulated) -> tuple[Comparison, dict[str, Cell]]:
    """The sweep's Cells on the source's rows, and those Cells by id."""
    (dataset,) = source.load()
    splits = draw_splits(dataset, 5, INNER, 1, source.seed)
    cells = [replace(cell, dataset=dataset, splits=splits) for cell in planned(line)]
    results = []
    for cell in cells:
        folds = [
            assess_outer_fold(
                cell.tuning,
                dataset,
                outer,
                [score_inner_fold(cell.tuning, dataset, s) for s in inner],
            )
            for outer, inner in zip(splits.outer, splits.inner, strict=True)
        ]
        results.append(Result(cell=cell.info, status="ok", folds=folds, finished=""))
    return comparisons(results)[0], {cell.info.id: cell for cell in cells}


def true_error(selection: Selection, cells: dict[str, Cell], source: Simulated) -> float:
    (fresh,) = replace(source, n_rows=FRESH_ROWS, seed=source.seed + 1_000_000).load()
    errors = []
    for position, (winner, fold) in enumerate(zip(selection.winners, selection.folds, strict=True)):
        cell = cells[winner.cell.id]
        model, _, _ = refit(cell.tuning, cell.dataset, cell.splits.outer[position], fold.inner)
        errors.append(np.mean(model.decide(fresh.X)[0] != fresh.y))
    return fmean(errors)


def varied_source(seed: int) -> Simulated:
    """From nearly separable to hard, with 60 to 400 rows."""
    rng = np.random.default_rng(seed)
    n_rows, hardness = int(rng.integers(60, 401)), rng.random()
    return [
        Gaussians("gaussians", n_rows, seed, 4 - 3 * hardness, int(rng.integers(2, 11))),
        Moons("moons", n_rows, seed, 0.15 + 0.35 * hardness),
        Circles("circles", n_rows, seed, 0.1 + 0.25 * hardness),
        Xor("xor", n_rows, seed, 0.4 + 0.5 * hardness),
    ][seed % 4]


def coverage(count: int) -> dict[str, float]:
    """How often each 95% interval holds the truth."""
    covered: dict[str, list[bool]] = {"svm": [], "tree": [], "difference": []}
    for source in map(varied_source, range(count)):
        group, cells = run(TWO_SVMS, source)
        svm, tree = (true_error(each, cells, source) for each in (group.svm, group.tree))
        intervals = (group.svm.score, group.tree.score, group.headline)
        for hits, interval, truth in zip(
            covered.values(), intervals, (svm, tree, svm - tree), strict=True
        ):
            hits.append(interval.low <= truth <= interval.high)
    return {name: fmean(hits) for name, hits in covered.items()}


def false_claims(count: int) -> float:
    """How often the verdict claims a difference where the labels are pure noise."""
    sources = (Gaussians("noise", 100, seed, 0.0, 5) for seed in range(count))
    outcomes = [run(TEN_SVMS, source)[0].headline.outcome() for source in sources]
    return fmean(outcome in ("better", "worse") for outcome in outcomes)


def power(count: int) -> tuple[float, float]:
    """How often the verdict finds that the SVM is better on 1,000 rows, and the mean true gap."""
    found, gaps = [], []
    for seed in range(count):
        source = Gaussians("gaussians", 1000, seed, 2.0, GAP_FEATURES)
        group, cells = run(LINEAR_SVM, source)
        found.append(group.headline.outcome() == "better")
        gaps.append(true_error(group.tree, cells, source) - true_error(group.svm, cells, source))
    return fmean(found), fmean(gaps)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=200, help="datasets for each question")
    count = parser.parse_args().count
    with threadpool_limits(1):
        covered = coverage(count)
        for name, share in covered.items():
            print(f"The 95% interval of the {name} covers the truth: {share:.1%}", flush=True)
        claims = false_claims(count)
        print(f"A difference is claimed on pure noise: {claims:.1%}", flush=True)
        found, gap = power(count)
        print(f"A true gap of {gap:.3f} is found on 1,000 rows: {found:.1%}")
    return int(min(covered.values()) < 0.9 or claims > 0.07 or found < 0.8)


if __name__ == "__main__":
    sys.exit(main())
