"""An SVM's candidates with their inner scores, averaged over all inner and outer folds."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from harness.arrays import Params
from harness.results.record import CellInfo, Result


@dataclass(frozen=True)
class Point:
    params: Params
    score: float
    n_support: float | None


def points(result: Result) -> list[Point]:
    """The candidates that every fold could score, simplest first."""
    found = []
    for position, params in enumerate(result.cell.candidates):
        score = _mean_of_all(x for fold in result.folds for x in fold.inner.scores[position])
        if score is not None:
            size = _mean_of_all(fold.inner.sizes[position] for fold in result.folds)
            found.append(Point(params, score, size))
    return found


def config_key(cell: CellInfo, column: str) -> str:
    """The key that sets a column of the candidates."""
    if column in ("kernel", "C", "nu", "epsilon", "cp", "min_leaf", "reduce.k", "ngrams"):
        return column
    has_own_key = column in cell.config.get("kernel", [column])  # unlike a user's own parameter
    return f"kernel.{column}" if has_own_key else f"kernel.grid.{column}"


def off_grid(cell: CellInfo) -> dict[str, Any]:
    """The overrides that are no part of the Cell's grid, such as `scale`."""
    columns = {column for params in cell.candidates for column in params}
    of_grid = {*(config_key(cell, each) for each in columns), "kernel.sigma", "kernel.kernels"}
    return {k: v for k, v in cell.overrides.items() if k not in of_grid and ".grid." not in k}


def _mean_of_all(values: Iterable[float | None]) -> float | None:
    """None unless every fold has a value."""
    listed = list(values)
    return None if None in listed else fmean(value for value in listed if value is not None)
