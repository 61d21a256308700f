"""The kernels on feature vectors. `loops` is imported late, so that planning needs no numba."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from harness.arrays import Features, Floats, Params
from harness.axes import Ladder, powers_of_two
from harness.errors import FitFailed
from harness.kernels.kernel import Kernel
from harness.kernels.pairwise import l1_distances, products, squared_distances, squared_norms


class _OfProducts(Kernel):
    base_is_a_sum = True

    def terms(self, a: Floats, b: Floats) -> Floats:
        return a * b

    def base(self, A: Features, B: Features, params: Params) -> Floats:
        return products(A, B)


class Decaying(Kernel):
    """exp(−gamma · base)"""

    parameters = ("gamma",)
    ladders: ClassVar = {
        "C": powers_of_two(-9, -1, 9, 15),
        "gamma": powers_of_two(-15, -5, 1, 15, relative=True),
    }

    def distances(self, X: Features) -> Floats:
        return self.base(X, X, {})

    def apply(self, base: Floats, params: Params, out: Floats) -> Floats:
        from harness.kernels.loops import decay

        decay(base, params["gamma"], out)
        return out

    def reapply(self, base: Floats, params: Params, out: Floats, earlier: Params) -> Floats:
        from harness.kernels.loops import fourth_power

        if params["gamma"] != 4 * earlier["gamma"]:
            return self.apply(base, params, out)
        fourth_power(out)
        return out


class Mapped(Kernel):
    """The inner product after a feature map that is small enough to write down."""

    @abstractmethod
    def features(self, X: Features) -> Features: ...

    def base(self, A: Features, B: Features, params: Params) -> Floats:
        return products(self.features(A), self.features(B))


class Linear(Mapped):
    """⟨x, z⟩"""

    base_is_a_sum = True

    def terms(self, a: Floats, b: Floats) -> Floats:
        return a * b

    def features(self, X: Features) -> Features:
        return X

    def libsvm_arguments(self, params: Params) -> dict[str, Any]:
        return {"kernel": "linear"}


class Squares(Mapped):
    """⟨x∘x, z∘z⟩"""

    def features(self, X: Features) -> Features:
        return X.multiply(X) if sparse.issparse(X) else X * X


class Paraboloid(Mapped):
    """⟨x, z⟩ + ‖x‖²‖z‖²"""

    def features(self, X: Features) -> Features:
        parts = [X, squared_norms(X)[:, None]]
        return sparse.hstack(parts, format="csr") if sparse.issparse(X) else np.hstack(parts)


class Poly(_OfProducts):
    """(gamma · ⟨x, z⟩ + coef0) ^ degree"""

    parameters: ClassVar[tuple[str, ...]] = ("degree", "gamma", "coef0")
    ladders: ClassVar = {
        "C": powers_of_two(-15, -3, 5, 15),
        "degree": Ladder((2, 3, 4, 5, 6), 2, 3),
    }

    @property
    def positive_semidefinite(self) -> bool:
        return all(coef0 >= 0 for coef0 in self.grid["coef0"])

    def libsvm_arguments(self, params: Params) -> dict[str, Any]:
        return {"kernel": "poly", **{key: params[key] for key in self.parameters}}

    def apply(self, base: Floats, params: Params, out: Floats) -> Floats:
        from harness.kernels.loops import polynomial

        terms = self.libsvm_arguments(params)
        polynomial(base, terms["gamma"], terms["coef0"], terms["degree"], out)
        return out

    def require_representable(self, X: Features, params: Params) -> None:
        terms = self.libsvm_arguments(params)
        largest = terms["gamma"] * squared_norms(X).max() + abs(terms["coef0"])
        if largest > float(np.finfo(np.float32).max) ** (1 / terms["degree"]):
            raise FitFailed(
                f"kernel values reach 1e{terms['degree'] * np.log10(largest):.0f}, beyond "
                "LIBSVM's range. Scale the features, or lower kernel.gamma or kernel.degree"
            )


class Quadratic(Poly):
    """(⟨x, z⟩ + coef0)²"""

    parameters = ("coef0",)

    def libsvm_arguments(self, params: Params) -> dict[str, Any]:
        return {"kernel": "poly", "degree": 2, "gamma": 1.0, "coef0": params["coef0"]}


class Sigmoid(_OfProducts):
    """tanh(gamma · ⟨x, z⟩ + coef0)"""

    parameters = ("gamma", "coef0")
    ladders: ClassVar = {
        "C": powers_of_two(-9, -1, 7, 15),
        "gamma": powers_of_two(-11, -3, 3, 7, relative=True),
    }

    def distances(self, X: Features) -> Floats:
        return squared_distances(X, X)

    @property
    def positive_semidefinite(self) -> bool:
        return False

    def apply(self, base: Floats, params: Params, out: Floats) -> Floats:
        np.multiply(base, params["gamma"], out=out)
        out += params["coef0"]
        return np.tanh(out, out=out)

    def libsvm_arguments(self, params: Params) -> dict[str, Any]:
        return {"kernel": "sigmoid", "gamma": params["gamma"], "coef0": params["coef0"]}


class Rbf(Decaying):
    """exp(−gamma · ‖x − z‖²)"""

    ladders: ClassVar = {
        "C": powers_of_two(-9, -1, 9, 15),
        "gamma": powers_of_two(-15, -5, 3, 15, relative=True),
    }
    base_is_a_sum = True

    def terms(self, a: Floats, b: Floats) -> Floats:
        return np.square(a - b)

    def base(self, A: Features, B: Features, params: Params) -> Floats:
        return squared_distances(A, B)

    def libsvm_arguments(self, params: Params) -> dict[str, Any]:
        return {"kernel": "rbf", "gamma": params["gamma"]}


class Laplace(Decaying):
    """exp(−gamma · ‖x − z‖₂), as in kernlab."""

    def base(self, A: Features, B: Features, params: Params) -> Floats:
        distances = squared_distances(A, B)
        return np.sqrt(distances, out=distances)


class LaplaceL1(Decaying):
    """exp(−gamma · ‖x − z‖₁), as in scikit-learn."""

    base_is_a_sum = takes_l1 = True

    def terms(self, a: Floats, b: Floats) -> Floats:
        return abs(a - b)

    def base(self, A: Features, B: Features, params: Params) -> Floats:
        return l1_distances(A, B)
