"""What every Step offers, and the chain of them that comes before a model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse

from harness.arrays import Features, Floats, Ints
from harness.data.dataset import Column


class Step(ABC):
    """It is fitted on training rows alone, and saved with the model."""

    # If so, `fit_transform` gives the training rows other features than `transform` would.
    is_cross_fitted: ClassVar[bool] = False

    @property
    def mixes_columns(self) -> bool:
        """If so, no feature comes from one column alone."""
        return False

    @property
    def learns_from_labels(self) -> bool:
        """If so, rows that it was fitted on cannot stand in for new ones."""
        return False

    @abstractmethod
    def fit_transform(self, X: Features, y: Ints) -> Features: ...

    def fit_weighted(self, X: Features, y: Ints, weights: Floats) -> Features:
        """For rows with weights. A Step that learns from `y` must use them."""
        return self.fit_transform(X, y)

    @abstractmethod
    def transform(self, X: Features) -> Features: ...

    @abstractmethod
    def outputs(self, inputs: Sequence[Column]) -> list[Column]:
        """The features that it makes of these."""

    def units(self, inputs: Sequence[Column]) -> dict[str, tuple[float, float]]:
        """See `Encoder.units`."""
        return {}


@dataclass
class Preprocessor:
    steps: list[Step]

    @property
    def learns_from_labels(self) -> bool:
        return any(step.learns_from_labels for step in self.steps)

    def fit_transform(self, X: Features, y: Ints, weights: Floats | None = None) -> Features:
        for step in self.steps:
            X = step.fit_transform(X, y) if weights is None else step.fit_weighted(X, y, weights)
        return X

    def transform(self, X: Features) -> Features:
        for step in self.steps:
            X = step.transform(X)
        return X

    def outputs(self, columns: Sequence[Column]) -> Sequence[Column]:
        for step in self.steps:
            columns = step.outputs(columns)
        return columns

    def feature_names(self, columns: Sequence[Column]) -> list[str]:
        return [column.name for column in self.outputs(columns)]

    def origins(self, columns: Sequence[Column]) -> list[str] | None:
        """The column that each feature comes from. None where features mix the columns."""
        if not self.steps or any(step.mixes_columns for step in self.steps):
            return None
        return [column.origin or column.name for column in self.outputs(columns)]


def as_csr(matrix: Features) -> Features:
    """With 32-bit indices, the only sparse form that LIBSVM and the trees take."""
    rows = sparse.csr_matrix(matrix)
    rows.indices, rows.indptr = sparse.safely_cast_index_arrays(rows, np.int32)
    return rows
