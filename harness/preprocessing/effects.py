"""`encoding=target`: a category with many levels as each level's effect on the target.

Under one-hot columns all levels are equally far apart. Here levels that behave alike lie close.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from harness.arrays import Features, Floats, Ints
from harness.data.dataset import Column, WithDocuments
from harness.preprocessing.step import Preprocessor, Step, as_csr

MANY_LEVELS = 20  # a column with no more keeps its one-hot columns
_FOLDS = 10
_MISSING, _UNSEEN = 0, 1  # their rows in a table of effects; the levels follow


def has_many_levels(column: Column) -> bool:
    return len(column.categories or ()) > MANY_LEVELS


@dataclass
class Effects(Step):
    """A level's mean target, or share of each class, less the overall one and shrunk towards 0.

    A training row gets the effect that other folds' rows give, so that its own label is not among
    its features. Each column's features have a total variance of 1, as a standardised number has.
    """

    n_levels: dict[int, int]  # by the position of each column that it encodes
    others: Preprocessor  # of the other columns, which come first
    seed: int
    tables: list[Floats] = field(default_factory=list)  # (levels + 2, features) for each column

    is_cross_fitted = learns_from_labels = True

    @property
    def mixes_columns(self) -> bool:
        return any(step.mixes_columns for step in self.others.steps)

    def fit_transform(self, X: Features, y: Ints) -> Features:
        return self._fitted(X, y, None)

    def fit_weighted(self, X: Features, y: Ints, weights: Floats) -> Features:
        return self._fitted(X, y, weights)

    def transform(self, X: Features) -> Features:
        pairs = zip(self.tables, self._levels(X), strict=True)
        effects = [table[levels] for table, levels in pairs]
        return _joined(self.others.transform(self._other_columns(X)), effects)

    def outputs(self, inputs: Sequence[Column]) -> list[Column]:
        columns = list(self.others.outputs(self._other_inputs(inputs)))
        for position, table in zip(self.n_levels, self.tables, strict=True):
            name, width = inputs[position].name, table.shape[1]
            kinds = [f"effect {k + 1}" for k in range(width)] if width > 1 else ["effect"]
            columns += [Column(f"{kind} of {name}", origin=name) for kind in kinds]
        return columns

    def units(self, inputs: Sequence[Column]) -> dict[str, tuple[float, float]]:
        return self.others.steps[0].units(self._other_inputs(inputs))

    def _fitted(self, X: Features, y: Ints, given_weights: Floats | None) -> Features:
        weights = np.ones(len(y)) if given_weights is None else given_weights
        Y = y[:, None] if y.dtype.kind == "f" else np.eye(y.max() + 1)[y]
        Y = Y[:, 1:] if Y.shape[1] == 2 else Y  # the first of two classes would tell nothing more
        Y = Y - np.average(Y, axis=0, weights=weights)
        folds = np.random.default_rng(self.seed).permutation(len(y)) % _FOLDS
        self.tables, features = [], []
        for levels, count in zip(self._levels(X), self.n_levels.values(), strict=True):
            table, of_rows = _effects(levels, count + 2, Y, weights, folds)
            self.tables.append(table)
            features.append(of_rows)
        others = self.others.fit_transform(self._other_columns(X), y, given_weights)
        return _joined(others, features)

    def _levels(self, rows: Features) -> list[Ints]:
        """For each column, each row's place in its table. In X an unseen category is −1."""
        X = rows.X if isinstance(rows, WithDocuments) else rows
        places = (np.nan_to_num(X[:, k] + 1 + _UNSEEN, nan=_MISSING) for k in self.n_levels)
        return [each.astype(np.int64) for each in places]

    def _other_columns(self, rows: Features) -> Features:
        if isinstance(rows, WithDocuments):
            return WithDocuments(self._other_columns(rows.X), rows.documents)
        return np.delete(rows, list(self.n_levels), axis=1)

    def _other_inputs(self, inputs: Sequence[Column]) -> list[Column]:
        return [column for k, column in enumerate(inputs) if k not in self.n_levels]


def _effects(
    levels: Ints, size: int, Y: Floats, weights: Floats, folds: Ints
) -> tuple[Floats, Floats]:
    """For each level from all rows, and for each row from the other folds. Y is centred."""
    counts, sums = np.zeros((_FOLDS, size, 1)), np.zeros((_FOLDS, size, Y.shape[1]))
    np.add.at(counts, (folds, levels), weights[:, None])
    np.add.at(sums, (folds, levels), weights[:, None] * Y)
    all_counts, all_sums = counts.sum(axis=0), sums.sum(axis=0)
    prior = _prior_rows(all_counts[:, 0], all_sums, float(weights @ np.square(Y).sum(axis=1)))
    of_rows = ((all_sums - sums) / (all_counts - counts + prior))[folds, levels]
    spread = np.sqrt(of_rows.var(axis=0).sum()) or np.inf  # with no spread, nothing was learnt
    return all_sums / (all_counts + prior) / spread, of_rows / spread


def _prior_rows(counts: Floats, sums: Floats, total_squares: float) -> float:
    """How many rows at the overall mean join each level: the variance within over that between.

    Both come from a one-way analysis of variance. Without any between the levels it is infinite.
    """
    is_seen, n = counts > 0, counts.sum()
    if not 1 < (k := is_seen.sum()) < n:
        return np.inf
    between_squares = (np.square(sums[is_seen]).sum(axis=1) / counts[is_seen]).sum()
    within = (total_squares - between_squares) / (n - k)
    between = (between_squares - (k - 1) * within) / (n - counts @ counts / n)
    return float(max(within / between, 0.01)) if between > 0 else np.inf


def _joined(others: Features, effects: list[Floats]) -> Features:
    if sparse.issparse(others):
        return as_csr(sparse.hstack([others, *map(sparse.csr_matrix, effects)], format="csr"))
    return np.hstack([others, *effects])
