"""`reduce=kernel_pca` (Schölkopf, Smola and Müller 1998)."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import linalg

from harness.arrays import Features, Floats, Ints, Params
from harness.data.dataset import Column
from harness.errors import FitFailed
from harness.grids import AUTO
from harness.kernels.kernel import Kernel, gamma_anchor, resolve
from harness.preprocessing.reduction import Reduction
from harness.preprocessing.step import Step

_MOST_CENTRES = 2000  # the leading components hardly move past this, and the time grows as a cube
_ROUNDING = 1e-10  # relative to the largest eigenvalue


@dataclass
class KernelComponents(Step):
    """The first k principal components in the kernel's feature space, or all there are."""

    kernel: Kernel
    params: Params  # a gamma of `auto` becomes one over the median distance
    k: int
    seed: int
    centres: Features = field(init=False)
    coefficients: Floats = field(init=False)  # (centres, components)
    means: Floats = field(init=False)

    mixes_columns = True

    def fit_transform(self, X: Features, y: Ints) -> Features:
        rows = np.random.default_rng(self.seed).permutation(X.shape[0])[:_MOST_CENTRES]
        self.centres, n = X[np.sort(rows)], len(rows)
        self.params = resolve(self.params, X)
        if self.params.get("gamma") == AUTO:
            distances = self.kernel.distances(self.centres)
            assert distances is not None
            self.params = self.params | {"gamma": gamma_anchor(distances).unit}
        K = self.kernel.gram(self.centres, self.centres, self.params)
        if not np.isfinite(K).all():
            raise FitFailed("the values of reduce.kernel overflow. Lower reduce.degree")
        means = K.mean(axis=0)
        K -= means + means[:, None] - means.mean()
        values, vectors = linalg.eigh(K, subset_by_index=(max(n - self.k, 0), n - 1))
        is_real = values > _ROUNDING * max(values[-1], 0)
        vectors = (vectors[:, is_real] / np.sqrt(values[is_real]))[:, ::-1]
        if not is_real.any():  # all rows are alike, and a model still needs a feature
            vectors = np.zeros((n, 1))
        # A sign is arbitrary, so it is fixed. Vectors that sum to 0 centre each new row's values.
        vectors = vectors * np.sign(vectors[abs(vectors).argmax(axis=0), range(vectors.shape[1])])
        self.coefficients = np.ascontiguousarray(vectors - vectors.mean(axis=0))
        self.means = means @ self.coefficients
        return self.transform(X)

    def transform(self, X: Features) -> Features:
        return self.kernel.expand(X, self.centres, self.coefficients, self.params) - self.means

    def outputs(self, inputs: Sequence[Column]) -> list[Column]:
        return [Column(f"component {k + 1}") for k in range(len(self.means))]


@dataclass(frozen=True)
class KernelReduction(Reduction):
    kernel: Kernel

    @property
    def settings(self) -> dict[str, Any]:
        return super().settings | {"reduce.kernel": self.kernel.name}

    def steps(self, params: Params, seed: int) -> list[Step]:
        # Of a default grid it takes one value: for poly, coef0=1 and degree=3.
        usual = {name: values[-1] for name, values in self.kernel.grid.items()}
        usual |= {"degree": 3} if "degree" in usual else {}
        own = {name: params.get(f"reduce.{name}", value) for name, value in usual.items()}
        return [KernelComponents(self.kernel, own, params["reduce.k"], seed)]
