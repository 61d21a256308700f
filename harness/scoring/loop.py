"""Scores over the folds of a cross-validation."""

from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

import numpy as np

from harness.arrays import Floats, Ints
from harness.scoring.metric import Metric
from harness.scoring.of_labels import OfCounts
from harness.scoring.prediction import Prediction, pooled

_TIME_BLOCKS = 15  # over all test rows. More would give narrower intervals, but miss slow drifts.


@dataclass(frozen=True, eq=False)
class Repeat:
    """The test folds of one repeat. No row is in two of them."""

    folds: list[Prediction]
    _values: dict[str, list[float]] = field(default_factory=dict)

    @cached_property
    def whole(self) -> Prediction:
        return pooled(self.folds)

    def is_pooled(self, metric: Metric) -> bool:
        """Whether its folds can only be scored together."""
        return metric.class_wise and self._must_pool

    def score(self, metric: Metric) -> float:
        """The mean of the folds' values, but a ratio of counts comes from their summed counts.

        A fold with few calls of a class would distort a mean of ratios (Forman and Scholz 2010).
        """
        return metric.value(self.whole) if is_ratio(metric) else fmean(self.values(metric))

    def values(self, metric: Metric) -> list[float]:
        """One for each fold. Pooled folds all have the one value."""
        if metric.name not in self._values:
            parts = [self.whole] if self.is_pooled(metric) else self.folds
            values = [metric.value(part) for part in parts]
            self._values[metric.name] = values * (len(self.folds) // len(parts))
        return self._values[metric.name]

    def contributions(self, metric: Metric) -> Floats:
        """What each row adds to the loss of the `score`."""
        parts = self.parts(metric)
        return np.concatenate([metric.contributions(part) for part in parts]) / len(parts)

    def weights(self, metric: Metric) -> Floats:
        parts = self.parts(metric)
        return np.concatenate([metric.weights(part) for part in parts]) / len(parts)

    def deviations(self, metric: Metric) -> Floats:
        """The rows' centred contributions, whose squares add up to a variance.

        All rows together show their spread better than a small fold does. But the scores of two
        models are not on one scale, so those are ranked within their folds.
        """
        is_ranking = metric.needs == "scores"
        found = self.contributions(metric) if is_ranking else metric.contributions(self.whole)
        return metric.centred(found, self.whole)

    def parts(self, metric: Metric) -> list[Prediction]:
        """Those whose values the `score` is the mean of."""
        return [self.whole] if is_ratio(metric) or self.is_pooled(metric) else self.folds

    @cached_property
    def _must_pool(self) -> bool:
        return self.folds[0].task.must_pool([fold.truth for fold in self.folds])


def is_ratio(metric: Metric) -> bool:
    """Whether it divides by the counts of classes, as F1 does and the error does not."""
    return isinstance(metric, OfCounts) and metric.class_wise


def repeats_of(numbers: list[int], folds: list[Prediction]) -> list[Repeat]:
    """`numbers` says to which repeat each fold belongs."""
    found: dict[int, list[Prediction]] = {}
    for number, fold in zip(numbers, folds, strict=True):
        found.setdefault(number, []).append(fold)
    return [Repeat(each) for each in found.values()]


def mean_score(repeats: list[Repeat], metric: Metric) -> float:
    return fmean(repeat.score(metric) for repeat in repeats)


def time_blocks(times: Floats, n_folds: int) -> Ints:
    """For one test fold: stretches of time, long enough to be nearly independent of each other."""
    steps, step_of = np.unique(times, return_inverse=True)
    n_blocks = min(max(round(_TIME_BLOCKS / n_folds), 1), len(steps))
    return np.asarray(step_of * n_blocks // len(steps))
