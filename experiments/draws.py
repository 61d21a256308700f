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
from harness.evaluation.splits import draw_splits
from harness.planning.inspections import inspections_for
from harness.planning.specs import CheckedJob
from harness.results.files import decode, encode, file_name, write_atomically
from harness.results.record import Result

# Small grids save time. The statistics see only the outer folds.
SVM_GRID = "C=[0.5,4,32] kernel.gamma=[0.01,0.06,0.4] epsilon=0.1"
TREE_GRID = "cp=[0.05,0.015,0.003] min_leaf=5"


def drawn_results(population: Population, number: int, folder: Path) -> list[Result]:
    """The SVM's and its opponent's. They are kept in `folder`, so a run can be resumed."""
    paths = [folder / file_name(population.name) / f"{number}-{side}.json" for side in (0, 1)]
    if not all(path.exists() for path in paths):
        for path, result in zip(paths, _computed(population, number), strict=True):
            write_atomically(path, encode(result))
    return [decode(path.read_bytes(), Result, path) for path in paths]


@cache
def _job(keys: str) -> CheckedJob:
    return CheckedJob(compose_sweep(keys.split(), False, []).jobs[0])


def _computed(population: Population, number: int) -> list[Result]:
    rng = np.random.default_rng([zlib.crc32(population.name.encode()), number])
    data = population.draw(population.n_rows, rng)
    job = _job(" ".join(_keys(population, data)))
    svm, tree = job.learner_sections(data)
    sides = [(svm, data), (tree, data)]
    if population.null == "twins":
        half = len(data.columns) // 2
        sides = [(svm, _columns(data, part)) for part in (slice(half), slice(half, None))]
    splits, results = draw_splits(data, job.config.cv, number), []
    for section, rows in sides:
        spec = replace(job.spec(rows, section), seed=number)
        tuner, inspections = job.tuner(spec), inspections_for(job.config, rows, splits, spec)
        folds = [
            tuner.run_here(rows, outer_fold(tuner, rows, outer, inner, inspections))
            for outer, inner in zip(splits.outer, splits.inner, strict=True)
        ]
        info = Cell(rows, splits, tuner, {}, {}).info
        results.append(Result(cell=info, status="ok", folds=folds, finished=""))
    return results


def _keys(population: Population, data: Dataset) -> list[str]:
    keys = ["cv.inner=3", population.keys]
    if data.is_novelty:  # nothing is tuned
        return keys
    keys += [TREE_GRID] if "kernel=" in population.keys else [TREE_GRID, SVM_GRID]
    keys += ["dataset.positive=1"] if len(data.classes) == 2 else []
    if "loo" not in population.keys:  # they would take most of its time, or cannot work
        keys += ["importance=true", "" if data.is_regression else "probabilities=true"]
    return keys


def _columns(data: Dataset, part: slice) -> Dataset:
    return replace(data, X=data.X[:, part].copy(), columns=data.columns[part])
