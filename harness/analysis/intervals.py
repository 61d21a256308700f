"""The 95% interval of a cross-validated score.

Folds share training rows, so the variance of their mean is corrected as by Nadeau and Bengio
(2003). The interval also holds Wilson's, since equal folds are not certainty.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from harness.analysis.evidence import Z, effective_rows
from harness.arrays import Floats
from harness.results.record import FoldResult


@dataclass(frozen=True)
class Interval:
    mean: float
    low: float
    high: float

    def text(self, sign: str = "") -> str:
        return f"{self.mean:{sign}z.3f} [{self.low:{sign}z.3f}, {self.high:{sign}z.3f}]"


def fold_scores(folds: list[FoldResult], metric: str) -> Floats:
    return np.array([fold.scores[metric] for fold in folds], dtype=float)


def held_out_ratio(folds: list[FoldResult]) -> float:
    """Test rows per training row."""
    return sum(len(fold.rows) for fold in folds) / sum(fold.n_train for fold in folds)


def corrected_variance(values: Floats, test_to_train: float) -> float:
    """The variance of the mean of fold scores; 0 where one fold says nothing about it."""
    return float((1 / len(values) + test_to_train) * values.var(ddof=1)) if len(values) > 1 else 0.0


def wilson(rate: float, n: float) -> tuple[float, float]:
    centre = rate + Z**2 / (2 * n)
    half = Z * math.sqrt(rate * (1 - rate) / n + Z**2 / (4 * n**2))
    return (centre - half) / (1 + Z**2 / n), (centre + half) / (1 + Z**2 / n)


def score_interval(folds: list[FoldResult], metric: str) -> Interval:
    """On a single test split it is Wilson's interval."""
    values = fold_scores(folds, metric)
    mean = float(values.mean())
    quantile = float(special.stdtrit(max(len(folds) - 1, 1), 0.975))
    half = quantile * math.sqrt(corrected_variance(values, held_out_ratio(folds)))
    low, high = wilson(mean, effective_rows(folds, metric))
    return Interval(mean, max(0.0, min(low, mean - half)), min(1.0, max(high, mean + half)))
