"""Metrics of the predicted labels.

They are plain NumPy because a search calls them once per candidate and fold, where scikit-learn's
input checks would cost more than the fit.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from harness.arrays import Floats
from harness.scoring.metric import MeanOverClasses, Metric
from harness.scoring.prediction import Prediction
from harness.scoring.task import Task

_STEP = 1e-6  # of a row, for derivatives


@dataclass(frozen=True, kw_only=True)
class OfCounts(Metric):
    """A formula of `Prediction.counts`. A row's contribution is its weight times the slope."""

    # From the task, and the right, actual and predicted counts as (..., classes), to (...).
    formula: Callable[[Task, Floats, Floats, Floats], Floats]
    class_wise: bool = True

    def value(self, prediction: Prediction) -> float:
        return float(self.formula(prediction.task, *prediction.counts))

    def contributions(self, prediction: Prediction) -> Floats:
        n_classes = prediction.task.n_classes
        # Rows with the same truth and prediction contribute the same.
        kinds, kind_of_row = np.unique(
            prediction.truth * n_classes + prediction.predicted, return_inverse=True
        )
        actual, predicted = np.eye(n_classes)[np.stack(np.divmod(kinds, n_classes))]
        step = _STEP * np.stack([actual * predicted, actual, predicted])
        more, fewer = (
            self.formula(prediction.task, *(prediction.counts[:, None] + sign * step))
            for sign in (1, -1)
        )
        slopes = np.round((more - fewer) / (2 * _STEP), 9)[kind_of_row]  # rounding is no spread
        return np.asarray((-slopes if self.higher_is_better else slopes) * prediction.weights)


@dataclass(frozen=True, kw_only=True)
class Error(OfCounts):
    class_wise: bool = False
    counts_mistakes = True

    def contributions(self, prediction: Prediction) -> Floats:
        return np.asarray((prediction.predicted != prediction.truth) * prediction.shares)


@dataclass(frozen=True, kw_only=True)
class BalancedError(MeanOverClasses, OfCounts):
    def contributions(self, prediction: Prediction) -> Floats:
        return np.asarray((prediction.predicted != prediction.truth) * self.weights(prediction))


def error(task: Task, right: Floats, actual: Floats, predicted: Floats) -> Floats:
    return np.asarray((actual - right).sum(axis=-1) / actual.sum(axis=-1))


def balanced_error(task: Task, right: Floats, actual: Floats, predicted: Floats) -> Floats:
    """Over the classes that the rows hold."""
    return np.asarray(1 - ratio(right, actual).sum(axis=-1) / (actual > 0).sum(axis=-1))


def ratio(top: Floats, bottom: Floats) -> Floats:
    """0 where the bottom is, as in scikit-learn."""
    return np.asarray(top / np.where(bottom > 0, bottom, np.inf))


def macro_f1(task: Task, right: Floats, actual: Floats, predicted: Floats) -> Floats:
    """Over the classes that the rows hold. One that is only predicted has nothing right."""
    total = ratio(2 * right, actual + predicted).sum(axis=-1)
    return np.asarray(total / np.count_nonzero(actual, axis=-1))


def matthews(task: Task, right: Floats, actual: Floats, predicted: Floats) -> Floats:
    """Gorodkin's form for any number of classes."""
    n_rows = actual.sum(axis=-1)
    covariance = right.sum(axis=-1) * n_rows - (actual * predicted).sum(axis=-1)
    spreads = [each.sum(axis=-1) ** 2 - (each**2).sum(axis=-1) for each in (actual, predicted)]
    return ratio(covariance, np.sqrt(spreads[0] * spreads[1]))
