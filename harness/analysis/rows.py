"""Results as flat rows, per Cell, per outer fold or per prediction."""

from collections.abc import Callable, Iterator
from typing import Any

from harness.analysis.labels import dataset_options, design, distinctions, learner_label
from harness.analysis.summary import summarise
from harness.results.metrics import METRICS
from harness.results.record import CellInfo, Result

Row = dict[str, Any]

_SIZES = ("n_support", "n_bounded", "n_models", "n_leaves", "depth")
_SECONDS = ("search_seconds", "fit_seconds", "predict_seconds")
_NUMBERS = (
    *("error", "error_low", "error_high", "balanced_error", "macro_f1", "auc"),
    *("training_error", "optimism", *_SIZES, "support_fraction", *_SECONDS),
)


def _cell_rows(result: Result, label: str) -> Iterator[Row]:
    cell, numbers = result.cell, summarise(result)
    yield {
        "cell_id": cell.id,
        "dataset": cell.dataset.name,
        "learner": cell.learner,
        "kernel": cell.settings.get("kernel"),
        "multiclass": cell.settings.get("multiclass"),
        "label": label,
        "n_rows": cell.dataset.n_rows,
        "seed": cell.splits.seed,
        "metric": cell.metric,
        "search": cell.search,
        "status": result.status,
        **{key: numbers.get(key) for key in _NUMBERS},
        "reason": result.reason or None,
    }


def _fold_rows(result: Result, label: str) -> Iterator[Row]:
    for fold in result.folds:
        yield {
            "cell_id": result.cell.id,
            "dataset": result.cell.dataset.name,
            "label": label,
            "repeat": fold.repeat,
            "fold": fold.fold,
            "params": fold.params,
            **{metric: fold.scores[metric] for metric in METRICS},
            "inner_score": fold.inner_score,
            "converged": fold.converged,
            **{key: int(fold.size[key]) if key in fold.size else None for key in _SIZES},
            **{key: getattr(fold, key) for key in _SECONDS},
        }


def _prediction_rows(result: Result, label: str) -> Iterator[Row]:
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


LEVELS: dict[str, Callable[[Result, str], Iterator[Row]]] = {
    "cell": _cell_rows,
    "fold": _fold_rows,
    "prediction": _prediction_rows,
}


def rows(results: list[Result], level: str) -> list[Row]:
    labels = _labels([result.cell for result in results])
    return [row for pair in zip(results, labels, strict=True) for row in LEVELS[level](*pair)]


def _labels(cells: list[CellInfo]) -> list[str]:
    """With the seed, the sample's size or whatever else tells a dataset's like Cells apart."""
    names = [(cell.dataset.name, learner_label(cell)) for cell in cells]
    more = distinctions(names, [design(cell) | dataset_options(cell) for cell in cells])
    return [label + suffix for (_, label), suffix in zip(names, more, strict=True)]
