"""C-SVM and ν-SVM, each a thin adapter over scikit-learn's LIBSVM."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.svm import SVC, NuSVC

from harness.arrays import Features, Floats, Params
from harness.data.dataset import Dataset
from harness.errors import Infeasible, InputError, NotFinite
from harness.grids import Grid
from harness.kernels.kernel import Kernel
from harness.kernels.vectors import Linear, Rbf
from harness.learners.learner import Training
from harness.learners.libsvm import fitted, libsvm_options, require_room_for_gram, solutions
from harness.learners.machines import Machine, Solved
from harness.learners.multiclass import Problem
from harness.learners.svm import Svm
from harness.solvers.stopping import WIDE_MARGIN

# From these sizes on, LIBSVM spends its time on kernel values, which it computes one at a time.
_WIDE_FEATURES, _LONG_PROBLEM = 64, 1000


@dataclass(frozen=True)
class SoftMargin(Svm):
    @abstractmethod
    def estimator(self, training: Training, params: Params, **arguments: Any) -> Any:
        """An unfitted SVC or NuSVC."""

    def weigh_sides(self, estimator: Any, training: Training, problem: Problem) -> None:
        """Readies an estimator for the labels of one binary problem."""

    def libsvm_options(self, training: Training) -> dict[str, Any]:
        options = libsvm_options(self.stop(training), training.memory)
        return options | {"decision_function_shape": "ovo"}

    def require_suitable(self, dataset: Dataset, n_train: int, memory: int) -> None:
        require_room_for_gram(self.options.kernels, dataset.name, n_train, memory)

    def solve_dual(self, training: Training, params: Params) -> Solved:
        kernel = self.kernel_of(params)
        if (centre := far_centre(kernel, training.X)) is not None:
            training = replace(training, X=training.X - centre)
        solved = self._solve_centred(training, params)
        if centre is not None and isinstance(kernel, Linear):
            solved.shift_back(training.X, centre)
        return solved

    def _solve_centred(self, training: Training, params: Params) -> Solved:
        kernel, X, y = self.kernel_of(params), training.X, training.y
        native = kernel.libsvm_arguments(params)
        if native and self._gains_by_products(training):
            return self._solve_on_products(training, params)
        if self.options.ngrams and 8 * len(y) ** 2 <= training.memory:
            native = None  # for words, one matrix product is many times faster than LIBSVM's loop
        data = X if native else kernel.gram(X, X, params)
        arguments = (native or {"kernel": "precomputed"}) | self.libsvm_options(training)
        if not native:  # it would only hold copies of the matrix's rows
            arguments["cache_size"] /= 4
        problems = self.strategy.problems(len(training.classes))
        # LIBSVM trains all duels of one-vs-one in a single call.
        calls = [(y, problems)]
        if not self.strategy.one_vs_one:
            calls = [(y == problem.positive, [problem]) for problem in problems]

        solved = Solved()
        for labels, own in calls:
            estimator = self.estimator(training, params, **arguments)
            if not self.strategy.one_vs_one:
                self.weigh_sides(estimator, training, own[0])
            fitted(estimator, data, labels, training.row_weights)
            solved.converged &= not estimator.fit_status_
            for problem, (rows, beta, b) in zip(own, solutions(estimator), strict=True):
                bounds = self.bounds(training, params, problem, beta)
                solved.machines.append(Machine(problem, rows, beta, b, bounds))
        return solved

    def _gains_by_products(self, training: Training) -> bool:
        if sparse.issparse(training.X) or training.X.shape[1] < _WIDE_FEATURES:
            return False
        largest = self.strategy.largest_problem(np.bincount(training.y))
        return largest >= _LONG_PROBLEM and 8 * largest**2 <= training.memory

    def _solve_on_products(self, training: Training, params: Params) -> Solved:
        """LIBSVM's own route and solution, with each problem's kernel values from one product."""
        kernel, solved = self.kernel_of(params), Solved()
        arguments = {"kernel": "precomputed"} | self.libsvm_options(training)
        matrix = None
        for problem in self.strategy.problems(len(training.classes)):
            rows = np.sort(np.concatenate(problem.sides(training.y)))
            if matrix is None or problem.negative is not None:  # one-vs-all's problems share it
                matrix, X = None, training.X[rows]  # frees the last one first
                matrix = kernel.gram(X, X, params)
            estimator = self.estimator(training, params, **arguments)
            self.weigh_sides(estimator, training, problem)
            labels = training.y[rows] == problem.positive
            fitted(estimator, matrix, labels, training.weights_of(rows))
            ((support, beta, b),) = solutions(estimator)
            bounds = self.bounds(training, params, problem, beta)
            solved.machines.append(Machine(problem, rows[support], beta, b, bounds))
            solved.converged &= not estimator.fit_status_
        return solved


def far_centre(kernel: Kernel, X: Features) -> Floats | None:
    """The rows' mean, if it is so far out that inner products would lose their digits.

    Only for the kernels that LIBSVM computes that way, and whose model a shift leaves the same.
    """
    if sparse.issparse(X) or not isinstance(kernel, Linear | Rbf):
        return None
    centre: Floats = X.mean(axis=0)
    return centre if centre @ centre > 100 * X.var(axis=0).sum() else None


@dataclass(frozen=True)
class CSvm(SoftMargin):
    """The soft margin, with 0 ≤ α ≤ C."""

    def penalty_grid(self, kernel: Kernel) -> Grid:
        return {"C": self.options.grids.get("C") or self.grid.get("C") or kernel.C}

    def model_settings(self) -> dict[str, Any]:
        options = {"c_per_row": self.options.c_per_row, "class_weight": self.options.class_weight}
        return super().model_settings() | options

    def estimator(self, training: Training, params: Params, **arguments: Any) -> Any:
        C = params["C"] / self._divisor(training)
        return SVC(C=C, class_weight=training.class_weight(self.options.class_weight), **arguments)

    def needs_solver(self) -> bool:
        """Ours is faster, but ends elsewhere within the tolerance. Exact Cells keep LIBSVM's."""
        options = self.options
        return options.is_approximate and options.search == "path" and self.solver != "primal"

    def require_suitable(self, dataset: Dataset, n_train: int, memory: int) -> None:
        if not all(map(self._takes_our_solver, self.options.kernels)):
            super().require_suitable(dataset, n_train, memory)

    def _takes_our_solver(self, kernel: Kernel) -> bool:
        return self.needs_solver() and kernel.positive_semidefinite

    def _solve_centred(self, training: Training, params: Params) -> Solved:
        kernel, solved = self.kernel_of(params), Solved()
        if not self._takes_our_solver(kernel):
            return super()._solve_centred(training, params)
        from harness.learners.matrices import for_one_fit
        from harness.solvers.paths import c_path

        Cs = np.array([float(params["C"])])
        for problem in self.strategy.problems(len(training.classes)):
            rows, labels = problem.labelled(training.y)
            negative, positive = self.weights(training, problem)
            limits = np.where(labels > 0, positive, -negative)
            matrix = for_one_fit(kernel, training.X[rows], params, training.memory)
            path = c_path(matrix, limits, Cs, self.stop(training))
            bounds = self.bounds(training, params, problem, path.beta[0])
            solved.add(problem, rows, path.beta[0], path.b[0], bounds, path.converged[0])
        return solved

    def weigh_sides(self, estimator: Any, training: Training, problem: Problem) -> None:
        if self.options.class_weight:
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
        if self.options.class_weight is None:
            return 1.0, 1.0
        if (
            self.options.class_weight == "balanced"
            and training.balanced
            and problem.negative is None
        ):
            # A part of the rows: the class is balanced against the rest as in the whole.
            weight = training.balanced[training.classes[problem.positive]]
            share = 1 / (len(training.balanced) * weight)
            return 1 / (2 * (1 - share)), 1 / (2 * share)
        if isinstance(given := training.class_weight(self.options.class_weight), dict):
            if problem.negative is not None:
                return given[problem.negative], given[problem.positive]
            # The rest has its rows' mean weight, which keeps its total.
            rest = training.y[training.y != problem.positive]
            return float(np.take(list(given.values()), rest).mean()), given[problem.positive]
        # scikit-learn balances all the classes of one call: every class, or one and the rest.
        n, n_classes = len(training.y), len(training.classes) if self.strategy.one_vs_one else 2
        negative, positive = map(len, problem.sides(training.y))
        return n / (n_classes * negative), n / (n_classes * positive)

    def _divisor(self, training: Training) -> int:
        return len(training.y) if self.options.c_per_row else 1


