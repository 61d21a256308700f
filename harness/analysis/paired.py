"""Two learners on the same folds: their difference, its test and what that supports."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import special

from harness.analysis.evidence import discordance_variance, n_groups
from harness.analysis.intervals import Interval, corrected_variance, fold_scores, held_out_ratio
from harness.results.metrics import higher_is_better
from harness.results.record import FoldResult

ALPHA = 0.05
EQUIVALENCE = 0.01  # a difference within ± this is of no practical weight

Outcome = Literal["better", "worse", "tie", "undecided"]


@dataclass(frozen=True)
class Difference(Interval):
    """Ours minus theirs, in the metric's own direction."""

    test: str
    p: float  # two-sided
    # The posterior probabilities that ours is better, within ±EQUIVALENCE, or worse.
    better: float
    equivalent: float
    worse: float

    def outcome(self, p: float | None = None) -> Outcome:
        """`p` is the adjusted one, where the test is one of a family."""
        if self.equivalent >= 1 - ALPHA:
            return "tie"
        if (self.p if p is None else p) >= ALPHA:
            return "undecided"
        return "better" if self.better > self.worse else "worse"


def student(mean: float, variance: float, df: float, metric: str, test: str) -> Difference:
    """One Student distribution gives the interval, the test and the posterior."""
    scale = math.sqrt(variance)
    half = float(special.stdtrit(df, 0.975)) * scale
    gain = mean if higher_is_better(metric) else -mean
    better, worse = special.stdtr(df, (np.array([gain, -gain]) - EQUIVALENCE) / scale).tolist()
    p = 2 * float(special.stdtr(df, -abs(mean) / scale))
    low, high = max(-1.0, mean - half), min(1.0, mean + half)
    return Difference(mean, low, high, test, p, better, max(0.0, 1 - better - worse), worse)


def difference(ours: list[FoldResult], theirs: list[FoldResult], metric: str) -> Difference:
    gaps = fold_scores(ours, metric) - fold_scores(theirs, metric)
    mean, floor = float(gaps.mean()), discordance_variance(ours, theirs, metric)
    groups = n_groups(ours)
    df = math.inf if groups is None else max(groups - 1, 1)
    if len(ours) > 1:
        variance = max(corrected_variance(gaps, held_out_ratio(ours)), floor)
        return student(mean, variance, min(df, len(ours) - 1), metric, "corrected paired t-test")
    if groups:
        return student(mean, floor, df, metric, "paired test over groups")
    normal = student(mean, floor, df, metric, "paired test over rows")
    return _mcnemar(ours[0], theirs[0], normal) if metric == "error" else normal


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false claim in the family is at most the level."""
    adjusted, highest = list(p_values), 0.0
    for place, position in enumerate(np.argsort(p_values, kind="stable")):
        highest = max(highest, min(1.0, (len(p_values) - place) * p_values[position]))
        adjusted[position] = highest
    return adjusted


def _mcnemar(ours: FoldResult, theirs: FoldResult, normal: Difference) -> Difference:
    """The exact test. The interval gains a row on each side, as a correction for continuity."""
    we_err, they_err = (np.not_equal(fold.truth, fold.predictions) for fold in (ours, theirs))
    only = int(np.sum(we_err & ~they_err)), int(np.sum(they_err & ~we_err))
    row = 1 / len(ours.rows)
    return replace(
        normal,
        low=max(-1.0, normal.low - row),
        high=min(1.0, normal.high + row),
        test="McNemar's test",
        p=min(1.0, 2 * float(special.bdtr(min(only), sum(only), 0.5))),
    )
