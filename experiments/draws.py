"""Takes datasets drawn from a Population through the harness's own nested loop."""

import zlib
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from populations import Population

from harness.cli.composition.sweep import compose_sweep
from harness.data.dataset import Dataset
from harness.evaluation.cell import Cell
from harness.evaluation.nested import outer_fold
from harness.evaluation.splits import CrossValidation, draw_splits
from harness.planning.plan import plan
from harness.results.files import decode, encode, file_name, write_atomically
from harness.results.record import Result
from harness.scoring.task import Classification, Regression, Task, rarer_class

REPEATS = 5
# Small grids save time. The statistics see only the outer folds.
GRIDS = "C=[0.5,4,32] kernel.gamma=[0.01,0.06,0.4] epsilon=0.1 cp=[0.05,0.015,0.003] min_leaf=5"


def drawn_results(population: Population, number: int, folder: Path) -> list[Result]:
    """The SVM's and its opponent's. They are kept in `folder`, so a run can be resumed."""
    paths = [folder / file_name(population.name) / f"{number}-{side}.json" for side in (0, 1)]
    if not all(path.exists() for path in paths):
        for path, result in zip(paths, _computed(population, number), strict=True):
            write_atomically(path, encode(result))
    return [decode(path.read_bytes(), Result, path) for path in paths]


@cache
def _planned(dataset: str) -> list[Cell]:
    return plan(compose_sweep([f"dataset={dataset}", *GRIDS.split()], False, []).jobs).cells


def _computed(population: Population, number: int) -> list[Result]:
    rng = np.random.default_rng([zlib.crc32(population.name.encode()), number])
    data = population.draw(population.n_rows, rng)
    svm, tree = _planned({0: "sinc", 2: "moons"}.get(len(data.classes), "iris"))
    sides = [(svm, data), (tree, data)]
    if population.null == "twins":
        half = len(data.columns) // 2
        sides = [(svm, _columns(data, part)) for part in (slice(half), slice(half, None))]
    repeats = 1 if population.one_out or data.time else REPEATS
    cv = CrossValidation("loo" if population.one_out else 5, 3, repeats)
    task: Task = Regression(spread=float(data.y.std()))
    if not data.is_regression:
        task = Classification(len(data.classes), rarer_class(np.bincount(data.y).tolist()))
    splits, results = draw_splits(data, cv, number), []
    for planned, rows in sides:
        tuner = replace(planned.tuner, spec=replace(planned.spec, task=task, seed=number))
        cell = replace(planned, dataset=rows, splits=splits, tuner=tuner)
        pairs = zip(splits.outer, splits.inner, strict=True)
        folds = [tuner.run_here(rows, outer_fold(tuner, rows, *pair)) for pair in pairs]
        results.append(Result(cell=cell.info, status="ok", folds=folds, finished=""))
    return results


def _columns(data: Dataset, part: slice) -> Dataset:
    return replace(data, X=data.X[:, part].copy(), columns=data.columns[part])
