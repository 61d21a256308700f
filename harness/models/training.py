"""From a Cell to the model that its tuning gives on all training rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from harness.arrays import Floats
from harness.data.dataset import Dataset
from harness.data.tables.roles import items
from harness.evaluation.cell import Cell
from harness.evaluation.splits import all_rows
from harness.models.familiarity import Familiarity
from harness.models.intervals import noise_and_misses
from harness.models.saved_model import SavedModel
from harness.results.record import FoldResult
from harness.running.final_fit import tune, tuning_folds
from harness.running.pools.pool import Pool


def training_rows(dataset: Dataset) -> Dataset:
    """All but novel rows and a given test set, on which the model may later be evaluated."""
    rows = all_rows(dataset).train
    if dataset.splits and len(dataset.splits) == 1:
        rows = np.intersect1d(rows, dataset.splits[0].train)
    if len(rows) == len(dataset):
        return dataset
    part = replace(dataset, splits=None).take(rows)
    columns = list(part.columns)
    for position, column in enumerate(part.columns):
        if column.categories:  # without those that only test rows have
            codes = part.X[:, position]
            is_present = ~np.isnan(codes)
            known, codes[is_present] = np.unique(codes[is_present], return_inverse=True)
            names = tuple(column.categories[int(code)] for code in known)
            columns[position] = replace(column, categories=names)
    return replace(part, columns=tuple(columns))


def train(
    cell: Cell, pool: Pool, probabilities: bool, nested: Sequence[FoldResult] = ()
) -> SavedModel:
    """Raises Infeasible or NoCandidate when no candidate can be fitted.

    `nested` are the Cell's outer folds, whose residuals give a number's prediction interval.
    """
    dataset, tuner, keys = training_rows(cell.dataset), cell.tuner, cell.config["dataset"]
    folds = tuning_folds(dataset, cell.splits.info.inner, tuner.spec.seed, cell.splits.tune_rows)
    tuned = tune(tuner, dataset, folds, pool)
    calibration = (
        tuned.calibration if probabilities or tuner.spec.criterion.needs_calibration else None
    )
    if probabilities and not calibration:
        calibration = pool.submit(
            tuner.calibrate, dataset, all_rows(dataset), tuned.winner.params
        ).result()
    has_intervals = dataset.is_regression and nested
    noise, misses = noise_and_misses(cell, nested, dataset) if has_intervals else ((), None)
    return SavedModel(
        pipeline=tuned.pipeline,
        columns=dataset.columns,
        classes=dataset.classes,
        kind=dataset.kind,
        is_sparse=sparse.issparse(dataset.X),
        missing=tuple(items(keys.get("missing"))),
        calibration=calibration,
        positive=tuner.spec.task.positive if len(dataset.classes) == 2 else None,
        miss_cost=tuner.spec.task.miss_cost,
        relabel=tuple((keys.get("relabel") or {}).items()),
        ranges=_ranges(dataset),
        misses=misses,
        noise=noise,
        familiarity=Familiarity.of(dataset, tuner.spec.seed),
        target_marks=None if keys.get("marks") == "none" else dataset.target_marks,
        case=keys.get("case"),
    )


def _ranges(dataset: Dataset) -> Floats | None:
    """Only of dense rows. Most values of sparse ones were never seen."""
    if dataset.kind != "vectors" or sparse.issparse(dataset.X):
        return None
    return np.stack([np.fmin.reduce(dataset.X), np.fmax.reduce(dataset.X)])
