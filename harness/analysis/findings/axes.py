"""What one axis does, judged on like Cells: those that differ in that axis alone."""

from dataclasses import dataclass
from statistics import fmean

from harness.analysis.comparison import Comparison, poolable
from harness.analysis.findings.across import across_datasets, by_metric, dataset_key
from harness.analysis.findings.summary import means_of
from harness.analysis.statistics.ranks import complete_block
from harness.phrases import shown
from harness.results.record import CellInfo
from harness.scoring.metric import Metric

# Each axis, with the overrides that only some of its levels can have.
AXES = {
    "kernel": ("kernel.", "solver"),
    "learner": ("C", "nu", "epsilon", "c_per_row", "solver"),
    "multiclass": (),
}

Numbers = dict[str, float]  # as from `means_of`


@dataclass(frozen=True)
class Effect:
    axis: str
    metric: Metric
    n_sets: int  # of like Cells
    groups: list[Comparison]  # one for each dataset
    means: list[dict[str, Numbers]]  # for each dataset, by level
    left_out: list[str]  # levels that too few sets have
    n_incomplete: int  # sets that lack a level

    @property
    def levels(self) -> list[str]:
        return list(self.means[0])

    def overall(self, level: str) -> Numbers:
        """Each dataset weighs the same."""
        return _mean([by_level[level] for by_level in self.means])


def effects(groups: list[Comparison]) -> list[Effect]:
    alike = by_metric(poolable(groups)).items()
    found = (_effect(axis, metric, members) for metric, members in alike for axis in AXES)
    return [effect for effect in found if effect]


def _effect(axis: str, metric: Metric, groups: list[Comparison]) -> Effect | None:
    sets: dict[tuple[Comparison, str], dict[str, list[Numbers]]] = {}
    for group in groups:
        for result in group.scored:
            # Two-class data has no multiclass level, and so stays out of that axis.
            if result.cell.family == "svm" and (level := _levels(result.cell)[axis]):
                like = sets.setdefault((group, _likeness(result.cell, axis)), {})
                means = means_of(result, group.card(result))
                means[metric.name] = means[group.metric.name] / group.metric.unit
                like.setdefault(level, []).append(means)
    complete, levels = complete_block(sets)
    if not complete:
        return None
    by_dataset: dict[tuple[str, str], list[dict[str, list[Numbers]]]] = {}
    for key in complete:
        by_dataset.setdefault(dataset_key(key[0]), []).append(sets[key])
    by_level = [
        {level: _mean([_mean(like[level]) for like in members]) for level in levels}
        for members in by_dataset.values()
    ]
    left_out = sorted({level for like in sets.values() for level in like} - set(levels))
    return Effect(
        axis,
        across_datasets(metric),
        len(complete),
        list({dataset_key(group): group for group, _ in complete}.values()),
        by_level,
        left_out,
        len(sets) - len(complete),
    )


def _levels(cell: CellInfo) -> dict[str, str | None]:
    return {axis: cell.settings.get(axis) for axis in AXES} | {"learner": cell.learner}


def _likeness(cell: CellInfo, axis: str) -> str:
    shared = {key: value for key, value in cell.overrides.items() if not key.startswith(AXES[axis])}
    return shown(dict(sorted((shared | _levels(cell) | {axis: None}).items())))


def _mean(members: list[Numbers]) -> Numbers:
    """Of the keys that all have."""
    return {k: fmean(m[k] for m in members) for k in members[0] if all(k in m for m in members)}
