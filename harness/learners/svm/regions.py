"""Divides feature space into regions that hold about the same number of training rows."""

import math
from dataclasses import dataclass

import numpy as np

from harness.arrays import Features, Floats, Ints
from harness.kernels.kernel import row_blocks

WITH_BORDER = 2  # times a region's own rows: those that its SVM is trained on
LARGEST_REGION = 2  # times `region_rows`. A larger one is divided again.
_SMALLEST_REGION = 0.05  # times `region_rows`. A smaller one joins its neighbours.
_MOST_DIVISIONS = 8  # rows that are all equal can never be divided
_ROWS_PER_CENTRE = 200  # that k-means looks at


@dataclass(frozen=True, eq=False)
class Partition:
    """A row belongs to the region with the nearest centre."""

    centres: Floats  # (regions, features)

    def members(self, X: Features) -> list[Ints]:
        """Each region's positions in X, ascending."""
        offsets, costs = self._planes()
        nearest = np.empty(X.shape[0], dtype=np.int64)
        for rows in row_blocks(X.shape[0], len(offsets)):
            nearest[rows] = np.argmin(costs - X[rows] @ offsets.T, axis=1)
        counts = np.bincount(nearest, minlength=len(offsets))
        return np.split(np.argsort(nearest, kind="stable"), np.cumsum(counts)[:-1])

    def with_borders(self, X: Features) -> list[Ints]:
        """As `members`, with the rows of other regions that come nearest to belonging to each.

        Without them, a region's SVM sees only one side of a row at its border.
        """
        members, (offsets, costs) = self.members(X), self._planes()
        least = np.empty(X.shape[0])
        for rows, offset, cost in zip(members, offsets, costs, strict=True):
            least[rows] = cost - X[rows] @ offset
        widened = []
        for rows, offset, cost in zip(members, offsets, costs, strict=True):
            gaps, count = cost - X @ offset - least, min(WITH_BORDER * len(rows), len(least))
            gaps[rows] = -np.inf
            widened.append(np.sort(np.argpartition(gaps, count - 1)[:count]))
        return widened

    def _planes(self) -> tuple[Floats, Floats]:
        """The nearest centre to x has the least cost − x · offset.

        Measured from the centres' mean, since rows far from the origin would lose their digits.
        """
        middle = self.centres.mean(axis=0)
        offsets = self.centres - middle
        return offsets, np.square(offsets).sum(axis=1) / 2 + offsets @ middle


def partition(X: Features, region_rows: int, seed: int) -> Partition:
    """By k-means, which alone would leave dense parts too large and give outliers a region each."""
    found = Partition(_centres(X, region_rows, seed))
    members = found.members(X)
    for _ in range(_MOST_DIVISIONS):
        is_large = np.array([len(rows) > LARGEST_REGION * region_rows for rows in members])
        if not is_large.any():
            break
        finer = [_centres(X[members[k]], region_rows, seed) for k in np.flatnonzero(is_large)]
        found = Partition(np.vstack([found.centres[~is_large], *finer]))
        members = found.members(X)
    sizes = np.array([len(rows) for rows in members])
    return Partition(found.centres[sizes >= min(_SMALLEST_REGION * region_rows, sizes.max())])


def _centres(X: Features, region_rows: int, seed: int) -> Floats:
    from sklearn.cluster import KMeans

    count = math.ceil(X.shape[0] / region_rows)
    rows = np.random.default_rng(seed).permutation(X.shape[0])[: _ROWS_PER_CENTRE * count]
    means = KMeans(count, n_init=1, max_iter=20, random_state=seed).fit(X[np.sort(rows)])
    return np.unique(means.cluster_centers_, axis=0)
