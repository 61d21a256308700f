"""What the SVM formulations share: kernels, candidates, multiclass strategies and the primal."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from harness.arrays import Features, Floats, Params
from harness.axes import Anchor, Axis, Ladder, axes_of
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.errors import Infeasible
from harness.grids import Grid, as_settings
from harness.kernels.kernel import Kernel, gamma_anchor, resolve
from harness.kernels.vectors import Linear
from harness.learners.learner import Learner
from harness.learners.platt import one_vs_all_sigmoids
from harness.learners.svm.machines import Solved, SvmModel
from harness.learners.svm.multiclass import Problem, Strategy, strategy_named
from harness.learners.training import Training
from harness.preprocessing.step import Step
from harness.solvers.primal import solve_primal
from harness.solvers.stopping import Stop


@dataclass(frozen=True)
class Svm(Learner):
    kernel: str  # as typed
    kernels: tuple[Kernel, ...]  # several for kernel=auto
    multiclass: str | None  # None for two classes
    wanted_solver: str
    search: str
    tol: float
    max_iter: int | None

    family = "svm"

    @abstractmethod
    def penalty_grid(self, kernel: Kernel) -> Grid:
        """The values of C or ν."""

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

    def kernel_of(self, params: Params) -> Kernel:
        kernels = self.kernels
        return next((each for each in kernels if each.name == params.get("kernel")), kernels[0])

    @property
    def solver(self) -> str | None:
        """None where there is no choice: the primal needs the linear kernel."""
        return self.wanted_solver if self.kernel == "linear" else None

    def stop(self, training: Training) -> Stop:
        return Stop(self.tol, self.max_iter or max(10**7, 100 * len(training.y)))

    def model_settings(self) -> dict[str, Any]:
        grids = {
            kernel.name: as_settings(self.penalty_grid(kernel))
            | as_settings(kernel.grid, "kernel.")
            for kernel in self.kernels
        }
        settings: dict[str, Any] = {"kernel": self.kernel}
        if self.multiclass:
            settings["multiclass"] = self.multiclass
        if self.kernel == "auto":
            settings["kernel.kernels"] = list(grids)
            for name, grid in grids.items():
                for key, values in grid.items():
                    settings.setdefault(key, {})[name] = values
        else:
            settings |= grids[self.kernel]
        for kernel in self.kernels:
            settings |= kernel.settings()
        if self.solver:
            settings["solver"] = self.solver
        if self.solver != "primal":
            settings |= {"tol": self.tol, "max_iter": self.max_iter}
        return settings

    def axes(self) -> list[list[Axis]]:
        grids = []
        for kernel in self.kernels:
            name = {"kernel": [kernel.name]} if self.kernel == "auto" else {}
            choice = axes_of(name, "preprocessing" if kernel.has_step else "kernel")
            penalties = axes_of(self.penalty_grid(kernel), "model", self.ladders(kernel))
            grids.append([*choice, *penalties, *kernel.axes()])
        return grids

    def ladders(self, kernel: Kernel) -> Mapping[str, Ladder]:
        """What `auto` stands for in its `penalty_grid`."""
        return kernel.ladders

    def anchors(self, X: Features, n_rows: int, params: Params) -> dict[str, Anchor]:
        anchors = {"C": Anchor(n_rows)}  # for `c_per_row`
        if (distances := self.kernel_of(params).distances(X)) is not None:
            anchors["gamma"] = gamma_anchor(distances)
        return anchors

    def inputs(self, dataset: Dataset) -> Features:
        return dataset.rows[:, None] if self.kernels[0].takes == "rows" else dataset.inputs

    def takes_vectors(self) -> bool:
        return self.kernels[0].takes == "vectors"

    def last_steps(self, params: Params) -> list[Step]:
        kernel = self.kernel_of(params)
        return [kernel.step(params)] if kernel.has_step else []

    def load(self) -> None:
        from harness.kernels import loops

        loops.load()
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
                fold = training.take(split.train)
                model = self.model_of(fold, params, self._solve_machines(fold, params))
                solved.converged &= model.converged
                return model.values(training.X[split.test])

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


def kernels_of(learner: Learner) -> tuple[Kernel, ...]:
    return learner.kernels if isinstance(learner, Svm) else ()
