"""What the C-SVM, the ν-SVM and regression share: the routes to a solver."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from harness.arrays import Features, Floats, Ints, Params
from harness.axes import Ladder
from harness.data.dataset import Dataset
from harness.kernels.kernel import Kernel
from harness.kernels.vectors import Linear, Rbf
from harness.learners.svm.base import Svm
from harness.learners.svm.libsvm import fitted, libsvm_options, require_room_for_gram, solutions
from harness.learners.svm.machines import Machine, Solved
from harness.learners.svm.multiclass import Problem
from harness.learners.training import Training
from harness.solvers.formulations import Dual

# One fit is cheap beside a search, and this near the optimum its support vectors seldom depend on
# the solver's route.
_REFIT_LEEWAY = 0.1


@dataclass(frozen=True)
class SoftMargin(Svm):
    """Our solver fits it. LIBSVM does for `search=libsvm`, and for an indefinite kernel."""

    c_per_row: bool

    own_ladders: ClassVar[Mapping[str, Ladder]] = {}  # in place of the kernel's

    @abstractmethod
    def dual(self, training: Training, problem: Problem, rows: Ints, params: Params) -> Dual:
        """For our solver. Of `params` it may read only the `width`."""

    def bound(self, params: Params) -> float:
        """The C of its `dual`."""
        return float(params["C"])

    def width(self, params: Params) -> float | None:
        """Of a regression's tube."""
        return None

    def rows(self, training: Training, problem: Problem) -> Ints:
        """Of its `dual`. In their own order where possible, so that problems share a matrix."""
        if problem.negative is None:
            return np.arange(len(training.y))
        return np.concatenate(problem.sides(training.y))

    @abstractmethod
    def estimator(self, training: Training, params: Params, **arguments: Any) -> Any:
        """For LIBSVM: an unfitted estimator of scikit-learn's."""

    def weigh_sides(self, estimator: Any, training: Training, problem: Problem) -> None:
        """Readies an estimator for the labels of one binary problem."""

    def needs_solver(self) -> bool:
        return self.search == "path" and self.solver != "primal"

    def require_suitable(self, dataset: Dataset, n_train: int, memory: int) -> None:
        kernels = [each for each in self.kernels if self._takes_libsvm(each)]
        require_room_for_gram(kernels, dataset.name, n_train, memory)

    def solve_dual(self, training: Training, params: Params) -> Solved:
        kernel = self.kernel_of(params)
        if (centre := far_centre(kernel, training.X)) is not None:
            training = replace(training, X=training.X - centre)
        solve = self._by_libsvm if self._takes_libsvm(kernel) else self._by_our_solver
        solved = solve(training, params)
        if centre is not None and isinstance(kernel, Linear):
            solved.shift_back(training.X, centre)
        return solved

    def ladders(self, kernel: Kernel) -> Mapping[str, Ladder]:
        own = {**kernel.ladders, **self.own_ladders}
        return own | {"C": replace(own["C"], is_relative=self.c_per_row)}

    def _divisor(self, training: Training) -> int:
        return len(training.y) if self.c_per_row else 1

    def _takes_libsvm(self, kernel: Kernel) -> bool:
        return self.search != "path" or not kernel.positive_semidefinite

    def _by_our_solver(self, training: Training, params: Params) -> Solved:
        from harness.learners.svm.solutions import (
            solve_runs,
        )  # late, so that planning needs no numba

        kernel, solved = self.kernel_of(params), Solved()
        stop = self.stop(training)._replace(leeway=_REFIT_LEEWAY)
        for found in solve_runs(self, kernel, training, [[params]], stop):
            bounds = self.bounds(training, params, found.problem, found.beta[0])
            solved.add(
                found.problem,
                found.rows,
                found.beta[0],
                found.b[0],
                bounds,
                found.converged[0],
                found.is_constant[0],
            )
        return solved

    def _by_libsvm(self, training: Training, params: Params) -> Solved:
        kernel, X, y = self.kernel_of(params), training.X, training.y
        native = kernel.libsvm_arguments(params)
        data = X if native else kernel.gram(X, X, params)
        options = libsvm_options(self.stop(training), training.memory)
        if not native:  # it would only hold copies of the matrix's rows
            options["cache_size"] /= 4
        problems = self.strategy.problems(len(training.classes))
        # LIBSVM trains all duels of one-vs-one in a single call.
        calls = [(y, problems)]
        if training.classes and not self.strategy.one_vs_one:
            calls = [(y == problem.positive, [problem]) for problem in problems]

        solved = Solved()
        for labels, own in calls:
            arguments = (native or {"kernel": "precomputed"}) | options
            estimator = self.estimator(training, params, **arguments)
            if not self.strategy.one_vs_one:
                self.weigh_sides(estimator, training, own[0])
            fitted(estimator, data, labels, training.row_weights)
            solved.converged &= not estimator.fit_status_
            for problem, (rows, beta, b) in zip(own, solutions(estimator), strict=True):
                bounds = self.bounds(training, params, problem, beta)
                solved.machines.append(Machine(problem, rows, beta, b, bounds))
        return solved


def far_centre(kernel: Kernel, X: Features) -> Floats | None:
    """The rows' mean, if it is so far out that inner products would lose their digits.

    Only for the kernels that are computed that way, and whose model a shift leaves the same.
    """
    if sparse.issparse(X) or not isinstance(kernel, Linear | Rbf):
        return None
    centre: Floats = X.mean(axis=0)
    return centre if centre @ centre > 100 * X.var(axis=0).sum() else None
