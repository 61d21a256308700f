"""The one-class SVM (Schölkopf et al. 2001). No label can tune it, so gamma follows a rule."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logsumexp
from sklearn.svm import OneClassSVM

from harness.arrays import Features, Floats, Ints, Params
from harness.axes import Axis, axes_of
from harness.errors import FitFailed, InputError
from harness.grids import AUTO, Grid
from harness.kernels.kernel import Kernel, resolve, row_blocks
from harness.kernels.vectors import Decaying, Rbf
from harness.learners.svm.multiclass import REGRESSION, Problem
from harness.learners.svm.soft_margin import SoftMargin
from harness.learners.training import Training
from harness.preprocessing.ranks import BesideRanks
from harness.preprocessing.step import Step
from harness.scoring.decision import Decision
from harness.solvers.formulations import Dual, one_class

# The rule: at the mean distance to the tenth neighbour, the kernel has fallen to exp(−4).
_NEIGHBOUR, _DECAY = 10, 4.0
_MEASURED_ROWS = 1000


@dataclass(eq=False)
class OneClassModel:
    """A row lies inside the SVM's own boundary where Σ beta_i k(x_i, x) ≥ rho."""

    kernel: Kernel
    params: Params
    kernel_params: Params  # as `params`, but with the rule's gamma in place of auto
    support: Ints  # positions among the training rows
    support_vectors: Features
    beta: Floats
    rho: float
    n_bounded: int
    converged: bool

    def decide(self, X: Features) -> Decision:
        kernel, centres, params = self.kernel, self.support_vectors, self.kernel_params
        if not isinstance(kernel, Decaying):
            return Decision.of_novelty(1 - kernel.expand(X, centres, self.beta, params) / self.rho)
        # The sum itself is 0 for every far row. Its logarithm still ranks them.
        scores, shares = np.empty(X.shape[0]), np.log(self.beta / self.rho)
        for rows in row_blocks(X.shape[0], len(self.beta)):
            exponents = shares - params["gamma"] * kernel.base(X[rows], centres, params)
            scores[rows] = -logsumexp(exponents, axis=1)
        return Decision.of_novelty(scores)

    def size(self) -> dict[str, float]:
        return {"n_support": len(self.beta), "n_bounded": self.n_bounded}


@dataclass(frozen=True)
class OneClassSvm(SoftMargin):
    parameters = ("nu",)

    def __post_init__(self) -> None:
        if self.grid["nu"] in ([AUTO], [1.0]):
            raise InputError("For the one-class SVM, nu must be a number above 0 and below 1.")

    @property
    def strategy_name(self) -> str:
        return REGRESSION  # it too has one machine

    @property
    def _follows_rule(self) -> bool:
        return self.kernels[0].grid.get("gamma") == [AUTO]

    def penalty_grid(self, kernel: Kernel) -> Grid:
        return self.grid

    def axes(self) -> list[list[Axis]]:
        if not self._follows_rule:
            return super().axes()
        return [[*axes_of(self.grid, "model"), *axes_of(self.kernels[0].grid, "kernel")]]

    def last_steps(self, params: Params) -> list[Step]:
        """A gamma that the user gives is for the columns alone, as in other tools."""
        return [BesideRanks()] if self._follows_rule else super().last_steps(params)

    def bound(self, params: Params) -> float:
        return 1.0

    def width(self, params: Params) -> float:
        return float(params["nu"])

    def dual(self, training: Training, problem: Problem, rows: Ints, params: Params) -> Dual:
        return one_class(training.weights, params["nu"])

    def estimator(self, training: Training, params: Params, **arguments: Any) -> Any:
        return OneClassSVM(nu=params["nu"], **arguments)

    def bounds(
        self, training: Training, params: Params, problem: Problem, beta: Floats
    ) -> tuple[float, float]:
        return 1.0, 1.0

    def with_gamma(self, training: Training, params: Params) -> Params:
        """With the rule's value for these rows in place of auto."""
        if params.get("gamma") != AUTO:
            return params
        return params | {"gamma": gamma_by_rule(self.kernels[0], training.X)}

    def fit(self, training: Training, params: Params) -> OneClassModel:  # type: ignore[override]
        (kernel,), X, params = self.kernels, training.X, resolve(params, training.X)
        own = self.with_gamma(training, params)
        solved = self.solve(training, own)
        (found,) = solved.machines
        if not found.b < 0:
            raise FitFailed(f"the {kernel.name} kernel does not part these rows from the origin")
        n_bounded = np.count_nonzero(found.beta >= training.weights[found.support] * (1 - 1e-9))
        return OneClassModel(
            kernel,
            params,
            own,
            found.support,
            X[found.support],
            found.beta,
            -found.b,
            int(n_bounded),
            solved.converged,
        )


def gamma_by_rule(kernel: Kernel, X: Features) -> float:
    """A row's copies are not its neighbours, or many copies would leave the kernel no width."""
    some, reaches = X[:: math.ceil(X.shape[0] / _MEASURED_ROWS)], []
    for rows in row_blocks(some.shape[0], X.shape[0]):
        bases = kernel.base(some[rows], X, {})
        bases[bases <= 1e-7 * bases.mean()] = np.inf  # rounding leaves copies a little apart
        nearest = np.partition(bases, min(_NEIGHBOUR, X.shape[0]) - 1, axis=1)[:, :_NEIGHBOUR]
        reaches.append(nearest.max(axis=1, where=np.isfinite(nearest), initial=0.0))
    power = 2 if isinstance(kernel, Rbf) else 1  # its base is a squared distance
    return _DECAY / (float(np.mean(np.concatenate(reaches) ** (1 / power)) ** power) or 1.0)
