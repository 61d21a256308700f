"""The C-SVM."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.svm import SVC

from harness.arrays import Floats, Ints, Params
from harness.grids import Grid
from harness.kernels.kernel import Kernel
from harness.learners.svm.multiclass import Problem
from harness.learners.svm.soft_margin import SoftMargin
from harness.learners.training import ClassWeight, Training
from harness.solvers.formulations import Dual, c_svm


@dataclass(frozen=True)
class CSvm(SoftMargin):
    """The soft margin, with 0 ≤ α ≤ C."""

    class_weight: ClassWeight

    optional_parameters = ("C",)

    def penalty_grid(self, kernel: Kernel) -> Grid:
        return {"C": self.grid.get("C") or kernel.C}

    def model_settings(self) -> dict[str, Any]:
        options = {"c_per_row": self.c_per_row, "class_weight": self.class_weight}
        return super().model_settings() | options

    def estimator(self, training: Training, params: Params, **arguments: Any) -> Any:
        C = params["C"] / self._divisor(training)
        return SVC(C=C, class_weight=training.class_weight(self.class_weight), **arguments)

    def dual(self, training: Training, problem: Problem, rows: Ints, params: Params) -> Dual:
        negative, positive = self.weights(training, problem)
        limits = np.where(training.y[rows] == problem.positive, positive, -negative)
        return c_svm(limits * training.weights[rows])

    def weigh_sides(self, estimator: Any, training: Training, problem: Problem) -> None:
        if self.class_weight:
            estimator.class_weight = dict(enumerate(self.class_weights(training, problem)))

    def bounds(
        self, training: Training, params: Params, problem: Problem, beta: Floats
    ) -> tuple[float, float]:
        negative, positive = self.weights(training, problem)
        return params["C"] * negative, params["C"] * positive

    def weights(self, training: Training, problem: Problem) -> tuple[float, float]:
        negative, positive = self.class_weights(training, problem)
        return negative / self._divisor(training), positive / self._divisor(training)

    def class_weights(self, training: Training, problem: Problem) -> tuple[float, float]:
        if self.class_weight is None:
            return 1.0, 1.0
        if self.class_weight == "balanced" and problem.negative is None:
            # As in scikit-learn, the class is balanced against the rest.
            share = 1 / (
                len(training.balance) * training.balance[training.classes[problem.positive]]
            )
            return 1 / (2 * (1 - share)), 1 / (2 * share)
        given = training.class_weight(self.class_weight)
        assert given
        if problem.negative is not None:
            return given[problem.negative], given[problem.positive]
        # The rest has its rows' mean weight, which keeps its total.
        totals = training.class_totals
        weighted = problem.totals(totals * list(given.values()))
        return weighted[0] / problem.totals(totals)[0], given[problem.positive]
