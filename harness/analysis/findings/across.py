"""A Study's scores as datasets x learners, and the datasets that a test may count."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from harness.analysis.comparison import SELECTED, Comparison, poolable
from harness.analysis.statistics.ranks import Record, record
from harness.phrases import listed
from harness.results.cell_names import own_strategy
from harness.results.record import Result
from harness.scoring.metric import Metric
from harness.scoring.metrics import BALANCED_ERROR, FALSE_ALARMS, METRICS
from harness.scoring.task import Novelty, has_rare_class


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
            return [group.label(result, own_strategy(result.cell))]
        return [group.label(result, strategy) for strategy in others]

    return {g: {name: r for r in g.results for name in names(g, r)} for g in groups}


@dataclass(frozen=True, eq=False)
class Panel:
    """Comparisons in one metric, one for each dataset. Scores are in each dataset's own unit."""

    metric: Metric
    members: list[Comparison]
    repeated: list[Comparison]  # other seeds, splits or samples of a member's dataset

    @cached_property
    def scores(self) -> dict[Comparison, dict[str, float]]:
        """Of the Cells that have one, by learner."""
        return {
            group: {
                name: group.card(result).mean(group.metric) / group.metric.unit
                for name, result in row.items()
                if group.has_score(result)
            }
            for group, row in learner_columns(self.members).items()
        }

    @cached_property
    def against(self) -> str:
        """The opponent on most of the datasets."""
        counts = Counter(group.against for group in self.members if group.against)
        return counts.most_common(1)[0][0] if counts else "tree"

    def pairs(self, learner: str, against: str) -> dict[Comparison, tuple[float, float]]:
        """The scores of a learner, or SELECTED, and of a baseline, where a dataset has both."""
        found = {}
        for group, row in self.scores.items():
            unit, svm = group.metric.unit, group.svm
            score = svm.score.mean / unit if learner == SELECTED and svm else row.get(learner)
            if against in group.baselines and score is not None:
                found[group] = score, group.baselines[against].score.mean / unit
        return found

    def record(self, learner: str, against: str) -> Record | None:
        loss = self.metric.loss
        gains = [
            loss(theirs) - loss(ours) for ours, theirs in self.pairs(learner, against).values()
        ]
        return record(np.array(gains)) if gains else None


def across_datasets(metric: Metric) -> Metric:
    """Targets have different units, so an error in them is divided by its target's deviation."""
    return (
        metric
        if metric.unit == 1
        else replace(metric, title=f"relative {metric.title}", article="a", unit=1.0)
    )


def by_metric(groups: list[Comparison]) -> dict[Metric, list[Comparison]]:
    """A dataset with a rare or a weighted class has its default metric where others have error.

    Ranks and tests compare learners within each dataset, so those can stand side by side.
    """
    found: dict[Metric, list[Comparison]] = {}
    for group in groups:
        metric = group.metric
        if isinstance(group.cell.task, Novelty) and metric != FALSE_ALARMS:  # unlike a classifier's
            metric = replace(metric, title=f"{metric.title} for novelty")
        found.setdefault(metric, []).append(group)
    error = METRICS["error"]
    with_error = set(map(dataset_key, found.get(error, [])))
    mixed = [
        group
        for group in groups
        if group.metric == error
        or (_replaces_error(group) and dataset_key(group) not in with_error)
    ]
    if len({group.metric for group in mixed}) < 2:
        return found
    titles = sorted({group.metric.title for group in mixed}, key=len)
    others = {metric: each for metric, each in found.items() if not set(each) <= set(mixed)}
    return {replace(error, title=listed(titles, "or")): mixed} | others


def _replaces_error(group: Comparison) -> bool:
    cell = group.cell
    if cell.config.get("class_weight") not in (None, "none") and not cell.config["metric"]:
        return True
    return group.metric == BALANCED_ERROR and has_rare_class(cell.dataset.class_totals)


def dataset_key(group: Comparison) -> tuple[str, str]:
    return group.cell.dataset.name, group.cell.dataset.source


def panels(groups: list[Comparison]) -> list[Panel]:
    """One per metric that has several datasets.

    A second seed is no second dataset. Of each, only the data that was run last counts, then the
    fullest Comparison, and among equals the latest.
    """
    found = []
    for metric, scored in by_metric([group for group in poolable(groups) if group.scored]).items():
        counted = {dataset_key(group): group for group in sorted(scored, key=_precedence)}
        members = [group for group in scored if group in counted.values()]
        if len(members) > 1 and metric != FALSE_ALARMS:  # that rate is set, and not won
            found.append(
                Panel(across_datasets(metric), members, [g for g in scored if g not in members])
            )
    return found


def _precedence(group: Comparison) -> tuple[int, int, str]:
    return group.recency, len(group.scored), max(result.finished for result in group.scored)
