"""Intervals from the spread of the test rows' contributions (Bayle et al. 2020).

That spread treats the rows as independent. But the folds' models share training rows, so it is
widened, by constants that experiments/calibration.py set on simulated studies, and by
the `instability` that the data shows.
"""

import math

import numpy as np

from harness.analysis.statistics.estimates import (
    Difference,
    Interval,
    Z,
    between_rates,
    effective_rows,
    loss_rate,
    quantile,
    student,
    unbounded,
    wilson,
)
from harness.analysis.statistics.instability import (
    boundary_swing,
    excess_between_folds,
    judges_a_boundary,
)
from harness.analysis.statistics.scorecard import Scorecard, sum_of_squares
from harness.arrays import Floats
from harness.scoring.metric import Metric
from harness.scoring.metrics import FALSE_ALARMS, SPECIFICITY
from harness.scoring.of_detection import Rate
from harness.scoring.of_labels import OfCounts
from harness.scoring.task import Novelty

# The variance of a cross-validated score, over what independent rows would give, has two parts.
OF_THE_SAMPLE = 0.9  # only more rows shrink it
OF_THE_SPLITS = 0.5  # repeats average it away
# Further factors. A metric of labels needs less than the others, as `instability` adds to it.
OF_OTHER_THAN_LABELS, OF_A_MEAN_OVER_CLASSES, OF_A_DIFFERENCE_IN_LABELS = 1.35, 1.6, 0.9
OF_LEAVING_ONE_OUT = 1.7  # its models are nearly one, so their errors are not averaged
OF_A_SET_RATE = 0.45  # novelty's cut is set to give this rate of false alarms
_OF_EACH_SWING = 0.5  # two learners' boundaries tend to shift the same way


def interval(card: Scorecard, metric: Metric) -> Interval:
    """Wilson's form, for as many independent rows as would give the score's variance."""
    mean, deviations = card.mean(metric), card.deviations(metric)
    is_set = card.is_cross_validated and _is_set_by_the_cut(card, metric)
    factor = variance_factor(card, metric) * (OF_A_SET_RATE if is_set else 1.0)
    variance = _variance(card, metric, deviations, factor)
    if metric.span == math.inf:
        return unbounded(metric, mean, quantile(_tail_freedom(card, deviations)) * variance**0.5)
    rate = loss_rate(metric, mean)
    is_one_test_set = len(card.folds) == 1 and card.groups is None
    if metric.has_normal_interval and is_one_test_set and 0 < rate < 1 and deviations.any():
        half = Z * math.sqrt(sum_of_squares(deviations)) / metric.span
        return between_rates(metric, mean, rate - half, rate + half)
    if variance and 0 < rate < 1:
        n_rows = rate * (1 - rate) * metric.span**2 / variance
        n_rows *= (Z / quantile(_degrees_of_freedom(card))) ** 2
    else:  # no spread is not certainty
        n_rows = effective_rows(card, metric) / factor
    low, high = wilson(rate, n_rows)
    fall, rise = np.divide((0, 0) if is_set else boundary_swing(card, metric), metric.span)
    ends = rate - math.hypot(rate - low, fall), rate + math.hypot(high - rate, rise)
    return between_rates(metric, mean, *ends)


def difference(ours: Scorecard, theirs: Scorecard, metric: Metric) -> Difference:
    gaps, factor = (
        ours.deviations(metric) - theirs.deviations(metric),
        variance_factor(ours, metric),
    )
    factor *= OF_A_DIFFERENCE_IN_LABELS if judges_a_boundary(metric, ours) else 1.0
    # Repeats cannot average away what a row shows in all of them.
    variance = max(_variance(ours, metric, gaps, factor), _lasting_variance(ours, gaps))
    mean, test = ours.mean(metric) - theirs.mean(metric), "calibrated paired test"
    if metric.span == math.inf:  # one row can differ by any amount, and none by nothing
        return student(mean, max(variance, metric.tie**2), _tail_freedom(ours, gaps), metric, test)
    for card in () if _is_set_by_the_cut(ours, metric) else (ours, theirs):
        variance += _OF_EACH_SWING * (sum(boundary_swing(card, metric)) / (2 * Z)) ** 2
    # Learners that agree on every row seen may still differ on the next row or group.
    units = ours.rows if ours.is_in_time else ours.units
    one_unit = max(sum_of_squares(x.totals(x.weights(metric), units)) for x in (ours, theirs))
    return student(mean, max(variance, one_unit**2), _degrees_of_freedom(ours), metric, test)


def row_standard_error(card: Scorecard, metric: Metric) -> float:
    """Of one repeat's score, if its rows or groups were independent."""
    return math.sqrt(_row_variance(card, card.deviations(metric)))


def variance_factor(card: Scorecard, metric: Metric, repeats: int | None = None) -> float:
    """What the variance of one repeat's rows is multiplied by, with these or other `repeats`."""
    repeats = repeats or len(card.repeats)
    if not card.is_cross_validated:
        # One model and its test rows. Repeats overlap, as in Nadeau and Bengio (2003).
        return min(1.0, 1 / repeats + card.test_to_train())
    factor = OF_THE_SAMPLE + OF_THE_SPLITS / repeats
    if not isinstance(metric, OfCounts):
        factor *= OF_OTHER_THAN_LABELS
    elif metric.class_wise and not isinstance(metric, Rate):
        factor *= OF_A_MEAN_OVER_CLASSES
    leaves_one_out = not card.is_in_time and len(card.folds) > card.units_by_repeat.max()
    return factor * (OF_LEAVING_ONE_OUT if leaves_one_out else 1.0)


def _is_set_by_the_cut(card: Scorecard, metric: Metric) -> bool:
    return isinstance(card.task, Novelty) and metric in (FALSE_ALARMS, SPECIFICITY)


def _variance(card: Scorecard, metric: Metric, deviations: Floats, factor: float) -> float:
    of_rows = _row_variance(card, deviations)
    return factor * of_rows + excess_between_folds(card, metric, deviations, of_rows)


def _row_variance(card: Scorecard, deviations: Floats) -> float:
    """The mean over the repeats. A group's rows count as one."""
    n_units = _degrees_of_freedom(card) + 1
    sums = np.bincount(card.units_by_repeat, deviations).astype(float)
    return sum_of_squares(sums) / len(card.repeats) * n_units / (n_units - 1)


def _lasting_variance(card: Scorecard, deviations: Floats) -> float:
    totals = card.totals(deviations, card.units)
    return sum_of_squares(totals) if card.is_cross_validated else 0.0


def _degrees_of_freedom(card: Scorecard) -> int:
    """The rows or groups that one repeat tests, less one."""
    return max((int(card.units_by_repeat.max()) + 1) // len(card.repeats) - 1, 1)


def _tail_freedom(card: Scorecard, deviations: Floats) -> float:
    """Satterthwaite's degrees of freedom. They are few where a few rows make up the variance."""
    squares = np.square(card.totals(deviations, card.units))
    if not squares.std():
        return _degrees_of_freedom(card)
    freedom = 2 * len(squares) / (squares / squares.mean()).var()
    return float(np.clip(freedom, 1, _degrees_of_freedom(card)))
