"""How a least-squares Learner serves both Tasks: for classes, it regresses on their indicators."""

import numpy as np

from harness.arrays import Floats
from harness.learners.training import Training
from harness.scoring.decision import Decision


def targets_of(training: Training) -> Floats:
    """(rows, classes), or (rows, 1) for a number."""
    y = training.y
    return np.asarray(y[:, None] if training.is_regression else np.eye(len(training.classes))[y])


def offsets_for(means: Floats) -> Floats:
    """The two indicators of two classes sum to 1. Less a half, their sign gives the class."""
    return means - 0.5 if len(means) == 2 else means


def decision_of(values: Floats) -> Decision:
    if values.shape[1] == 1:
        return Decision.of_numbers(values[:, 0])
    return Decision(values.argmax(axis=1), values)
