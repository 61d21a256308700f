"""95% intervals for a cross-validated score and for a paired difference.

Folds share training rows, so the variance of their mean is corrected as by Nadeau and Bengio
(2003). It is floored by what the rows alone allow, since equal folds are not certainty.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from harness.arrays import Floats
from harness.results.record import FoldResult

Z = float(special.ndtri(0.975))


@dataclass(frozen=True)
class Interval:
    mean: float
    low: float
    high: float


def corrected_variance(values: Floats, test_to_train: float) -> float:
    """The variance of the mean of fold scores; 0 where one fold says nothing about it."""
    return float((1 / len(values) + test_to_train) * values.var(ddof=1)) if len(values) > 1 else 0.0


def wilson(rate: float, n: float) -> tuple[float, float]:
    centre = rate + Z**2 / (2 * n)
    half = Z * math.sqrt(rate * (1 - rate) / n + Z**2 / (4 * n**2))
    return (centre - half) / (1 + Z**2 / n), (centre + half) / (1 + Z**2 / n)


def score_interval(folds: list[FoldResult], metric: str) -> Interval:
    values = np.array([fold.scores[metric] for fold in folds], dtype=float)
    mean = float(values.mean())
    half = _quantile(folds) * math.sqrt(corrected_variance(values, _test_to_train(folds)))
    low, high = wilson(mean, _n_rows(folds))
    return Interval(mean, max(0.0, min(low, mean - half)), min(1.0, max(high, mean + half)))


def difference_interval(ours: list[FoldResult], theirs: list[FoldResult], metric: str) -> Interval:
    """Ours minus theirs, on the same folds."""
    values = np.array([[f.scores[metric] for f in folds] for folds in (ours, theirs)], dtype=float)
    differences = values[0] - values[1]
    discordant = np.mean(_wrong(ours) != _wrong(theirs)) * _n_rows(ours)
    floor = max(float(discordant), 1.0) / _n_rows(ours) ** 2
    variance = max(corrected_variance(differences, _test_to_train(ours)), floor)
    mean, half = float(differences.mean()), _quantile(ours) * math.sqrt(variance)
    return Interval(mean, max(-1.0, mean - half), min(1.0, mean + half))


def _quantile(folds: list[FoldResult]) -> float:
    return float(special.stdtrit(len(folds) - 1, 0.975)) if len(folds) > 1 else Z


def _test_to_train(folds: list[FoldResult]) -> float:
    return sum(len(fold.rows) for fold in folds) / sum(fold.n_train for fold in folds)


def _n_rows(folds: list[FoldResult]) -> int:
    """A row that several repeats test counts once."""
    return len({row for fold in folds for row in fold.rows})


def _wrong(folds: list[FoldResult]) -> Floats:
    return np.concatenate([np.not_equal(fold.truth, fold.predictions) for fold in folds])
