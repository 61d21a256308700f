"""What MLflow shows of each Result: its name, params and metrics."""

import math
from functools import cache
from statistics import median_low
from typing import Any

from harness.analysis.comparison import Comparison, comparisons
from harness.analysis.findings.chance import chance_test
from harness.analysis.findings.features import importances
from harness.analysis.findings.learning import learning_curve
from harness.analysis.findings.summary import summarise
from harness.analysis.versions import superseded, version_of
from harness.locations import CONF
from harness.phrases import assignments, shown
from harness.results.cell_keys import dataset_options, design
from harness.results.cell_names import cell_label, distinctions
from harness.results.predictions import positive_name
from harness.results.record import CellInfo, ReadingOptions, Result
from harness.scoring.metrics import default_metric
from harness.tracking.keys import run_name
from harness.tracking.tracker import Run
from harness.yaml_files import flattened, read_yaml

# Every run has every one of these, so that all learners fit in one table or plot.
_SETTINGS = (
    *("kernel", "multiclass", "C", "nu", "kernel.gamma", "kernel.degree", "kernel.coef0"),
    *("cp", "min_leaf", "c_per_row", "class_weight", "scale", "reduce", "reduce.k", "solver"),
    *("target_scale", "encoding"),
    *("max_iter", "transform"),
)
_NOT_APPLICABLE = "n/a"
_MOST_FEATURES = 20
_GEOMETRIC = ("C", "gamma")  # their grids are even on a logarithmic scale


def as_runs(results: list[Result], reading_options: ReadingOptions) -> list[Run]:
    pairs = [
        (result, group)
        for group in comparisons(results, reading_options)
        for result in group.results
    ]
    earlier = superseded(results, reading_options)
    names = [_name(r.cell) + earlier.get(version_of(r.cell), "") for r, _ in pairs]
    for facts in (
        [dataset_options(result.cell) | result.cell.settings for result, _ in pairs],
        [{"id": result.cell.id[:8]} for result, _ in pairs],
    ):
        names = [a + b for a, b in zip(names, distinctions(names, facts), strict=True)]
    return [
        Run(
            result,
            run_name(name),
            _params(result.cell),
            _metrics(result, group),
            _series(result, group),
            group.is_superseded,
            _additions(result),
        )
        for (result, group), name in zip(pairs, names, strict=True)
    ]


def _additions(result: Result) -> str:
    added = {
        "permutations": len(result.shuffled_scores),
        "probabilities": any(fold.probabilities is not None for fold in result.folds),
        "importance": any(fold.importance for fold in result.folds),
        "kept": any(fold.kept for fold in result.folds),
        "learning_curve": any(fold.smaller is not None for fold in result.folds),
    }
    return " ".join(assignments({key: value for key, value in added.items() if value}))


def _name(cell: CellInfo) -> str:
    """A run is made as soon as its Cell ends, so its name must tell it from others unseen."""
    usual = {"dataset.max_rows": None} | _built_in_datasets().get(cell.dataset.name, {})
    changed = {k: v for k, v in dataset_options(cell).items() if usual.get(k, v) != v}
    return " ".join([cell_label(cell), *assignments(changed)])


@cache
def _built_in_datasets() -> dict[str, dict[str, Any]]:
    return {p.stem: flattened(read_yaml(p), "dataset.") for p in CONF.glob("dataset/*.yaml")}


def _params(cell: CellInfo) -> dict[str, str]:
    others = {key: value for key, value in cell.settings.items() if key not in _SETTINGS}
    params = {
        "dataset": cell.dataset.name,
        **dataset_options(cell),
        "learner": cell.learner,
        **{key: cell.settings.get(key, _NOT_APPLICABLE) for key in _SETTINGS},
        "other_settings": " ".join(assignments(others)) or _NOT_APPLICABLE,
        **design(cell),
        **{key: value for key, value in others.items() if key == "region_rows"},
        **({"tested_on": cell.dataset.tested_on} if cell.dataset.tested_on else {}),
        "search": cell.search,
        "dataset.positive": positive_name(cell) or _NOT_APPLICABLE,
    }
    return {key: shown(value) for key, value in params.items()}


def _metrics(result: Result, group: Comparison) -> dict[str, float]:
    if not result.folds:
        return {}
    metrics = summarise(result, group) | _chosen(result)
    metrics["total_seconds"] = sum(metrics[f"{s}_seconds"] for s in ("search", "fit", "predict"))
    if size := metrics.get("n_support", metrics.get("n_leaves")):
        metrics["model_size"] = size
    if result.cell.dataset.bayes_error is not None:
        metrics["bayes_error"] = result.cell.dataset.bayes_error
    if group.has_score(result):
        found = importances(result.folds, group.card(result), group.metric)
        metrics |= {f"importance_{name}": found[name].mean for name in list(found)[:_MOST_FEATURES]}
    for name, baseline in group.baselines.items() if group.has_score(result) else ():
        gap = group.minus(result, baseline)
        values = (gap.mean, gap.low, gap.high, gap.p) if gap else (0.0, 0.0, 0.0, 1.0)
        keys = [f"minus_{name}{suffix}" for suffix in ("", "_low", "_high", "_p")]
        metrics.update(zip(keys, values, strict=True))
    return {key: value for key, value in metrics.items() if math.isfinite(value)}


def _chosen(result: Result) -> dict[str, float]:
    """The median over the outer folds of each numeric parameter: a value that a fold did choose."""
    values: dict[str, list[float]] = {}
    for fold in result.folds:
        for key, value in fold.params.items():
            if isinstance(value, int | float):
                values.setdefault(key, []).append(float(value))
    medians = {key: median_low(each) for key, each in values.items()}
    logs = {f"log2_{key}": math.log2(medians[key]) for key in _GEOMETRIC if medians.get(key, 0) > 0}
    return {f"chosen_{key}": value for key, value in (medians | logs).items()}


def _series(result: Result, group: Comparison) -> dict[str, list[float]]:
    """MLflow shows a series' last step as the run's value, so series have keys of their own."""
    if not (folds := result.folds):
        return {}
    card, metrics = group.card(result), (group.metric, default_metric(result.cell.task))
    series = {f"fold_{m.name}": card.per_fold(m).tolist() for m in metrics if card.has(m)}
    for key in ("n_support", "n_leaves"):
        if all(key in fold.size for fold in folds):
            series[f"fold_{key}"] = [fold.size[key] for fold in folds]
    series["fold_search_seconds"] = [fold.search_seconds for fold in folds]
    if test := chance_test(result, group):
        series[f"shuffled_{group.metric.name}"] = test.shuffled
    if curve := learning_curve(folds, card, group.metric, group.reading_options):
        series["curve_n_train"] = [float(size.n_train) for size in curve]
        series[f"curve_{group.metric.name}"] = [size.score.mean for size in curve]
    return series
