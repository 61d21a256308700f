"""The inner scores over one kernel's grid, as the heat map and the curves show them."""

from dataclasses import dataclass

from harness.analysis.comparison import Comparison
from harness.analysis.findings.candidates import (
    Point,
    best_point,
    candidates_of,
    off_grid,
    points,
    tuned_steps,
)
from harness.analysis.findings.recommendation import Recommendation, plateau_width, recommendation
from harness.arrays import Params
from harness.phrases import assignments
from harness.results.record import CellInfo, Result
from harness.scoring.metric import Metric


@dataclass(frozen=True)
class Surface:
    """One kernel's candidates. Cells that differ only in their grids share a Surface."""

    label: str
    metric: Metric
    penalty: str  # "C" or "nu"
    points: list[Point]
    choices: list[Params]  # of the outer folds that chose this kernel
    plateau_width: float
    recommended: Params  # empty unless the SVM to use is of this Surface

    @property
    def best(self) -> Point:
        return best_point(self.points, self.metric)

    def values(self, key: str) -> list[float]:
        found = {point.params.get(key) for point in self.points}
        return sorted(value for value in found if isinstance(value, int | float))

    def path(self) -> list[Point]:
        """Along the penalty, with the other parameters at their best."""
        others = self.best.params | {self.penalty: None}
        along = [point for point in self.points if point.params | {self.penalty: None} == others]
        return sorted(along, key=lambda point: point.params[self.penalty])


def surfaces(group: Comparison) -> list[Surface]:
    """Those with several values of C or ν, the recommended one first and then by inner score."""
    alike: dict[tuple[str, str], list[Result]] = {}
    for result in group.svm.members if group.svm else []:
        cell = result.cell
        for kernel in dict.fromkeys(_kernel(cell, params) for params in candidates_of(result)):
            alike.setdefault((_label(result, kernel), kernel), []).append(result)
    advice = recommendation(group)
    found = [_surface(group, *names, members, advice) for names, members in alike.items()]
    tuned = [surface for surface in found if len(surface.values(surface.penalty)) > 1]
    return sorted(tuned, key=lambda x: (not x.recommended, group.metric.loss(x.best.score)))


def _surface(
    group: Comparison, label: str, kernel: str, members: list[Result], advice: Recommendation | None
) -> Surface:
    cell, recommended = members[0].cell, {}
    if advice and any(advice.result is each for each in members):
        recommended = advice.params if _kernel(cell, advice.params) == kernel else {}
    found = {
        repr(point.params): point
        for result in members
        for point in points(result)
        if _kernel(cell, point.params) == kernel
    }
    # Each scale or transform has a grid of its own, and only the best one's is shown.
    best = recommended or (best_point(list(found.values()), group.metric).params if found else {})
    steps = {key: best[key] for r in members for key in tuned_steps(r.cell) if key in best}
    shown = [point for point in found.values() if steps.items() <= point.params.items()]
    chosen = [
        params
        for _, params in group.select(members).choices
        if _kernel(cell, params) == kernel and steps.items() <= params.items()
    ]
    label = " ".join([label, *assignments(steps)])
    penalty = "C" if "C" in cell.settings or "nu" not in cell.settings else "nu"
    return Surface(label, group.metric, penalty, shown, chosen, plateau_width(group), recommended)


def _kernel(cell: CellInfo, params: Params) -> str:
    return str(params.get("kernel", cell.settings["kernel"]))


def _label(result: Result, kernel: str) -> str:
    cell = result.cell
    own = cell.settings["kernel"]
    axes = [
        cell.learner,
        own,
        f"({kernel})" if own != kernel else "",
        cell.settings.get("multiclass"),
    ]
    return " ".join([*filter(None, axes), *assignments(off_grid(result))])
