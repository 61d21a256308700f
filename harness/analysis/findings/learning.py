"""The learning curve: the tuned procedure's score at several numbers of training rows."""

from dataclasses import dataclass
from statistics import fmean

from harness.analysis.statistics.estimates import Interval
from harness.analysis.statistics.intervals import difference, score_interval
from harness.analysis.statistics.scorecard import Scorecard
from harness.results.record import FoldResult, ReadingOptions
from harness.scoring.metric import Metric
from harness.scoring.prediction import Prediction

_HALF = 0.5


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
                card.task, f.truth, x.predictions, x.decision_values, x.preferences, x.probabilities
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
    """By the last doubling of the rows, since the last step alone is too small to judge."""
    if not (half := next((size for size in curve if size.share >= _HALF), None)) or half.share == 1:
        return "There are too few training rows for a learning curve."
    gap = difference(curve[-1].card, half.card, metric, reading_options)
    gains = [each if metric.higher_is_better else -each for each in (gap.mean, gap.low, gap.high)]
    step = f"going from {half.n_train:,} to {curve[-1].n_train:,} training rows"
    gain, low, high = map(metric.text, (gains[0], min(gains), max(gains)))
    amount = f"{gain} in {metric.title} (95% interval {low} to {high})"
    if min(gains) > 0:
        return f"More rows should help {who}, which is still improving: {step} gained {amount}."
    if max(gains) < 2 * metric.equivalence:
        return f"More rows will hardly help {who}, whose curve is flat: {step} gained {amount}."
    return f"Whether more rows would help {who} is undecided: {step} gained {amount}."
