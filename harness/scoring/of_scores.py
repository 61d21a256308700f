"""Metrics of how the scores rank the rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from harness.arrays import Floats, Ints
from harness.scoring.metric import MeanOverClasses
from harness.scoring.prediction import Prediction


@dataclass(frozen=True, kw_only=True)
class Auc(MeanOverClasses):
    """How often a row of one class is ranked above a row of another, over all pairs of classes."""

    needs = "scores"

    def value(self, prediction: Prediction) -> float:
        areas = [
            _count_below(np.sort(own), other).sum() / (len(own) * len(other))
            for _, own, _, other in _rankings(prediction)
        ]
        return float(sum(areas) / len(areas)) if areas else np.nan

    def contributions(self, prediction: Prediction) -> Floats:
        """DeLong's placements. A pair in the wrong order counts for both of its rows."""
        shares, n_rankings = np.zeros(len(prediction)), 0
        for own_rows, own, other_rows, other in _rankings(prediction):
            n_pairs, n_rankings = len(own) * len(other), n_rankings + 1
            shares[own_rows] += _count_below(-own, -other) / n_pairs
            shares[other_rows] += _count_below(other, own) / n_pairs
        return shares / max(n_rankings, 1)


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
