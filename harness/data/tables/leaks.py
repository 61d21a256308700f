"""Columns that give the target away, as a copy or a consequence of it does."""

import shlex
from bisect import bisect_right
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from harness.arrays import Floats, Ints
from harness.data.dataset import Dataset, strata
from harness.data.tables.table import some_of
from harness.errors import WARNING, InputError

_LEAST_ROWS, _FEW_SUBJECTS = 50, 15
_MOST_MISSED = 0.01  # of the rows
# The rest are shares of the rows that a guess of the commonest value misses, which must be enough
# to rule out chance. Otherwise every column would be right in 99% of the rows of a rare class.
_LEAST_TO_FIND = 10
_NEAR = 0.1
_NEAR_CORRELATION = 0.97  # of the ranks, for a numeric target
_SAMPLE_CELLS = 100_000  # on which most columns are ruled out
_LEAST_SAMPLE = 300  # rows
_MOST_EXAMINED = 5  # columns, on all rows
_MOST_CELLS = 50_000_000
_FEW_VALUES = 20  # numbers that may be codes


def leak_warnings(dataset: Dataset, kept: Collection[str]) -> list[str]:
    """Stops at a column that alone gives the target away, unless it is `kept`.

    Where other columns do about as well the problem may just be easy, and it only warns.
    """
    if dataset.kind != "vectors" or len(dataset) < max(10, 2 * len(dataset.classes)):
        return []
    if len(dataset.classes) == 1:
        return []
    n_rows, n_to_find = len(dataset), _beside_commonest(dataset.y)
    suspects, n_correlated = _suspects(dataset)
    misses = {dataset.columns[k].name: _misses(dataset, k) for k in suspects}
    near = [name for name, count in misses.items() if count <= _NEAR * n_to_find]
    is_alone = len(near) == 1 and n_correlated <= 1 < len(dataset.columns)
    # One reading out of its range is the plainest kind of novelty.
    is_alone = is_alone and not (dataset.is_novelty or _has_few_labelled_subjects(dataset))
    if is_alone and near[0] not in kept and n_rows >= _LEAST_ROWS and n_to_find >= _LEAST_TO_FIND:
        name, quoted = near[0], shlex.quote(near[0])
        if misses[name] <= _MOST_MISSED * n_rows:
            raise InputError(
                f"Column '{name}' of '{dataset.name}' alone gives '{dataset.target}' away, in "
                f"{n_rows - misses[name]:,} of {n_rows:,} rows, and no other column comes near. If "
                f"it is a copy or a consequence of the target, set dataset.drop={quoted}. If it "
                f"is known before the target is, set dataset.keep={quoted}."
            )
    if perfect := [name for name in near if not misses[name] and name not in kept]:
        return [
            f"{WARNING}the label is predicted perfectly by {some_of(perfect)} alone. If that is a "
            "copy or a consequence of the label, leave it out with dataset.drop."
        ]
    return []


def _has_few_labelled_subjects(dataset: Dataset) -> bool:
    """Each has one label, so a column may part them by chance, however many rows they have."""
    if not 0 < (count := dataset.n_groups or 0) < _FEW_SUBJECTS:
        return False
    return len(np.unique(np.c_[np.asarray(dataset.groups), dataset.y], axis=0)) == count


def _beside_commonest(values: NDArray[np.generic]) -> int:
    return len(values) - int(np.unique(values, return_counts=True)[1].max())


def _suspects(dataset: Dataset) -> tuple[list[int], int]:
    """The likeliest columns by a sample, and how many follow a numeric target closely."""
    rows, positions = _sample(dataset), np.flatnonzero([not c.is_text for c in dataset.columns])
    X, y = dataset.X[rows], dataset.y[rows]
    if sparse.issparse(X):  # a column tells little of the rows in which it is zero
        positions = np.flatnonzero(X.getnnz(axis=0) >= _beside_commonest(y) / 2)
    if not 0 < len(positions) * len(rows) <= _MOST_CELLS:
        return [], 0
    X = X[:, positions].toarray() if sparse.issparse(X) else X[:, positions]
    # Each column's rows in the order of its values. Equal values stay in their shuffled order.
    order = np.argsort(X, axis=0, kind="stable")
    if dataset.classes:
        by_chance = 1 - np.square(np.bincount(y) / len(y)).sum()
        changes = (np.diff(y[order], axis=0) != 0).sum(axis=0) - (len(dataset.classes) - 1)
        disorder, n_correlated = changes / (by_chance * len(y)), 0
    else:
        ranks = _ranks(y)
        places = np.arange(len(y)) - (len(y) - 1) / 2
        correlation = abs(places @ ranks[order]) / max(float(ranks @ ranks), 1)
        disorder, n_correlated = 1 - correlation, int((correlation > _NEAR_CORRELATION).sum())
    best = np.argsort(disorder, kind="stable")[:_MOST_EXAMINED]
    is_likely = disorder[best] < (0.5 if dataset.classes else 0.15)
    if not dataset.classes:  # the test of a copy is slow on many rows
        is_likely[is_likely] = [_misses_of_a_copy(X[:, k], y) < len(y) / 4 for k in best[is_likely]]
    return sorted(positions[best[is_likely]].tolist()), n_correlated


