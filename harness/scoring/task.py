"""What is to be predicted."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Task(ABC):
    name: ClassVar[str]
    default_metric: ClassVar[str]
    trivial_name: ClassVar[str]  # of the baseline that ignores the features

    n_classes: int = 0
    positive: int = 1  # of two classes, the one to detect
    miss_cost: float = 1.0  # of a missed positive, in false alarms
    spread: float = 1.0  # of a numeric target: its standard deviation over all rows

    @abstractmethod
    def trivial_guess(self, y: NDArray[Any]) -> float:
        """What the trivial baseline predicts for every row, having been trained on `y`."""

    @abstractmethod
    def must_pool(self, truths: Sequence[NDArray[Any]]) -> bool:
        """Whether some test fold of a repeat has too little for a `class_wise` Metric."""


@dataclass(frozen=True)
class Classification(Task):
    name = "classification"
    default_metric = "error"
    trivial_name = "the majority class"

    def trivial_guess(self, y: NDArray[Any]) -> float:
        return float(np.bincount(y).argmax())

    def must_pool(self, truths: Sequence[NDArray[Any]]) -> bool:
        present = [len(np.unique(truth)) for truth in truths]
        return len(truths) > 1 and min(present) < len(np.unique(np.concatenate(truths)))


@dataclass(frozen=True)
class Regression(Task):
    name = "regression"
    default_metric = "rmse"
    trivial_name = "the training mean"

    def trivial_guess(self, y: NDArray[Any]) -> float:
        return float(y.mean())

    def must_pool(self, truths: Sequence[NDArray[Any]]) -> bool:
        return len(truths) > 1 and not all(np.ptp(truth) for truth in truths)


def has_rare_class(counts: Sequence[int]) -> bool:
    """Whether one of two classes is so rare that the error would favour never finding it."""
    return len(counts) == 2 and 100 * min(counts) < 15 * sum(counts)


def rarer_class(counts: Sequence[int]) -> int:
    """The default positive class. Of two equal ones it is the later, as in scikit-learn."""
    return int(counts[1] <= counts[0])
