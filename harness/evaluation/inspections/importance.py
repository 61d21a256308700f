"""`importance=true`: how much worse an outer fold's model does once a column is shuffled."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from harness.arrays import Floats, Ints
from harness.evaluation.inspection import FittedFold
from harness.evaluation.inspections.shuffling import shuffled_decisions
from harness.evaluation.inspections.weights import largest_weights
from harness.results.record import Importance
from harness.scoring.decision import Decision
from harness.scoring.loop import Repeat, time_blocks
from harness.scoring.metric import Metric
from harness.scoring.metrics import METRICS
from harness.scoring.prediction import Prediction
from harness.tuning.spec import Spec

_SHUFFLES = 5
_WIDE = 200  # columns, past which each is shuffled once
_MOST_TWINS = 30  # columns
_STRONG = 0.8  # correlation
_MOST_CORRELATED_ROWS = 2000


@dataclass(frozen=True)
class Importances:
    field: ClassVar[str] = "importance"

    metric: str | None = None  # None is the Cell's. See `stand_in_metric`.

    def __call__(self, fitted: FittedFold) -> dict[str, Any]:
        metric = METRICS[self.metric] if self.metric else fitted.tuner.spec.metric
        losses, variances = _losses(fitted, metric)
        found = Importance(
            metric=self.metric,
            columns=[column.name for column in fitted.dataset.columns],
            losses=losses,
            variances=variances,
            twins=_twins(fitted, np.argsort(-losses, kind="stable")[:_MOST_TWINS]),
            weights=largest_weights(fitted),
        )
        return {"importance": found}


def stand_in_metric(spec: Spec, truths: list[Ints]) -> str | None:
    """The AUC, where the Cell's metric judges two classes at a cut. `truths` are the test folds'.

    A cut far from the middle hides what a column does to the scores.
    """
    is_at_a_cut = spec.task.n_classes == 2 and spec.metric.needs == "predicted"
    can_rank = all(len(np.unique(truth)) == 2 for truth in truths)
    return "auc" if is_at_a_cut and can_rank else None


def shuffles(seed: int, repeat: int, fold: int, n_rows: int, n_columns: int) -> list[Ints]:
    """Every column, and every learner, gets the same ones."""
    rng = np.random.default_rng([seed, repeat, fold])
    return [rng.permutation(n_rows) for _ in range(_SHUFFLES if n_columns <= _WIDE else 1)]


def _losses(fitted: FittedFold, metric: Metric) -> tuple[Floats, Floats]:
    tuner, dataset, split = fitted.tuner, fitted.dataset, fitted.split
    truth, width = dataset.y[split.test], len(dataset.columns)
    rows, units = tuner.learner.inputs(dataset)[split.test], _units(fitted)
    calibration, weights = fitted.calibration, dataset.weights_of(split.test)
    if metric.needs == "probabilities":
        calibration = calibration or tuner.calibrate(dataset, split, fitted.params)

    def judged(decision: Decision) -> tuple[float, Floats]:
        prediction = Prediction.of(tuner.spec.task, truth, decision, metric.needs, weights)
        if calibration and metric.needs == "probabilities":
            prediction.probabilities = calibration.probabilities(decision)
        return metric.loss(metric.value(prediction)), Repeat([prediction]).deviations(metric)

    intact = fitted.pipeline.decide(rows)
    loss, deviations = as_it_was = judged(intact)
    orders = shuffles(tuner.spec.seed, split.repeat, split.fold, len(truth), width)
    losses, variances = np.zeros((2, width))
    decisions = shuffled_decisions(fitted.pipeline, dataset.columns, rows, orders)
    for position, own in groupby(decisions, key=lambda pair: pair[0]):
        found = [
            as_it_was
            if metric.needs == "predicted" and (decision.predicted == intact.predicted).all()
            else judged(decision)
            for _, decision in own
        ]
        losses[position] = sum(each - loss for each, _ in found) / len(found)
        gaps = np.bincount(units, sum(each - deviations for _, each in found)) / len(found)
        variances[position] = gaps @ gaps * len(gaps) / max(len(gaps) - 1, 1)
    return losses, variances


def _units(fitted: FittedFold) -> Ints:
    """What is independent among the test rows, numbered from 0."""
    dataset, test = fitted.dataset, fitted.split.test
    if dataset.times is not None:
        return time_blocks(dataset.times[test], n_folds=5)
    own = test if dataset.groups is None else dataset.groups[test]
    return np.unique(own, return_inverse=True)[1]


def _twins(fitted: FittedFold, positions: Ints) -> dict[str, str]:
    """On training rows, among the numeric columns."""
    dataset = fitted.dataset
    if sparse.issparse(dataset.X):
        return {}
    X = dataset.X[fitted.split.train[:: 1 + len(fitted.split.train) // _MOST_CORRELATED_ROWS]]
    is_present = ~np.isnan(X) & [column.is_numeric for column in dataset.columns]
    X = np.where(is_present, X, 0)
    X = (X - X.sum(axis=0) / np.maximum(is_present.sum(axis=0), 1)) * is_present
    X /= np.maximum(np.linalg.norm(X, axis=0), 1e-300)
    strengths = abs(X[:, positions].T @ X)
    strengths[np.arange(len(positions)), positions] = 0
    return {
        dataset.columns[position].name: dataset.columns[own.argmax()].name
        for position, own in zip(positions, strengths, strict=True)
        if own.max() > _STRONG
    }
