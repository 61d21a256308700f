"""Intervals from the spread of the test rows' contributions (Bayle et al. 2020).

That spread treats the rows as independent. But the folds' models share training rows, so it is
widened, by constants that experiments/calibration.py set on simulated studies.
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
from harness.analysis.statistics.scorecard import Scorecard, sum_of_squares
from harness.arrays import Floats
from harness.scoring.metric import Metric

# The variance of a cross-validated score, over what independent rows would give, has two parts.
OF_THE_SAMPLE = 0.9  # only more rows shrink it
OF_THE_SPLITS = 0.5  # repeats average it away
# Another sample also shifts the boundary towards one class. In the error the two classes' gains and
# losses cancel. They do so less in a mean over the classes, and not at all in one class's rate.
OF_A_MEAN_OVER_CLASSES, OF_ONE_CLASS = 1.2, 1.5


def interval(card: Scorecard, metric: Metric) -> Interval:
    """Wilson's form, for as many independent rows as would give the score's variance."""
    mean = card.mean(metric)
    if metric.span == math.inf:
        deviations = card.deviations(metric)
        variance = _row_variance(card, deviations) * variance_factor(card, metric)
        return unbounded(metric, mean, quantile(_tail_freedom(card, deviations)) * variance**0.5)
    rate = loss_rate(metric, mean)
    is_one_test_set = len(card.folds) == 1 and card.groups is None
    if metric.has_normal_interval and is_one_test_set and 0 < rate < 1:
        half = Z * math.sqrt(sum_of_squares(card.deviations(metric))) / metric.span
        if half:
            return between_rates(metric, mean, rate - half, rate + half)
    variance = _row_variance(card, card.deviations(metric)) / metric.span**2
    if variance and 0 < rate < 1:
        n_rows = rate * (1 - rate) / variance * (Z / quantile(_degrees_of_freedom(card))) ** 2
    else:  # no spread is not certainty
        n_rows = effective_rows(card, metric)
    return between_rates(metric, mean, *wilson(rate, n_rows / variance_factor(card, metric)))


def difference(ours: Scorecard, theirs: Scorecard, metric: Metric) -> Difference:
    gaps = ours.deviations(metric) - theirs.deviations(metric)
    # Learners that agree on every row seen may still differ on the next row or group.
    units = ours.rows if ours.is_in_time else ours.units
    one_unit = sum_of_squares(ours.totals(ours.weights(metric), units)) ** 2
    variance = _row_variance(ours, gaps) * variance_factor(ours, metric)
    mean, test = ours.mean(metric) - theirs.mean(metric), "calibrated paired test"
    if metric.span == math.inf:  # one row can differ by any amount, and none by nothing
        return student(mean, max(variance, metric.tie**2), _tail_freedom(ours, gaps), metric, test)
    return student(mean, max(variance, one_unit), _degrees_of_freedom(ours), metric, test)


def row_standard_error(card: Scorecard, metric: Metric) -> float:
    """Of one repeat's score, if its rows or groups were independent."""
    return math.sqrt(_row_variance(card, card.deviations(metric)))


def variance_factor(card: Scorecard, metric: Metric, repeats: int | None = None) -> float:
    """What the variance of one repeat's rows is multiplied by, with these or other `repeats`."""
    repeats = repeats or len(card.repeats)
    if len(card.folds) > len(card.repeats):
        return (OF_THE_SAMPLE + OF_THE_SPLITS / repeats) * _boundary_factor(metric)
    # One model and its test rows. Repeated, their overlap counts as in Nadeau and Bengio (2003).
    return min(1.0, 1 / repeats + card.test_to_train())


def _boundary_factor(metric: Metric) -> float:
    if not metric.class_wise or metric.needs != "predicted" or metric.span == math.inf:
        return 1.0
    return OF_ONE_CLASS if metric.two_class else OF_A_MEAN_OVER_CLASSES


def _row_variance(card: Scorecard, deviations: Floats) -> float:
    """The mean over the repeats. A group's rows count as one."""
    n_units = _degrees_of_freedom(card) + 1
    sums = np.bincount(card.units_by_repeat, deviations).astype(float)
    return sum_of_squares(sums) / len(card.repeats) * n_units / (n_units - 1)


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
