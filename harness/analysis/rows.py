"""Results as flat rows, per Cell, per outer fold or per prediction."""

from collections.abc import Callable, Iterator
from typing import Any

from harness.analysis.labels import learner_label
from harness.analysis.summary import summarise
from harness.results.metrics import METRICS
from harness.results.record import Result

Row = dict[str, Any]

_SIZES = ("n_support", "n_bounded", "n_models", "n_leaves", "depth")
_SECONDS = ("search_seconds", "fit_seconds", "predict_seconds")
_NUMBERS = (
    *("error", "error_low", "error_high", "balanced_error", "macro_f1", "auc"),
    *("training_error", "optimism", *_SIZES, "support_fraction", *_SECONDS),
)


def _cell_rows(result: Result) -> Iterator[Row]:
    cell, numbers = result.cell, summarise(result)
    yield {
        "cell_id": cell.id,
        "dataset": cell.dataset.name,
        "learner": cell.learner,
        "kernel": cell.settings.get("kernel"),
        "multiclass": cell.settings.get("multiclass"),
        "label": learner_label(cell),
        "metric": cell.metric,
        "search": cell.search,
        "status": result.status,
        **{key: numbers.get(key) for key in _NUMBERS},
        "reason": result.reason or None,
    }


def _fold_rows(result: Result) -> Iterator[Row]:
    for fold in result.folds:
        yield {
            "cell_id": result.cell.id,
            "dataset": result.cell.dataset.name,
            "label": learner_label(result.cell),
            "repeat": fold.repeat,
            "fold": fold.fold,
            "params": fold.params,
            **{metric: fold.scores[metric] for metric in METRICS},
            "inner_score": fold.inner_score,
            "converged": fold.converged,
            **{key: int(fold.size[key]) if key in fold.size else None for key in _SIZES},
            **{key: getattr(fold, key) for key in _SECONDS},
        }


def _prediction_rows(result: Result) -> Iterator[Row]:
    classes = result.cell.dataset.classes
    for fold in result.folds:
        for row, truth, prediction in zip(fold.rows, fold.truth, fold.predictions, strict=True):
            yield {
                "cell_id": result.cell.id,
                "repeat": fold.repeat,
                "fold": fold.fold,
                "row": row,
                "truth": classes[truth],
                "prediction": classes[prediction],
            }


LEVELS: dict[str, Callable[[Result], Iterator[Row]]] = {
    "cell": _cell_rows,
    "fold": _fold_rows,
    "prediction": _prediction_rows,
}


def rows(results: list[Result], level: str) -> list[Row]:
    return [row for result in results for row in LEVELS[level](result)]
