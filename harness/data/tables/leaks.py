"""Warnings for data on which cross-validation would look better than the truth."""

import numpy as np
from scipy import sparse

from harness.arrays import Bools, Floats, Ints
from harness.data.dataset import Dataset
from harness.data.tables.table import some_of
from harness.errors import WARNING


def leak_warnings(dataset: Dataset) -> list[str]:
    warnings = []
    if dataset.kind == "vectors" and (names := _perfect_columns(dataset)):
        warnings.append(
            f"{WARNING}the label is predicted perfectly by {some_of(names)} alone. If that is a "
            "copy or a consequence of the label, leave it out with dataset.drop."
        )
    repeats = _repeated_rows(dataset)
    if repeats >= max(3, 0.05 * len(dataset)):
        warnings.append(
            f"{WARNING}{repeats:,} of {len(dataset):,} rows are repeated: they equal an earlier "
            "row. Copies on both sides of a split make the error look too small."
        )
    return warnings


def _perfect_columns(dataset: Dataset) -> list[str]:
    X, y = dataset.X, dataset.y
    if len(y) < 2 * len(dataset.classes) or len(dataset.classes) * X.shape[1] > 50_000_000:
        return []
    if dataset.is_regression:
        return _copies_of_the_target(dataset)
    perfect = _ranges_are_apart(dataset)
    for position, column in enumerate(dataset.columns):
        if column.is_text:
            perfect[position] = False
        elif column.categories is not None:
            perfect[position] = _each_value_has_one_class(X[:, position], y)
    return [dataset.columns[position].name for position in np.flatnonzero(perfect)]


def _copies_of_the_target(dataset: Dataset) -> list[str]:
    """Columns that rise or fall with it in every row, as the same quantity in other units does."""
    if sparse.issparse(dataset.X) or len(dataset) < 10:
        return []
    order = np.argsort(dataset.y)
    steps = np.sign(np.diff(dataset.X[order], axis=0))[np.diff(dataset.y[order]) > 0]
    is_copy = (abs(steps.mean(axis=0)) == 1) & (len(steps) >= 9)
    return [
        c.name for c, found in zip(dataset.columns, is_copy, strict=True) if found and c.is_numeric
    ]


def _ranges_are_apart(dataset: Dataset) -> Bools:
    """For each column, whether thresholds on it tell all classes apart."""
    lows, highs = [], []
    for label in range(len(dataset.classes)):
        rows = dataset.X[dataset.y == label]
        if sparse.issparse(rows):
            lows.append(rows.min(axis=0).toarray().ravel())
            highs.append(rows.max(axis=0).toarray().ravel())
        else:
            mostly_present = np.isnan(rows).mean(axis=0) < 0.5
            lows.append(np.where(mostly_present, np.fmin.reduce(rows), np.nan))
            highs.append(np.fmax.reduce(rows))
    return np.asarray((np.sort(highs, axis=0)[:-1] < np.sort(lows, axis=0)[1:]).all(axis=0))


def _each_value_has_one_class(codes: Floats, y: Ints) -> bool:
    values = np.nan_to_num(codes, nan=-1).astype(np.int64)
    count = len(np.unique(values))
    return count <= len(y) / 2 and len(np.unique(values * (y.max() + 1) + y)) == count


def _repeated_rows(dataset: Dataset) -> int:
    X = dataset.X
    if sparse.issparse(X):
        spans = map(slice, X.indptr[:-1], X.indptr[1:])
        features = (X.indices[span].tobytes() + X.data[span].tobytes() for span in spans)
    else:
        features = iter(X[:, 0]) if X.dtype == object else (row.tobytes() for row in X)
    return len(dataset) - len(set(map(hash, zip(features, dataset.y.tolist(), strict=True))))
