"""Platt scaling, the one calibration: a sigmoid from a binary problem's values to posteriors.

Targets are smoothed as in Platt (1999), and the likelihood is maximised by Newton's method with
backtracking (Lin, Lin and Weng 2007). All sigmoids of a grid are fitted together.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from harness.arrays import Floats, Ints
from harness.data.folds import Split
from harness.learners.training import Training


@dataclass(frozen=True, eq=False)
class Sigmoids:
    slope: Floats  # (..., 1, classes)
    offset: Floats

    def log_odds(self, values: Floats) -> Floats:
        return self.slope * values + self.offset


def out_of_fold(splits: list[Split], values_on: Callable[[Split], Floats]) -> tuple[Floats, Ints]:
    """Values of models that never saw the rows, and those rows' positions.

    `values_on` trains on a split, and returns (..., its test rows, binary problems).
    """
    values = np.concatenate([values_on(split) for split in splits], axis=-2)
    return values, np.concatenate([split.test for split in splits])


def one_vs_all_sigmoids(training: Training, values_on: Callable[[Split], Floats]) -> Sigmoids:
    values, rows = out_of_fold(training.resampling.calibration_folds(), values_on)
    is_positive = np.eye(len(training.classes))[training.y[rows]]
    return fit_sigmoids(values, is_positive, training.weights_of(rows))


def fit_sigmoids(values: Floats, is_positive: Floats, weights: Floats | None = None) -> Sigmoids:
    """`values` is (..., rows, classes) and `is_positive` (rows, classes)."""

    def total(terms: Floats) -> Floats:
        weighted = terms if weights is None else terms * weights[:, None]
        return np.asarray(weighted.sum(axis=-2, keepdims=True))

    def loss(slope: Floats, offset: Floats) -> Floats:
        log_odds = slope * x + offset
        return total(np.logaddexp(0, log_odds) - target * log_odds)

    positives, negatives = total(is_positive), total(1 - is_positive)
    target = np.where(is_positive, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    # Standardised, so that one ridge and one tolerance suit values of any size.
    centre = values.mean(axis=-2, keepdims=True)
    spread = np.maximum(values.std(axis=-2, keepdims=True), 1e-9)
    x = (values - centre) / spread
    slope = np.zeros_like(centre)
    offset = slope + np.log((positives + 1) / (negatives + 1))
    current = loss(slope, offset)
    for _ in range(100):
        posterior = expit(slope * x + offset)
        residual, curvature = posterior - target, posterior * (1 - posterior)
        g_slope, g_offset = total(residual * x), total(residual)
        moving = np.maximum(abs(g_slope), abs(g_offset)) > 1e-6
        if not moving.any():
            break
        h_slope, h_offset = total(curvature * x * x) + 1e-9, total(curvature) + 1e-9
        h_both = total(curvature * x)
        step = moving / (h_slope * h_offset - h_both**2)
        for _ in range(30):
            new_slope = slope - step * (h_offset * g_slope - h_both * g_offset)
            new_offset = offset - step * (h_slope * g_offset - h_both * g_slope)
            new = loss(new_slope, new_offset)
            worse = new > current + 1e-9
            if not worse.any():
                break
            step = np.where(worse, step / 2, step)
        slope, offset, current = new_slope, new_offset, new
    return Sigmoids(slope / spread, offset - slope * centre / spread)
