"""The key `reduce`: Steps that leave k features."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.feature_selection import f_classif, f_regression

from harness.arrays import Features, Ints
from harness.data.dataset import Column
from harness.preprocessing.step import Step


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

    def fit_transform(self, X: Features, y: Ints) -> Features:
        with warnings.catch_warnings(action="ignore"):  # a constant column has no F, and comes last
            statistic = (f_regression if y.dtype.kind == "f" else f_classif)(X, y)[0]
        self.kept = np.sort(np.argsort(-statistic, kind="stable")[: self.k])
        return self.transform(X)

    def transform(self, X: Features) -> Features:
        kept = X[:, self.kept]
        return kept if sparse.issparse(kept) else np.ascontiguousarray(kept)

    def outputs(self, inputs: Sequence[Column]) -> list[Column]:
        return [inputs[k] for k in self.kept]


# Each takes k and a seed.
REDUCTIONS: dict[str, Callable[[int, int], Step]] = {
    "pca": Components,
    "anova": lambda k, seed: BestColumns(k),
}
