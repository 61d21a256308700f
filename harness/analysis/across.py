"""A Study's scores as datasets x learners, and the datasets that a test may count."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harness.analysis.comparison import SELECTED, Comparison
from harness.analysis.intervals import fold_scores
from harness.analysis.ranks import Record, record
from harness.results.metrics import loss
from harness.results.record import FoldResult, Result


def learner_columns(groups: list[Comparison]) -> dict[Comparison, dict[str, Result]]:
    """Each Comparison's Results by learner, under names that hold across datasets.

    With two classes all multiclass strategies are one Cell, which stands for each of them.
    """
    strategies: dict[str, dict[str, None]] = {}
    for group in groups:
        for result in group.results:
            if strategy := result.cell.settings.get("multiclass"):
                strategies.setdefault(group.label(result, ""), {})[strategy] = None

    def names(group: Comparison, result: Result) -> list[str]:
        others = strategies.get(group.label(result, ""))
        if "multiclass" in result.cell.settings or not others:
            return [group.label(result)]
        return [group.label(result, strategy) for strategy in others]

    return {g: {name: r for r in g.results for name in names(g, r)} for g in groups}


def mean_score(folds: list[FoldResult], metric: str) -> float:
    return float(fold_scores(folds, metric).mean())


@dataclass(frozen=True, eq=False)
class Panel:
    """Comparisons in one metric, one for each dataset."""

    metric: str
    members: list[Comparison]
    repeated: list[Comparison]  # other seeds, splits or versions of a member's dataset

    @cached_property
    def scores(self) -> dict[Comparison, dict[str, float]]:
        """Of the `ok` Cells, by learner."""
        return {
            group: {name: mean_score(r.folds, self.metric) for name, r in row.items() if r.folds}
            for group, row in learner_columns(self.members).items()
        }

    def against_tree(self, learner: str) -> Record | None:
        """`learner` may be SELECTED. None without a dataset that has both."""
        gains = []
        for group, row in self.scores.items():
            score = group.svm.score.mean if learner == SELECTED and group.svm else row.get(learner)
            if group.tree and score is not None:
                gains.append(loss(self.metric, group.tree.score.mean) - loss(self.metric, score))
        return record(np.array(gains)) if gains else None


def panels(groups: list[Comparison]) -> list[Panel]:
    """One per metric that has several datasets.

    A second seed is no second dataset, so of each only the fullest Comparison counts, and among
    equals the latest.
    """
    found = []
    for metric in dict.fromkeys(group.metric for group in groups):
        scored = [group for group in groups if group.metric == metric and group.scored]
        fullest = {
            (group.cell.dataset.name, group.cell.dataset.source): group
            for group in sorted(scored, key=_fullness)
        }
        members = [group for group in scored if group in fullest.values()]
        if len(members) > 1:
            found.append(Panel(metric, members, [g for g in scored if g not in members]))
    return found


def _fullness(group: Comparison) -> tuple[int, str]:
    return len(group.scored), max(result.finished for result in group.scored)
