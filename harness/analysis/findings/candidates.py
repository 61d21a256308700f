"""An SVM's candidates with their inner scores, averaged over all inner and outer folds."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from harness.arrays import Params
from harness.plateaus import most_central
from harness.results.record import CellInfo, FoldResult, Result
from harness.scoring.metric import Metric


@dataclass(frozen=True)
class Point:
    params: Params
    score: float
    n_support: float | None
    is_converged: bool
    is_widely_tried: bool  # by at least half of the outer folds


def points(result: Result) -> list[Point]:
    """The candidates that could be scored wherever they were tried.

    Grids grow differently in each outer fold, and some folds are easier than others. So a score is
    the folds' mean winning score, plus the candidate's mean distance from the winner.
    """
    tried: dict[str, list[tuple[FoldResult, int]]] = {}
    for fold in result.folds:
        for position, params in enumerate(fold.inner.candidates):
            tried.setdefault(repr(params), []).append((fold, position))
    found, usual_best = [], mean_inner_score(result.folds)
    for trials in tried.values():
        score = _mean_of_all(x for fold, k in trials for x in fold.inner.scores[k])
        own_best = mean_inner_score(fold for fold, _ in trials)
        if score is not None and usual_best is not None and own_best is not None:
            first_fold, position = trials[0]
            point = Point(
                params=first_fold.inner.candidates[position],
                score=score + (usual_best - own_best),
                n_support=_mean_of_all(fold.inner.sizes[k] for fold, k in trials),
                is_converged=all(fold.inner.statuses[k] == "ok" for fold, k in trials),
                is_widely_tried=2 * len(trials) >= len(result.folds),
            )
            found.append(point)
    return found


def mean_inner_score(folds: Iterable[FoldResult]) -> float | None:
    """None where nothing was tuned for a score."""
    return _mean_of_all(fold.inner_score for fold in folds)


def best_point(found: list[Point], metric: Metric) -> Point:
    """Among those that converged and were widely tried, if there are any."""
    sound = _soundest(found)
    return sound[metric.first_best([point.score for point in sound])]


def central_point(found: list[Point], best: Point, width: float, metric: Metric) -> Point:
    """The middle of the plateau: of the points within `width` of the best."""
    sound, limit = _soundest(found), metric.loss(best.score) + width
    losses = [metric.loss(point.score) for point in sound]
    equals = [sound.index(best), *(k for k, loss in enumerate(losses) if loss <= limit)]
    return sound[most_central(equals, [point.params for point in sound], losses, limit)]


def _soundest(found: list[Point]) -> list[Point]:
    most = max((point.is_converged, point.is_widely_tried) for point in found)
    return [point for point in found if (point.is_converged, point.is_widely_tried) == most]


def candidates_of(result: Result) -> list[Params]:
    """All that some outer fold tried."""
    tables = (fold.inner for fold in result.folds)
    return list({repr(each): each for table in tables for each in table.candidates}.values())


def tuned_steps(cell: CellInfo) -> list[str]:
    """The keys by which its candidates choose among Steps."""
    keys = ("transform", "scale", "target_scale", "encoding")
    return [key for key in keys if isinstance(cell.settings.get(key), list)]


def config_key(cell: CellInfo, column: str) -> str:
    """The key that sets a column of the candidates."""
    if column in ("kernel", "C", "nu", "epsilon", "cp", "min_leaf", "ngrams"):
        return column
    if column.startswith("reduce.") or column in tuned_steps(cell):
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
