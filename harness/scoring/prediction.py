"""What a model said of some rows, beside the truth. It is all that a Metric reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from harness.arrays import Floats
from harness.scoring.decision import Decision, own_score_minus_others
from harness.scoring.task import Task

Need = Literal["predicted", "scores", "probabilities"]  # each is a field of a Prediction


@dataclass(eq=False)
class Prediction:
    task: Task
    truth: NDArray[Any]  # positions among the classes, or a numeric target's values
    predicted: NDArray[Any]
    scores: Floats | None = None  # (rows, classes); larger is more likely
    # (rows, classes): how strongly the model prefers a row's true class to each other class.
    # None for two classes and for scores that are probabilities.
    preferences: Floats | None = None
    probabilities: Floats | None = None  # (rows, classes), calibrated
    row_weights: Floats | None = None  # a heavy row has more say, but is still one observation

    @classmethod
    def of(
        cls,
        task: Task,
        truth: NDArray[Any],
        decision: Decision,
        need: Need,
        row_weights: Floats | None = None,
    ) -> "Prediction":
        prediction = cls(task, truth, decision.predicted, row_weights=row_weights)
        if need != "predicted":
            prediction.scores, prediction.preferences = decision.scores, decision.preferences(truth)
        return prediction

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def weights(self) -> Floats:
        """1 for each row, if they have none."""
        return np.ones(len(self)) if self.row_weights is None else self.row_weights

    @property
    def shares(self) -> Floats:
        """Each row's share of the weight."""
        return np.asarray(self.weights / self.weights.sum())

    @cached_property
    def counts(self) -> Floats:
        """(3, classes): the rows that are right, that are of a class, and that are called so."""
        weights, size = self.row_weights, self.task.n_classes
        right = (self.truth == self.predicted) * (1.0 if weights is None else weights)
        sides = ((self.truth, right), (self.truth, weights), (self.predicted, weights))
        return np.array([np.bincount(x, w, size) for x, w in sides]).astype(float)


def effective_rows(weights: Floats) -> float:
    """How many rows of equal weight give a mean that is as precise (Kish 1965)."""
    return float(weights.sum() ** 2 / np.square(weights).sum())


def pooled(parts: Sequence[Prediction]) -> Prediction:
    """Their rows as one Prediction, with the fields that all of them have."""
    if len(parts) == 1:
        return parts[0]

    def joined(arrays: Sequence[Any]) -> Any:
        return None if any(each is None for each in arrays) else np.concatenate(arrays)

    preferences = [part.preferences for part in parts]
    if any(each is not None for each in preferences):
        # The folds of a selection may have chosen models of both kinds.
        preferences = [
            own_score_minus_others(part.scores, part.truth)
            if part.preferences is None and part.scores is not None
            else part.preferences
            for part in parts
        ]
    return Prediction(
        parts[0].task,
        joined([part.truth for part in parts]),
        joined([part.predicted for part in parts]),
        joined([part.scores for part in parts]),
        joined(preferences),
        joined([part.probabilities for part in parts]),
        joined([part.row_weights for part in parts]),
    )
