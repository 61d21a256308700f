"""Each feature's rank as a further feature, for the one-class SVM."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from harness.arrays import Features, Floats, Ints
from harness.data.dataset import Column
from harness.preprocessing.step import Step

_MOST_ROWS = 2000


@dataclass
class BesideRanks(Step):
    """The features, then their ranks among the training rows. Sparse rows stay as they are.

    A value shows how far out a row lies. Its rank shows a gap where a skewed feature is crowded.
    """

    # For each feature: its distinct values, and their ranks with a deviation of about 1.
    curves: list[tuple[Floats, Floats]] = field(default_factory=list)

    def fit_transform(self, X: Features, y: Ints) -> Features:
        if not sparse.issparse(X):
            some = X[:: math.ceil(len(X) / _MOST_ROWS)]
            self.curves = [
                (values, (counts.cumsum() - counts / 2) / len(some) * math.sqrt(12))
                for values, counts in (np.unique(each, return_counts=True) for each in some.T)
            ]
        return self.transform(X)

    def transform(self, X: Features) -> Features:
        if not self.curves:
            return X
        ranks = (np.interp(each, *curve) for each, curve in zip(X.T, self.curves, strict=True))
        return np.column_stack([X, *ranks])

    def outputs(self, inputs: Sequence[Column]) -> list[Column]:
        ranked = inputs if self.curves else []
        return [*inputs, *(Column(f"rank of {x.name}", origin=x.origin or x.name) for x in ranked)]
