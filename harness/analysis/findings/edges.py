"""Given lists that end too soon: the best value lies on their edge."""

import math
from collections import Counter
from dataclasses import dataclass
from statistics import fmean

from harness.analysis.findings.candidates import config_key
from harness.arrays import Params
from harness.grids import AUTO
from harness.results.predictions import metric_of
from harness.results.record import CellInfo, FoldResult, Result

# The least and the most that make sense for a column of the candidates.
_RANGES = {
    "C": (0, math.inf),
    "nu": (0, 0.99),
    "epsilon": (0, 2),
    "cp": (0, 0.1),  # a tree that wants more pruning than this is no straw man
    "gamma": (0, math.inf),
    "degree": (2, math.inf),
    "k": (1, math.inf),
    "depth": (0, math.inf),
    "reduce.k": (1, math.inf),
}


@dataclass(frozen=True)
class Edge:
    column: str
    value: float
    is_top: bool
    n_folds: int  # outer folds in which it beat every other value
    override: str  # the grid with up to two more values on that side


def edges(result: Result) -> list[Edge]:
    """Edges that won most outer folds. A win by a tie is none: more values would only tie too."""
    if result.cell.family == "baseline":  # its columns are its estimator's own
        return []
    found = Counter(
        (column, *edge)
        for fold in result.folds
        for column in _RANGES
        if (edge := _winning_edge(result.cell, fold, column))
    )
    return [
        Edge(column, value, value == max(grid), count, override)
        for (column, value, grid), count in found.items()
        if 2 * count > len(result.folds)
        and (override := _widened(result.cell, column, value, sorted(grid)))
    ]


def _winning_edge(
    cell: CellInfo, fold: FoldResult, column: str
) -> tuple[float, tuple[float, ...]] | None:
    """The chosen value and its grid, if it is the first or last and beats all the others."""
    chosen = fold.inner.candidates[fold.chosen]
    if fold.inner_score is None or column not in chosen or _grows(cell, column, chosen):
        return None
    rivals = [
        (params[column], scores)
        for params, scores in zip(fold.inner.candidates, fold.inner.scores, strict=True)
        if params.get("kernel") == chosen.get("kernel") and not isinstance(params[column], str)
    ]
    grid = tuple(dict.fromkeys(each for each, _ in rivals))
    value = fold.rechecked.get(column, chosen[column])
    if len(grid) < 2 or value not in (min(grid), max(grid)):
        return None
    if column in fold.rechecked:  # on more rows it beat the sample's winner
        return value, grid
    metric = metric_of(cell)
    # With a numeric target no two scores tie, so a win must be of some size to count.
    loss, margin = metric.loss, metric.tie if cell.task.has_classes else metric.equivalence / 4
    to_beat = loss(fold.inner_score) + margin
    for other, scores in rivals:
        known = [score for score in scores if score is not None]
        if other != value and known == scores and loss(fmean(known)) <= to_beat:
            return None
    return value, grid


def _grows(cell: CellInfo, column: str, chosen: Params) -> bool:
    """Whether it has the default grid, which has gone as far as it gains."""
    setting = cell.settings.get(config_key(cell, column))
    return bool((setting[chosen["kernel"]] if isinstance(setting, dict) else setting) == AUTO)


def _widened(cell: CellInfo, column: str, edge: float, grid: list[float]) -> str:
    key, (least, most) = config_key(cell, column), _RANGES[column]
    neighbour = grid[1] if edge == grid[0] else grid[-2]
    if isinstance(edge, int) and column != "reduce.k":
        beyond = [edge + steps * (edge - neighbour) for steps in (1, 2)]
    elif edge and neighbour:
        beyond = [type(edge)(edge * (edge / neighbour) ** steps) for steps in (1, 2)]
    else:
        return ""
    if column in ("nu", "cp"):  # their grids are not geometric, so round what is made up
        beyond = [float(f"{value:.2g}") for value in beyond]
    most = max(cell.dataset.n_features if column == "reduce.k" else most, grid[-1])
    values = {*grid, *(min(value, most) for value in beyond if value >= least)}
    if len(values) == len(grid):
        return ""
    ordered = sorted(values, reverse=column in ("nu", "cp", "epsilon"))  # simplest first, for ties
    if column == "gamma" and "kernel.sigma" in cell.overrides:
        key, ordered = "kernel.sigma", [(2 * gamma) ** -0.5 for gamma in ordered]
    return f"{key}=[{','.join(f'{value:.12g}' for value in ordered)}]"
