"""Metrics of a numeric target."""

import math
from dataclasses import dataclass, replace

import numpy as np

from harness.arrays import Floats
from harness.scoring.metric import Metric
from harness.scoring.prediction import Prediction
from harness.scoring.task import Regression, Task


@dataclass(frozen=True, kw_only=True)
class OfNumbers(Metric):
    task: type[Task] = Regression

    def weights(self, prediction: Prediction) -> Floats:
        return prediction.shares

    def on(self, task: Task) -> Metric:
        return replace(self, unit=task.spread)


class Rmse(OfNumbers):
    def value(self, prediction: Prediction) -> float:
        return math.sqrt(_mean(_squares(prediction), prediction))

    def contributions(self, prediction: Prediction) -> Floats:
        return _squares(prediction) * prediction.shares / (2 * (self.value(prediction) or 1.0))


class Mae(OfNumbers):
    def value(self, prediction: Prediction) -> float:
        return _mean(abs(prediction.predicted - prediction.truth), prediction)

    def contributions(self, prediction: Prediction) -> Floats:
        return np.asarray(abs(prediction.predicted - prediction.truth) * prediction.shares)


class R2(OfNumbers):
    """Against the test rows' own mean, as in scikit-learn."""

    def value(self, prediction: Prediction) -> float:
        if not np.ptp(prediction.truth):
            return np.nan
        return 1 - _mean(_squares(prediction), prediction) / _mean(_spreads(prediction), prediction)

    def contributions(self, prediction: Prediction) -> Floats:
        spreads = _spreads(prediction)
        unexplained = _squares(prediction) - (1 - self.value(prediction)) * spreads
        return np.asarray(unexplained * prediction.shares / _mean(spreads, prediction))

    def on(self, task: Task) -> Metric:
        return self


def _squares(prediction: Prediction) -> Floats:
    return np.asarray((prediction.predicted - prediction.truth) ** 2)


def _spreads(prediction: Prediction) -> Floats:
    return np.asarray((prediction.truth - _mean(prediction.truth, prediction)) ** 2)


def _mean(values: Floats, prediction: Prediction) -> float:
    return float(np.average(values, weights=prediction.row_weights))
