"""Finds rows that are copies of one another, and keeps them in one fold."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from harness.arrays import Bools, Features, Ints
from harness.data.dataset import Dataset
from harness.data.tables.dependence.likeness import exceeds_trace, repeat
from harness.errors import WARNING, InputError

Copies = Literal["together", "apart"]

_CELLS = 100_000  # hashed at a time, which keeps them in the processor's cache
_FEW_PATTERNS = 20
_COMMON = 0.1  # a pattern with this share of the rows is a usual value, as all zeros may be
_MOST_TRIED, _MOST_COMPARED = 100, 50_000_000  # patterns, and the cells that they are held against
_LARGEST_MERGED = 0.2  # of the rows, in subjects that copies tie together


def with_copies(dataset: Dataset, asked: Copies | None) -> Dataset:
    """Rows with the same features become one group, if `asked` or if chance cannot explain them."""
    if asked == "together" and dataset.time:
        raise InputError(
            f"'{dataset.name}' is tested on later rows, so dataset.copies=together has no place. "
            "Remove it, or set dataset.time=none."
        )
    if asked == "apart" or dataset.time or dataset.kind == "graphs":
        return dataset
    patterns = _patterns(dataset.X)
    if not asked:
        patterns = _without_common(patterns)
        if not repeat(patterns) or not _are_copies(dataset, patterns):
            return dataset
        dataset = replace(dataset, notes=(*dataset.notes, *_parted_warnings(dataset, patterns)))
        if dataset.has_protocol:
            return dataset
    n_copies = len(patterns) - int(patterns.max()) - 1
    if dataset.groups is not None:
        return _with_merged_groups(dataset, patterns, n_copies, bool(asked))
    if not n_copies:
        return dataset
    dataset = replace(dataset, groups=patterns, n_copies=n_copies, groups_are_copies=True)
    if asked:
        return dataset
    subject = "Tuned" if dataset.splits else "Tested"
    sentence = f"{subject} on rows unseen in training: {_stay(n_copies)}"
    return replace(dataset, tested_on=f"{sentence} dataset.copies=apart undoes that.")


def _stay(n_copies: int) -> str:
    return f"{n_copies:,} rows are copies, and stay in the fold of their twin."


def _with_merged_groups(dataset: Dataset, patterns: Ints, n_copies: int, asked: bool) -> Dataset:
    """Subjects who share a row become one group, as when a record was entered under two ids."""
    assert dataset.groups is not None
    groups = pd.factorize(dataset.groups)[0]
    n_groups, n_nodes = groups.max() + 1, groups.max() + patterns.max() + 2
    links = sparse.coo_matrix((np.ones(len(groups)), (groups, n_groups + patterns)), (n_nodes,) * 2)
    merged = pd.factorize(connected_components(links, directed=False)[1][groups])[0]
    if merged.max() + 1 == n_groups:
        return replace(dataset, n_copies=n_copies)
    if asked:
        return replace(dataset, groups=merged, n_copies=n_copies)
    if dataset.splits or np.bincount(merged).max() > _LARGEST_MERGED * len(merged):
        warning = f"{WARNING}rows are copied across so many groups that no folds can part them."
        return dataset if dataset.splits else replace(dataset, notes=(*dataset.notes, warning))
    sentence = (
        f"Groups that share a row count as one: {_stay(n_copies)} dataset.copies=apart undoes that."
    )
    tested_on = f"{dataset.tested_on} {sentence}".lstrip()
    return replace(dataset, groups=merged, n_copies=n_copies, tested_on=tested_on)


def _parted_warnings(dataset: Dataset, patterns: Ints) -> list[str]:
    for split in dataset.splits or ():
        seen = int(np.isin(patterns[split.test], patterns[split.train]).sum())
        if exceeds_trace(seen, len(split.test)):
            return [
                f"{WARNING}in the given folds, {seen:,} of {len(split.test):,} test rows are "
                "copies of training rows, which makes the error look too small."
            ]
    return []


def _patterns(X: Features) -> Ints:
    """The same code for rows with the same features, from a 64-bit hash."""
    if X.dtype == object:
        return np.asarray(pd.factorize(X[:, 0])[0], dtype=np.int64)
    factors = np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64) * 2 + 1
    if sparse.issparse(X):
        terms = pd.util.hash_array(X.data) * factors[X.indices]
        hashes = np.diff(np.r_[np.zeros(1, np.uint64), terms.cumsum()][X.indptr])
    else:
        step = _CELLS // X.shape[1] + 1
        hashes = np.concatenate(
            [_hashed(X[k : k + step]) @ factors for k in range(0, len(X), step)]
        )
    return np.asarray(pd.factorize(hashes)[0], dtype=np.int64)


def _hashed(X: Features) -> Features:
    return pd.util.hash_array(_comparable(X).ravel()).reshape(X.shape)


def _comparable(X: Features) -> Features:
    """NaN has many bit patterns and equals nothing, and zero has two."""
    return np.where(np.isnan(X), np.inf, X + 0.0)


def _without_common(patterns: Ints) -> Ints:
    is_common = np.bincount(patterns)[patterns] > max(_COMMON * len(patterns), 10)
    if not is_common.any():
        return patterns
    return np.asarray(pd.factorize(np.where(is_common, -1 - np.arange(len(patterns)), patterns))[0])


def _are_copies(dataset: Dataset, patterns: Ints) -> bool:
    """Copies share their target too. Twins that often differ in it met by chance, or by design."""
    sizes, first = np.bincount(patterns), np.unique(patterns, return_index=True)[1]
    is_pure = np.bincount(patterns, dataset.y != dataset.y[first][patterns]) == 0
    twins = np.flatnonzero(is_pure & (sizes > 1))
    if len(twins) < 3 or len(twins) < (sizes > 1).sum() / 2:
        return False
    if len(sizes) >= _FEW_PATTERNS and _come_in_sets(sizes[is_pure]):
        return True
    if len(sizes) < _FEW_PATTERNS and np.median(sizes) > 3:
        return False
    tried = np.random.default_rng(0).permutation(twins)[:_MOST_TRIED]
    is_alone = _have_no_near_twin(dataset, first, tried)
    return is_alone.mean() > 0.5 and exceeds_trace(
        is_alone.mean() * (sizes[twins] - 1).sum(), len(patterns)
    )


def _come_in_sets(sizes: Ints) -> bool:
    """Whether too many patterns have just two rows, or just three, and so on.

    Among independent draws from any distribution, the numbers f(k) of patterns with k rows have
    f(k)² ≤ f(k − 1) f(k + 1) (k + 1) / k on average (Cauchy and Schwarz).
    """
    f = np.bincount(sizes, minlength=8)
    for k in range(2, 7):
        most = math.sqrt((f[k - 1] + 1) * (f[k + 1] + 1) * (k + 1) / k)
        if f[k] > 2 * most + 4 * math.sqrt(most) and exceeds_trace(f[k] * (k - 1), sizes.sum()):
            return True
    return False


def _have_no_near_twin(dataset: Dataset, first: Ints, tried: Ints) -> Bools:
    """Where chance makes twins, it makes more rows that differ in one column alone.

    `first` has a row of each pattern, and `tried` are patterns.
    """
    X = dataset.X
    if X.dtype == object or dataset.documents is not None:
        return np.ones(len(tried), dtype=bool)
    if sparse.issparse(X):
        return np.asarray(np.diff(X.indptr)[first[tried]] > 3)
    others = first[:: math.ceil(len(first) * X.shape[1] * len(tried) / _MOST_COMPARED)]
    rows = _comparable(X[others])
    # A category that is spread over columns of 0 and 1 changes two of them at once.
    weights = np.where(np.isin(rows, (0, 1)).all(axis=0), 0.5, 1).astype(np.float32)
    distances = ((rows != row) @ weights for row in _comparable(X[first[tried]]))
    return np.array([not ((each > 0) & (each <= 1)).any() for each in distances])