@dataclass(frozen=True)
class NuSvm(SoftMargin):
    """ν bounds the share of margin errors from above and that of support vectors from below."""

    parameters = ("nu",)

    def __post_init__(self) -> None:
        if self.options.class_weight:
            raise InputError(
                "learner=nu_svm cannot take class_weight: LIBSVM would ignore the weights. "
                "Use learner=c_svm, or tune for metric=balanced_error instead."
            )

    @property
    def solver(self) -> None:
        return None

    def penalty_grid(self, kernel: Kernel) -> Grid:
        return {"nu": self.options.grids.get("nu") or self.grid["nu"]}

    def estimator(self, training: Training, params: Params, **arguments: Any) -> Any:
        return NuSVC(nu=params["nu"], **arguments)

    def needs_solver(self) -> bool:
        return True

    def has_wide_margin(self, nu: float, n_rows: int, sum_of_alphas: float) -> bool:
        """Whether a solution of LIBSVM's can be trusted. It has Σα = ν·n/ρ, even if ρ < 0."""
        return 0 < sum_of_alphas * WIDE_MARGIN * self.options.tol <= nu * n_rows

    def without_margin(self, training: Training, problem: Problem) -> Infeasible:
        return Infeasible(
            f"ν is too small to leave a margin for {problem.describe(training.classes)}"
        )

    def _solve_centred(self, training: Training, params: Params) -> Solved:
        """By LIBSVM. Our solver takes the narrow margins, which its single precision cannot."""
        try:
            rough = super()._solve_centred(training, params)
        except NotFinite:  # some ρ is exactly 0
            rough = Solved()
        solved, found = Solved(converged=rough.converged), {m.problem: m for m in rough.machines}
        for problem in self.strategy.problems(len(training.classes)):
            rows = problem.labelled(training.y)[0]
            if machine := found.get(problem):
                signs = np.where(training.y[machine.support] == problem.positive, 1, -1)
                if self.has_wide_margin(params["nu"], len(rows), float(machine.beta @ signs)):
                    solved.machines.append(machine)
                    continue
            beta, b, converged = self._narrow(training, params, problem)
            bounds = self.bounds(training, params, problem, beta)
            solved.add(problem, rows, beta, b, bounds, converged)
        return solved

    def _narrow(
        self, training: Training, params: Params, problem: Problem
    ) -> tuple[Floats, float, bool]:
        from harness.learners.matrices import Matrices
        from harness.solvers.nu_paths import nu_path

        rows, labels = problem.labelled(training.y)
        matrix = Matrices(self.kernel_of(params), training.X[rows], training.memory).at(params)
        path = nu_path(matrix, labels, np.array([params["nu"]]), self.stop(training))
        if not path.feasible[0]:
            raise self.without_margin(training, problem)
        return path.beta[0], path.b[0], path.converged[0]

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
