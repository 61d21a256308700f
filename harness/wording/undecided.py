"""What can still be said where a difference is undecided, and what would decide it."""

from harness.analysis.comparison import Comparison
from harness.analysis.statistics.calibrated import variance_factor
from harness.analysis.statistics.estimates import Difference, Z
from harness.phrases import the_baseline

_MORE_REPEATS = 10
_Z_POWER = 0.84  # with this margin, four studies in five decide
_Z_TIE = 1.645  # a tie is one-sided at the nearer end of its band
_MOST_GROWTH = 1000  # past this, the guess rests on too small a gap to mean anything


def ruled_out(group: Comparison, gap: Difference, against: str) -> str:
    lead, lag = (gap.high, -gap.low) if group.metric.higher_is_better else (-gap.low, gap.high)
    return (
        f"the data rule out that the SVM leads by more than {group.metric.text(max(lead, 0))}, or "
        f"{the_baseline(against)} by more than {group.metric.text(max(lag, 0))}"
    )


def what_would_decide(group: Comparison, gap: Difference) -> str:
    """If the gap stays as it was measured. Noise shrinks with the root of the rows."""
    splits, data, size = group.cell.splits, group.cell.dataset, abs(gap.mean)
    close = group.metric.equivalence
    # The standard error that would show the gap or, if it is tiny, the tie.
    needed = max(size / (Z + _Z_POWER), (close - size) / (_Z_TIE + _Z_POWER))
    growth = max((gap.standard_error / needed) ** 2, 1.5)
    count, noun = (data.n_groups, "groups") if data.n_groups else (data.n_rows, "rows")
    enough = f"about {float(f'{count * growth:.2g}'):,.0f}"
    more_data = f"{enough} {noun}" if growth < _MOST_GROWTH else f"only far more {noun}"
    if splits.given or splits.design == "one_out" or data.time:
        return f"If the gap stays as it is, {more_data} would settle it."
    assert group.svm
    repeats = max(_MORE_REPEATS, 2 * splits.repeats)
    card, metric = group.svm.card, group.metric
    share_left = variance_factor(card, metric, repeats) / variance_factor(card, metric)
    least_error = gap.standard_error * share_left**0.5
    if size > Z * least_error or close - size > _Z_TIE * least_error:
        return f"If the gap stays as it is, cv.repeats={repeats} could settle it, or {more_data}."
    return f"If the gap stays as it is, more repeats will not settle it, but {more_data} would."
