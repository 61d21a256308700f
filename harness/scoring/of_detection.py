"""Metrics of how the predicted labels find the positive one of two classes."""

from dataclasses import dataclass, replace

import numpy as np

from harness.arrays import Floats
from harness.scoring.metric import Metric
from harness.scoring.of_labels import OfCounts, ratio
from harness.scoring.prediction import Prediction
from harness.scoring.task import Task


@dataclass(frozen=True, kw_only=True)
class Rate(OfCounts):
    """The share that is right, among the rows that are of one class or are called so."""

    among: "Among"

    def value(self, prediction: Prediction) -> float:
        is_undefined = self.among.by_truth and not self._rows(prediction).any()
        return np.nan if is_undefined else super().value(prediction)

    def weights(self, prediction: Prediction) -> Floats:
        rows = self._rows(prediction)
        if not rows.any():  # with no such call, it is as unknown as from a single row
            rows = np.arange(len(rows)) == 0
        return np.asarray(rows * prediction.weights / (rows @ prediction.weights))

    def _rows(self, prediction: Prediction) -> Floats:
        labels = prediction.truth if self.among.by_truth else prediction.predicted
        return np.asarray(labels == self.among.label(prediction.task))


@dataclass(frozen=True)
class Among:
    """A Rate's rows. Called, it is the Rate's formula."""

    by_truth: bool
    positive: bool

    def label(self, task: Task) -> int:
        return task.positive if self.positive else 1 - task.positive

    def __call__(self, task: Task, right: Floats, actual: Floats, predicted: Floats) -> Floats:
        rows = actual if self.by_truth else predicted
        return ratio(right, rows)[..., self.label(task)]


def rate(name: str, title: str, among: Among, tuned_beside: str, article: str = "a") -> Rate:
    return Rate(
        name=name,
        title=title,
        article=article,
        among=among,
        formula=among,
        best=1,
        worst=0,
        two_class=True,
        tuned_beside=tuned_beside,
        for_novelty=among.by_truth,
    )


def false_alarm_rate(task: Task, right: Floats, actual: Floats, predicted: Floats) -> Floats:
    return ratio(actual - right, actual)[..., 1 - task.positive]


@dataclass(frozen=True, kw_only=True)
class Cost(OfCounts):
    """Per row, in false alarms."""

    class_wise: bool = False

    def contributions(self, prediction: Prediction) -> Floats:
        task, truth = prediction.task, prediction.truth
        prices = np.where(truth == task.positive, task.miss_cost, 1.0)
        return np.asarray((prediction.predicted != truth) * prices * prediction.shares)

    def on(self, task: Task) -> Metric:
        return replace(self, worst=max(task.miss_cost, 1.0))


def cost(task: Task, right: Floats, actual: Floats, predicted: Floats) -> Floats:
    wrong = actual - right
    total = task.miss_cost * wrong[..., task.positive] + wrong[..., 1 - task.positive]
    return np.asarray(total / actual.sum(axis=-1))


def f1(task: Task, right: Floats, actual: Floats, predicted: Floats) -> Floats:
    return ratio(2 * right, actual + predicted)[..., task.positive]
