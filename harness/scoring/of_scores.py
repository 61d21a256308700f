"""Metrics of how the scores rank the rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from harness.arrays import Floats, Ints
from harness.scoring.metric import MeanOverClasses, Metric
from harness.scoring.prediction import Prediction


@dataclass(frozen=True, kw_only=True)
class Auc(MeanOverClasses):
    """How often a row of one class is ranked above a row of another, over all pairs of classes."""

    needs = "scores"
    has_normal_interval = True  # DeLong's

    def value(self, prediction: Prediction) -> float:
        weights, areas = prediction.row_weights, []
        for own_rows, own, other_rows, other in _rankings(prediction):
            if weights is None:
                areas.append(_count_below(np.sort(own), other).sum() / (len(own) * len(other)))
            else:
                below = _share_below(own, other, weights[other_rows])
                areas.append(np.average(below, weights=weights[own_rows]))
        return float(sum(areas) / len(areas)) if areas else np.nan

    def contributions(self, prediction: Prediction) -> Floats:
        """DeLong's placements. A pair in the wrong order counts for both of its rows."""
        shares, n_rankings, weights = np.zeros(len(prediction)), 0, prediction.weights
        for own_rows, own, other_rows, other in _rankings(prediction):
            ours, theirs, n_rankings = weights[own_rows], weights[other_rows], n_rankings + 1
            shares[own_rows] += _share_below(-own, -other, theirs) * ours / ours.sum()
            shares[other_rows] += _share_below(other, own, ours) * theirs / theirs.sum()
        return shares / max(n_rankings, 1)


@dataclass(frozen=True, kw_only=True)
class AveragePrecision(Metric):
    """The mean, over the positive rows, of the precision among the rows that score as high."""

    class_wise: bool = True
    needs = "scores"

    def value(self, prediction: Prediction) -> float:
        _, positives, rows = score_levels(prediction)
        if not positives.any():
            return np.nan
        return float(np.average(positives.cumsum() / rows.cumsum(), weights=positives))

    def contributions(self, prediction: Prediction) -> Floats:
        """A row counts as a positive, and in the precision at each positive that scores less."""
        level, positives, rows = score_levels(prediction)
        precision, reach = positives.cumsum() / rows.cumsum(), positives / rows.cumsum()
        as_hit, as_row = (each[::-1].cumsum()[::-1] for each in (reach, reach * precision))
        is_positive = prediction.truth == prediction.task.positive
        gains = is_positive * (precision - self.value(prediction) + as_hit)[level] - as_row[level]
        return np.asarray(-gains.round(12) * prediction.weights / positives.sum())


def score_levels(prediction: Prediction) -> tuple[Ints, Floats, Floats]:
    """Each row's place among the distinct scores, highest first, and each one's positives and rows.

    The scores are the positive class's.
    """
    assert prediction.scores is not None
    positive, weights = prediction.task.positive, prediction.row_weights
    level = np.unique(-prediction.scores[:, positive], return_inverse=True)[1]
    is_positive = (prediction.truth == positive) * (1.0 if weights is None else weights)
    positives, rows = (np.bincount(level, each).astype(float) for each in (is_positive, weights))
    return level, positives, rows


def _rankings(prediction: Prediction) -> Iterator[tuple[Ints, Floats, Ints, Floats]]:
    """The rows of a class with values that should be high, and another's that should be low."""
    scores, preferences = prediction.scores, prediction.preferences
    assert scores is not None
    rows = {c: np.flatnonzero(prediction.truth == c) for c in np.unique(prediction.truth)}
    for a, b in combinations(rows, 2):
        if preferences is not None:
            yield rows[a], preferences[rows[a], b], rows[b], -preferences[rows[b], a]
        else:  # Hand and Till's rule: each class is ranked by its own score
            yield rows[a], scores[rows[a], a], rows[b], scores[rows[b], a]
            yield rows[b], scores[rows[b], b], rows[a], scores[rows[a], b]


def _count_below(values: Floats, among: Floats) -> Floats:
    """A tie counts half."""
    ordered = np.sort(among)
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / 2


def _share_below(values: Floats, among: Floats, weights: Floats) -> Floats:
    order = np.argsort(among)
    totals = np.append(0, weights[order].cumsum())
    ends = (np.searchsorted(among[order], values), np.searchsorted(among[order], values, "right"))
    return np.asarray((totals[ends[0]] + totals[ends[1]]) / (2 * totals[-1]))
