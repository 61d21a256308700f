"""What the SVM formulations share: fitting, multiclass strategies and the primal."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from harness.arrays import Floats, Params
from harness.data.folds import Split
from harness.errors import Infeasible
from harness.kernels.kernel import resolve
from harness.kernels.vectors import Linear
from harness.learners.kernel_learner import KernelLearner
from harness.learners.platt import one_vs_all_sigmoids
from harness.learners.svm.machines import Solved, SvmModel
from harness.learners.svm.multiclass import Problem, Strategy, strategy_named
from harness.learners.training import Training
from harness.solvers.primal import solve_primal
from harness.solvers.stopping import Stop


@dataclass(frozen=True)
class Svm(KernelLearner):
    multiclass: str | None  # None for two classes
    wanted_solver: str
    search: str
    tol: float
    max_iter: int | None

    family = "svm"

    @abstractmethod
    def solve_dual(self, training: Training, params: Params) -> Solved: ...

    @abstractmethod
    def bounds(
        self, training: Training, params: Params, problem: Problem, beta: Floats
    ) -> tuple[float, float]:
        """See `Machine.bounds`."""

    def require_feasible(self, training: Training, params: Params) -> None:
        """Raises Infeasible if any binary problem has no solution."""

    def weights(self, training: Training, problem: Problem) -> tuple[float, float]:
        """What multiplies the bound on α for a negative and for a positive row."""
        return 1.0, 1.0

    @property
    def strategy(self) -> Strategy:
        return strategy_named(self.strategy_name)

    @property
    def strategy_name(self) -> str:
        return self.multiclass or "ovo"

    @property
    def solver(self) -> str | None:
        """None where there is no choice: the primal needs the linear kernel."""
        return self.wanted_solver if self.kernel == "linear" else None

    def stop(self, training: Training) -> Stop:
        return Stop(self.tol, self.max_iter or max(10**7, 100 * len(training.y)))

    def model_settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = {"kernel": self.kernel}
        if self.multiclass:
            settings["multiclass"] = self.multiclass
        settings |= self.kernel_settings()
        if self.solver:
            settings["solver"] = self.solver
        if self.solver != "primal":
            settings |= {"tol": self.tol, "max_iter": self.max_iter}
        return settings

    def load(self) -> None:
        super().load()
        if self.needs_solver():
            from harness.solvers import paths

            paths.load()

    def moving_parameters(self) -> tuple[str, ...]:
        return ("C", "nu", "gamma")

    def fit(self, training: Training, params: Params) -> SvmModel:
        params = resolve(params, training.X)
        return self.model_of(training, params, self.solve(training, params))

    def solve(self, training: Training, params: Params) -> Solved:
        """`params` are resolved."""
        solved = self._solve_machines(training, params)
        if self.strategy.calibrated:

            def held_out_values(split: Split) -> Floats:
                fold, held_out = training.hold_out(split)
                model = self.model_of(fold, params, self._solve_machines(fold, params))
                solved.converged &= model.converged
                return model.values(held_out)

            solved.sigmoids = one_vs_all_sigmoids(training, held_out_values)
        return solved

    def model_of(self, training: Training, params: Params, solved: Solved) -> SvmModel:
        support = np.unique(np.concatenate([machine.support for machine in solved.machines]))
        machines = solved.machines
        if training.row_weights is not None:
            machines = [replace(m, row_weights=training.weights[m.support]) for m in machines]
        model = SvmModel(
            kernel=self.kernel_of(params),
            params=params,
            strategy=self.strategy_name,
            n_classes=len(training.classes),
            machines=machines,
            support=support,
            support_vectors=training.X[support],
            converged=solved.converged,
            max_iter=self.stop(training).max_iter,
            sigmoids=solved.sigmoids,
            weights=solved.weights,
        )
        if self.recipe.ngrams and isinstance(model.kernel, Linear):  # w predicts words far faster
            model.weights = model.mapped_weights()
        return model

    def _solve_machines(self, training: Training, params: Params) -> Solved:
        self.kernel_of(params).require_representable(training.X, params)
        self.require_feasible(training, params)
        solve = self._solve_primal if self.solver == "primal" else self.solve_dual
        return solve(training, params)

    def _solve_primal(self, training: Training, params: Params) -> Solved:
        solved, weights = Solved(), []
        for problem in self.strategy.problems(len(training.classes)):
            rows, labels = problem.labelled(training.y)
            bounds = self.bounds(training, params, problem, np.empty(0))
            C = np.where(labels < 0, *bounds) * training.weights[rows]
            if (found := solve_primal(training.X[rows], labels, C)) is None:
                raise self.inseparable(training, problem)
            solved.add(problem, rows, found.beta, found.b, bounds, found.converged)
            weights.append(found.w)
        solved.weights = np.column_stack(weights)
        return solved

    def inseparable(self, training: Training, problem: Problem) -> Infeasible:
        return Infeasible(
            f"{problem.describe(training.classes)} has no hard margin, as they overlap or all but "
            "touch. learner=c_svm allows that"
        )
