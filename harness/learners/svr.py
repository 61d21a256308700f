"""ε-SVR and ν-SVR. The target is standardised, so C and ε mean the same for any data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.svm import SVR, NuSVR

from harness.arrays import Floats, Params
from harness.data.dataset import Dataset
from harness.grids import Grid
from harness.kernels.kernel import Kernel
from harness.kernels.vectors import Linear
from harness.learners.learner import Training
from harness.learners.libsvm import fitted, libsvm_options, require_room_for_gram
from harness.learners.machines import Solved
from harness.learners.multiclass import REGRESSION, Problem
from harness.learners.soft_margin import far_centre
from harness.learners.svm import Svm

_WARM_UP = 4.0 ** np.arange(-2, 8)  # values of C that lead up to a single large one


@dataclass(frozen=True)
class Svr(Svm):
    """Its grid holds C, and either epsilon or nu."""

    @property
    def strategy_name(self) -> str:
        return REGRESSION

    @property
    def solver(self) -> None:
        return None

    def penalty_grid(self, kernel: Kernel) -> Grid:
        return {key: self.options.grids.get(key) or values for key, values in self.grid.items()}

    def model_settings(self) -> dict[str, Any]:
        return super().model_settings() | {"c_per_row": self.options.c_per_row}

    def needs_solver(self) -> bool:
        return self.options.search == "path"

    def require_suitable(self, dataset: Dataset, n_train: int, memory: int) -> None:
        kernels = [each for each in self.options.kernels if not self.has_path(each)]
        require_room_for_gram(kernels, dataset.name, n_train, memory)

    def has_path(self, kernel: Kernel) -> bool:
        """With an indefinite kernel, which optimum is found depends on the route."""
        return self.needs_solver() and kernel.positive_semidefinite

    def row_limits(self, training: Training) -> Floats:
        """What multiplies C for each row."""
        weights = np.ones(len(training.y)) if training.row_weights is None else training.row_weights
        return weights / (len(weights) if self.options.c_per_row else 1)

    def bounds(
        self, training: Training, params: Params, problem: Problem, beta: Floats
    ) -> tuple[float, float]:
        C = params["C"] / (len(training.y) if self.options.c_per_row else 1)
        return C, C

    def solve_dual(self, training: Training, params: Params) -> Solved:
        kernel, X, solved = self.kernel_of(params), training.X, Solved()
        if (centre := far_centre(kernel, X)) is not None:
            X = X - centre
        solve = self._by_path if self.has_path(kernel) else self._by_libsvm
        beta, b, converged = solve(kernel, X, training, params)
        bounds = self.bounds(training, params, Problem(None, 0), beta)
        solved.add(Problem(None, 0), np.arange(len(beta)), beta, b, bounds, converged)
        if centre is not None and isinstance(kernel, Linear):
            solved.shift_back(X, centre)
        return solved

    def _by_path(
        self, kernel: Kernel, X: Any, training: Training, params: Params
    ) -> tuple[Floats, float, bool]:
        """At a large C, one fit by LIBSVM can take longer than the whole search."""
        from harness.learners.matrices import Matrices
        from harness.solvers.tubes import tube_path

        limits = self.row_limits(training)
        points = [params | {"C": C} for C in (*_WARM_UP[params["C"] > _WARM_UP], params["C"])]
        matrix = Matrices(kernel, X, training.memory, copies=2).at(params)
        path = tube_path(matrix, training.y, limits, points, self.stop(training))
        return path.beta[-1], path.b[-1], path.converged[-1]

    def _by_libsvm(
        self, kernel: Kernel, X: Any, training: Training, params: Params
    ) -> tuple[Floats, float, bool]:
        native = kernel.libsvm_arguments(params)
        kind, width = (NuSVR, "nu") if "nu" in params else (SVR, "epsilon")
        estimator = kind(
            C=self.bounds(training, params, Problem(None, 0), np.empty(0))[0],
            **{width: params[width]},
            **(native or {"kernel": "precomputed"}),
            **libsvm_options(self.stop(training), training.memory),
        )
        data = X if native else kernel.gram(X, X, params)
        fitted(estimator, data, training.y, training.row_weights)
        beta, found = np.zeros(len(training.y)), estimator.dual_coef_
        beta[estimator.support_] = (found.toarray() if hasattr(found, "toarray") else found).ravel()
        return beta, float(estimator.intercept_[0]), not estimator.fit_status_
