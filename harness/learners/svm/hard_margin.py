"""The hard margin: no slack, and so no solution unless the classes are separable."""

import math
from dataclasses import dataclass

from scipy import sparse

from harness.arrays import Floats, Params
from harness.data.dataset import Dataset
from harness.errors import InputError
from harness.grids import Grid
from harness.kernels.kernel import Kernel
from harness.kernels.vectors import Linear
from harness.learners.svm.base import Svm
from harness.learners.svm.machines import Solved
from harness.learners.svm.multiclass import Problem
from harness.learners.training import Training


@dataclass(frozen=True)
class HardSvm(Svm):
    """LIBSVM has no hard margin, and a huge C magnifies its single precision. So ours solves it."""

    def penalty_grid(self, kernel: Kernel) -> Grid:
        return {}

    def bounds(
        self, training: Training, params: Params, problem: Problem, beta: Floats
    ) -> tuple[float, float]:
        return math.inf, math.inf

    def needs_solver(self) -> bool:
        return self.solver != "primal"

    def require_suitable(self, dataset: Dataset, n_train: int, memory: int) -> None:
        for kernel in self.kernels:
            if not kernel.positive_semidefinite:
                raise InputError(
                    f"learner=hard_svm needs a positive semi-definite kernel, and {kernel.name} is "
                    "not: it has no feature space to separate in. Use learner=c_svm."
                )

    def solve_dual(self, training: Training, params: Params) -> Solved:
        from harness.learners.svm.matrices import Matrices
        from harness.solvers.separation import hard_margin

        kernel, solved, X, centre = self.kernel_of(params), Solved(), training.X, None
        # Centred, so that distance from the origin does not pass for a narrow margin.
        if isinstance(kernel, Linear) and not sparse.issparse(X):
            centre = X.mean(axis=0)
            X = X - centre
        for problem in self.strategy.problems(len(training.classes)):
            rows, labels = problem.labelled(training.y)
            matrix = Matrices(kernel, X[rows], training.memory).at(params)
            if (found := hard_margin(matrix, labels, self.stop(training))) is None:
                raise self.inseparable(training, problem)
            beta, b, converged = found
            solved.add(problem, rows, beta, b, (math.inf, math.inf), converged)
        if centre is not None:
            solved.shift_back(X, centre)
        return solved
