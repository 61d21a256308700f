"""Nadeau and Bengio's (2003) t-test on the fold scores, corrected for shared training rows.

Equal folds are not certainty, so it is never narrower than the test rows alone allow.
"""

import math
from dataclasses import replace

import numpy as np
from scipy import special

from harness.analysis.statistics.estimates import (
    Difference,
    Interval,
    Z,
    between_rates,
    effective_rows,
    loss_rate,
    quantile,
    student,
    wilson,
)
from harness.analysis.statistics.scorecard import Scorecard, sum_of_squares
from harness.arrays import Floats
from harness.scoring.metric import Metric


def interval(card: Scorecard, metric: Metric) -> Interval:
    """On a single test split it is Wilson's interval."""
    values, mean = card.per_fold(metric), card.mean(metric)
    if metric.span == math.inf:
        of_rows = Z * math.sqrt(sum_of_squares(card.totals(card.deviations(metric), card.units)))
        of_folds = math.sqrt(corrected_variance(values, card.test_to_train()))
        half = max(of_rows, quantile(max(len(values) - 1, 1)) * of_folds)
        ends = (metric.from_loss(max(metric.loss(mean) + each, 0)) for each in (-half, half))
        return Interval(mean, *sorted(ends), pattern=metric.pattern)
    spread = math.sqrt(corrected_variance(values, card.test_to_train())) / metric.span
    rate, half = loss_rate(metric, mean), quantile(max(len(values) - 1, 1)) * spread
    low, high = wilson(rate, effective_rows(card, metric))
    return between_rates(metric, mean, min(low, rate - half), max(high, rate + half))


def difference(ours: Scorecard, theirs: Scorecard, metric: Metric) -> Difference:
    gaps = ours.per_fold(metric) - theirs.per_fold(metric)
    mean = ours.mean(metric) - theirs.mean(metric)
    floor = discordance_variance(ours, theirs, metric)
    df = math.inf if ours.groups is None else max(int(ours.groups.max()), 1)
    if len(gaps) > 1:
        variance = max(corrected_variance(gaps, ours.test_to_train()), floor)
        return student(mean, variance, min(df, len(gaps) - 1), metric, "corrected paired t-test")
    if ours.groups is not None:
        return student(mean, floor, df, metric, "paired test over groups")
    normal = student(mean, floor, df, metric, "paired test over rows")
    return mcnemar(ours, theirs, metric, normal) if metric.counts_mistakes else normal


def corrected_variance(values: Floats, test_to_train: float) -> float:
    """The variance of the mean of fold scores; 0 where one fold says nothing about it."""
    return float((1 / len(values) + test_to_train) * values.var(ddof=1)) if len(values) > 1 else 0.0


def discordance_variance(ours: Scorecard, theirs: Scorecard, metric: Metric) -> float:
    """The variance of a difference if each row or group could as well have favoured the other.

    For plain error it is McNemar's: discordant rows / rows². It counts at least one row, and one
    group where no row tells the two apart.
    """
    if metric.span == math.inf:  # every row differs, by any amount
        gaps = ours.deviations(metric) - theirs.deviations(metric)
        return max(sum_of_squares(ours.totals(gaps, ours.units)), metric.tie**2)
    gaps, weights = ours.contributions(metric) - theirs.contributions(metric), ours.weights(metric)
    one_row = sum_of_squares(ours.totals(weights, ours.rows)) ** 2
    variance = max(sum_of_squares(ours.totals(gaps, ours.rows)), one_row)
    if ours.groups is None:
        return variance
    if not gaps.any():
        return sum_of_squares(ours.totals(weights, ours.groups)) ** 2
    return max(variance, sum_of_squares(ours.totals(gaps, ours.groups)))


def mcnemar(ours: Scorecard, theirs: Scorecard, metric: Metric, normal: Difference) -> Difference:
    """The exact test. The interval gains a row on each side, as a correction for continuity."""
    gaps = ours.contributions(metric) - theirs.contributions(metric)
    only, row = (int(np.sum(gaps > 0)), int(np.sum(gaps < 0))), 1 / len(gaps)
    return replace(
        normal,
        low=max(-1.0, normal.low - row),
        high=min(1.0, normal.high + row),
        test="McNemar's test",
        p=min(1.0, 2 * float(special.bdtr(min(only), sum(only), 0.5))),
    )
