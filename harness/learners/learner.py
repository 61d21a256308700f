"""What every Learner offers, and what it is given."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np

from harness.arrays import Features, Floats, Ints, Params
from harness.data.dataset import Dataset
from harness.grids import Grid, as_settings, points
from harness.kernels.kernel import Kernel
from harness.learners.preprocessing import BestColumns, Components, Encoder, Preprocessor
from harness.results.record import Family


@dataclass(frozen=True)
class Options:
    """The root config keys. A Learner takes those that apply to it."""

    kernel: str = ""
    kernels: tuple[Kernel, ...] = ()  # several for kernel=auto
    grids: Grid = field(default_factory=dict)  # C, nu, cp and min_leaf, where the user gave them
    c_per_row: bool = False
    multiclass: str | None = None  # None for two classes
    scale: str = "standard"
    reduce: str = "none"
    reduce_k: tuple[int, ...] = ()
    class_weight: str | None = None
    max_iter: int | None = None


@dataclass(frozen=True, eq=False)
class Training:
    """Preprocessed training rows: all that a model may learn from."""

    X: Features
    y: Ints  # positions in `classes`
    classes: tuple[str, ...]  # only those that these rows hold
    groups: Ints | None
    seed: int
    memory: int  # bytes that one fit may spend on kernel values

    def take(self, rows: Ints) -> "Training":
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, X=self.X[rows], y=self.y[rows], groups=groups)


class Model(Protocol):
    params: Params
    converged: bool

    def decide(self, X: Features) -> tuple[Ints, Floats]:
        """Predictions (rows,) and class scores (rows, classes), over `Training.classes`."""

    def size(self) -> dict[str, float]:
        """See `FoldResult.size`."""


@dataclass(frozen=True)
class Learner(ABC):
    name: str
    grid: Grid  # the defaults from its YAML
    options: Options

    family: ClassVar[Family]

    @abstractmethod
    def model_settings(self) -> dict[str, Any]:
        """Every config key that can change this Learner's models, and no other."""

    @abstractmethod
    def model_candidates(self) -> list[Params]:
        """Simplest first."""

    @abstractmethod
    def fit(self, training: Training, params: Params) -> Model:
        """Raises Infeasible where the problem has no solution. There are at least two classes."""

    def needs_scaling(self) -> bool:
        return True

    def load(self) -> None:  # noqa: B027
        """Loads whatever compiled code its models need, so that no timing includes that."""

    def require_suitable(self, dataset: Dataset, n_train: int, memory: int) -> None:  # noqa: B027
        """Raises InputError for what can be foreseen to fail."""

    @cached_property
    def settings(self) -> dict[str, Any]:
        """This Learner's identity: axes that do not apply to it are absent."""
        settings = self.model_settings()
        if self._scaled():
            settings["scale"] = self.options.scale
        if self.options.reduce != "none":
            settings |= {"reduce": self.options.reduce, **as_settings(self._preprocessing_grid())}
        return settings

    @cached_property
    def stages(self) -> list[list[Params]]:
        """The candidates, in runs that share their preprocessing."""
        return [
            [preprocessing | params for params in self.model_candidates()]
            for preprocessing in points(self._preprocessing_grid())
        ]

    @cached_property
    def candidates(self) -> list[Params]:
        return [params for stage in self.stages for params in stage]

    def preprocessor(self, dataset: Dataset, params: Params, seed: int) -> Preprocessor:
        """Unfitted. It takes the column types from `dataset`, and no values."""
        categorical = np.array([column.categories is not None for column in dataset.columns])
        steps: list[Any] = [Encoder(categorical, self.options.scale if self._scaled() else "none")]
        if self.options.reduce == "pca":
            steps.append(Components(params["reduce.k"], seed))
        elif self.options.reduce == "anova":
            steps.append(BestColumns(params["reduce.k"]))
        return Preprocessor(steps)

    def _scaled(self) -> bool:
        return self.needs_scaling() or self.options.reduce == "pca"

    def _preprocessing_grid(self) -> Grid:
        return {} if self.options.reduce == "none" else {"reduce.k": list(self.options.reduce_k)}
