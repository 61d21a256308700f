"""Wrong numbers of earlier releases, and which Results they touch.

A Result names the corrections that its code had. Readers mend what the stored Predictions allow,
and say where only computing the Cell again can.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from harness.results.record import CellInfo, FoldResult, Result
from harness.scoring.metrics import METRICS
from harness.scoring.task import Classification

_WIDE = 1000  # features


@dataclass(frozen=True)
class Correction:
    name: str  # as stored
    description: str
    moves_tuning: Callable[[Result], bool]  # whether other candidates may win
    moves_score: Callable[[Result], bool] = lambda result: False  # though the same ones win


def has_margins(cell: CellInfo, fold: FoldResult) -> bool:
    """Whether it scores more than two classes by something other than probabilities."""
    if len(cell.dataset.classes) < 3:
        return False
    if cell.family == "svm":
        return cell.settings.get("multiclass") != "ova_prob"
    scores = fold.decision_values
    return bool(scores.min() < 0 or not np.allclose(scores.sum(axis=1), 1))


def is_one_vs_one(cell: CellInfo) -> bool:
    return cell.settings.get("multiclass") in ("ovo", "ovo_sum")


def _tuned_for_ranking_by_margins(result: Result) -> bool:
    ranks = METRICS[result.cell.metric].needs == "scores"
    return ranks and has_margins(result.cell, result.folds[0])


def _outer_folds_lack_a_class(result: Result) -> bool:
    repeats: dict[int, list[FoldResult]] = {}
    for fold in result.folds:
        repeats.setdefault(fold.repeat, []).append(fold)
    return METRICS[result.cell.metric].class_wise and any(
        Classification().must_pool([fold.truth for fold in folds]) for folds in repeats.values()
    )


def _inner_folds_lack_a_class(result: Result) -> bool:
    """An earlier Result does not say, so there it is whether they may have."""
    cell = result.cell
    if cell.corrections or not METRICS[cell.metric].class_wise:
        return cell.pooled_tuning
    counts = np.array(cell.dataset.class_counts)
    trained = np.array([counts - np.bincount(f.truth, minlength=len(counts)) for f in result.folds])
    return bool(cell.dataset.n_groups or ((trained > 0) & (trained < cell.splits.inner)).any())


def _lost_candidates_of_counts(result: Result) -> bool:
    cell = result.cell
    if "kernel.k" not in cell.settings and "kernel.depth" not in cell.settings:
        return False
    # Now they are fitted, so a new Result cannot tell which ones were lost.
    return bool(cell.corrections) or any("failed" in fold.inner.statuses for fold in result.folds)


def _has_narrow_margins(result: Result) -> bool:
    """No Result says how wide they were, and any ν may be too small for some data."""
    return "nu" in result.cell.settings


def _searched_a_flat_matrix(result: Result) -> bool:
    """Whether it may have: unscaled features can be tiny, and wide rows are far apart."""
    cell = result.cell
    is_extreme = cell.settings.get("scale") == "none" or cell.dataset.n_features >= _WIDE
    return is_extreme and cell.family == "svm" and cell.search == "path"


AUC_BY_PAIRS = Correction(
    "auc-by-pairs",
    "AUC with more than two classes now ranks each pair by the model's own preference",
    _tuned_for_ranking_by_margins,
)
_ALL = (
    AUC_BY_PAIRS,
    Correction(
        "pooled-folds",
        "class-wise metrics now score the folds together where one lacks a class",
        _inner_folds_lack_a_class,
        _outer_folds_lack_a_class,
    ),
    Correction(
        "wide-counts",
        "string and graph kernels now fit the candidates that have very many patterns",
        _lost_candidates_of_counts,
    ),
    Correction(
        "narrow-margins",
        "a small ν is now solved relative to its margin, and is infeasible if it leaves none",
        _has_narrow_margins,
    ),
    Correction(
        "flat-matrices",
        "the path search now agrees with the refit on very wide rows and on tiny units",
        _searched_a_flat_matrix,
    ),
)
CORRECTIONS = {correction.name: correction for correction in _ALL}


def bearing_on(result: Result) -> list[Correction]:
    """Those without which the Result's numbers could be other ones."""
    has_classes = bool(result.folds and result.cell.dataset.classes)
    return [c for c in _ALL if has_classes and (c.moves_tuning(result) or c.moves_score(result))]


def mistuned_by(result: Result) -> list[Correction]:
    """The corrections that the Result's tuning lacked and needs."""
    lacked = (each for each in _ALL if each.name not in result.cell.corrections)
    return [each for each in lacked if result.folds and each.moves_tuning(result)]


def lacks_duels(result: Result) -> bool:
    """Whether it has too little for a ranking of more than two classes."""
    is_old = AUC_BY_PAIRS.name not in result.cell.corrections
    return is_old and bool(result.folds) and is_one_vs_one(result.cell)
