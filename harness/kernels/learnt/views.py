"""The two views of a row that are learnt. Each gives distances, and the gradient of a sum of them.

Both begin with equal weights on all features, and with a median distance of `_FIRST_MEDIAN`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from harness.arrays import Floats, Ints
from harness.kernels.pairwise import l1_distances, products

_FIRST_MEDIAN = 0.7
_SEGMENTS = 8  # of a feature's ranks, each with a slope of its own
_KNOTS = 65  # at which a fitted warp is kept
_MOST_MAPPED = 300  # features. With more, the map is only a weight for each.
_NO_DISTANCE = 1e-6


@dataclass
class Parameter:
    values: Floats
    rate: float  # about how far one step moves it, relative to a feature's log weight
    is_one_block: bool = False  # its entries keep the proportions of their gradients


def typical(distances: Floats) -> float:
    """The median between rows that differ, or 1 if none do."""
    apart = distances[distances > _NO_DISTANCE * distances.max()]
    return float(np.median(apart)) if len(apart) else 1.0


class View(ABC):
    """`gradients` is about the rows of the latest call to `distances`."""

    parameters: list[Parameter]

    def __init__(self, n_features: int, own: list[Parameter]) -> None:
        self._log_scale, self._log_weights = np.zeros(1), np.zeros(n_features)
        self.parameters = [Parameter(self._log_scale, 0.5), Parameter(self._log_weights, 1), *own]
        self.normalise(slice(150), _FIRST_MEDIAN)

    @abstractmethod
    def distances(self, rows: Ints | slice) -> Floats: ...

    @abstractmethod
    def gradients(self, pulls: Floats) -> list[Floats]:
        """Of Σ pulls · distances, by each of the `parameters`. `pulls` is symmetric."""

    @abstractmethod
    def spreads(self) -> Floats:
        """How much each feature adds to the distances."""

    def normalise(self, rows: slice, median: float = 1.0) -> None:
        self._log_scale += np.log(median / typical(self.distances(rows)))

    def _weights(self) -> Floats:
        return np.exp(self._log_scale + self._log_weights)


class Warp(View):
    """The L1 distance, after a rising function of each feature's ranks.

    The function grows steep where the target changes, as the cuts of trees gather there.
    """

    def __init__(self, X: Floats) -> None:
        self._X, n_features = X, X.shape[1]
        self._ranks = (rankdata(X, axis=0) - 0.5) / len(X)
        self._log_slopes = np.zeros((n_features, _SEGMENTS))
        self._starts = np.arange(n_features) * _SEGMENTS
        super().__init__(n_features, [Parameter(self._log_slopes, 0.5)])

    def distances(self, rows: Ints | slice) -> Floats:
        self._batch = self._ranks[rows]
        self._warped = self._warp(self._batch)
        return l1_distances(self._warped, self._warped)

    def gradients(self, pulls: Floats) -> list[Floats]:
        from harness.kernels.loops import l1_gradient

        by_value = l1_gradient(np.ascontiguousarray(self._warped.T), pulls).T
        segments, fractions = self._placed(self._batch)
        size, shape = self._log_slopes.size, self._log_slopes.shape
        whole = np.bincount(segments.ravel(), by_value.ravel(), size).reshape(shape)
        partly = np.bincount(segments.ravel(), (by_value * fractions).ravel(), size).reshape(shape)
        # A segment's slope lifts the rows inside it in part, and all rows above it in full.
        above = whole.sum(axis=1, keepdims=True) - whole.cumsum(axis=1)
        by_slope = (above + partly) * self._rises()
        by_weight = by_slope.sum(axis=1)
        return [by_weight.sum(keepdims=True), by_weight, by_slope]

    def spreads(self) -> Floats:
        warped = self._warp(self._ranks)
        return np.asarray(abs(warped - warped.mean(axis=0)).mean(axis=0))

    def knots_and_heights(self) -> tuple[Floats, Floats]:
        """Both are (features, knots). Between its knots, a feature's warp is a straight line."""
        places = np.unique(np.linspace(0, len(self._X) - 1, _KNOTS).round().astype(int))
        knots, ranks = (np.sort(each, axis=0)[places] for each in (self._X, self._ranks))
        return np.ascontiguousarray(knots.T), np.ascontiguousarray(self._warp(ranks).T)

    def _rises(self) -> Floats:
        return np.asarray(self._weights()[:, None] * np.exp(self._log_slopes))

    def _placed(self, ranks: Floats) -> tuple[Ints, Floats]:
        """Each rank's segment among those of all features, and how far along that it is."""
        stretched = ranks * _SEGMENTS
        segments = stretched.astype(np.int64)
        return segments + self._starts, stretched - segments

    def _warp(self, ranks: Floats) -> Floats:
        rises, (segments, fractions) = self._rises(), self._placed(ranks)
        below = rises.cumsum(axis=1) - rises
        return np.asarray(below.take(segments) + fractions * rises.take(segments))


class Map(View):
    """The Euclidean distance, after a weight on each feature and then a matrix that mixes them."""

    def __init__(self, X: Floats) -> None:
        self._X, n_features = X, X.shape[1]
        self._mixing = np.eye(n_features) if n_features <= _MOST_MAPPED else None
        rate = 0.45 / np.sqrt(n_features)
        own = [] if self._mixing is None else [Parameter(self._mixing, rate, is_one_block=True)]
        super().__init__(n_features, own)

    def distances(self, rows: Ints | slice) -> Floats:
        self._weighted = self._X[rows] * self._weights()
        self._mapped = self._weighted if self._mixing is None else self._weighted @ self._mixing
        squares = products(self._mapped, self._mapped)
        norms = squares.diagonal().copy()
        squares *= -2
        squares += np.add.outer(norms, norms)
        # The floor keeps rounding from setting equal rows apart, and the gradient finite.
        self._distances: Floats = np.sqrt(np.maximum(squares, _NO_DISTANCE**2, out=squares))
        return self._distances

    def gradients(self, pulls: Floats) -> list[Floats]:
        forces = pulls / self._distances
        np.fill_diagonal(forces, 0.0)
        by_value = 2 * (forces.sum(axis=1)[:, None] * self._mapped - forces @ self._mapped)
        own = []
        if self._mixing is not None:
            own, by_value = [self._weighted.T @ by_value], by_value @ self._mixing.T
        by_weight = np.einsum("ij,ij->j", by_value, self._weighted)
        return [by_weight.sum(keepdims=True), by_weight, *own]

    def spreads(self) -> Floats:
        stretches = np.square(self.matrix()).reshape(self._X.shape[1], -1).sum(axis=1)
        return np.asarray(stretches * self._X.var(axis=0))

    def matrix(self) -> Floats:
        """The whole map, or its diagonal if it does not mix."""
        weights = self._weights()
        return weights if self._mixing is None else weights[:, None] * self._mixing
