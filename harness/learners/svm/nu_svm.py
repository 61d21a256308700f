"""The ν-SVM."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.svm import NuSVC

from harness.arrays import Floats, Ints, Params
from harness.axes import Ladder
from harness.errors import Infeasible, InputError, NotFinite
from harness.grids import Grid
from harness.kernels.kernel import Kernel
from harness.learners.svm.machines import Machine, Solved
from harness.learners.svm.multiclass import Problem
from harness.learners.svm.soft_margin import SoftMargin
from harness.learners.training import ClassWeight, Training
from harness.solvers.formulations import Dual, nu_svm

# In tolerances. With a ν-SVM's ρ at least this wide, LIBSVM's absolute tolerance serves.
_WIDE_MARGIN = 30
_NUS = (0.8, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002)


@dataclass(frozen=True)
class NuSvm(SoftMargin):
    """ν bounds the share of margin errors from above and that of support vectors from below."""

    class_weight: ClassWeight

    parameters = ("nu",)
    own_ladders: ClassVar = {"nu": Ladder(_NUS, 0.6, 0.05)}

    def __post_init__(self) -> None:
        if self.class_weight:
            raise InputError(
                "learner=nu_svm cannot take class_weight: LIBSVM would ignore the weights. "
                "Use learner=c_svm, or tune for metric=balanced_error instead."
            )

    @property
    def solver(self) -> None:
        return None

    def penalty_grid(self, kernel: Kernel) -> Grid:
        return {"nu": self.grid["nu"]}

    def estimator(self, training: Training, params: Params, **arguments: Any) -> Any:
        return NuSVC(nu=params["nu"], **arguments)

    def dual(self, training: Training, problem: Problem, rows: Ints, params: Params) -> Dual:
        labels = np.where(training.y[rows] == problem.positive, 1.0, -1.0)
        return nu_svm(labels * training.weights[rows])

    def bound(self, params: Params) -> float:
        return 1 / float(params["nu"])

    def rows(self, training: Training, problem: Problem) -> Ints:
        return np.concatenate(problem.sides(training.y))

    def needs_solver(self) -> bool:
        return True

    def without_margin(self, training: Training, problem: Problem) -> Infeasible:
        return Infeasible(
            f"ν is too small to leave a margin for {problem.describe(training.classes)}"
        )

    def _by_our_solver(self, training: Training, params: Params) -> Solved:
        solved = super()._by_our_solver(training, params)
        for machine in solved.machines:
            if machine.is_constant:
                raise self.without_margin(training, machine.problem)
        return solved

    def _by_libsvm(self, training: Training, params: Params) -> Solved:
        """On a narrow margin its answer is mostly rounding, which is no model to report."""
        with suppress(NotFinite):  # some ρ is exactly 0
            solved = super()._by_libsvm(training, params)
            if all(self._has_wide_margin(training, params, each) for each in solved.machines):
                return solved
        return self._by_our_solver(training, params)

    def _has_wide_margin(self, training: Training, params: Params, machine: Machine) -> bool:
        """LIBSVM's solution has Σα = ν·n/ρ, even if ρ < 0."""
        signs = np.where(training.y[machine.support] == machine.problem.positive, 1, -1)
        most = params["nu"] * sum(machine.problem.totals(training.class_totals))
        return bool(0 < (machine.beta @ signs) * _WIDE_MARGIN * self.tol <= most)

    def bounds(
        self, training: Training, params: Params, problem: Problem, beta: Floats
    ) -> tuple[float, float]:
        # LIBSVM rescales α to the equivalent C-SVM's, and then Σα = ν·n·C.
        C = abs(beta).sum() / (params["nu"] * sum(problem.totals(training.class_totals)))
        return C, C

    def require_feasible(self, training: Training, params: Params) -> None:
        limits = {}
        for problem in self.strategy.problems(len(training.classes)):
            sides = problem.totals(training.class_totals)
            limits[problem] = 2 * min(sides) / sum(sides)
        tightest = min(limits, key=limits.__getitem__)
        # At the limit itself every α of the smaller class is bounded, which leaves b undefined.
        if params["nu"] >= limits[tightest] - 1e-12:
            raise Infeasible(
                f"ν must be below {limits[tightest]:.3g} for {tightest.describe(training.classes)}"
            )
