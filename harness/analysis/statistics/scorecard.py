"""The stored Predictions of some outer folds, ready to be scored by any Metric."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from harness.arrays import Floats, Ints
from harness.results.predictions import prediction_of, trivial_prediction
from harness.results.record import Result
from harness.scoring.loop import Repeat, mean_score, repeats_of, time_blocks
from harness.scoring.metric import Metric
from harness.scoring.prediction import Prediction
from harness.scoring.task import Task


class Fold(Protocol):
    """What an interval must know of a fold, beside its Prediction. A FoldResult has it."""

    @property
    def repeat(self) -> int: ...
    @property
    def n_train(self) -> int: ...
    @property
    def rows(self) -> Ints: ...
    @property
    def groups(self) -> Ints | None: ...
    @property
    def times(self) -> Floats | None: ...
    @property
    def cut(self) -> float | None: ...


@dataclass(frozen=True, eq=False)
class Scorecard:
    folds: Sequence[Fold]  # at least one, ordered by repeat
    predictions: list[Prediction]  # one for each fold

    @classmethod
    def of(cls, result: Result) -> "Scorecard":
        return cls(result.folds, [prediction_of(result.cell, fold) for fold in result.folds])

    @classmethod
    def trivial(cls, result: Result) -> "Scorecard":
        """Of the baseline that ignores the features, on the Result's folds."""
        return cls(result.folds, [trivial_prediction(result.cell, fold) for fold in result.folds])

    @property
    def task(self) -> Task:
        return self.predictions[0].task

    @cached_property
    def repeats(self) -> list[Repeat]:
        return repeats_of([fold.repeat for fold in self.folds], self.predictions)

    def has(self, metric: Metric) -> bool:
        """Whether every fold has what the Metric needs: a Cell never averages only some folds."""
        can_score = all(metric.can_score(each) for each in self.predictions)
        return can_score and bool(np.isfinite(self.mean(metric)))

    def mean(self, metric: Metric) -> float:
        return mean_score(self.repeats, metric)

    def per_fold(self, metric: Metric) -> Floats:
        return np.array([value for repeat in self.repeats for value in repeat.values(metric)])

    def is_pooled(self, metric: Metric) -> bool:
        return any(repeat.is_pooled(metric) for repeat in self.repeats)

    # The arrays below have a value for each test row of each fold, in order.

    def contributions(self, metric: Metric) -> Floats:
        return _joined(repeat.contributions(metric) for repeat in self.repeats)

    def deviations(self, metric: Metric) -> Floats:
        found = _joined(repeat.deviations(metric) for repeat in self.repeats)
        if not self.is_in_time or metric.needs != "scores" or self.is_pooled(metric):
            return found
        # Rows are ranked within their fold, and so do not show how the folds differ. In blocks of
        # time that is much of the variance, so each fold's rows are made to add up to it.
        losses = np.array([metric.loss(value) for value in self.per_fold(metric)])
        fold = np.repeat(np.arange(len(losses)), [len(each) for each in self.predictions])
        lacking = (losses - losses.mean()) / len(losses) - np.bincount(fold, found)
        return np.asarray(found + (lacking / np.bincount(fold))[fold])

    def weights(self, metric: Metric) -> Floats:
        return _joined(repeat.weights(metric) for repeat in self.repeats)

    @cached_property
    def rows(self) -> Ints:
        """Numbered from 0. A row has the same number in every repeat."""
        return _numbered(fold.rows for fold in self.folds)

    @cached_property
    def groups(self) -> Ints | None:
        """Rows in time count as groups of neighbours."""
        if self.is_in_time:
            blocks = (time_blocks(np.asarray(f.times), len(self.folds)) for f in self.folds)
            return _numbered(own * len(self.folds) + k for k, own in enumerate(blocks))
        known = [fold.groups for fold in self.folds if fold.groups is not None]
        return _numbered(known) if known else None

    @property
    def is_cross_validated(self) -> bool:
        """As opposed to one test split, or one in each repeat."""
        return len(self.folds) > len(self.repeats)

    @property
    def is_in_time(self) -> bool:
        return self.folds[0].times is not None

    @property
    def units(self) -> Ints:
        """What is independent: the groups if there are any, else the rows."""
        return self.rows if self.groups is None else self.groups

    @cached_property
    def units_by_repeat(self) -> Ints:
        """Like `units`, but each repeat has numbers of its own."""
        repeats = np.concatenate([np.full(len(fold.rows), fold.repeat) for fold in self.folds])
        return _numbered([repeats * len(repeats) + self.units])

    def totals(self, values: Floats, units: Ints) -> Floats:
        """For each row or group, the sum of its values, averaged over the repeats."""
        return np.bincount(units, values) / len(self.repeats)

    def test_to_train(self) -> float:
        return len(self.rows) / sum(fold.n_train for fold in self.folds)


def sum_of_squares(values: Floats) -> float:
    return float(np.square(values).sum())


def _joined(parts: Iterable[Floats]) -> Floats:
    return np.concatenate(list(parts))


def _numbered(parts: Iterable[Ints]) -> Ints:
    return np.unique(np.concatenate(list(parts)), return_inverse=True)[1]
