"""What MLflow shows of each Result: its name, params and metrics."""

from harness.analysis.comparison import Comparison, comparisons
from harness.analysis.labels import cell_label, shown
from harness.analysis.summary import summarise
from harness.results.record import Result
from harness.results.tracking import Run


def as_runs(results: list[Result]) -> list[Run]:
    return [_run(result, group) for group in comparisons(results) for result in group.results]


def _run(result: Result, comparison: Comparison) -> Run:
    cell, folds = result.cell, result.folds
    params = {
        "dataset": cell.dataset.name,
        "learner": cell.learner,
        **cell.settings,
        "metric": cell.metric,
        "cv.outer": cell.splits.outer,
        "cv.inner": cell.splits.inner,
        "cv.repeats": cell.splits.repeats,
        "seed": cell.splits.seed,
        "search": cell.search,
    }
    metrics = summarise(result)
    if difference := comparison.difference_from_tree(result):
        metrics["minus_tree"] = difference.mean
    # MLflow shows a series' last step as the run's value, so series have keys of their own.
    per_fold = [
        {**fold.scores, **fold.size, "search_seconds": fold.search_seconds} for fold in folds
    ]
    series = {
        f"fold_{key}": [values[key] or 0.0 for values in per_fold]
        for key in (cell.metric, "error", "n_support", "n_leaves", "search_seconds")
        if per_fold and all(key in values for values in per_fold)
    }
    return Run(result, cell_label(cell), {k: shown(v) for k, v in params.items()}, metrics, series)