def _sample(dataset: Dataset) -> Ints:
    """Shuffled rows, with enough of every class however rare it is."""
    rng, labels = np.random.default_rng(0), strata(dataset.y)
    n_rows = max(_SAMPLE_CELLS // len(dataset.columns), _LEAST_SAMPLE)
    each = max(n_rows // max(len(dataset.classes), 1), 10)
    members = np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])
    drawn = [rng.choice(rows, min(each, len(rows)), replace=False) for rows in members]
    return rng.permutation(np.concatenate(drawn))


def _ranks(values: Floats) -> Floats:
    """Centred on 0. Equal values share the mean of their ranks."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - counts / 2 - len(values) / 2)[level])


def _misses(dataset: Dataset, position: int) -> int:
    """The rows that the best rule on this column alone gets wrong."""
    X, y = dataset.X, dataset.y
    x = X[:, [position]].toarray().ravel() if sparse.issparse(X) else X[:, position]
    is_numeric = dataset.columns[position].is_numeric
    if dataset.is_regression:
        return _misses_of_a_copy(x, y) if is_numeric else len(y)
    values, level = np.unique(x, return_inverse=True)  # being missing is a value too
    if not is_numeric:
        return _misses_by_value(level, y)
    by_cuts = _misses_by_cuts(x, y)
    are_codes = len(values) <= max(_FEW_VALUES, 2 * len(dataset.classes))
    return min(by_cuts, _misses_by_value(level, y)) if are_codes else by_cuts


def _misses_by_value(level: Ints, y: Ints) -> int:
    """Each value says its commonest class. A class that it has only once proves nothing."""
    counts = sparse.csr_matrix((np.ones(len(y), dtype=np.int64), (level, y)))
    commonest = counts.max(axis=1).toarray().ravel()
    return len(y) - int(commonest[commonest > 1].sum())


def _misses_by_cuts(x: Floats, y: Ints) -> int:
    """Each class gets one stretch of the values, and the commonest class the missing cells.

    One class may also lie on both sides of another, as any amount but 0 does.
    """
    is_missing = np.isnan(x)
    right = int(np.bincount(y[is_missing], minlength=1).max())
    values, level = np.unique(x[~is_missing], return_inverse=True)
    y = y[~is_missing]
    present = np.unique(y)
    in_order = present[np.argsort([np.median(level[y == label]) for label in present])].tolist()
    orders = [in_order]
    if len(in_order) == 2:
        orders = [[*in_order, in_order[0]], [in_order[1], *in_order]]
    most = 0
    for labels in orders:
        best = np.zeros(len(values) + 1)  # rows that are right below each cut
        for label in labels:
            below = np.append(0, np.bincount(level[y == label], minlength=len(values)).cumsum())
            best = below + np.maximum.accumulate(best - below)
        most = max(most, int(best[-1]))
    return len(x) - right - most


def _misses_of_a_copy(x: Floats, y: Floats) -> int:
    """The same quantity in other units rises or falls with the target, even once it is rounded."""
    n_rows, is_present = len(y), ~np.isnan(x)
    x, y = x[is_present], y[is_present]
    if len(np.unique(x)) < _LEAST_TO_FIND or _beside_commonest(x) < 0.8 * _beside_commonest(y):
        return n_rows  # so few values are in order with anything
    x = x if _ranks(x) @ _ranks(y) > 0 else -x
    ends: list[float] = []  # the least last value of a rising sequence of each length
    for value in y[np.lexsort((y, x))].tolist():
        place = bisect_right(ends, value)
        ends[place : place + 1] = [value]
    return n_rows - max(len(ends), _rows_on_a_line(x, y))


def _rows_on_a_line(x: Floats, y: Floats) -> int:
    """Within a hundredth of the target's spread, as a copy with a trace of noise is."""
    (x_low, x_high), (y_low, y_high) = np.percentile([x, y], [25, 75], axis=1).T
    if x_low == x_high or y_low == y_high:
        return 0
    off = y - x * (y_high - y_low) / (x_high - x_low)
    return int((abs(off - np.median(off)) <= 0.01 * (y_high - y_low)).sum())
