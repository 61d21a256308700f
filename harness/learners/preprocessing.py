"""Imputing, encoding, scaling and reducing, all fitted on training rows alone."""

import math
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_selection import f_classif, f_regression
from sklearn.preprocessing import OneHotEncoder

from harness.arrays import Bools, Features, Floats, Ints, Params
from harness.data.dataset import Column
from harness.kernels.counting import Counting
from harness.learners.scaling import fitted_scaler, make_exact, scaled

_DENSE_COLUMNS = 1100  # up to here, products of dense counts are the faster
# One-hot columns are sparse past both sizes. Dense ones suit more models, and are faster.
_DENSE_ONE_HOT_COLUMNS = 1000
_DENSE_ONE_HOT_VALUES = 2_000_000


@dataclass
class Encoder:
    """Numeric columns, imputed by the median and scaled, then unscaled one-hot columns.

    A missing category is a category of its own, and an unseen one is all zeros. Sparse rows are
    scaled but not shifted, which keeps them sparse. Very many categories give sparse rows too.
    """

    categorical: Bools
    scale: str  # standard, minmax, none, or exact: for models that scaling should not change
    medians: Floats = field(init=False)
    scaler: Any = None
    one_hot: Any = None

    def fit(self, X: Features, y: Ints) -> None:
        numeric = X
        if not sparse.issparse(X):
            self.medians = _medians(X[:, ~self.categorical])
            numeric = self._imputed(X)
        if self.scale != "none" and numeric.shape[1]:
            self.scaler = fitted_scaler(numeric, self.scale == "minmax")
            if self.scale == "exact":
                make_exact(self.scaler)
        if self.categorical.any():
            self.one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
            self.one_hot.fit(X[:, self.categorical])
            self.one_hot.sparse_output = self._is_wide(X)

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
        return for_libsvm(encoded) if sparse.issparse(encoded) else encoded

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
        if self.scale != "exact" or self.scaler is None:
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


def for_libsvm(matrix: Any) -> Any:
    """CSR with 32-bit indices, the only sparse form that LIBSVM and the trees take."""
    rows = sparse.csr_matrix(matrix)
    rows.indices, rows.indptr = sparse.safely_cast_index_arrays(rows, np.int32)
    return rows


def _medians(numeric: Floats) -> Floats:
    """Per column, ignoring missing cells; 0 where there is nothing else."""
    present = (~np.isnan(numeric)).sum(axis=0)
    ordered, columns = np.sort(numeric, axis=0), np.arange(numeric.shape[1])  # NaN sorts last
    middle = (ordered[(present - 1) // 2, columns] + ordered[present // 2, columns]) / 2
    return np.where(present > 0, middle, 0.0)


@dataclass
class Counts:
    """Strings or graphs as counts of the patterns that the training rows hold."""

    kernel: Counting
    params: Params
    normalised: bool  # to unit length, which unseen patterns count towards too
    vectorizer: Any = None

    def __post_init__(self) -> None:
        self.params = {key: self.params[key] for key in self.kernel.grid}

    def fit(self, X: Features, y: Ints) -> None:
        # The empty pattern keeps one column when every string is shorter than k.
        self.vectorizer = DictVectorizer().fit([{"": 0}, *self._counts(X)])

    def transform(self, X: Features) -> Features:
        counts = self._counts(X)
        matrix = for_libsvm(self.vectorizer.transform(counts))
        if self.normalised:
            lengths = [math.hypot(*each.values()) or 1.0 for each in counts]
            matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
        return matrix.toarray() if matrix.shape[1] <= _DENSE_COLUMNS else matrix

    def outputs(self, inputs: Sequence[Column]) -> list[Column]:
        return [Column(f"count of {pattern}") for pattern in self.vectorizer.feature_names_]

    def _counts(self, X: Features) -> list[Counter[str]]:
        return [self.kernel.count(item, self.params) for item in X[:, 0]]


@dataclass
class Components:
    """The first k principal components, or all there are."""

    k: int
    seed: int
    pca: Any = None
    mixes_columns: ClassVar[bool] = True

    def fit(self, X: Features, y: Ints) -> None:
        most = min(X.shape) - sparse.issparse(X)  # the sparse solver cannot give the last one
        self.pca = PCA(min(self.k, most), random_state=self.seed).fit(X)

    def transform(self, X: Features) -> Features:
        return np.ascontiguousarray(self.pca.transform(X))

    def outputs(self, inputs: Sequence[Column]) -> list[Column]:
        return [Column(f"component {k + 1}") for k in range(self.pca.n_components_)]


@dataclass
class BestColumns:
    """The k columns with the largest ANOVA F, or all there are."""

    k: int
    kept: Ints = field(init=False)

    def fit(self, X: Features, y: Ints) -> None:
        with warnings.catch_warnings(action="ignore"):  # a constant column has no F, and comes last
            statistic = (f_regression if y.dtype.kind == "f" else f_classif)(X, y)[0]
        self.kept = np.sort(np.argsort(-statistic, kind="stable")[: self.k])

    def transform(self, X: Features) -> Features:
        kept = X[:, self.kept]
        return kept if sparse.issparse(kept) else np.ascontiguousarray(kept)

    def outputs(self, inputs: Sequence[Column]) -> list[Column]:
        return [inputs[k] for k in self.kept]


@dataclass
class Preprocessor:
    steps: list[Any]

    def fit_transform(self, X: Features, y: Ints) -> Features:
        for step in self.steps:
            if hasattr(step, "fit_transform"):
                X = step.fit_transform(X, y)
            else:
                step.fit(X, y)
                X = step.transform(X)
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
        if not self.steps or any(getattr(step, "mixes_columns", False) for step in self.steps):
            return None
        return [column.origin or column.name for column in self.outputs(columns)]
