"""An Interval and a Difference, and the formulas that both methods end with."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy import special

from harness.analysis.statistics.scorecard import Scorecard, sum_of_squares
from harness.phrases import amount
from harness.scoring.metric import Metric

ALPHA = 0.05
_WIDEST = 20  # the logarithm of a ratio past which an interval says nothing
Z = float(special.ndtri(1 - ALPHA / 2))

Outcome = Literal["better", "worse", "tie", "undecided"]


@dataclass(frozen=True)
class Interval:
    mean: float
    low: float
    high: float
    pattern: str = field(default="z.3f", kw_only=True, compare=False)  # see `Metric.pattern`

    def text(self, sign: str = "") -> str:
        return "{} [{}, {}]".format(*self._texts(sign))

    def phrase(self, sign: str = "") -> str:
        return "{} (95% interval {} to {})".format(*self._texts(sign))

    def _texts(self, sign: str) -> list[str]:
        return [amount(each, sign + self.pattern) for each in (self.mean, self.low, self.high)]


@dataclass(frozen=True)
class Difference(Interval):
    """Ours minus theirs, in the metric's own direction."""

    test: str
    p: float  # two-sided
    standard_error: float
    # The posterior probabilities that ours is better, as good in practice, or worse.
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


def quantile(df: float) -> float:
    """Student's, for a 95% interval."""
    return float(special.stdtrit(df, 1 - ALPHA / 2))


def student(mean: float, variance: float, df: float, metric: Metric, test: str) -> Difference:
    """One Student distribution gives the interval, the test and the posterior."""
    scale = math.sqrt(variance)
    half = quantile(df) * scale
    gain = mean if metric.higher_is_better else -mean
    better, worse = special.stdtr(
        df, (np.array([gain, -gain]) - metric.equivalence) / scale
    ).tolist()
    p = 2 * float(special.stdtr(df, -abs(mean) / scale))
    low, high = max(-metric.span, mean - half), min(metric.span, mean + half)
    return Difference(
        mean,
        low,
        high,
        test,
        p,
        scale,
        better,
        max(0.0, 1 - better - worse),
        worse,
        pattern=metric.pattern,
    )


def wilson(rate: float, n: float) -> tuple[float, float]:
    centre = rate + Z**2 / (2 * n)
    half = Z * math.sqrt(rate * (1 - rate) / n + Z**2 / (4 * n**2))
    return (centre - half) / (1 + Z**2 / n), (centre + half) / (1 + Z**2 / n)


def effective_rows(card: Scorecard, metric: Metric) -> float:
    """How many independent rows of equal weight the score is worth: for plain error, the rows."""
    weights = card.weights(metric)
    rows = 1 / sum_of_squares(card.totals(weights, card.rows))
    if card.groups is None:
        return rows
    shares, rate = card.totals(weights, card.groups), loss_rate(metric, card.mean(metric))
    if len(shares) == 1 or not 0 < rate < 1:
        return 1 / sum_of_squares(shares)  # nothing shows how alike a group's rows are
    # The variance under resampling of whole groups, in closed form. Few groups estimate it badly,
    # which Student's quantile allows for.
    costs, df = card.totals(card.contributions(metric), card.groups) / metric.span, len(shares) - 1
    variance = (
        sum_of_squares(costs - costs.sum() * shares) * (df + 1) / df * (quantile(df) / Z) ** 2
    )
    return min(rows, rate * (1 - rate) / variance) if variance else rows


def loss_rate(metric: Metric, value: float) -> float:
    """A score on the scale from 0, the best, to 1, the worst."""
    return min(max(metric.loss(value) / metric.span, 0.0), 1.0)


def between_rates(metric: Metric, mean: float, low: float, high: float) -> Interval:
    """`low` and `high` are on the scale of `loss_rate`."""
    ends = [metric.from_loss(min(max(rate, 0.0), 1.0) * metric.span) for rate in (low, high)]
    return Interval(mean, min(*ends, mean), max(*ends, mean))


def unbounded(metric: Metric, mean: float, half: float) -> Interval:
    """For a loss with no upper end. Such losses are skewed, so it is even on a log scale."""
    loss = metric.loss(mean)
    factor = math.exp(min(half / loss, _WIDEST)) if loss > 0 else 1.0
    low, high = sorted(metric.from_loss(each) for each in (loss / factor, loss * factor))
    return Interval(mean, low, high, pattern=metric.pattern)
