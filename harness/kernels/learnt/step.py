"""The fitted part of the learnt kernel."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from harness.arrays import Features, Floats, Ints
from harness.data.dataset import Column
from harness.errors import Infeasible
from harness.kernels.learnt.descent import learn
from harness.kernels.learnt.views import Map, Warp, typical
from harness.kernels.pairwise import squared_distances
from harness.preprocessing.step import Step

_MOST_ROWS = 10_000  # to learn from
_SCALING_ROWS = 200  # enough for a median distance


class Views(NamedTuple):
    """Of the same rows. Each has a column for each feature."""

    plain: Floats
    warped: Floats
    mapped: Floats

    @classmethod
    def of(cls, X: Floats) -> "Views":
        return cls(*map(np.ascontiguousarray, np.hsplit(X, len(cls._fields))))


@dataclass
class LearntViews(Step):
    """Gives each row as it is, with each feature warped, and under a linear map: see `Views`."""

    centre: Floats = field(init=False)
    plain_factor: float = field(init=False)
    knots: Floats = field(init=False)  # (features, knots): values of each feature, ascending
    heights: Floats = field(init=False)  # what the warp makes of them
    matrix: Floats = field(init=False)  # the map, or only its diagonal
    shares: Floats = field(init=False)  # each feature's part in the two learnt distances

    mixes_columns = True
    learns_from_labels = True

    def fit_transform(self, X: Features, y: Ints) -> Features:
        return self.fit_weighted(X, y, np.ones(len(y)))

    def fit_weighted(self, X: Features, y: Ints, weights: Floats) -> Features:
        if sparse.issparse(X):
            raise Infeasible("kernel=learnt cannot take so many levels without encoding=target")
        rows = np.random.default_rng(0).permutation(len(X))[:_MOST_ROWS]
        self.centre = X[rows].mean(axis=0)
        sample, targets = X[rows] - self.centre, _targets(y[rows])
        few = sample[:_SCALING_ROWS]
        self.plain_factor = typical(squared_distances(few, few)) ** -0.5
        warp, linear_map = Warp(X[rows]), Map(sample * self.plain_factor)
        for view in (warp, linear_map):
            learn(view, targets, weights[rows])
            view.normalise(slice(_SCALING_ROWS))
        self.knots, self.heights = warp.knots_and_heights()
        self.matrix = linear_map.matrix() * self.plain_factor
        self.shares = (_shares(warp.spreads()) + _shares(linear_map.spreads())) / 2
        return self.transform(X)

    def transform(self, X: Features) -> Features:
        features = np.empty((len(X), len(Views._fields) * X.shape[1]))
        plain, warped, mapped = np.hsplit(features, len(Views._fields))
        np.subtract(X, self.centre, out=plain)
        mapped[:] = plain @ self.matrix if self.matrix.ndim == 2 else plain * self.matrix
        plain *= self.plain_factor
        for j, (knots, heights) in enumerate(zip(self.knots, self.heights, strict=True)):
            warped[:, j] = np.interp(X[:, j], knots, heights)
        return features

    def outputs(self, inputs: Sequence[Column]) -> list[Column]:
        return [
            Column(f"{column.name} ({view})", origin=column.origin or column.name)
            for view in Views._fields
            for column in inputs
        ]


def _targets(y: NDArray[Any]) -> Floats:
    """A column for a number or two classes, else one for each class. Their mean square is 1."""
    if y.dtype.kind == "f":
        targets = y[:, None]
    else:
        classes = np.unique(y)
        targets = (y[:, None] == (classes[1:] if len(classes) == 2 else classes)).astype(float)
    centred = targets - targets.mean(axis=0)
    return np.asarray(centred / (np.sqrt(np.square(centred).mean()) or 1.0))


def _shares(amounts: Floats) -> Floats:
    return np.asarray(amounts / (amounts.sum() or 1.0))
