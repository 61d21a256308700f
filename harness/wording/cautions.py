"""What a reader should act on before trusting a Comparison."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from harness.analysis.comparison import Comparison
from harness.analysis.findings.edges import edges
from harness.analysis.statistics.scorecard import Scorecard
from harness.errors import WARNING
from harness.phrases import listed, shown
from harness.results.cell_keys import THRESHOLD_KEYS
from harness.results.record import CellInfo, Result
from harness.scoring.metrics import METRICS, default_metric

TINY_CLASS = 10  # rows
_COLLAPSE = 0.15  # training error above the inner error; a sound model's lies below it

FAILED = "Failed Cells"
INFEASIBLE = "Infeasible Cells"
DATA = "Doubts about the data"
UNSCORED = "Cells without a score"
POOLED = "Pooled rankings"
MAJORITY = "Not clearly better than the majority class"
MEAN = "Not clearly better than the mean"
CHANCE = "Not clearly better than chance"
ONE_CLASS = "Models that predict one class"
UNCONVERGED = "Unconverged fits"
UNSTABLE = "Unstable refits"
EDGE = "Best value on the grid's edge"
INDEFINITE = "Indefinite kernels"
TINY = "Tiny classes"
SKIPPED = "Skipped candidates"

# Each kind with its advice, the most pressing first.
KINDS = {
    FAILED: "They have no score. Remove the cause and run the command again.",
    INFEASIBLE: "The problem has no solution with these settings, so they have no score.",
    DATA: "The scores may look better or worse than they are.",
    UNSCORED: "Run their command again, or choose another metric.",
    POOLED: (
        "Some test folds lack a class, so the rows of all folds were ranked together. The scores "
        "of different models are not on one scale, which can lower the result. Use fewer folds, "
        "or a metric of the labels."
    ),
    MAJORITY: (
        "Always predicting the commonest class scores within their interval, or better. Check the "
        "target and the features; with unequal classes, try metric=balanced_error."
    ),
    MEAN: (
        "Always predicting the training mean scores within their interval, or better. Check the "
        "target and the features."
    ),
    CHANCE: "The novel rows lie among the normal ones, where no detector of novelty finds them.",
    ONE_CLASS: (
        "Their scores may rank the rows well, but their labels are useless. Add the override."
    ),
    UNCONVERGED: (
        "They stopped at the iteration cap. Scale the features, drop the largest values of C, or "
        "raise max_iter."
    ),
    UNSTABLE: (
        "The tested model did far worse on its own training rows than the same candidate did on "
        "the inner folds. A ν far below the data's error is the usual cause: drop the smallest."
    ),
    EDGE: (
        "It beat every other value in most outer folds, so a better one may lie beyond. The "
        "override widens the grid."
    ),
    INDEFINITE: (
        "They are no inner product in any feature space, so margins lose their meaning. The "
        "scores still stand."
    ),
    TINY: "Their recall and precision say little. Merge them, or get more rows.",
    SKIPPED: "Tuning chose among the others.",
}


@dataclass(frozen=True)
class Caution:
    kind: str
    result: Result | None  # None if it is about the dataset
    text: str
    override: str = ""


def cautions(group: Comparison) -> list[Caution]:
    found = [caution for result in group.results for caution in _of_cell(result, group)]
    dataset = group.cell.dataset
    flaws = [note for note in dataset.notes if note.startswith(WARNING)]
    found += [Caution(DATA, None, note.removeprefix(WARNING)) for note in flaws]
    splits = group.cell.splits
    least = max(TINY_CLASS, splits.outer if splits.design == "folds" and not splits.given else 0)
    sizes = zip(dataset.classes, dataset.class_counts, strict=True)
    if tiny := [f"'{name}' ({count})" for name, count in sizes if 0 < count < least]:
        found.append(Caution(TINY, None, f"fewer than {least} rows in {', '.join(tiny)}"))
    return found


def _of_cell(result: Result, group: Comparison) -> Iterator[Caution]:
    if result.status != "ok":
        yield Caution(FAILED if result.status == "failed" else INFEASIBLE, result, result.reason)
        return
    cell, folds, metric = result.cell, result.folds, group.metric
    if not group.has_score(result):
        yield Caution(UNSCORED, result, f"its predictions hold too little for its {metric.title}")
        return
    if metric.needs == "scores" and group.card(result).is_pooled(metric):
        text = f"its {metric.title} ranks the rows of all folds together, since some lack a class"
        yield Caution(POOLED, result, text)
    score, trivial = group.score(result), Scorecard.trivial(result).mean(metric)
    worst = max(metric.loss(score.low), metric.loss(score.high))
    # One label for every row is no rival to a rule that must reach a level in the other class.
    has_level = metric.needs == "predicted" and cell.settings.keys() & THRESHOLD_KEYS[1:]
    if cell.learner != "majority" and not has_level and worst >= metric.loss(trivial):
        text = f"not clearly better than {cell.task.trivial_name}'s {metric.title}"
        kind = {"classification": MAJORITY, "regression": MEAN, "novelty": CHANCE}[cell.task.name]
        yield Caution(kind, result, f"{text}, {metric.text(trivial)}")
    constant = [f for f in folds if len(np.unique(f.predictions)) == 1 < len(np.unique(f.truth))]
    if (
        cell.family == "svm"
        and cell.task.name == "classification"
        and len(constant) > len(folds) / 2
    ):
        label = cell.dataset.classes[constant[0].predictions[0]]
        text = f"it says '{label}' to every test row" + (
            f" in {len(constant)} of {len(folds)} folds" if len(folds) > 1 else ""
        )
        yield Caution(ONE_CLASS, result, text, one_class_remedy(cell))
    yield from (Caution(INDEFINITE, result, note) for note in cell.notes)
    if stopped := sum(not fold.converged for fold in folds):
        text = f"{stopped} of the {len(folds)} tested models stopped at the iteration cap"
        yield Caution(UNCONVERGED, result, text)
    collapsed = sum(
        fold.training_error > fold.inner_score + _COLLAPSE * metric.unit
        for fold in folds
        if fold.inner_score is not None
    )
    if collapsed and not has_level and metric == default_metric(cell.task):
        yield Caution(UNSTABLE, result, f"{collapsed} of the {len(folds)} refits were unstable")
    yield from _of_candidates(result)
    for edge in edges(result):
        side = "largest" if edge.is_top else "smallest"
        text = f"the {side} {edge.column}, {shown(edge.value)}, was best"
        share = f" in {edge.n_folds} of {len(folds)} folds" if len(folds) > 1 else ""
        yield Caution(EDGE, result, text + share, edge.override)


def one_class_remedy(cell: CellInfo) -> str:
    """The key that makes a model say its other labels too."""
    if len(cell.dataset.classes) > 2:
        is_weighted = cell.settings.get("class_weight") or cell.learner != "c_svm"
        return "metric=balanced_error" if is_weighted else "class_weight=balanced"
    if any(key in cell.settings for key in THRESHOLD_KEYS):
        return "threshold=tuned metric=balanced_error"
    is_lopsided = METRICS[cell.metric].counts_mistakes  # the commoner label alone may be its best
    return "threshold=tuned" + (" metric=balanced_error" if is_lopsided else "")


def _of_candidates(result: Result) -> Iterator[Caution]:
    """Counts are of the outer fold with the most."""
    tables = [fold.inner for fold in result.folds]
    table = max(tables, key=lambda each: each.statuses.count("unconverged"))
    if count := table.statuses.count("unconverged"):
        total = len(table.candidates)
        yield Caution(UNCONVERGED, result, f"{count} of {total} candidates unconverged")
    # A table does not say which reason belongs to which status, so the two are told together.
    skipped, table = max(
        (([x for x in table.statuses if x in ("infeasible", "failed")], table) for table in tables),
        key=lambda pair: len(pair[0]),
    )
    if skipped:
        total = len(table.candidates)
        text = f"{len(skipped)} of {total} candidates {listed(skipped, 'or')} and skipped"
        yield Caution(SKIPPED, result, f"{text} ({'; '.join(table.reasons[:2])})")
