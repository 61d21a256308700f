"""Metrics of the calibrated probabilities. Each is the mean of a loss for each row."""

from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from harness.arrays import Floats, Ints
from harness.scoring.metric import Metric
from harness.scoring.prediction import Prediction
from harness.scoring.task import Task

_LEAST = float(np.finfo(float).eps)  # as in scikit-learn


@dataclass(frozen=True, kw_only=True)
class OfProbabilities(Metric):
    needs = "probabilities"

    @abstractmethod
    def losses(self, probabilities: Floats, truth: Ints) -> Floats: ...

    def value(self, prediction: Prediction) -> float:
        return float(self.contributions(prediction).sum())

    def contributions(self, prediction: Prediction) -> Floats:
        assert prediction.probabilities is not None
        return self.losses(prediction.probabilities, prediction.truth) * prediction.shares


@dataclass(frozen=True, kw_only=True)
class Brier(OfProbabilities):
    """As in scikit-learn: of one probability for two classes, and summed over more."""

    def losses(self, probabilities: Floats, truth: Ints) -> Floats:
        n_classes = probabilities.shape[1]
        squares = np.square(probabilities - np.eye(n_classes)[truth]).sum(axis=1)
        return np.asarray(squares / 2 if n_classes == 2 else squares)

    def on(self, task: Task) -> Metric:
        return replace(self, worst=1.0 if task.n_classes == 2 else 2.0)


@dataclass(frozen=True, kw_only=True)
class LogLoss(OfProbabilities):
    def on(self, task: Task) -> Metric:
        return replace(self, worst=-float(np.log(_LEAST)))

    def losses(self, probabilities: Floats, truth: Ints) -> Floats:
        return -np.log(np.maximum(probabilities[np.arange(len(truth)), truth], _LEAST))
