"""The 95% interval of a score and of a difference, by the method that `interval` names."""

from harness.analysis.statistics import calibrated, corrected_t
from harness.analysis.statistics.estimates import Difference, Interval
from harness.analysis.statistics.scorecard import Scorecard
from harness.results.record import ReadingOptions
from harness.scoring.metric import Metric


def score_interval(card: Scorecard, metric: Metric, reading_options: ReadingOptions) -> Interval:
    is_calibrated = reading_options.interval == "calibrated"
    return (calibrated.interval if is_calibrated else corrected_t.interval)(
        card, metric.on(card.task)
    )


def difference(
    ours: Scorecard, theirs: Scorecard, metric: Metric, reading_options: ReadingOptions
) -> Difference:
    """Of two learners on the same folds."""
    is_calibrated = reading_options.interval == "calibrated"
    return (calibrated.difference if is_calibrated else corrected_t.difference)(
        ours, theirs, metric.on(ours.task)
    )
