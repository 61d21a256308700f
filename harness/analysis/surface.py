"""The inner scores over an SVM's grid, averaged over all inner and outer folds."""

from dataclasses import dataclass

from harness.analysis.comparison import Comparison, select
from harness.analysis.labels import assignments
from harness.analysis.summary import mean_of_all
from harness.arrays import Params
from harness.results.metrics import loss
from harness.results.record import CellInfo, Result

_GRID_KEYS = ("C", "nu", "kernel.", "reduce.k")


@dataclass(frozen=True)
class Point:
    params: Params
    score: float
    n_support: float | None


@dataclass(frozen=True)
class Surface:
    """One kernel's candidates. Cells that differ only in their grids share a Surface."""

    label: str
    metric: str
    penalty: str  # "C" or "nu"
    points: list[Point]  # those that every fold could score
    choices: list[Params]  # of the outer folds that chose this kernel

    @property
    def best(self) -> Point:
        return min(self.points, key=lambda point: loss(self.metric, point.score))

    def values(self, key: str) -> list[float]:
        found = {point.params.get(key) for point in self.points}
        return sorted(value for value in found if isinstance(value, int | float))

    def path(self) -> list[Point]:
        """Along the penalty, with the other parameters at their best."""
        others = self.best.params | {self.penalty: None}
        points = [point for point in self.points if point.params | {self.penalty: None} == others]
        return sorted(points, key=lambda point: point.params[self.penalty])


def surfaces(group: Comparison) -> list[Surface]:
    """Those with several values of C or ν, best inner score first."""
    alike: dict[tuple[str, str], list[Result]] = {}
    for result in group.svm.members if group.svm else []:
        cell = result.cell
        for kernel in dict.fromkeys(_kernel(cell, params) for params in cell.candidates):
            alike.setdefault((_label(cell, kernel), kernel), []).append(result)
    found = [_surface(label, kernel, members) for (label, kernel), members in alike.items()]
    tuned = [surface for surface in found if len(surface.values(surface.penalty)) > 1]
    return sorted(tuned, key=lambda surface: loss(surface.metric, surface.best.score))


def _surface(label: str, kernel: str, members: list[Result]) -> Surface:
    points = {}
    for result in members:
        for position, params in enumerate(result.cell.candidates):
            if _kernel(result.cell, params) != kernel:
                continue
            rows = (fold.inner.scores[position] for fold in result.folds)
            if (score := mean_of_all([score for row in rows for score in row])) is not None:
                size = mean_of_all([fold.inner.sizes[position] for fold in result.folds])
                points[repr(params)] = Point(params, score, size)
    selection, cell = select(members), members[0].cell
    chosen = [
        winner.cell.candidates[fold.chosen]
        for winner, fold in zip(selection.winners, selection.folds, strict=True)
    ]
    choices = [params for params in chosen if _kernel(cell, params) == kernel]
    penalty = "nu" if "nu" in cell.settings else "C"
    return Surface(label, cell.metric, penalty, list(points.values()), choices)


def _kernel(cell: CellInfo, params: Params) -> str:
    return str(params.get("kernel", cell.settings["kernel"]))


def _label(cell: CellInfo, kernel: str) -> str:
    own = cell.settings["kernel"]
    others = {key: value for key, value in cell.overrides.items() if not key.startswith(_GRID_KEYS)}
    axes = [cell.learner, own, f"({kernel})" * (own != kernel), cell.settings.get("multiclass")]
    return " ".join([*filter(None, axes), *assignments(others)])
