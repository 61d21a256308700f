"""One binary problem along C or ν: by warm starts where they are safe, else by LIBSVM."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn import config_context

from harness.arrays import Bools, Floats, Ints, Params
from harness.evaluation.path.degenerate import is_nearly_constant, is_nearly_diagonal
from harness.kernels.kernel import Kernel
from harness.learners.learner import Training
from harness.learners.libsvm import solutions
from harness.learners.multiclass import Problem
from harness.learners.soft_margin import NuSvm, SoftMargin
from harness.solvers.nu_paths import nu_path
from harness.solvers.paths import DenseMatrix, Matrix, Path, c_path

# In tolerances. Where f varies by less, a warm start was seen to change the rows' ranking.
LEAST_RANGE = 100


def path_order(params: Params) -> float:
    """From the widest margin to the narrowest."""
    return float(params["C"] if "C" in params else -params["nu"])


@dataclass(eq=False)
class BinaryProblem:
    learner: SoftMargin
    kernel: Kernel
    training: Training
    problem: Problem
    only_signs_count: bool  # a nearly constant f then gives the same votes by any route
    breaks_a_tie: bool  # it decides between the largest classes, for rows that are far from all
    _latest: tuple[Floats, Path] | None = None  # ν's path at the kernel values before

    @cached_property
    def rows(self) -> Ints:
        """All rows where possible, so that one-vs-all's problems share a matrix."""
        if self.problem.negative is None and not isinstance(self.learner, NuSvm):
            return np.arange(len(self.training.y))
        return np.concatenate(self.problem.sides(self.training.y))

    @cached_property
    def _limits(self) -> Floats:
        """Each row's label times its weight."""
        negative, positive = self.learner.weights(self.training, self.problem)
        limits = np.where(self.training.y[self.rows] == self.problem.positive, positive, -negative)
        weights = self.training.weights_of(self.rows)
        return limits if weights is None else limits * weights

    def warm_started(self, matrix: Matrix, values: Floats) -> tuple[Path, Bools]:
        """At these values of C or ν, in `path_order`. Also says which it leaves to `settle`."""
        limits, stop = self._limits, self.learner.stop(self.training)
        if self._turns_on_the_route(matrix):
            return Path(len(values), len(limits)), np.ones(len(values), dtype=bool)
        if isinstance(self.learner, NuSvm):
            neighbour = self._latest[1] if self._latest and self._latest[0] is values else None
            self._latest = values, nu_path(matrix, limits, values, stop, neighbour)
            return self._latest[1], np.zeros(len(values), dtype=bool)
        path = c_path(matrix, limits, values, stop)
        if self.only_signs_count:
            return path, np.zeros(len(values), dtype=bool)
        is_open = ~(path.signal >= LEAST_RANGE * stop.tol)
        if self.learner.options.class_weight or self.training.row_weights is not None:
            # With every support vector bounded, b is free within a range. LIBSVM takes its middle,
            # or its end where the weights leave a rounding error in some α.
            shares = path.beta / (values[:, None] * limits)
            is_open |= ~((shares > 1e-9) & (shares < 1 - 1e-9)).any(axis=1)
        return path, is_open

    def settle(self, matrix: Matrix, candidates: list[Params], path: Path, is_open: Bools) -> None:
        """Solves the open points just as their refits would. A failure leaves one not finite."""
        same_as = None
        for k in np.flatnonzero(is_open).tolist():
            if same_as is not None:
                path.beta[k], path.b[k] = path.beta[same_as], path.b[same_as]
                continue
            params = candidates[k]
            self._by_libsvm(matrix, params, path, k)
            if isinstance(self.learner, NuSvm):
                self._mend_narrow_margin(self.learner, matrix, params["nu"], path, k)
            elif path.converged[k] and 0 < (path.beta[k] / self._limits).max() < 0.6 * params["C"]:
                same_as = k  # LIBSVM stayed clear of the bounds, so a larger C takes the same route

    def _turns_on_the_route(self, matrix: Matrix) -> bool:
        if not self.kernel.positive_semidefinite:  # there are several optima
            return True
        if not isinstance(matrix, DenseMatrix):
            return False
        if self.breaks_a_tie and is_nearly_diagonal(matrix.K):
            return True
        return not isinstance(self.learner, NuSvm) and is_nearly_constant(matrix.K)

    def _by_libsvm(self, matrix: Matrix, params: Params, path: Path, k: int) -> None:
        native = None
        if isinstance(matrix, DenseMatrix):
            data = matrix.K
        elif native := self.kernel.libsvm_arguments(params):
            data = self.training.X[self.rows]
        else:
            data = matrix.among(np.arange(len(self.rows)))
        options = self.learner.libsvm_options(self.training)
        arguments = (native or {"kernel": "precomputed"}) | options
        estimator = self.learner.estimator(self.training, params, **arguments)
        self.learner.weigh_sides(estimator, self.training, self.problem)
        path.beta[k] = 0.0
        try:
            # The input checks would cost more than many of these fits.
            with config_context(assume_finite=True, skip_parameter_validation=True):
                estimator.fit(data, self._limits > 0, self.training.weights_of(self.rows))
        except ValueError:  # scikit-learn's word for a solution that is not finite
            path.b[k] = np.nan
            return
        ((support, beta, path.b[k]),) = solutions(estimator)
        path.beta[k, support], path.converged[k] = beta, not estimator.fit_status_

    def _mend_narrow_margin(
        self, learner: NuSvm, matrix: Matrix, nu: float, path: Path, k: int
    ) -> None:
        if not learner.has_wide_margin(nu, len(self.rows), path.beta[k] @ self._limits):
            ours = nu_path(matrix, self._limits, np.array([nu]), learner.stop(self.training))
            path.beta[k], path.b[k] = ours.beta[0], ours.b[0]
            path.converged[k], path.feasible[k] = ours.converged[0], ours.feasible[0]
