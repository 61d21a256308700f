"""What every Metric offers. Outside this folder no code computes one by its name."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from harness.arrays import Floats
from harness.phrases import amount
from harness.scoring.prediction import Need, Prediction
from harness.scoring.task import Classification, Novelty, Task

# Both are in a Metric's `unit`.
TIE = 1e-12  # mean scores this close are equal, and the first in order wins
EQUIVALENCE = 0.01  # a difference within ± this is of no practical weight


@dataclass(frozen=True, kw_only=True)
class Metric(ABC):
    name: str  # as typed, stored and logged
    title: str  # as in a sentence
    article: str = "a"
    best: float = 0.0
    worst: float = field(default=1.0, compare=False)  # it may be infinite
    # What its values are measured against: 1, or the spread of a numeric target. See `on`.
    unit: float = field(default=1.0, compare=False)
    task: type[Task] = Classification
    # It compares classes, or values, so if a test fold lacks some, the folds are scored together.
    class_wise: bool = False
    two_class: bool = False  # it depends on which of two classes is the positive one
    # Novel rows are in every fold, so for novelty it must not depend on the classes' shares.
    for_novelty: bool = False
    # By itself it is best for a useless rule, so tuning for it takes this key as a counterweight.
    tuned_beside: str = ""
    scikit_learn_name: str = ""  # of the scorer that is the same, or one minus it

    needs: ClassVar[Need] = "predicted"
    counts_mistakes: ClassVar[bool] = False  # it is a share of the rows, each right or wrong
    # On one test set, papers and other tools give its interval in the plain normal form.
    has_normal_interval: ClassVar[bool] = False

    @abstractmethod
    def value(self, prediction: Prediction) -> float:
        """NaN where these rows leave it undefined."""

    @abstractmethod
    def contributions(self, prediction: Prediction) -> Floats:
        """What each row adds to the loss, to first order. Intervals come from their spread."""

    def weights(self, prediction: Prediction) -> Floats:
        """Each row's share of the say in the value. They add up to 1."""
        if not self.class_wise:
            return prediction.shares
        sizes = prediction.counts[1]
        return np.asarray(prediction.weights / (np.count_nonzero(sizes) * sizes[prediction.truth]))

    def centred(self, contributions: Floats, prediction: Prediction) -> Floats:
        """Minus what a typical row would add in each one's place, so that they add up to 0."""
        return np.asarray(contributions - contributions.sum() * self.weights(prediction))

    def applies(self, task: Task) -> bool:
        if isinstance(task, Novelty):
            return self.for_novelty
        return isinstance(task, self.task) and (task.n_classes == 2 or not self.two_class)

    def on(self, task: Task) -> "Metric":
        """With the range and the unit that it has for this Task."""
        return self

    def can_score(self, prediction: Prediction) -> bool:
        return self.applies(prediction.task) and getattr(prediction, self.needs) is not None

    @property
    def higher_is_better(self) -> bool:
        return self.best > self.worst

    @property
    def span(self) -> float:
        return abs(self.best - self.worst)

    @property
    def tie(self) -> float:
        return TIE * self.unit

    @property
    def equivalence(self) -> float:
        return EQUIVALENCE * self.unit

    @property
    def pattern(self) -> str:
        """How its values are formatted."""
        return "z.3f" if 0.1 <= self.unit < 1000 else "z.4g"

    def text(self, value: float, sign: str = "") -> str:
        return amount(value, sign + self.pattern)

    def loss(self, value: float) -> float:
        """A value on the scale where lower is better and 0 is perfect."""
        return self.best - value if self.higher_is_better else value - self.best

    def from_loss(self, loss: float) -> float:
        return self.best - loss if self.higher_is_better else self.best + loss

    def first_best(self, values: Sequence[float]) -> int:
        """The position of the first of those that tie for the best."""
        losses = [self.loss(value) for value in values]
        good_enough = min(losses) + self.tie
        return next(position for position, loss in enumerate(losses) if loss <= good_enough)


@dataclass(frozen=True, kw_only=True)
class MeanOverClasses(Metric):
    """A Metric that the classes' shares cannot change: rows vary only within their class."""

    class_wise: bool = True

    def centred(self, contributions: Floats, prediction: Prediction) -> Floats:
        truth = prediction.truth
        shares = prediction.weights / prediction.counts[1][truth]  # of its class
        deviations = contributions - np.bincount(truth, contributions)[truth] * shares
        sizes = 1 / np.bincount(truth, shares**2)[truth]  # see `effective_rows`
        return np.asarray(deviations * np.sqrt(sizes / np.maximum(sizes - 1, 1)))
