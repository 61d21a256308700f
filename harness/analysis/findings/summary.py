"""A Result in a few numbers."""

from collections.abc import Iterable
from statistics import fmean

from harness.analysis.comparison import Comparison
from harness.analysis.findings.candidates import mean_inner_score
from harness.analysis.findings.chance import chance_test
from harness.analysis.statistics.intervals import score_interval
from harness.analysis.statistics.scorecard import Scorecard
from harness.results.record import Result
from harness.scoring.metric import Metric
from harness.scoring.metrics import METRICS, default_metric, metrics_of


def summarise(
    result: Result, group: Comparison, metrics: Iterable[Metric] = METRICS.values()
) -> dict[str, float]:
    """What does not apply is absent, as is all unless the Result is `ok`.

    `metrics` get an interval, beside the Cell's own and its Task's.
    """
    if not result.folds:
        return {}
    card, cell = group.card(result), result.cell
    numbers = means_of(result, card)
    for metric in dict.fromkeys([default_metric(cell.task), group.metric, *metrics]):
        if metric.name in numbers:
            score = score_interval(card, metric, group.reading_options)
            numbers |= {f"{metric.name}_low": score.low, f"{metric.name}_high": score.high}
    if test := chance_test(result, group):
        numbers["p_chance"] = test.p
    return numbers


def means_of(result: Result, card: Scorecard) -> dict[str, float]:
    """Over the outer folds."""
    cell, folds = result.cell, result.folds
    tuned_for = METRICS[cell.metric]
    numbers = {m.name: card.mean(m) for m in metrics_of(cell.task) if card.has(m)}
    if tuned_for.name in numbers and (inner := mean_inner_score(folds)) is not None:
        numbers["optimism"] = tuned_for.loss(numbers[tuned_for.name]) - tuned_for.loss(inner)
    for key in ("training_error", "search_seconds", "fit_seconds", "predict_seconds"):
        numbers[key] = fmean(getattr(fold, key) for fold in folds)
    numbers["n_candidates"] = fmean(len(fold.inner.candidates) for fold in folds)
    numbers["unconverged_refits"] = sum(not fold.converged for fold in folds)
    for status in ("unconverged", "infeasible", "failed"):
        counts = (fold.inner.statuses.count(status) for fold in folds)
        numbers[f"{status}_candidates"] = fmean(counts)
    for key in dict.fromkeys(key for fold in folds for key in fold.size):
        numbers[key] = fmean(fold.size[key] for fold in folds if key in fold.size)
    if "n_support" in numbers:
        numbers["support_fraction"] = fmean(f.size.get("n_support", 0) / f.n_train for f in folds)
    return numbers
