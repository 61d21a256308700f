"""A fitted SVM: one binary machine per problem, and the rule that combines them."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse

from harness.arrays import Features, Floats, Ints, Params
from harness.kernels.kernel import Kernel
from harness.kernels.vectors import Mapped
from harness.learners.platt import Sigmoids
from harness.learners.svm.multiclass import REGRESSION, Problem, strategy_named
from harness.scoring.decision import Decision

_DENSE_SHARE = 0.05  # of coefficients that are not zero, from which a dense product is the faster


@dataclass(frozen=True, eq=False)
class Machine:
    """f(x) = Σ beta_i k(x_i, x) + b over the support vectors, where beta_i = y_i α_i."""

    problem: Problem
    support: Ints  # positions among the training rows
    beta: Floats
    b: float
    bounds: tuple[float, float]  # the upper bound on α for a negative and for a positive row
    is_constant: bool = False  # w is 0, so the sum holds only rounding and f is b
    row_weights: Floats | None = None  # of the support vectors; they multiply the bounds

    def effective_beta(self) -> Floats:
        return 0.0 * self.beta if self.is_constant else self.beta

    def bounded(self) -> Ints:
        weights = 1.0 if self.row_weights is None else self.row_weights
        limit = np.where(self.beta < 0, *self.bounds) * weights
        return self.support[abs(self.beta) >= limit * (1 - 1e-9)]


@dataclass(eq=False)
class Solved:
    """What a solver found. See `SvmModel` for the fields."""

    machines: list[Machine] = field(default_factory=list)
    converged: bool = True
    weights: Floats | None = None
    sigmoids: Sigmoids | None = None

    def add(
        self,
        problem: Problem,
        rows: Ints,
        beta: Floats,
        b: float,
        bounds: tuple[float, float],
        converged: bool,
        is_constant: bool = False,
    ) -> None:
        support, beta = rows[beta != 0], beta[beta != 0]
        self.machines.append(Machine(problem, support, beta, float(b), bounds, bool(is_constant)))
        self.converged &= bool(converged)

    def shift_back(self, centred: Floats, centre: Floats) -> None:
        """Makes linear machines that were fitted on centred rows take the rows as given."""
        self.weights = np.column_stack(
            [each.effective_beta() @ centred[each.support] for each in self.machines]
        )
        shifts = (centre @ self.weights).tolist()
        self.machines = [replace(m, b=m.b - s) for m, s in zip(self.machines, shifts, strict=True)]


@dataclass(eq=False)
class SvmModel:
    kernel: Kernel
    params: Params
    strategy: str
    n_classes: int
    machines: list[Machine]
    support: Ints  # training rows that support any machine, ascending
    support_vectors: Features
    converged: bool
    max_iter: int
    estimators: list[Any] = field(default_factory=list)  # always empty; saved models have the field
    sigmoids: Sigmoids | None = None
    weights: Floats | None = None  # w, as (features, problems), where it was found directly

    def decide(self, X: Features) -> Decision:
        return self.decide_by(self.values(X))

    def decide_by(self, values: Floats) -> Decision:
        if self.sigmoids is not None:
            values = self.sigmoids.log_odds(values)
        return strategy_named(self.strategy).decide(values, self.n_classes)

    def values(self, X: Features) -> Floats:
        """Decision values, (rows, problems)."""
        if self.weights is not None:
            return np.asarray(X @ self.weights + [machine.b for machine in self.machines])
        coefficients = self.coefficients()
        if coefficients.nnz > _DENSE_SHARE * math.prod(coefficients.shape):
            coefficients = coefficients.toarray()
        sums = self.kernel.expand(X, self.support_vectors, coefficients, self.params)
        return np.asarray(sums + [machine.b for machine in self.machines])

    def size(self) -> dict[str, float]:
        bounded = np.unique(np.concatenate([machine.bounded() for machine in self.machines]))
        return {
            "n_support": len(self.support),
            "n_bounded": len(bounded),
            "n_models": len(self.machines),
            "max_iter": self.max_iter,
        }

    def mapped_weights(self) -> Floats | None:
        """w as (features, problems), where the kernel has an explicit map."""
        if self.weights is not None or not isinstance(self.kernel, Mapped):
            return self.weights
        weights = (self.coefficients().T @ self.kernel.features(self.support_vectors)).T
        return np.asarray(weights.toarray() if sparse.issparse(weights) else weights)

    def squared_norm(self, position: int) -> float:
        """‖w‖² of one machine. With an indefinite kernel it can be negative."""
        if self.weights is not None:
            return float(self.weights[:, position] @ self.weights[:, position])
        machine = self.machines[position]
        centres = self.support_vectors[np.searchsorted(self.support, machine.support)]
        beta = machine.effective_beta()
        return float(beta @ self.kernel.expand(centres, centres, beta, self.params))

    def geometry(self) -> dict[str, float]:
        """The narrowest margin 1/‖w‖ among the machines, where each has one."""
        if self.strategy == REGRESSION:
            return {}
        norms = [self.squared_norm(position) for position in range(len(self.machines))]
        return {"margin": max(norms) ** -0.5} if min(norms) > 0 else {}

    def coefficients(self) -> Any:
        """Sparse (support vectors, problems)."""
        rows = [np.searchsorted(self.support, machine.support) for machine in self.machines]
        starts = np.cumsum([0, *map(len, rows)])
        beta = np.concatenate([machine.effective_beta() for machine in self.machines])
        shape = (len(self.support), len(self.machines))
        return sparse.csc_array((beta, np.concatenate(rows), starts), shape=shape)
