"""What a Learner is given."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from harness.arrays import Features, Floats, Ints
from harness.data.folds import Split
from harness.data.resampling import Resampling
from harness.preprocessing.step import Preprocessor

# "balanced", or weights by the name of a class. A class that is not named has the weight 1.
ClassWeight: TypeAlias = str | dict[str, float] | None


class Unprepared(NamedTuple):
    """The rows as they were before a preprocessing that learns from labels."""

    inputs: Features
    new_preprocessor: Callable[[], Preprocessor]


@dataclass(frozen=True, eq=False)
class Training:
    """Preprocessed training rows: all that a model may learn from."""

    X: Features
    y: NDArray[Any]  # positions in `classes` or a standardised numeric target
    classes: tuple[str, ...]  # only those that these rows hold
    resampling: Resampling  # of these rows
    memory: int  # bytes that one fit may spend on kernel values
    row_weights: Floats | None = None
    balanced: dict[str, float] | None = None  # of a `part`: the class weights of the whole
    unprepared: Unprepared | None = None

    @property
    def seed(self) -> int:
        return self.resampling.seed

    @property
    def is_regression(self) -> bool:
        return self.y.dtype.kind == "f"

    def take(self, rows: Ints) -> "Training":
        return replace(
            self,
            X=self.X[rows],
            y=self.y[rows],
            resampling=self.resampling.take(rows),
            row_weights=self.weights_of(rows),
            unprepared=None,
        )

    def hold_out(self, split: Split) -> tuple["Training", Features]:
        """Its training rows, and its test rows' features, which their own labels did not shape."""
        fold = self.take(split.train)
        if self.unprepared is None:
            return fold, self.X[split.test]
        inputs, preprocessor = self.unprepared.inputs, self.unprepared.new_preprocessor()
        X = preprocessor.fit_transform(inputs[split.train], fold.y, fold.row_weights)
        return replace(fold, X=X), preprocessor.transform(inputs[split.test])

    def part(self, rows: Ints) -> tuple["Training", Ints]:
        """As `take`, for rows that may lack classes. Also gives the classes that they hold."""
        return self.take(rows).as_part_of(self)

    def as_part_of(self, whole: "Training") -> tuple["Training", Ints]:
        if self.is_regression:
            return self, np.empty(0, dtype=np.int64)
        present, codes = np.unique(self.y, return_inverse=True)
        classes = tuple(self.classes[k] for k in present)
        return replace(self, y=codes, classes=classes, balanced=whole.balance), present

    @cached_property
    def balance(self) -> dict[str, float]:
        """The class weights that `balanced` stands for."""
        totals = self.class_totals
        weights = totals.sum() / (len(totals) * np.where(totals > 0, totals, np.inf))
        return self.balanced or dict(zip(self.classes, weights.tolist(), strict=True))

    @cached_property
    def class_totals(self) -> Floats:
        """Each class's rows or, if they have weights, the sum of those."""
        return np.bincount(self.y, self.row_weights, len(self.classes)).astype(float)

    @cached_property
    def weights(self) -> Floats:
        """1 for each row, if they have none."""
        return np.ones(len(self.y)) if self.row_weights is None else self.row_weights

    def weights_of(self, rows: Ints) -> Floats | None:
        return None if self.row_weights is None else self.row_weights[rows]

    def class_weight(self, given: ClassWeight) -> dict[int, float] | None:
        """As scikit-learn takes it for `y`. Its own "balanced" mostly ignores the rows' weights."""
        if given is None:
            return None
        by_name = given if isinstance(given, dict) else self.balance
        return {code: by_name.get(name, 1.0) for code, name in enumerate(self.classes)}
