"""From the nested loop's residuals to what a saved model needs for prediction intervals."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from harness.arrays import Floats, Ints
from harness.data.dataset import Dataset
from harness.evaluation.cell import Cell
from harness.models.noise import Curve, fit_curves, typical_misses
from harness.results.record import FoldResult
from harness.scoring.prediction import effective_rows

_PARTS = 5
_MOST_COLUMNS = 200  # of wider data, the noise follows only the prediction
_MOST_FITTED_ROWS = 5000


def noise_and_misses(
    cell: Cell, folds: Sequence[FoldResult], trained_on: Dataset
) -> tuple[tuple[Curve, ...], Floats]:
    """The curves of the noise, and the misses in units of it, in ascending order.

    Each miss is measured by curves that were fitted without its fold, so that their own errors
    widen the intervals. The curves are dropped unless they make the intervals better.
    """
    tested = np.concatenate([split.test for split in cell.splits.outer])
    first = np.sort(np.unique(tested, return_index=True)[1])  # a row counts once
    rows, predicted = tested[first], np.concatenate([fold.predictions for fold in folds])[first]
    dataset, columns = cell.dataset, _usable_columns(cell.dataset, trained_on)
    X = dataset.X[rows] if columns else np.empty((len(rows), 0))
    misses, weights = abs(dataset.y[rows] - predicted), dataset.weights_of(rows)

    def fitted_on(part: Ints) -> tuple[Curve, ...]:
        part = part[:: len(part) // _MOST_FITTED_ROWS + 1]
        return fit_curves(X[part], columns, predicted[part], misses[part])

    places, typical = np.arange(len(rows)), np.ones(len(rows))
    if curves := fitted_on(places):
        for part in np.array_split(places, _PARTS):
            others = np.delete(places, part)
            typical[part] = typical_misses(fitted_on(others), X[part], predicted[part])
        if _interval_score(misses, typical) >= _interval_score(misses, np.ones(len(rows))):
            curves, typical = (), np.ones(len(rows))
    return curves, _evenly_weighted(misses / typical, weights)


def _usable_columns(dataset: Dataset, trained_on: Dataset) -> list[int]:
    """Those that hold the same numbers or codes for the saved model as for the nested loop."""
    if dataset.kind != "vectors" or sparse.issparse(dataset.X):
        return []
    pairs = enumerate(zip(dataset.columns, trained_on.columns, strict=True))
    usable = [k for k, (ours, theirs) in pairs if ours == theirs and not ours.is_text]
    return usable if len(usable) <= _MOST_COLUMNS else []


def _interval_score(misses: Floats, typical: Floats) -> float:
    """Gneiting and Raftery's, of 90% intervals: their width, and a charge for what lies outside."""
    half = typical * np.quantile(misses / typical, 0.9)
    return float(np.mean(half + 10 * np.maximum(misses - half, 0)))


def _evenly_weighted(values: Floats, weights: Floats | None) -> Floats:
    """Ascending. With weights, their quantiles: as many as the rows are worth."""
    order = np.argsort(values)
    if weights is None:
        return values[order]
    count, shares = round(effective_rows(weights)), np.cumsum(weights[order]) / weights.sum()
    return values[order[np.searchsorted(shares, np.arange(1, count + 1) / count - 1e-9)]]
