"""Which SVM to use, down to its C or ν and its kernel's parameters."""

import shlex
from dataclasses import dataclass
from itertools import groupby

from harness.analysis.comparison import Comparison
from harness.analysis.findings.candidates import (
    Point,
    best_point,
    candidates_of,
    central_point,
    config_key,
    off_grid,
    points,
)
from harness.analysis.statistics.calibrated import row_standard_error
from harness.arrays import Params
from harness.phrases import assignments, counted, listed, shown
from harness.results.record import Result


@dataclass(frozen=True)
class Recommendation:
    """It has no score of its own: over all outer folds, every row has had a say in it."""

    result: Result
    params: Params
    keys: str  # as typed in a command
    n_as_good: int  # other candidates on the plateau, of any SVM Cell
    n_others: int  # candidates
    extent: str  # of the plateau, in words
    moved_from: str = ""  # with `tune_rows`: the sample's values that the refit did not keep

    def plateau(self) -> str:
        if self.moved_from:  # the plateau is the sample's, and says little of all rows
            return f"on the smaller sample it was {self.moved_from}"
        others = counted(self.n_others, "other setting")
        if not self.n_as_good:
            return f"it stands out from the {others}"
        if self.n_as_good == self.n_others:
            return "every other setting does as well"
        verb = "does" if self.n_as_good == 1 else "do"
        return f"{self.n_as_good:,} of the {others} {verb} as well{self.extent}"


def plateau_width(group: Comparison) -> float:
    """A candidate whose mean inner score is this close to the best does as well."""
    if not group.svm:
        return group.metric.tie
    error = row_standard_error(group.svm.card, group.metric)
    if tune_rows := group.cell.splits.tune_rows:  # the inner scores rest on so few rows
        n_tested = sum(len(fold.rows) for fold in group.svm.folds if fold.repeat == 0)
        error *= (n_tested / tune_rows) ** 0.5
    return float(group.metric.tie + error)


def recommendation(group: Comparison) -> Recommendation | None:
    """The middle of the plateau around the best mean inner score. None if there was no choice."""
    if not (svm := group.svm):
        return None
    found = [(result, point) for result in svm.members for point in points(result)]
    n_candidates = sum(len(candidates_of(result)) for result in svm.members)
    if not found or n_candidates == 1:
        return None
    top, width = best_point([point for _, point in found], group.metric), plateau_width(group)
    result = next(result for result, point in found if point is top)
    plateau = [pair for pair in found if abs(pair[1].score - top.score) <= width]
    own = [point for each, point in found if each is result]
    best = central_point(own, top, width, group.metric)
    extent = _extent(group, plateau, result, best)
    params = _most_refitted(result) if any(fold.rechecked for fold in result.folds) else best.params
    replaced = {key: value for key, value in best.params.items() if params.get(key) != value}
    return Recommendation(
        result,
        params,
        _keys(result, params),
        len(plateau) - 1,
        n_candidates - 1,
        extent,
        " ".join(assignments(replaced)),
    )


def _most_refitted(result: Result) -> Params:
    refitted = [fold.refitted for fold in result.folds]
    return max(refitted, key=refitted.count)


def _extent(
    group: Comparison, plateau: list[tuple[Result, Point]], own: Result, best: Point
) -> str:
    """How far each parameter can move alone without leaving the plateau."""
    alike = [point.params for result, point in plateau if result is own]
    ranges, tried = [], candidates_of(own)
    for key, value in best.params.items():
        line = [each[key] for each in tried if each | {key: value} == best.params]
        if all(isinstance(each, int | float) for each in line):
            runs = groupby(sorted(line), key=lambda each: best.params | {key: each} in alike)
            run = next(values for _, each in runs if value in (values := list(each)))
            ranges += [f"{key} from {shown(run[0])} to {shown(run[-1])}"] if len(run) > 1 else []
    parts = [f"{' or '.join(ranges)}"] if ranges else []
    if others := list(dict.fromkeys(group.label(r) for r, _ in plateau if r is not own)):
        parts.append(
            f"some of {listed(others) if len(others) < 3 else f'{len(others)} other Cells'}"
        )
    return f", such as {', and '.join(parts)}" if parts else ""


def _keys(result: Result, params: Params) -> str:
    cell = result.cell
    keys = {"learner": cell.learner}
    keys |= {
        axis: cell.settings[axis]
        for axis in ("kernel", "multiclass", "region_rows")
        if axis in cell.settings
    }
    keys |= off_grid(result) | {config_key(cell, column): value for column, value in params.items()}
    if keys.pop("kernel.matrix", None):  # only the stem of the file that the user named
        keys["kernel.path"] = cell.config["kernel"]["path"]
    return shlex.join(assignments(keys))
