"""The key `reduce`: Steps that leave k features."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import f_classif, f_regression
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC, LinearSVR

from harness.arrays import Features, Floats, Ints, Params
from harness.data.dataset import Column
from harness.grids import Grid
from harness.preprocessing.step import Step, as_csr


@dataclass
class Components(Step):
    """The first k principal components, or all there are."""

    k: int
    seed: int
    pca: Any = None

    mixes_columns = True

    def fit_transform(self, X: Features, y: Ints) -> Features:
        most = min(X.shape) - sparse.issparse(X)  # the sparse solver cannot give the last one
        self.pca = PCA(min(self.k, most), random_state=self.seed).fit(X)
        return self.transform(X)

    def transform(self, X: Features) -> Features:
        return np.ascontiguousarray(self.pca.transform(X))

    def outputs(self, inputs: Sequence[Column]) -> list[Column]:
        return [Column(f"component {k + 1}") for k in range(self.pca.n_components_)]


@dataclass
class BestColumns(Step):
    """The k columns with the largest ANOVA F, or all there are."""

    k: int
    kept: Ints = field(init=False)

    learns_from_labels = True

    def fit_transform(self, X: Features, y: Ints) -> Features:
        with warnings.catch_warnings(action="ignore"):  # a constant column has no F, and comes last
            statistic = (f_regression if y.dtype.kind == "f" else f_classif)(X, y)[0]
        return self._keep_best(X, statistic)

    def fit_weighted(self, X: Features, y: Ints, weights: Floats) -> Features:
        return self._keep_best(X, _explained_shares(X, y, weights / weights.sum()))

    def _keep_best(self, X: Features, statistic: Floats) -> Features:
        self.kept = np.sort(np.argsort(-statistic, kind="stable")[: self.k])
        return self.transform(X)

    def transform(self, X: Features) -> Features:
        kept = X[:, self.kept]
        return kept if sparse.issparse(kept) else np.ascontiguousarray(kept)

    def outputs(self, inputs: Sequence[Column]) -> list[Column]:
        return [inputs[k] for k in self.kept]


@dataclass
class LastColumns(BestColumns):
    """SVM-RFE (Guyon et al. 2002): the k columns that outlast a linear SVM's smallest weights.

    Each round drops a tenth of the columns that remain, or one. The SVM has the squared loss and
    is solved in the primal, which is quick on many rows and draws no random numbers.
    """

    def fit_transform(self, X: Features, y: Ints) -> Features:
        return self.fit_weighted(X, y, None)

    def fit_weighted(self, X: Features, y: Ints, weights: Floats | None) -> Features:
        # Coefficients compare only on one scale, which the Learner's own scaling need not give.
        scaler = StandardScaler(with_mean=not sparse.issparse(X))
        standard = scaler.fit_transform(X, sample_weight=weights)
        self.kept = np.arange(X.shape[1])
        while len(self.kept) > self.k:
            squares = _squared_coefficients(standard[:, self.kept], y, weights)
            order = np.argsort(-squares, kind="stable")
            n_left = max(self.k, len(order) - max(len(order) // 10, 1))
            self.kept = np.sort(self.kept[order[:n_left]])
        return self.transform(X)


def _explained_shares(X: Features, y: Ints, shares: Floats) -> Floats:
    """Of each column's weighted variance, by `y`. F rises with it. NaN for a constant column."""
    scaler = StandardScaler(with_mean=not sparse.issparse(X))
    X = scaler.fit_transform(X, sample_weight=shares)
    if y.dtype.kind == "f":
        contrasts = (y - shares @ y)[None]  # its size is the same for every column
    else:
        sizes = np.bincount(y, shares)[:, None]
        contrasts = ((y == np.arange(len(sizes))[:, None]) - sizes) / np.sqrt(sizes)
    return np.where(scaler.var_ > 0, np.square((contrasts * shares) @ X).sum(axis=0), np.nan)


def _squared_coefficients(X: Features, y: Ints, weights: Floats | None) -> Floats:
    """For each column, summed over the one-vs-all models of several classes."""
    if not np.ptp(y):
        return np.zeros(X.shape[1])
    target: NDArray[Any] = y
    if y.dtype.kind == "f":
        svm = LinearSVR(loss="squared_epsilon_insensitive", dual=False)
        target = y - np.average(y, weights=weights)
    else:
        svm = LinearSVC(dual=False)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # only a ranking
        svm.fit(as_csr(X) if sparse.issparse(X) else X, target, weights)
    return np.asarray(np.square(np.atleast_2d(svm.coef_)).sum(axis=0))


@dataclass(frozen=True)
class Reduction:
    """What was asked for."""

    name: str
    grid: Grid  # by config key, such as reduce.k

    @property
    def settings(self) -> dict[str, Any]:
        """Besides the grid."""
        return {"reduce": self.name}

    @property
    def needs_scaling(self) -> bool:
        return self.name not in ("anova", "rfe")

    def steps(self, params: Params, seed: int) -> list[Step]:
        k = params["reduce.k"]
        if self.name == "pca":
            return [Components(k, seed)]
        return [LastColumns(k) if self.name == "rfe" else BestColumns(k)]
