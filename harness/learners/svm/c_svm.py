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
        weights = training.weights_of(rows)
        return c_svm(limits if weights is None else limits * weights)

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
        if self.class_weight == "balanced" and training.balanced and problem.negative is None:
            # A part of the rows: the class is balanced against the rest as in the whole.
            weight = training.balanced[training.classes[problem.positive]]
            share = 1 / (len(training.balanced) * weight)
            return 1 / (2 * (1 - share)), 1 / (2 * share)
        if isinstance(given := training.class_weight(self.class_weight), dict):
            if problem.negative is not None:
                return given[problem.negative], given[problem.positive]
            # The rest has its rows' mean weight, which keeps its total.
            rest = training.y[training.y != problem.positive]
            return float(np.take(list(given.values()), rest).mean()), given[problem.positive]
        # scikit-learn balances all the classes of one call: every class, or one and the rest.
        n, n_classes = len(training.y), len(training.classes) if self.strategy.one_vs_one else 2
        negative, positive = map(len, problem.sides(training.y))
        return n / (n_classes * negative), n / (n_classes * positive)
