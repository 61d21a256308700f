"""A Result in a few numbers."""

from collections.abc import Iterable
from statistics import fmean

from harness.analysis.intervals import score_interval
from harness.results.metrics import METRICS, loss
from harness.results.record import Result


def summarise(result: Result) -> dict[str, float]:
    """Means over the outer folds. What does not apply is absent, as is all unless it is `ok`."""
    folds, metric = result.folds, result.cell.metric
    if not folds:
        return {}
    error = score_interval(folds, "error")
    numbers: dict[str, float | None] = {
        **{name: mean_of_all(fold.scores[name] for fold in folds) for name in METRICS},
        "error_low": error.low,
        "error_high": error.high,
        "training_error": fmean(fold.training_error for fold in folds),
        "optimism": fmean(
            loss(metric, fold.scores[metric] or 0.0) - loss(metric, fold.inner_score)
            for fold in folds
        ),
        "search_seconds": fmean(fold.search_seconds for fold in folds),
        "fit_seconds": fmean(fold.fit_seconds for fold in folds),
        "predict_seconds": fmean(fold.predict_seconds for fold in folds),
        "unconverged_refits": sum(not fold.converged for fold in folds),
    }
    for status in ("unconverged", "infeasible", "failed"):
        counts = (fold.inner.statuses.count(status) for fold in folds)
        numbers[f"{status}_candidates"] = fmean(counts)
    for key in dict.fromkeys(key for fold in folds for key in fold.size):
        numbers[key] = fmean(fold.size[key] for fold in folds if key in fold.size)
    if "n_support" in numbers:
        numbers["support_fraction"] = fmean(f.size.get("n_support", 0) / f.n_train for f in folds)
    return {key: value for key, value in numbers.items() if value is not None}


def mean_of_all(values: Iterable[float | None]) -> float | None:
    """None unless every fold has a value: a Cell never averages only some of its folds."""
    listed = list(values)
    return None if None in listed else fmean(value for value in listed if value is not None)
