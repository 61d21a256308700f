"""The C-SVM and the ν-SVM, and what they share with regression."""

from abc import abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.svm import SVC, NuSVC

from harness.arrays import Features, Floats, Ints, Params
from harness.axes import Ladder
from harness.data.dataset import Dataset
from harness.errors import Infeasible, InputError, NotFinite
from harness.grids import Grid
from harness.kernels.kernel import Kernel
from harness.kernels.vectors import Linear, Rbf
from harness.learners.libsvm import fitted, libsvm_options, require_room_for_gram, solutions
from harness.learners.machines import Machine, Solved
from harness.learners.multiclass import Problem
from harness.learners.svm import Svm
from harness.learners.training import ClassWeight, Training
from harness.solvers.formulations import Dual, c_svm, nu_svm

# In tolerances. With a ν-SVM's ρ at least this wide, LIBSVM's absolute tolerance serves.
_WIDE_MARGIN = 30
# One fit is cheap beside a search, and this near the optimum its support vectors seldom depend on
# the solver's route.
_REFIT_LEEWAY = 0.1
_NUS = (0.8, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002)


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
        from harness.learners.solutions import solve_runs  # late, so that planning needs no numba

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
        return nu_svm(np.where(training.y[rows] == problem.positive, 1.0, -1.0))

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
        most = params["nu"] * len(self.rows(training, machine.problem))
        return bool(0 < (machine.beta @ signs) * _WIDE_MARGIN * self.tol <= most)

    def bounds(
        self, training: Training, params: Params, problem: Problem, beta: Floats
    ) -> tuple[float, float]:
        # LIBSVM rescales α to the equivalent C-SVM's, and then Σα = ν·n·C.
        C = abs(beta).sum() / (params["nu"] * sum(map(len, problem.sides(training.y))))
        return C, C

    def require_feasible(self, training: Training, params: Params) -> None:
        counts = np.bincount(training.y, minlength=len(training.classes))
        limits = {}
        for problem in self.strategy.problems(len(counts)):
            positive = counts[problem.positive]
            negative = (
                counts.sum() - positive if problem.negative is None else counts[problem.negative]
            )
            limits[problem] = 2 * min(positive, negative) / (positive + negative)
        tightest = min(limits, key=limits.__getitem__)
        # At the limit itself every α of the smaller class is bounded, which leaves b undefined.
        if params["nu"] >= limits[tightest] - 1e-12:
            raise Infeasible(
                f"ν must be below {limits[tightest]:.3g} for {tightest.describe(training.classes)}"
            )
