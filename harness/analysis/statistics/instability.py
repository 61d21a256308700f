"""How much a score would move because another sample gives another model.

The test rows' spread does not show that. A rule for labels moves most where its boundary shifts
towards one class, and the data has two signs of how far: the folds' disagreement, and its skill.
"""

import math
from typing import TypeGuard

import numpy as np
from scipy import special

from harness.analysis.statistics.estimates import Z
from harness.analysis.statistics.scorecard import Scorecard, sum_of_squares
from harness.arrays import Floats
from harness.scoring.metric import Metric
from harness.scoring.of_labels import OfCounts
from harness.scoring.prediction import effective_rows

# These were set by experiments/calibration.py.
_BY_CHANCE = 1.5  # times the rows' variance, which the folds' may reach by chance
_OF_THE_EXCESS = 2.25  # the folds share most of their rows, so they show only a part
_OF_A_FITTED_BOUNDARY, _OF_A_TUNED_CUT = 0.75, 1.0
_OFF_CENTRE, _LEAST_SKILL = 2.0, 4.0


def excess_between_folds(
    card: Scorecard, metric: Metric, deviations: Floats, of_rows: float
) -> float:
    """A variance to add where the folds' scores differ by more than their rows explain."""
    if not judges_a_boundary(metric, card):
        return 0.0
    sizes = [len(each) for each in card.predictions]
    sums = np.bincount(np.repeat(np.arange(len(sizes)), sizes), deviations).astype(float)
    n_folds = len(sizes) / len(card.repeats)
    between = sum_of_squares(sums) / len(card.repeats) * n_folds / (n_folds - 1)
    return _OF_THE_EXCESS * max(between - _BY_CHANCE * of_rows, 0.0)


def boundary_swing(card: Scorecard, metric: Metric) -> tuple[float, float]:
    """How far the loss could fall, and rise, as the boundary between two classes shifts.

    The classes' scores are taken as normal, so that a shift adds to the probit of one class's
    recall what it takes from the other's. The nearer the classes, the less they pin the boundary.
    """
    whole = card.repeats[0].whole
    has_two_classes = card.task.n_classes == 2 and whole.counts[1].all()
    if not judges_a_boundary(metric, card) or not has_two_classes:
        return 0.0, 0.0
    right, actual, _ = np.mean([repeat.whole.counts for repeat in card.repeats], axis=0)
    units = (card.rows if card.is_in_time else card.units)[: len(whole)]
    by_class = (np.bincount(units, whole.weights * (whole.truth == k)) for k in (0, 1))
    sizes = np.array([effective_rows(each.astype(float)) for each in by_class])
    probits = special.ndtri((right / actual * sizes + 0.5) / (sizes + 1))
    skill, off_centre, noise = max(probits.sum(), 0), np.ptp(probits) / 2, (1 / sizes).sum()
    fitted = (1 + _OFF_CENTRE * off_centre**2) / (skill**2 + _LEAST_SKILL * noise)
    tuned = _OF_A_TUNED_CUT if card.folds[0].cut is not None else 0.0
    shift = Z * math.sqrt(noise * (_OF_A_FITTED_BOUNDARY * fitted + tuned))

    def loss(by: float) -> float:
        found = actual * special.ndtr(probits + np.array([by, -by]))
        called = found + (actual - found)[::-1]
        return metric.loss(float(metric.formula(card.task, found, actual, called)))

    changes = [loss(by) - loss(0) for by in (-shift, shift)]
    return max(-min(changes), 0.0), max(*changes, 0.0)


def judges_a_boundary(metric: Metric, card: Scorecard) -> TypeGuard[OfCounts]:
    """Whether the two functions above apply. A single split judges the one model that it has."""
    return isinstance(metric, OfCounts) and card.is_cross_validated
