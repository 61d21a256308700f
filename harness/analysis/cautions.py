"""What a reader should act on before trusting a Comparison."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from harness.analysis.comparison import Comparison
from harness.analysis.edges import edges
from harness.analysis.intervals import score_interval
from harness.analysis.labels import METRIC_NAMES, listed, shown
from harness.errors import WARNING
from harness.results.metrics import AUC_CAVEAT, auc_misleads, loss
from harness.results.record import Result

TINY_CLASS = 10  # rows
_COLLAPSE = 0.15  # training error above the inner error; a sound model's lies below it

# Each kind with its advice, the most pressing first.
KINDS = {
    "Failed Cells": "They have no score. Remove the cause and run the command again.",
    "Infeasible Cells": "The problem has no solution with these settings, so they have no score.",
    "Doubts about the data": "The scores may look better or worse than they are.",
    "AUC with more than two classes": "Use metric=balanced_error or macro_f1.",
    "Not clearly better than the majority class": (
        "Always predicting the commonest class scores within their interval, or better. Check the "
        "target and the features; with unequal classes, try metric=balanced_error."
    ),
    "Unconverged fits": (
        "They stopped at the iteration cap. Scale the features, drop the largest values of C, or "
        "raise max_iter."
    ),
    "Unstable refits": (
        "The tested model did far worse on its own training rows than the same candidate did on "
        "the inner folds. A ν far below the data's error is the usual cause: drop the smallest."
    ),
    "Best value on the grid's edge": (
        "It beat every other value in most outer folds, so a better one may lie beyond. The "
        "override widens the grid."
    ),
    "Indefinite kernels": (
        "They are no inner product in any feature space, so margins lose their meaning. The "
        "scores still stand."
    ),
    "Tiny classes": "Their recall and precision say little. Merge them, or get more rows.",
    "Skipped candidates": "Tuning chose among the others.",
}
FAILED, INFEASIBLE, DATA, AUC, MAJORITY, UNCONVERGED, UNSTABLE, EDGE, INDEFINITE, TINY, SKIPPED = (
    KINDS
)


@dataclass(frozen=True)
class Caution:
    kind: str
    result: Result | None  # None if it is about the dataset
    text: str
    override: str = ""


def cautions(group: Comparison) -> list[Caution]:
    found = [caution for result in group.results for caution in _of_cell(result)]
    dataset = group.cell.dataset
    doubts = [note for note in dataset.notes if note.startswith(WARNING)]
    found += [Caution(DATA, None, note.removeprefix(WARNING)) for note in doubts]
    if group.svm and auc_misleads(group.metric, len(dataset.classes)):
        found.append(Caution(AUC, None, AUC_CAVEAT))
    least = max(TINY_CLASS, 0 if group.cell.splits.given else group.cell.splits.outer)
    sizes = zip(dataset.classes, dataset.class_counts, strict=True)
    if tiny := [f"'{name}' ({count})" for name, count in sizes if count < least]:
        found.append(Caution(TINY, None, f"fewer than {least} rows in {', '.join(tiny)}"))
    return found


def majority_score(result: Result) -> float:
    """What always predicting the commonest class of the test rows scores."""
    counts = Counter(label for fold in result.folds for label in fold.truth)
    share = max(counts.values()) / counts.total()
    return {
        "error": 1 - share,
        "balanced_error": 1 - 1 / len(counts),
        "macro_f1": 2 * share / (1 + share) / len(counts),
        "auc": 0.5,
    }[result.cell.metric]


def _of_cell(result: Result) -> Iterator[Caution]:
    if result.status != "ok":
        yield Caution(FAILED if result.status == "failed" else INFEASIBLE, result, result.reason)
        return
    cell, folds, metric = result.cell, result.folds, result.cell.metric
    score, majority = score_interval(folds, metric), majority_score(result)
    worst = max(loss(metric, score.low), loss(metric, score.high))
    if cell.learner != "majority" and worst >= loss(metric, majority):
        text = f"not clearly better than the majority class's {METRIC_NAMES[metric]}"
        yield Caution(MAJORITY, result, f"{text}, {majority:.3f}")
    yield from (Caution(INDEFINITE, result, note) for note in cell.notes)
    if stopped := sum(not fold.converged for fold in folds):
        text = f"{stopped} of the {len(folds)} tested models stopped at the iteration cap"
        yield Caution(UNCONVERGED, result, text)
    collapsed = sum(fold.training_error > fold.inner_score + _COLLAPSE for fold in folds)
    if collapsed and metric == "error":
        yield Caution(UNSTABLE, result, f"{collapsed} of the {len(folds)} refits were unstable")
    yield from _of_candidates(result)
    for edge in edges(result):
        side = "largest" if edge.is_top else "smallest"
        text = f"the {side} {edge.column}, {shown(edge.value)}, was best"
        share = f" in {edge.n_folds} of {len(folds)} folds" * (len(folds) > 1)
        yield Caution(EDGE, result, text + share, edge.override)


def _of_candidates(result: Result) -> Iterator[Caution]:
    """Counts are of the outer fold with the most."""
    tables, total = [fold.inner for fold in result.folds], len(result.cell.candidates)
    if count := max(table.statuses.count("unconverged") for table in tables):
        yield Caution(UNCONVERGED, result, f"{count} of {total} candidates unconverged")
    # A table does not say which reason belongs to which status, so the two are told together.
    skipped, table = max(
        (([x for x in table.statuses if x in ("infeasible", "failed")], table) for table in tables),
        key=lambda pair: len(pair[0]),
    )
    if skipped:
        text = f"{len(skipped)} of {total} candidates {listed(skipped, 'or')} and skipped"
        yield Caution(SKIPPED, result, f"{text} ({table.reasons[0]})")
