"""What every Learner offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Protocol, Self

from harness.arrays import Features, Params
from harness.axes import Anchor, Axis, axes_of
from harness.data.dataset import Dataset
from harness.grids import Grid, as_settings
from harness.kernels.counting import Counting, Counts
from harness.learners.training import Training
from harness.preprocessing.recipe import Recipe
from harness.preprocessing.scaling import EXACT, UNSCALED
from harness.preprocessing.step import Preprocessor, Step
from harness.results.record import Family
from harness.scoring.decision import Decision


class Model(Protocol):
    params: Params
    converged: bool

    def decide(self, X: Features) -> Decision:
        """Over `Training.classes`."""

    def size(self) -> dict[str, float]:
        """See `FoldResult.size`."""


@dataclass(frozen=True)
class Learner(ABC):
    """It takes a config key by having a field of that name. See `planning/specs.py`."""

    name: str
    grid: Grid  # of its own parameters: the YAML's, with what the user typed
    recipe: Recipe  # as it was asked for
    counted: Counting | None  # what gives strings or graphs their features

    family: ClassVar[Family]
    parameters: ClassVar[tuple[str, ...]] = ()  # what its grid must hold
    optional_parameters: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def model_settings(self) -> dict[str, Any]:
        """Every config key that can change this Learner's models, and no other."""

    @abstractmethod
    def fit(self, training: Training, params: Params) -> Model:
        """May raise Infeasible or FitFailed. There is never just one class."""

    def axes(self) -> list[list[Axis]]:
        """Its grids, simplest first. In each, the first axis varies slowest."""
        counting = self.counted.axes() if self.counted else []
        return [[*axes_of(self.grid, "model"), *counting]]

    def anchors(self, X: Features, n_rows: int, params: Params) -> dict[str, Anchor]:
        """For each of its relative axes. X is a sample of so many preprocessed training rows."""
        return {}

    def moving_parameters(self) -> tuple[str, ...]:
        """Those whose best value is looked for again when the refit has more rows."""
        return ()

    def for_more_rows(self, params: Params, growth: float) -> Params:
        """The parameters that change on `growth` times the rows that they were tuned on."""
        return {}

    def balanced(self) -> Self:
        """With `class_weight=balanced`. Only for those that take the key."""
        weights: dict[str, Any] = {"class_weight": "balanced"}
        return replace(self, **weights)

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
        return self.counted is None

    def last_steps(self, params: Params) -> list[Step]:
        """Those after the Recipe's."""
        return [Counts(self.counted, params, normalised=False)] if self.counted else []

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The config keys that are in force. Those that do not apply to it are absent."""
        recipe = self.own_recipe
        counting = as_settings(self.counted.grid, "kernel.") if self.counted else {}
        steps = (recipe.settings if recipe else {}) | self.recipe.target_settings
        return self.model_settings() | counting | steps

    def preprocessing_grid(self) -> Grid:
        return self.recipe.target_grid | (self.own_recipe.grid if self.own_recipe else {})

    def preprocessor(self, dataset: Dataset, params: Params, seed: int) -> Preprocessor:
        """Unfitted. It takes the column types from `dataset`, and no values."""
        recipe = self.own_recipe
        steps = recipe.steps(dataset.columns, params, seed) if recipe else []
        return Preprocessor([*steps, *self.last_steps(params)])

    @cached_property
    def own_recipe(self) -> Recipe | None:
        """As far as it applies. Components need scaled columns, whatever comes after them."""
        if not self.takes_vectors():
            return None
        reduction = self.recipe.reduction
        if self.needs_scaling() or (reduction and reduction.needs_scaling):
            return self.recipe
        return replace(self.recipe, scale=(EXACT if self.grows_trees() else UNSCALED,))
