"""The SVM formulations, each a thin adapter over scikit-learn's LIBSVM."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.svm import SVC, NuSVC

from harness.arrays import Floats, Params
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.errors import Infeasible, InputError
from harness.grids import Grid, as_settings, points
from harness.kernels.kernel import Kernel, resolve
from harness.learners.learner import Learner, Training
from harness.learners.libsvm import solutions
from harness.learners.machines import Machine, SvmModel
from harness.learners.multiclass import STRATEGIES, Problem, Strategy
from harness.learners.platt import calibrate

_LIBSVM_CACHE_MB = 200  # scikit-learn's default


@dataclass(frozen=True)
class Svm(Learner):
    family = "svm"

    @abstractmethod
    def penalty_grid(self, kernel: Kernel) -> Grid:
        """The values of C or ν."""

    @abstractmethod
    def estimator(self, training: Training, params: Params, **arguments: Any) -> Any:
        """An unfitted SVC or NuSVC."""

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
        return STRATEGIES[self.options.multiclass or "ovo"]

    def kernel_of(self, params: Params) -> Kernel:
        kernels = self.options.kernels
        return next((each for each in kernels if each.name == params.get("kernel")), kernels[0])

    def max_iter(self, training: Training) -> int:
        return self.options.max_iter or max(10_000_000, 100 * len(training.y))

    def model_settings(self) -> dict[str, Any]:
        options = self.options
        grids = {
            kernel.name: as_settings(self.penalty_grid(kernel))
            | as_settings(kernel.grid, "kernel.")
            for kernel in options.kernels
        }
        settings: dict[str, Any] = {"kernel": options.kernel}
        if options.multiclass:
            settings["multiclass"] = options.multiclass
        if options.kernel == "auto":
            settings["kernel.kernels"] = list(grids)
            for name, grid in grids.items():
                for key, values in grid.items():
                    settings.setdefault(key, {})[name] = values
        else:
            settings |= grids[options.kernel]
        return settings | {"max_iter": options.max_iter}

    def model_candidates(self) -> list[Params]:
        return [
            ({"kernel": kernel.name} if self.options.kernel == "auto" else {}) | params
            for kernel in self.options.kernels
            for params in points(self.penalty_grid(kernel) | kernel.grid)
        ]

    def load(self) -> None:
        from harness.kernels import loops

        loops.load()

    def require_suitable(self, dataset: Dataset, n_train: int, memory: int) -> None:
        needed = 8 * n_train**2
        for kernel in self.options.kernels:
            if needed > memory and kernel.libsvm_arguments(points(kernel.grid)[0]) is None:
                raise InputError(
                    f"LIBSVM lacks the {kernel.name} kernel, so fitting {n_train:,} rows of "
                    f"'{dataset.name}' takes a Gram matrix of {needed / 1e9:.3g} GB, and each "
                    f"worker has {memory / 1e9:.3g} GB. Raise compute.memory, or lower "
                    "compute.workers or dataset.max_rows."
                )

    def fit(self, training: Training, params: Params) -> SvmModel:
        params = resolve(params, training.X)
        model = self._fit_machines(training, params)
        if self.strategy.calibrated:

            def held_out_values(split: Split) -> Floats:
                fold_model = self._fit_machines(training.take(split.train), params)
                model.converged &= fold_model.converged
                return fold_model.values(training.X[split.test])

            model.sigmoids = calibrate(training, held_out_values)
        return model

    def _fit_machines(self, training: Training, params: Params) -> SvmModel:
        kernel, X, y = self.kernel_of(params), training.X, training.y
        kernel.require_representable(X, params)
        self.require_feasible(training, params)
        native = kernel.libsvm_arguments(params)
        data = X if native else kernel.gram(X, X, params)
        arguments = (native or {"kernel": "precomputed"}) | self.libsvm_limits(training)

        problems = self.strategy.problems(len(training.classes))
        # LIBSVM trains all duels of one-vs-one in a single call.
        labellings = [y] if self.strategy.one_vs_one else [y == each.positive for each in problems]
        estimators, found = [], []
        for labels in labellings:
            if labels.min() == labels.max():  # one of Platt's folds lacks a tiny class
                found.append((y[:0], np.empty(0), 1.0 if labels[0] else -1.0))
            else:
                estimators.append(self.estimator(training, params, **arguments).fit(data, labels))
                found.extend(solutions(estimators[-1]))
        machines = [
            Machine(problem, rows, beta, b, self.bounds(training, params, problem, beta))
            for problem, (rows, beta, b) in zip(problems, found, strict=True)
        ]
        support = np.unique(np.concatenate([machine.support for machine in machines]))
        return SvmModel(
            kernel=kernel,
            params=params,
            strategy=self.options.multiclass or "ovo",
            n_classes=len(training.classes),
            machines=machines,
            support=support,
            support_vectors=X[support],
            converged=not any(estimator.fit_status_ for estimator in estimators),
            max_iter=self.max_iter(training),
            estimators=estimators if native and len(estimators) == len(labellings) else [],
        )

    def libsvm_limits(self, training: Training) -> dict[str, Any]:
        return {
            "max_iter": self.max_iter(training),
            "cache_size": min(_LIBSVM_CACHE_MB, training.memory / 2**20),
            "decision_function_shape": "ovo",
        }


@dataclass(frozen=True)
class CSvm(Svm):
    """The soft margin, with 0 ≤ α ≤ C."""

    def penalty_grid(self, kernel: Kernel) -> Grid:
        return {"C": self.options.grids.get("C") or self.grid.get("C") or kernel.C}

    def model_settings(self) -> dict[str, Any]:
        options = {"c_per_row": self.options.c_per_row, "class_weight": self.options.class_weight}
        return super().model_settings() | options

    def estimator(self, training: Training, params: Params, **arguments: Any) -> Any:
        C = params["C"] / self._divisor(training)
        return SVC(C=C, class_weight=self.options.class_weight, **arguments)

    def bounds(
        self, training: Training, params: Params, problem: Problem, beta: Floats
    ) -> tuple[float, float]:
        negative, positive = self.weights(training, problem)
        return params["C"] * negative, params["C"] * positive

    def weights(self, training: Training, problem: Problem) -> tuple[float, float]:
        unit = 1 / self._divisor(training)
        if self.options.class_weight is None:
            return unit, unit
        # scikit-learn balances all the classes of one call: every class, or one and the rest.
        n, n_classes = len(training.y), len(training.classes) if self.strategy.one_vs_one else 2
        negative, positive = (max(len(side), 1) for side in problem.sides(training.y))
        return unit * (n / (n_classes * negative)), unit * (n / (n_classes * positive))

    def _divisor(self, training: Training) -> int:
        return len(training.y) if self.options.c_per_row else 1


@dataclass(frozen=True)
class NuSvm(Svm):
    """ν bounds the share of margin errors from above and that of support vectors from below."""

    def __post_init__(self) -> None:
        if self.options.class_weight:
            raise InputError(
                "learner=nu_svm cannot take class_weight: LIBSVM would ignore the weights. "
                "Use learner=c_svm, or tune for metric=balanced_error instead."
            )

    def penalty_grid(self, kernel: Kernel) -> Grid:
        return {"nu": self.options.grids.get("nu") or self.grid["nu"]}

    def estimator(self, training: Training, params: Params, **arguments: Any) -> Any:
        return NuSVC(nu=params["nu"], **arguments)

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
            if positive and negative:
                limits[problem] = 2 * min(positive, negative) / (positive + negative)
        tightest = min(limits, key=limits.__getitem__, default=None)
        # At the limit itself every α of the smaller class is bounded, which leaves b undefined.
        if tightest is not None and params["nu"] >= limits[tightest] - 1e-12:
            raise Infeasible(
                f"ν must be below {limits[tightest]:.3g} for {tightest.describe(training.classes)}"
            )
