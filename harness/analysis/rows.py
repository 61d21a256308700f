"""Results as flat rows: per Cell, outer fold, prediction or comparison with a baseline."""

from collections.abc import Callable, Iterator
from typing import Any

from harness.analysis.comparison import Comparison, comparisons, current
from harness.analysis.findings.features import (
    Kept,
    KernelWeights,
    importances,
    stand_in_metric,
    weights,
)
from harness.analysis.findings.learning import learning_curve
from harness.analysis.findings.summary import summarise
from harness.analysis.versions import Version, superseded, version_of
from harness.results.cell_keys import dataset_options, design
from harness.results.cell_names import distinctions, learner_label
from harness.results.record import CellInfo, ReadingOptions, Result
from harness.scoring.metrics import METRICS

Row = dict[str, Any]

_SIZES = ("n_support", "n_bounded", "n_models", "n_leaves", "depth")
_SECONDS = ("search_seconds", "fit_seconds", "predict_seconds")
_NUMBERS = (
    *(name + end for name in METRICS for end in ("", "_low", "_high")),
    *(
        "p_chance",
        "training_error",
        "optimism",
        "n_candidates",
        *_SIZES,
        "support_fraction",
        *_SECONDS,
    ),
)


def _cell_rows(result: Result, group: Comparison, label: str) -> Iterator[Row]:
    cell, numbers = result.cell, summarise(result, group)
    yield {
        "cell_id": cell.id,
        "dataset": cell.dataset.name,
        "learner": cell.learner,
        "kernel": cell.settings.get("kernel"),
        "multiclass": cell.settings.get("multiclass"),
        "label": label,
        "status": result.status,
        "reason": result.reason or None,
        "superseded": group.is_superseded,
        "method": cell.method,
        "data": cell.dataset.hash,
        "n_rows": cell.dataset.n_rows,
        "seed": cell.splits.seed,
        "metric": cell.metric,
        "positive": group.positive,
        "search": cell.search,
        "tune_rows": cell.splits.tune_rows,
        "region_rows": cell.settings.get("region_rows"),
        **{key: numbers.get(key) for key in _NUMBERS},
    }


def _fold_rows(result: Result, group: Comparison, label: str) -> Iterator[Row]:
    card = group.card(result)
    metrics = [metric for metric in METRICS.values() if result.folds and card.has(metric)]
    scores = {metric.name: card.per_fold(metric).tolist() for metric in metrics}
    for k, fold in enumerate(result.folds):
        yield {
            "cell_id": result.cell.id,
            "dataset": result.cell.dataset.name,
            "label": label,
            "repeat": fold.repeat,
            "fold": fold.fold,
            "params": fold.params,
            "positive": group.positive,
            **{name: scores[name][k] if name in scores else None for name in METRICS},
            "inner_score": fold.inner_score,
            "converged": fold.converged,
            **{key: int(fold.size[key]) if key in fold.size else None for key in _SIZES},
            **{key: getattr(fold, key) for key in _SECONDS},
        }


def _prediction_rows(result: Result, group: Comparison, label: str) -> Iterator[Row]:
    classes, positive = result.cell.dataset.classes, group.positive
    has_classes = result.cell.task.has_classes
    suffixes = (
        {"": classes.index(positive)} if positive else {f"_{x}": k for k, x in enumerate(classes)}
    )
    for fold in result.folds:
        columns = {
            "row": fold.rows.tolist(),
            **{
                key: [classes[code] for code in own.tolist()] if has_classes else own.tolist()
                for key, own in (("truth", fold.truth), ("prediction", fold.predictions))
            },
        }
        nothing = [None] * len(fold.rows)
        for kind, values in (("score", fold.decision_values), ("probability", fold.probabilities)):
            for suffix, code in suffixes.items():
                columns[kind + suffix] = nothing if values is None else values[:, code].tolist()
        shared = {"cell_id": result.cell.id, "repeat": fold.repeat, "fold": fold.fold}
        for line in zip(*columns.values(), strict=True):
            yield shared | dict(zip(columns, line, strict=True)) | {"positive": positive}


def _feature_rows(result: Result, group: Comparison, label: str) -> Iterator[Row]:
    if not group.has_score(result):
        return
    found, kept = importances(result.folds, group.card(result), group.metric), Kept.of(result.folds)
    shares, linear = (
        kept.shares if kept else {},
        weights(result.folds).get(group.positive or result.cell.dataset.target, {}),
    )
    learnt = KernelWeights.of(result.folds)
    in_kernel = learnt.shares if learnt else {}
    for name in found or shares or in_kernel:
        each = found.get(name)
        yield {
            "cell_id": result.cell.id,
            "label": label,
            "feature": name,
            "importance": each and each.mean,
            "importance_low": each and each.low,
            "importance_high": each and each.high,
            "importance_metric": each and (stand_in_metric(result.folds) or group.metric).name,
            "selected_share": shares.get(name, 0.0) if kept else None,
            "kernel_share": in_kernel[name].mean if name in in_kernel else None,
            "weight": linear[name].mean if name in linear else None,
        }


def _size_rows(result: Result, group: Comparison, label: str) -> Iterator[Row]:
    for size in learning_curve(
        result.folds, group.card(result), group.metric, group.reading_options
    ):
        yield {
            "cell_id": result.cell.id,
            "label": label,
            "n_train": size.n_train,
            "score": size.score.mean,
            "score_low": size.score.low,
            "score_high": size.score.high,
        }


def _comparison_rows(group: Comparison) -> Iterator[Row]:
    for name, gap in group.gaps.items():
        assert group.svm
        yield {
            "dataset": group.cell.dataset.name,
            "metric": group.metric.name,
            "against": name,
            "score": group.svm.score.mean,
            "score_low": group.svm.score.low,
            "score_high": group.svm.score.high,
            "against_score": group.baselines[name].score.mean,
            "difference": gap.mean,
            "difference_low": gap.low,
            "difference_high": gap.high,
            "p": gap.p,
            "verdict": gap.outcome(),
            "label": group.title,
            "data": group.cell.dataset.hash,
            "positive": group.positive,
        }


_OF_A_RESULT: dict[str, Callable[[Result, Comparison, str], Iterator[Row]]] = {
    "cell": _cell_rows,
    "fold": _fold_rows,
    "prediction": _prediction_rows,
    "feature": _feature_rows,
    "size": _size_rows,
}
LEVELS = (*_OF_A_RESULT, "comparison")


def rows(results: list[Result], level: str, reading_options: ReadingOptions) -> list[Row]:
    groups = comparisons(results, reading_options)
    if level == "comparison":
        return [row for group in current(groups) for row in _comparison_rows(group)]
    group_of = {result.cell.id: group for group in groups for result in group.results}
    labels = _labels([result.cell for result in results], superseded(results, reading_options))
    found = [
        row
        for result, label in zip(results, labels, strict=True)
        for row in _OF_A_RESULT[level](result, group_of[result.cell.id], label)
    ]
    if level != "prediction" or len({tuple(group.cell.dataset.classes) for group in groups}) < 2:
        return found
    blank = dict.fromkeys(key for row in found for key in row)  # each dataset has its own labels
    return [blank | row for row in found]


def _labels(cells: list[CellInfo], earlier: dict[Version, str]) -> list[str]:
    """With the seed, the sample's size or whatever else tells a dataset's like Cells apart."""
    names = [
        (cell.dataset.name, learner_label(cell) + earlier.get(version_of(cell), ""))
        for cell in cells
    ]
    more = distinctions(names, [design(cell) | dataset_options(cell) for cell in cells])
    return [label + suffix for (_, label), suffix in zip(names, more, strict=True)]
