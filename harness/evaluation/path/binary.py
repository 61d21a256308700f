"""One binary problem along C or ν: by warm starts where they are safe, else by LIBSVM."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn import config_context

from harness.arrays import Bools, Floats, Ints, Params
from harness.kernels.kernel import Kernel
from harness.learners.learner import Training
from harness.learners.libsvm import solutions
from harness.learners.multiclass import Problem
from harness.learners.soft_margin import CSvm, SoftMargin
from harness.solvers.chunked import ChunkedMatrix
from harness.solvers.paths import DenseMatrix, Path, c_path, nu_path

# In tolerances. With less `Path.signal` than this, a warm start was seen to change predictions.
LEAST_RHO = 30
LEAST_RANGE = 100


def path_order(params: Params) -> float:
    """From the widest margin to the narrowest."""
    return float(params["C"] if "C" in params else -params["nu"])


@dataclass(frozen=True, eq=False)
class BinaryProblem:
    learner: SoftMargin
    kernel: Kernel
    training: Training
    problem: Problem
    only_signs_count: bool  # a nearly constant f then gives the same votes by any route

    @cached_property
    def rows(self) -> Ints:
        """All rows where possible, so that one-vs-all's problems share a matrix."""
        if self.problem.negative is None and isinstance(self.learner, CSvm):
            return np.arange(len(self.training.y))
        return np.concatenate(self.problem.sides(self.training.y))

    @cached_property
    def _limits(self) -> Floats:
        """Each row's label times its weight."""
        negative, positive = self.learner.weights(self.training, self.problem)
        limits = np.where(self.training.y[self.rows] == self.problem.positive, positive, -negative)
        weights = self.training.weights_of(self.rows)
        return limits if weights is None else limits * weights

    def warm_started(
        self, matrix: DenseMatrix | ChunkedMatrix, candidates: list[Params]
    ) -> tuple[Path, Bools]:
        """Also says which points are left open, for LIBSVM to settle.

        `candidates` differ only in C or ν, and are in `path_order`.
        """
        limits, stop = self._limits, self.learner.stop(self.training)
        by_nu = "nu" in candidates[0]
        values = np.array([params["nu" if by_nu else "C"] for params in candidates])
        least = stop.tol * (LEAST_RHO if by_nu else 0 if self.only_signs_count else LEAST_RANGE)
        if not self.kernel.positive_semidefinite:  # which optimum is found depends on the route
            path, least = Path(len(values), len(limits)), np.inf
        elif by_nu:
            path = nu_path(matrix, limits, values, stop, least)
        else:
            path = c_path(matrix, limits, values, stop)
        if self.learner.options.class_weight or self.training.row_weights is not None:
            # With every support vector bounded, b is free within a range. LIBSVM takes its middle,
            # or its end where the weights leave a rounding error in some α.
            shares = path.beta / (values[:, None] * limits)
            path.signal[~((shares > 1e-9) & (shares < 1 - 1e-9)).any(axis=1)] = 0.0
        return path, ~(path.signal >= least)

    def settle(
        self, matrix: DenseMatrix | ChunkedMatrix, params: Params, path: Path, k: int
    ) -> None:
        """Solves point k by LIBSVM. A failure leaves it not finite."""
        native = None
        if isinstance(matrix, DenseMatrix):
            data = matrix.K
        elif native := self.kernel.libsvm_arguments(params):
            data = self.training.X[self.rows]
        else:
            data = matrix.among(np.arange(len(self.rows)))
        arguments = (native or {"kernel": "precomputed"}) | self.learner.libsvm_options(
            self.training
        )
        estimator = self.learner.estimator(self.training, params, **arguments)
        self.learner.weigh_sides(estimator, self.training, self.problem)
        try:
            # The input checks would cost more than many of these fits.
            with config_context(assume_finite=True, skip_parameter_validation=True):
                estimator.fit(data, self._limits > 0, self.training.weights_of(self.rows))
        except ValueError:  # scikit-learn's word for a solution that is not finite
            path.b[k] = np.nan
            return
        ((support, beta, path.b[k]),) = solutions(estimator)
        path.beta[k], path.converged[k] = 0.0, not estimator.fit_status_
        path.beta[k, support] = beta
