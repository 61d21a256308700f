"""Results that can be compared: those with the same data, splits and metric."""

from dataclasses import dataclass
from functools import cached_property

from harness.analysis.intervals import Interval, difference_interval
from harness.results.metrics import TIE, loss
from harness.results.record import CellInfo, Family, FoldResult, Result


@dataclass(frozen=True)
class Comparison:
    results: list[Result]

    @property
    def cell(self) -> CellInfo:
        """Any one of the Cells, for what they all share."""
        return self.results[0].cell

    def selected(self, family: Family) -> list[FoldResult]:
        """In each outer fold, the fold of the family's Cell with the best inner score."""
        members = [r.folds for r in self.results if r.cell.family == family and r.status == "ok"]
        chosen = []
        for folds in zip(*members, strict=True):
            losses = [loss(self.cell.metric, fold.inner_score) for fold in folds]
            chosen.append(folds[next(i for i, x in enumerate(losses) if x <= min(losses) + TIE)])
        return chosen

    @cached_property
    def tree(self) -> list[FoldResult]:
        return self.selected("tree")

    def difference_from_tree(self, result: Result) -> Interval | None:
        if not self.tree or not result.folds or result.folds == self.tree:
            return None
        return difference_interval(result.folds, self.tree, self.cell.metric)


def comparisons(results: list[Result]) -> list[Comparison]:
    groups: dict[tuple[str, str, str], list[Result]] = {}
    for result in results:
        cell = result.cell
        groups.setdefault((cell.dataset.hash, cell.splits.hash, cell.metric), []).append(result)
    return [Comparison(members) for members in groups.values()]
