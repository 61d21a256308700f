"""The learning curve: the tuned procedure's score at several numbers of training rows."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from harness.analysis.statistics.estimates import Interval
from harness.analysis.statistics.intervals import difference, score_interval
from harness.analysis.statistics.scorecard import Scorecard
from harness.results.record import FoldResult, ReadingOptions
from harness.scoring.metric import Metric
from harness.scoring.prediction import Prediction

_HALF = 0.5
_SHARE_GIVEN_BACK = 0.25  # of its gain, by a curve that still counts as improving


@dataclass(frozen=True)
class Size:
    share: float
    n_train: int  # the mean over the folds
    card: Scorecard
    score: Interval


def learning_curve(
    folds: list[FoldResult], card: Scorecard, metric: Metric, reading_options: ReadingOptions
) -> list[Size]:
    """Of the sizes that every fold has, and then the full one. Empty unless it was asked for."""
    if not folds or any(fold.smaller is None for fold in folds):
        return []
    fits = [{each.share: each for each in fold.smaller or ()} for fold in folds]
    cards = {}
    for share in (share for share in fits[0] if all(share in each for each in fits)):
        own = [each[share] for each in fits]
        predictions = [
            Prediction(
                card.task,
                f.truth,
                x.predictions,
                x.decision_values,
                x.preferences,
                x.probabilities,
                f.row_weights,
            )
            for f, x in zip(folds, own, strict=True)
        ]
        cards[share] = fmean(each.n_train for each in own), Scorecard(folds, predictions)
    cards[1.0] = fmean(fold.n_train for fold in folds), card
    return [
        Size(share, round(n_train), each, score_interval(each, metric, reading_options))
        for share, (n_train, each) in cards.items()
        if each.has(metric)
    ]


def curve_sentence(
    curve: list[Size], metric: Metric, reading_options: ReadingOptions, who: str
) -> str:
    """The gain is that of the last doubling, since the last step alone is too small to judge.

    But a curve that turns for the worse is called neither improving nor flat.
    """
    if not (half := next((size for size in curve if size.share >= _HALF), None)) or half.share == 1:
        return "There are too few training rows for a learning curve."
    gap = difference(curve[-1].card, half.card, metric, reading_options)
    gains = [each if metric.higher_is_better else -each for each in (gap.mean, gap.low, gap.high)]
    step = f"going from {half.n_train:,} to {curve[-1].n_train:,} training rows"
    gain, low, high = map(metric.text, (gains[0], min(gains), max(gains)))
    amount = f"{gain} in {metric.title} (95% interval {low} to {high})"
    undecided, negligible = (
        f"Whether more rows would help {who} is undecided",
        2 * metric.equivalence,
    )
    if min(gains) <= 0 and max(gains) >= negligible:
        return f"{undecided}: {step} gained {amount}."
    tolerance = gains[0] * _SHARE_GIVEN_BACK if min(gains) > 0 else negligible
    if setback := _setback(curve, metric, reading_options, tolerance):
        ends = (f"{metric.text(size.score.mean)} at {size.n_train:,}" for size in setback)
        return f"{undecided}: its {metric.title} worsened from {' to '.join(ends)} training rows."
    if min(gains) > 0:
        return f"More rows should help {who}, which is still improving: {step} gained {amount}."
    return f"More rows will hardly help {who}, whose curve is flat: {step} gained {amount}."


def _setback(
    curve: list[Size], metric: Metric, reading_options: ReadingOptions, tolerance: float
) -> tuple[Size, Size] | None:
    """A size and a larger one that is worse by more than `tolerance`.

    Small samples are erratic, so a setback that the curve recovers from must also be significant.
    """

    def loss(size: Size) -> float:
        return metric.loss(size.score.mean)

    if loss(curve[-1]) - loss(best := min(curve, key=loss)) > tolerance:
        return best, curve[-1]
    for smaller, larger in pairwise(curve):
        gap = difference(larger.card, smaller.card, metric, reading_options)
        if loss(larger) - loss(smaller) > tolerance and gap.outcome() == "worse":
            return smaller, larger
    return None
