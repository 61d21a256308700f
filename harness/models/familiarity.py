"""Whether a new row is like the training rows, whatever the model is.

Rows are standardised and whitened, so that a break of the columns' usual relations counts as much
as an extreme value. A row's strangeness is then its distance from the nearest cluster's centre.
"""

import warnings
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse, stats
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import randomized_svd

from harness.arrays import Bools, Features, Floats, Ints
from harness.data.dataset import Dataset, WithDocuments
from harness.data.folds import Split
from harness.data.resampling import Resampling
from harness.kernels.kernel import row_blocks
from harness.kernels.pairwise import squared_norms
from harness.preprocessing.encoder import Encoder

_UNUSUAL_SHARE = 0.01  # of rows that are like the training rows
_CHANCE = 0.002  # of a needless note, for each of the two reasons to give one
_MOST_ROWS, _LEAST_ROWS, _MOST_VALUES = 2000, 300, 1_000_000
_FOLDS = 5
_MOST_AXES, _MOST_AXIS_VALUES = 30, 500_000
_LEAST_VARIANCE = 0.05  # added along every axis, so that none magnifies mere rounding
_ROWS_PER_CLUSTER, _MOST_CLUSTERS = 20, 40
_SMALLEST_CLUSTER = 3  # a centre of fewer rows would vouch for outliers, and give a row away


@dataclass(frozen=True, eq=False)
class Clusters:
    encoder: Encoder
    mean: Floats | None  # sparse rows are not centred
    axes: Floats  # (features, axes), orthonormal
    deviations: Floats  # along each axis, and last along any other direction
    centres: Floats

    @classmethod
    def of(cls, rows: Features, categorical: Bools, seed: int) -> "Clusters":
        encoder = Encoder(categorical, "standard")
        X = encoder.fit_transform(rows, np.empty(0, dtype=np.int64))
        mean = None if sparse.issparse(X) else X.mean(axis=0)
        X, (n, width) = X if mean is None else X - mean, X.shape
        count = max(min(_MOST_AXES, _MOST_AXIS_VALUES // width, width, n // 4), 1)
        axes = np.ascontiguousarray(randomized_svd(X, count, n_iter=2, random_state=seed)[2].T)
        along = X @ axes
        elsewhere = _squares_off(X, along).mean() / max(width - count, 1)
        deviations = np.sqrt(np.append(along.var(axis=0), elsewhere) + _LEAST_VARIANCE)
        return cls(encoder, mean, axes, deviations, _centres(along / deviations[:-1], seed))

    def distances(self, rows: Features) -> Floats:
        X = self.encoder.transform(rows)
        X = X if self.mean is None else X - self.mean
        along = X @ self.axes
        nearest = cdist(along / self.deviations[:-1], self.centres, "sqeuclidean").min(axis=1)
        return np.asarray(np.sqrt(nearest + _squares_off(X, along) / self.deviations[-1] ** 2))


def _squares_off(X: Features, along: Floats) -> Floats:
    """Of each row's distance from the span of the axes."""
    return np.asarray(np.maximum(squared_norms(X) - squared_norms(along), 0))


def _centres(points: Floats, seed: int) -> Floats:
    count = int(np.clip(len(points) // _ROWS_PER_CLUSTER, 1, _MOST_CLUSTERS))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of equal rows
        found = KMeans(count, n_init=1, max_iter=10, random_state=seed).fit(points)
    sizes = np.bincount(found.labels_, minlength=count)
    return np.asarray(found.cluster_centers_[sizes >= min(_SMALLEST_CLUSTER, sizes.max())])


@dataclass(frozen=True, eq=False)
class Familiarity:
    text_columns: Ints  # which are passed over
    clusters: Clusters
    held_out: Floats  # training rows' distances from clusters found without them, largest first

    @classmethod
    def of(cls, dataset: Dataset, seed: int) -> "Familiarity | None":
        """None without any column of numbers or categories, or without rows to hold out."""
        kept = [column for column in dataset.columns if not column.is_text]
        if dataset.kind != "vectors" or not kept:
            return None
        texts = np.flatnonzero([column.is_text for column in dataset.columns])
        categorical = np.array([column.categories is not None for column in kept])
        rows, folds = _sample_and_folds(dataset, seed)
        X, held_out = _without(dataset.inputs[rows], texts), []
        for fold in folds:
            held_out += [*Clusters.of(X[fold.train], categorical, seed).distances(X[fold.test])]
        if len(held_out) < 2:
            return None
        return cls(texts, Clusters.of(X, categorical, seed), np.sort(held_out)[::-1].copy())

    def distances(self, X: Features) -> Floats:
        """For rows as a Dataset holds them. A block at a time, so that memory is bounded."""
        rows, blocks = (
            _without(X, self.text_columns),
            row_blocks(X.shape[0], len(self.clusters.axes)),
        )
        return np.concatenate([[], *(self.clusters.distances(rows[block]) for block in blocks)])

    @property
    def cut(self) -> float:
        """A row that lies further out is unusual. The margin is for rounding."""
        return float(self.held_out[self._rank - 1] * (1 + 1e-6) + 1e-6)

    def is_beyond_chance(self, n_rows: int, n_unusual: int, largest: float) -> bool:
        """Whether so many of a file's rows are unusual, or the furthest lies so far out."""
        if not n_unusual:
            return False
        # The cut is itself an estimate, which makes the count beta-binomial.
        below = len(self.held_out) + 1 - self._rank
        of_count = stats.betabinom.sf(n_unusual - 1, n_rows, self._rank, below)
        return bool(min(of_count, n_rows * self._chance_of(largest)) < _CHANCE)

    @property
    def _rank(self) -> int:
        return max(int(_UNUSUAL_SHARE * (len(self.held_out) + 1)), 1)

    def _chance_of(self, distance: float) -> float:
        """That one row lies so far out, by a Pareto tail whose index is uncertain (Hill's)."""
        k = max(len(self.held_out) // 5, 1)
        if (start := self.held_out[k]) <= 0:
            return 1.0
        spread = max(np.log(self.held_out[:k] / start).sum(), 1e-9)
        return float(k / len(self.held_out) * (1 + max(np.log(distance / start), 0) / spread) ** -k)


def _sample_and_folds(dataset: Dataset, seed: int) -> tuple[Ints, list[Split]]:
    """The folds keep groups whole and go forward in time, as new rows will. Labels play no part."""
    values_per_row = max(dataset.X.size // len(dataset), 1)  # of sparse rows, those not 0
    count = np.clip(_MOST_VALUES // values_per_row, _LEAST_ROWS, _MOST_ROWS)
    rows = np.sort(np.random.default_rng(seed).permutation(len(dataset))[:count])
    resampling = replace(Resampling.of(dataset, seed), y=np.zeros(len(dataset)))
    if (n_folds := min(_FOLDS, resampling.take(rows).most_folds())) < 2:
        return rows, []
    return rows, [each for each in resampling.folds_of_sample(rows, n_folds) if len(each.train)]


def _without(rows: Features, text_columns: Ints) -> Features:
    return np.delete(rows.X, text_columns, axis=1) if isinstance(rows, WithDocuments) else rows
