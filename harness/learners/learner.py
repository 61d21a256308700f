"""What every Learner offers, and what it is given."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from harness.arrays import Features, Floats, Ints, Params
from harness.data.dataset import Dataset
from harness.data.resampling import Resampling
from harness.grids import Grid, as_settings, points
from harness.kernels.counting import Counting
from harness.kernels.kernel import Kernel
from harness.learners.preprocessing import BestColumns, Components, Counts, Encoder, Preprocessor
from harness.learners.regions import LARGEST_REGION
from harness.learners.words import Words
from harness.results.record import Family
from harness.scoring.decision import Decision
from harness.scoring.threshold import Threshold

# "balanced", or weights by the name of a class. A class that is not named has the weight 1.
ClassWeight: TypeAlias = str | dict[str, float] | None


@dataclass(frozen=True)
class Options:
    """The root config keys. A Learner takes those that apply to it."""

    kernel: str = ""
    kernels: tuple[Kernel, ...] = ()  # several for kernel=auto
    counted: Counting | None = None  # what gives strings or graphs their features
    grids: Grid = field(
        default_factory=dict
    )  # C, nu, epsilon, cp and min_leaf, where the user gave them
    c_per_row: bool = False
    multiclass: str | None = None  # None for two classes
    scale: str = "standard"
    reduce: str = "none"
    reduce_k: tuple[int, ...] = ()
    ngrams: tuple[int, ...] = ()  # empty for data without text
    class_weight: ClassWeight = None
    threshold: Threshold | None = None
    solver: str = "dual"
    tol: float = 1e-3
    max_iter: int | None = None
    is_regression: bool = False
    search: str = "path"
    tune_rows: int | None = None  # None where they are all of a training fold's rows
    region_rows: int | None = None

    @property
    def is_approximate(self) -> bool:
        return bool(self.tune_rows or self.region_rows)

    def rows_in_one_fit(self, n_train: int) -> int:
        return min(n_train, LARGEST_REGION * self.region_rows) if self.region_rows else n_train


@dataclass(frozen=True, eq=False)
class Training:
    """Preprocessed training rows: all that a model may learn from."""

    X: Features
    y: NDArray[Any]  # positions in `classes` or, if there are none, a standardised target
    classes: tuple[str, ...]  # only those that these rows hold
    resampling: Resampling  # of these rows
    memory: int  # bytes that one fit may spend on kernel values
    row_weights: Floats | None = None
    balanced: dict[str, float] | None = None  # of a `part`: the class weights of the whole

    @property
    def seed(self) -> int:
        return self.resampling.seed

    def take(self, rows: Ints) -> "Training":
        return replace(
            self,
            X=self.X[rows],
            y=self.y[rows],
            resampling=self.resampling.take(rows),
            row_weights=self.weights_of(rows),
        )

    def part(self, rows: Ints) -> tuple["Training", Ints]:
        """As `take`, for rows that may lack classes. Also gives the classes that they hold."""
        taken = self.take(rows)
        if not self.classes:
            return taken, np.empty(0, dtype=np.int64)
        present, codes = np.unique(taken.y, return_inverse=True)
        classes = tuple(self.classes[k] for k in present)
        return replace(taken, y=codes, classes=classes, balanced=self._balanced), present

    @cached_property
    def _balanced(self) -> dict[str, float]:
        weights = len(self.y) / (len(self.classes) * np.bincount(self.y))
        return self.balanced or dict(zip(self.classes, weights.tolist(), strict=True))

    def weights_of(self, rows: Ints) -> Floats | None:
        return None if self.row_weights is None else self.row_weights[rows]

    def class_weight(self, given: ClassWeight) -> str | dict[int, float] | None:
        """As scikit-learn takes it for `y`."""
        if given == "balanced" and self.balanced:
            given = self.balanced
        if not isinstance(given, dict):
            return given
        return {code: given.get(name, 1.0) for code, name in enumerate(self.classes)}


class Model(Protocol):
    params: Params
    converged: bool

    def decide(self, X: Features) -> Decision:
        """Over `Training.classes`."""

    def size(self) -> dict[str, float]:
        """See `FoldResult.size`."""


@dataclass(frozen=True)
class Learner(ABC):
    name: str
    grid: Grid  # the defaults from its YAML
    options: Options

    family: ClassVar[Family]
    parameters: ClassVar[tuple[str, ...]] = ()  # what its grid must hold

    @abstractmethod
    def model_settings(self) -> dict[str, Any]:
        """Every config key that can change this Learner's models, and no other."""

    @abstractmethod
    def model_candidates(self) -> list[Params]:
        """Simplest first."""

    @abstractmethod
    def fit(self, training: Training, params: Params) -> Model:
        """May raise Infeasible or FitFailed. There is never just one class."""

    def moving_parameters(self) -> tuple[str, ...]:
        """Those whose best value is looked for again when the refit has more rows."""
        return ()

    def for_more_rows(self, params: Params, growth: float) -> Params:
        """What a candidate means on `growth` times the rows that it was tuned on."""
        return params

    def needs_scaling(self) -> bool:
        return True

    def needs_standard_target(self) -> bool:
        return True

    def grows_trees(self) -> bool:
        """If so, unscaled features are still brought into single precision's range."""
        return self.family == "tree"

    def needs_solver(self) -> bool:
        """Whether its fits take our own solver."""
        return False

    def load(self) -> None:  # noqa: B027
        """Loads whatever compiled code its models need, so that no timing includes that."""

    def require_suitable(self, dataset: Dataset, n_train: int, memory: int) -> None:  # noqa: B027
        """Raises InputError for what can be foreseen to fail."""

    def inputs(self, dataset: Dataset) -> Features:
        """What the preprocessing takes, a row for each of the Dataset's."""
        return dataset.inputs

    def takes_vectors(self) -> bool:
        return self.options.counted is None

    def counter(self, params: Params) -> Counts | None:
        """For strings and graphs: the step that turns them into counts."""
        counted = self.options.counted
        return Counts(counted, params, normalised=False) if counted else None

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The config keys that are in force. Those that do not apply to it are absent."""
        settings = self.model_settings() | as_settings(self._counting_grid(), "kernel.")
        if self._scaled():
            settings["scale"] = self.options.scale
        settings |= as_settings(self._words_grid())
        if self._reducing_grid():
            settings |= {"reduce": self.options.reduce, **as_settings(self._reducing_grid())}
        return settings | (self.options.threshold.settings if self.options.threshold else {})

    @property
    def identity(self) -> dict[str, Any]:
        """The settings, and the keys that apply but are switched off."""
        return {"reduce": "none", "threshold": None, "region_rows": "all"} | self.settings

    @cached_property
    def candidates(self) -> list[Params]:
        return [
            reducing | params | counting
            for reducing in points(self._words_grid() | self._reducing_grid())
            for params in self.model_candidates()
            for counting in points(self._counting_grid())
        ]

    @cached_property
    def by_preprocessing(self) -> list[dict[int, Params]]:
        """The candidates by position, in groups that share their preprocessing."""
        groups: dict[str, dict[int, Params]] = {}
        for position, params in enumerate(self.candidates):
            shared = repr((params.get("reduce.k"), params.get("ngrams"), self.counter(params)))
            groups.setdefault(shared, {})[position] = params
        return list(groups.values())

    def preprocessor(self, dataset: Dataset, params: Params, seed: int) -> Preprocessor:
        """Unfitted. It takes the column types from `dataset`, and no values."""
        steps: list[Any] = [counter] if (counter := self.counter(params)) else []
        if self.takes_vectors():
            categorical = np.array([column.categories is not None for column in dataset.columns])
            unscaled = "exact" if self.grows_trees() else "none"
            scale = self.options.scale if self._scaled() else unscaled
            is_text = np.array([column.is_text for column in dataset.columns])
            encoder = Encoder(categorical[~is_text], scale)
            steps.append(
                Words(is_text, params.get("ngrams", 1), encoder) if is_text.any() else encoder
            )
        if "reduce.k" in params:
            k = params["reduce.k"]
            steps.append(Components(k, seed) if self.options.reduce == "pca" else BestColumns(k))
        return Preprocessor(steps)

    def _scaled(self) -> bool:
        return self.takes_vectors() and (self.needs_scaling() or self.options.reduce == "pca")

    def _words_grid(self) -> Grid:
        applies = self.options.ngrams and self.takes_vectors()
        return {"ngrams": list(self.options.ngrams)} if applies else {}

    def _reducing_grid(self) -> Grid:
        applies = self.options.reduce != "none" and self.takes_vectors()
        return {"reduce.k": list(self.options.reduce_k)} if applies else {}

    def _counting_grid(self) -> Grid:
        """An SVM's own candidates hold its kernel's grid already."""
        counted = self.options.counted
        return counted.grid if counted and self.family != "svm" else {}
