"""Results that can be compared: those with the same data, splits and metric."""

from dataclasses import dataclass
from functools import cached_property
from operator import add, is_

from harness.analysis.intervals import Interval, score_interval
from harness.analysis.labels import (
    axes_label,
    dataset_options,
    design,
    distinctions,
    learner_label,
    shared_overrides,
    shown,
)
from harness.analysis.paired import Difference, difference
from harness.arrays import Params
from harness.results.metrics import first_best
from harness.results.record import CellInfo, Family, FoldResult, Result

SELECTED = "selected SVM"


@dataclass(frozen=True, eq=False)
class Selection:
    """In each outer fold, the Cell with the best inner score. No test row has a say in it."""

    members: list[Result]  # the Cells to choose from
    winners: list[Result]  # per outer fold
    folds: list[FoldResult]

    @cached_property
    def score(self) -> Interval:
        return score_interval(self.folds, self.members[0].cell.metric)

    @property
    def choices(self) -> list[tuple[CellInfo, Params]]:
        """Each outer fold's Cell and candidate."""
        pairs = zip(self.winners, self.folds, strict=True)
        return [(winner.cell, winner.cell.candidates[fold.chosen]) for winner, fold in pairs]


def select(results: list[Result]) -> Selection:
    """Among `ok` Results. A tie goes to the smaller grid, whatever order the Cells were run in."""
    members = sorted(results, key=_simplicity)
    metric, winners = members[0].cell.metric, []
    for folds in zip(*(member.folds for member in members), strict=True):
        winners.append(members[first_best([fold.inner_score for fold in folds], metric)])
    return Selection(members, winners, [winner.folds[i] for i, winner in enumerate(winners)])


@dataclass(frozen=True, eq=False)
class Comparison:
    results: list[Result]
    title: str  # the dataset's name, and what tells it from others of that name
    suffixes: dict[str, str]  # by Cell id: the settings that tell it from the Study's others

    @property
    def cell(self) -> CellInfo:
        """Any one of the Cells, for what they all share."""
        return self.results[0].cell

    @property
    def metric(self) -> str:
        return self.cell.metric

    @cached_property
    def scored(self) -> list[Result]:
        return [result for result in self.results if result.status == "ok"]

    @cached_property
    def svm(self) -> Selection | None:
        return self._selected("svm")

    @cached_property
    def tree(self) -> Selection | None:
        return self._selected("tree")

    @cached_property
    def headline(self) -> Difference | None:
        """The selected SVM minus the tree."""
        return self.difference_from_tree(self.svm.folds) if self.svm else None

    def label(self, result: Result, multiclass: str | None = None) -> str:
        return axes_label(result.cell, multiclass) + self.suffixes[result.cell.id]

    def difference_from_tree(self, folds: list[FoldResult]) -> Difference | None:
        """None without a tree, and for no folds or the tree's own."""
        if not self.tree or all(map(is_, folds, self.tree.folds)):
            return None
        return difference(folds, self.tree.folds, self.metric)

    def _selected(self, family: Family) -> Selection | None:
        members = [result for result in self.scored if result.cell.family == family]
        return select(members) if members else None


def comparisons(results: list[Result]) -> list[Comparison]:
    groups: dict[tuple[str, str, str], list[Result]] = {}
    for result in results:
        cell = result.cell
        groups.setdefault((cell.dataset.hash, cell.splits.hash, cell.metric), []).append(result)
    titles = _titles([members[0].cell for members in groups.values()])
    suffixes = _suffixes([result.cell for result in results])
    return [Comparison(*each, suffixes) for each in zip(groups.values(), titles, strict=True)]


def _titles(cells: list[CellInfo]) -> list[str]:
    mixed = len({cell.metric for cell in cells}) > 1  # then a table's heading cannot name it
    titles = [cell.dataset.name + f" metric={cell.metric}" * mixed for cell in cells]
    for facts in (
        [design(cell) | dataset_options(cell) for cell in cells],
        [{"data": cell.dataset.hash[:8]} for cell in cells],
        [{"splits": cell.splits.hash[:8]} for cell in cells],
    ):
        titles = list(map(add, titles, distinctions(titles, facts)))
    return titles


def _suffixes(cells: list[CellInfo]) -> dict[str, str]:
    """The overrides, then whatever else differs: a YAML file's edits leave no override."""
    shared = shared_overrides(cells)
    suffixes = [
        "".join(f" {key}={shown(v)}" for key, v in cell.overrides.items() if key not in shared)
        for cell in cells
    ]
    names = [axes_label(cell, "") + suffix for cell, suffix in zip(cells, suffixes, strict=True)]
    # These apply to some datasets only, and a learner keeps one name across them.
    by_dataset = ("multiclass", "kernel.k", "kernel.depth")
    facts = [{k: v for k, v in cell.settings.items() if k not in by_dataset} for cell in cells]
    suffixes = list(map(add, suffixes, distinctions(names, facts)))
    places = [
        (cell.dataset.hash, cell.splits.hash, cell.metric, axes_label(cell) + suffix)
        for cell, suffix in zip(cells, suffixes, strict=True)
    ]
    ids = distinctions(places, [{"id": cell.id[:8]} for cell in cells])
    return {cell.id: a + b for cell, a, b in zip(cells, suffixes, ids, strict=True)}


def _simplicity(result: Result) -> tuple[int, bool, str, str]:
    cell = result.cell
    unusual_strategy = cell.settings.get("multiclass", "ovo") != "ovo"
    return len(cell.candidates), unusual_strategy, learner_label(cell), cell.id
