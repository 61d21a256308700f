"""The first Step for a table: imputing, scaling and one-hot columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import OneHotEncoder

from harness.arrays import Bools, Features, Floats, Ints
from harness.data.dataset import Column
from harness.preprocessing.scaling import EXACT, SCALERS, scaled
from harness.preprocessing.step import Step, as_csr

# One-hot columns are sparse past both sizes. Dense ones suit more models, and are faster.
_DENSE_ONE_HOT_COLUMNS = 1000
_DENSE_ONE_HOT_VALUES = 2_000_000


@dataclass
class Encoder(Step):
    """Numeric columns, imputed by the median and scaled, then unscaled one-hot columns.

    A missing category is a category of its own, and an unseen one is all zeros. Sparse rows are
    scaled but not shifted, which keeps them sparse. Very many categories give sparse rows too.
    """

    categorical: Bools
    scale: str  # one of SCALERS, or any other name for no scaling
    medians: Floats = field(init=False)
    scaler: Any = None
    one_hot: Any = None

    def fit_transform(self, X: Features, y: Ints) -> Features:
        numeric = X
        if not sparse.issparse(X):
            self.medians = _medians(X[:, ~self.categorical])
            numeric = self._imputed(X)
        if self.scale in SCALERS and numeric.shape[1]:
            self.scaler = SCALERS[self.scale](numeric)
        if self.categorical.any():
            self.one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
            self.one_hot.fit(X[:, self.categorical])
            self.one_hot.sparse_output = self._is_wide(X)
        return self.transform(X)

    def transform(self, X: Features) -> Features:
        encoded = X if sparse.issparse(X) else self._imputed(X)
        if self.scaler is not None:
            encoded = scaled(self.scaler, encoded)
        if self.one_hot is not None:
            flags = self.one_hot.transform(X[:, self.categorical])
            if sparse.issparse(flags):
                encoded = sparse.hstack([sparse.csr_matrix(encoded), flags])
            else:
                encoded = np.hstack([encoded, flags])
        return as_csr(encoded) if sparse.issparse(encoded) else encoded

    def outputs(self, inputs: Sequence[Column]) -> list[Column]:
        columns = [column for column in inputs if column.categories is None]
        coded = [column for column in inputs if column.categories is not None]
        for column, codes in zip(coded, self.one_hot.categories_ if coded else [], strict=True):
            names = dict(enumerate(column.categories or ()))
            columns += [
                Column(f"{column.name}={names.get(code, 'missing')}", origin=column.name)
                for code in codes
            ]
        return columns

    def units(self, inputs: Sequence[Column]) -> dict[str, tuple[float, float]]:
        """For the scale `exact`: each numeric column's factor and shift back to its own units."""
        if self.scale != EXACT or self.scaler is None:
            return {}
        names = [column.name for column in inputs if column.categories is None]
        shifts = self.scaler.mean_ * self.scaler.with_mean
        return dict(zip(names, zip(self.scaler.scale_, shifts, strict=True), strict=True))

    def _is_wide(self, X: Floats) -> bool:
        n_rows, n_inputs = X.shape
        width = sum(map(len, self.one_hot.categories_))
        is_large = width > _DENSE_ONE_HOT_COLUMNS and n_rows * width > _DENSE_ONE_HOT_VALUES
        return bool(is_large and width > 4 * n_inputs)

    def _imputed(self, X: Floats) -> Floats:
        numeric = np.ascontiguousarray(X[:, ~self.categorical])
        return np.where(np.isnan(numeric), self.medians, numeric)


def _medians(numeric: Floats) -> Floats:
    """Per column, ignoring missing cells; 0 where there is nothing else."""
    present = (~np.isnan(numeric)).sum(axis=0)
    ordered, columns = np.sort(numeric, axis=0), np.arange(numeric.shape[1])  # NaN sorts last
    middle = (ordered[(present - 1) // 2, columns] + ordered[present // 2, columns]) / 2
    return np.where(present > 0, middle, 0.0)
