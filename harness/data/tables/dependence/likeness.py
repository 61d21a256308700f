"""Whether the rows that share a value are more alike than other rows."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from harness.arrays import Floats, Ints
from harness.data.dataset import strata
from harness.data.tables.table import Table, Values
from harness.data.tables.values import as_numbers

_MOST_PAIRS, _MOST_COLUMNS = 1_000, 40
_LEAST_PAIRS = 10
_TRACE = 0.02  # a share of the rows that is too small to matter
_SURE = 4  # standard errors


@dataclass(frozen=True, eq=False)
class Rows:
    """A table with its target, before any column has become a feature."""

    table: Table
    y: NDArray[Any]
    features: list[str]  # the columns that may become features

    def take(self, rows: Ints) -> "Rows":
        """`rows` ascend."""
        if len(rows) == len(self.y):
            return self
        return Rows(self.table.take(rows), self.y[rows], self.features)

    def likeness(self, codes: Ints, name: str, beyond_neighbours: bool = False) -> float:
        """The features' mean rank correlation between rows of one code. 0 if it may be chance.

        What a class has in common does not count, nor do the column `name` and those that only
        restate it. `beyond_neighbours` takes off the likeness of rows whose codes are adjacent,
        which is as great for a quantity, such as an age, and none for an id.
        """
        first, second, following = _pairs(codes)
        if len(first) < _LEAST_PAIRS:
            return 0.0
        ranks, scores = self._ranks(np.r_[first, second, following], name)
        varies = np.not_equal(*np.split(ranks, 3)[:2]).any(axis=0)
        ours, twins, others = np.split(scores[:, varies], 3)
        if not varies.any():
            return 0.0
        gains = ours * twins - ours * others if beyond_neighbours else ours * twins
        return _if_sure(gains.mean(axis=1))

    def target_likeness(self, codes: Ints) -> float:
        first, second, _ = _pairs(codes)
        if len(first) < _LEAST_PAIRS:
            return 0.0
        ours, twins = np.split(target_scores(self.y[np.r_[first, second]]), 2)
        return _if_sure((ours * twins).sum(axis=1))

    def can_hold_out(self, codes: Ints) -> bool:
        """Not where each class is one subject: the question is then to tell those very subjects."""
        if self.y.dtype.kind == "f":
            return True
        count = codes.max() + 1
        classes_of_pairs = pd.unique(self.y * count + codes) // count
        return bool((np.bincount(classes_of_pairs)[self.y] > 1).mean() > 0.5)

    def main_direction(self, without: Collection[str]) -> Floats:
        """The first principal component of the features' ranks. It stands in for a target."""
        others = Rows(self.table, self.y, [name for name in self.features if name not in without])
        ranks, scores = others._ranks(np.arange(len(self.y)), "")
        scores = scores[:, (np.diff(ranks, axis=0) < 0).any(axis=0)]  # not those that count rows
        if not scores.size:
            return np.zeros(len(self.y))
        return np.asarray(scores @ np.linalg.svd(scores, full_matrices=False)[2][0])

    def _ranks(self, rows: Ints, left_out: str) -> tuple[Floats, Floats]:
        """(rows, columns): ranks, and those standardised within each class. A gap is 0 in both."""
        names = [name for name in self.features if name != left_out]
        distinct, places = np.unique(rows, return_inverse=True)
        names = names[:: max(len(names) // _MOST_COLUMNS, 1)]
        arrays = {name: self.table.column(name).take(distinct) for name in names}
        part = Table("", names, arrays, distinct, decimal=self.table.decimal)
        ranks = pd.DataFrame({name: _ordered(part, name) for name in names}, distinct).rank()
        centred = ranks - ranks.groupby(strata(self.y)[distinct]).transform("mean")
        scores = (centred / centred.std().clip(lower=1e-9)).fillna(0)
        return ranks.fillna(0).to_numpy(float)[places], scores.to_numpy(float)[places]


def target_scores(y: NDArray[Any]) -> Floats:
    """(rows, k), centred. The mean product of two rows is 1 if they agree, and 0 by chance."""
    if y.dtype.kind == "f":
        scores = pd.Series(y).rank().to_numpy()[:, None]
    else:
        commonest = np.argsort(-np.bincount(y), kind="stable")[:10]
        scores = (y[:, None] == commonest).astype(float)
    scores = scores - scores.mean(axis=0)
    return np.asarray(scores / max(np.sqrt(np.square(scores).sum(axis=1).mean()), 1e-9))


def codes_of(values: Values) -> Ints:
    """Numbers the distinct values from 0 as they come. Each empty cell gets a number of its own."""
    distinct = pc.unique(values).drop_null()
    codes = np.asarray(pc.index_in(values, distinct).fill_null(-1)).astype(np.int64)
    is_empty = codes < 0
    codes[is_empty] = len(distinct) + np.arange(is_empty.sum())
    return codes


def n_common(sizes: Ints) -> int:
    """The number of values, each counted by its share of the rows: rare ones make no id."""
    return round(float(sizes.sum() ** 2 / np.square(sizes).sum()))


def repeat(codes: Ints) -> bool:
    """Whether more than a trace of the rows have the code of an earlier one."""
    return exceeds_trace(len(codes) - int(codes.max()) - 1, len(codes))


def exceeds_trace(count: float, n_rows: int) -> bool:
    return count >= max(3, _TRACE * n_rows)


def _ordered(table: Table, name: str) -> Floats:
    """A column's numbers, or else its words' codes."""
    numbers, non_numbers = as_numbers(table, name)
    if non_numbers.mean() < 0.5:
        return np.where(non_numbers, np.nan, numbers)
    codes = codes_of(table.column(name))
    # Words that never recur show no likeness, though their codes would follow the file's order.
    return np.random.default_rng(0).permutation(len(codes))[codes].astype(float)


def _pairs(codes: Ints) -> tuple[Ints, Ints, Ints]:
    """Rows, for each another of its code, and one of the next code. No row is in two pairs."""
    rng = np.random.default_rng(0)
    order = rng.permutation(len(codes))
    order = order[np.argsort(codes[order], kind="stable")]
    sizes = np.bincount(codes)
    ends, own = np.cumsum(sizes), codes[order]
    place = np.arange(len(codes)) - (ends - sizes)[own]
    starts = np.flatnonzero((place % 2 == 0) & (place + 1 < sizes[own]))
    starts = rng.permutation(starts)[:_MOST_PAIRS]
    following = (ends[own[starts]] + place[starts]) % len(codes)
    return order[starts], order[starts + 1], order[following]


def _if_sure(gains: Floats) -> float:
    mean = float(gains.mean())
    return mean if mean > _SURE * gains.std() / len(gains) ** 0.5 else 0.0
