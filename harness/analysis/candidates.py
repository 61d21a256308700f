"""An SVM's candidates with their inner scores, averaged over all inner and outer folds."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from harness.arrays import Params
from harness.results.record import CellInfo, InnerScores, Result


@dataclass(frozen=True)
class Point:
    params: Params
    score: float
    n_support: float | None


def points(result: Result) -> list[Point]:
    """The candidates that could be scored wherever they were tried, simplest first."""
    tried: dict[str, list[tuple[InnerScores, int]]] = {}
    for fold in result.folds:
        for position, params in enumerate(fold.inner.candidates):
            tried.setdefault(repr(params), []).append((fold.inner, position))
    found = []
    for trials in tried.values():
        score = _mean_of_all(x for table, k in trials for x in table.scores[k])
        if score is not None:
            size = _mean_of_all(table.sizes[k] for table, k in trials)
            found.append(Point(trials[0][0].candidates[trials[0][1]], score, size))
    return found


def candidates_of(result: Result) -> list[Params]:
    """All that some outer fold tried."""
    tables = (fold.inner for fold in result.folds)
    return list({repr(each): each for table in tables for each in table.candidates}.values())


def config_key(cell: CellInfo, column: str) -> str:
    """The key that sets a column of the candidates."""
    if column in ("kernel", "C", "nu", "epsilon", "cp", "min_leaf", "reduce.k", "ngrams"):
        return column
    has_own_key = column in cell.config.get("kernel", [column])  # unlike a user's own parameter
    return f"kernel.{column}" if has_own_key else f"kernel.grid.{column}"


def off_grid(result: Result) -> dict[str, Any]:
    """The overrides that are no part of the Cell's grid, such as `scale`."""
    cell, columns = result.cell, {column for params in candidates_of(result) for column in params}
    of_grid = {*(config_key(cell, each) for each in columns), "kernel.sigma", "kernel.kernels"}
    return {k: v for k, v in cell.overrides.items() if k not in of_grid and ".grid." not in k}


def _mean_of_all(values: Iterable[float | None]) -> float | None:
    """None unless every fold has a value."""
    listed = list(values)
    return None if None in listed else fmean(value for value in listed if value is not None)
