"""The 95% interval of a score and of a difference, by the method that `interval` names."""

from harness.analysis.scorecard import Scorecard
from harness.analysis.uncertainty import calibrated, corrected_t
from harness.analysis.uncertainty.estimates import Difference, Interval
from harness.results.record import Judging
from harness.scoring.metric import Metric


def score_interval(card: Scorecard, metric: Metric, judging: Judging) -> Interval:
    is_calibrated = judging.interval == "calibrated"
    return (calibrated.interval if is_calibrated else corrected_t.interval)(
        card, metric.on(card.task)
    )


def difference(ours: Scorecard, theirs: Scorecard, metric: Metric, judging: Judging) -> Difference:
    """Of two learners on the same folds."""
    is_calibrated = judging.interval == "calibrated"
    return (calibrated.difference if is_calibrated else corrected_t.difference)(
        ours, theirs, metric.on(ours.task)
    )
