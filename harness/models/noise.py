"""How far off a model of a number tends to be, row by row. Prediction intervals follow it.

The size of a miss is a product of a few curves, each along the prediction or one column. A curve
is taken only on clear evidence, so even noise gets intervals of one width.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import stats

from harness.arrays import Floats

_MOST_CURVES = 6
_CHANCE = 0.02  # of a needless curve of one kind: for the prediction, and for all columns together
_LARGEST_RATIO = 6  # a miss counts as at most so many typical ones, so that no outlier decides
_ROWS_PAST_END_KNOTS = 8
_ROUNDS = 30


@dataclass(frozen=True, eq=False)
class Curve:
    """Straight between its knots, and flat beyond them. A missing cell takes the middle knot."""

    column: int | None  # None for the prediction
    knots: Floats
    logarithms: Floats  # of its factor, at each knot

    def at(self, X: Floats, predicted: Floats) -> Floats:
        values = predicted if self.column is None else X[:, self.column]
        return np.asarray(_hats(values, self.knots) @ self.logarithms)


def typical_misses(curves: tuple[Curve, ...], X: Floats, predicted: Floats) -> Floats:
    """For each row, up to one factor for all."""
    return np.exp(sum((curve.at(X, predicted) for curve in curves), np.zeros(len(predicted))))


class _Candidate(NamedTuple):
    column: int | None
    knots: Floats
    hats: Floats


def fit_curves(
    X: Floats, columns: list[int], predicted: Floats, misses: Floats
) -> tuple[Curve, ...]:
    """Forward selection, among the prediction and these columns, in a gamma regression."""
    if not misses.any():
        return ()
    candidates, chosen = [], list[_Candidate]()
    for column, values in [(None, predicted), *((k, X[:, k]) for k in columns)]:
        candidates += [_Candidate(column, each, _hats(values, each)) for each in _knots(values)]
    ratios, logarithms = misses / misses.mean(), np.zeros(0)
    excess = np.minimum(ratios, _LARGEST_RATIO) - 1
    while candidates and len(chosen) < _MOST_CURVES:
        chances = [
            _log_p_value(each.hats, excess) + (0 if each.column is None else np.log(len(columns)))
            for each in candidates
        ]
        if min(chances) > np.log(_CHANCE):
            break
        chosen.append(candidates.pop(int(np.argmin(chances))))
        logarithms, excess = _regression(np.hstack([each.hats for each in chosen]), ratios)
    parts = np.split(logarithms, np.cumsum([len(each.knots) for each in chosen]))
    return tuple(Curve(c.column, c.knots, own) for c, own in zip(chosen, parts, strict=False))


def _knots(values: Floats) -> list[Floats]:
    """For a coarse curve and a fine one, at quantiles that crowd towards the tails."""
    values = values[~np.isnan(values)]
    fine = 2 * int(np.clip(len(values) ** (1 / 3) / 2 + 0.5, 2, 6)) + 1
    if len(distinct := np.unique(values)) <= fine:  # such as a category's codes
        return [distinct] if len(distinct) > 1 else []
    reach = 0.5 - min(_ROWS_PAST_END_KNOTS / len(values), 0.1)
    shares = (0.5 - reach * np.cos(np.linspace(0, np.pi, count)) for count in (3, fine))
    return [knots for each in shares if len(knots := np.unique(np.quantile(values, each))) > 1]


def _hats(values: Floats, knots: Floats) -> Floats:
    """(rows, knots): the share that each knot has in a row's value."""
    values = np.where(np.isnan(values), knots[len(knots) // 2], values)
    return np.column_stack([np.interp(values, knots, peak) for peak in np.eye(len(knots))])


def _log_p_value(hats: Floats, excess: Floats) -> float:
    """Of the score test that the curve explains nothing."""
    centred = excess - excess.mean()
    sums = hats.T @ centred
    explained = sums @ np.linalg.solve(hats.T @ hats + np.eye(len(sums)), sums)
    statistic = explained / (centred.var() or np.inf)
    # Past 1,000 the tail underflows, and its logarithm falls by a half for each unit.
    capped = min(statistic, 1000)
    return float(stats.chi2.logsf(capped, len(sums) - 1) - (statistic - capped) / 2)


def _regression(hats: Floats, ratios: Floats) -> tuple[Floats, Floats]:
    """The curves' logarithms, and by how much each row's miss exceeds what they say.

    By Fisher scoring. A ridge of one row's weight keeps a knot with few rows near the others.
    """
    inverse = np.linalg.inv(hats.T @ hats + np.eye(hats.shape[1]))
    logarithms = np.zeros(hats.shape[1])
    for _ in range(_ROUNDS):
        excess = np.minimum(ratios / np.exp(hats @ logarithms), _LARGEST_RATIO) - 1
        logarithms = logarithms + inverse @ (hats.T @ excess - logarithms)
    return logarithms, excess
