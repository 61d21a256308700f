"""Kernel ridge regression: the kernel trick with squared loss. For classes it fits indicators."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from harness.arrays import Features, Floats, Params
from harness.axes import Ladder
from harness.data.dataset import Dataset
from harness.errors import FitFailed, InputError
from harness.grids import Grid
from harness.kernels.kernel import Kernel, resolve
from harness.learners.indicators import decision_of, offsets_for, targets_of
from harness.learners.kernel_learner import KernelLearner
from harness.learners.training import Training
from harness.scoring.decision import Decision

_ALPHAS = Ladder(tuple(10.0**exponent for exponent in range(6, -7, -1)), 10.0, 0.01)
_MOST_ROWS = 10_000  # a fit's time grows with their cube
_BYTES_PER_PAIR = 16  # the Gram matrix, and a temporary of its size


@dataclass(eq=False)
class KernelRidgeModel:
    kernel: Kernel
    params: Params
    centres: Features  # all training rows
    coefficients: Floats  # (centres, classes), or (centres, 1) for a number
    offsets: Floats
    converged: bool = True

    def decide(self, X: Features) -> Decision:
        sums = self.kernel.expand(X, self.centres, self.coefficients, self.params)
        return decision_of(sums + self.offsets)

    def size(self) -> dict[str, float]:
        return {}


@dataclass(frozen=True)
class KernelRidge(KernelLearner):
    family = "baseline"
    parameters = ("alpha",)

    def penalty_grid(self, kernel: Kernel) -> Grid:
        return self.grid

    def ladders(self, kernel: Kernel) -> Mapping[str, Ladder]:
        return {"alpha": _ALPHAS}

    def model_settings(self) -> dict[str, Any]:
        return self.kernel_settings("learner.grid.")

    def moving_parameters(self) -> tuple[str, ...]:
        return ("alpha", "gamma")

    def require_suitable(self, dataset: Dataset, n_train: int, memory: int) -> None:
        most = min(_MOST_ROWS, int((memory / _BYTES_PER_PAIR) ** 0.5))
        if n_train > most:
            more_memory = ", or raise compute.memory" if n_train <= _MOST_ROWS else ""
            raise InputError(
                f"{self.name} solves with the whole Gram matrix, which allows {most:,} training "
                f"rows, and '{dataset.name}' has {n_train:,}. Lower dataset.max_rows{more_memory}."
            )

    def fit(self, training: Training, params: Params) -> KernelRidgeModel:
        X, Y, kernel = training.X, targets_of(training), self.kernel_of(params)
        params, means = resolve(params, X), np.average(Y, axis=0, weights=training.row_weights)
        weights = 1.0 if training.row_weights is None else training.row_weights
        K = kernel.gram(X, X, params)
        K[np.diag_indices(len(K))] += params["alpha"] / weights
        try:  # the transpose is the same matrix, in the order that LAPACK need not copy
            if kernel.positive_semidefinite:
                solved = linalg.cho_solve(linalg.cho_factor(K.T, overwrite_a=True), Y - means)
            else:
                solved = np.linalg.solve(K, Y - means)
        except (ValueError, linalg.LinAlgError):
            raise FitFailed("alpha is too small beside the kernel's values") from None
        return KernelRidgeModel(kernel, params, X, solved, offsets_for(means))
