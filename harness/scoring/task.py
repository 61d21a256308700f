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
    stratified: ClassVar[bool]  # whether folds keep the shares of the target's values
    trivial_name: ClassVar[str]  # of the baseline that ignores the features

    n_classes: int = 0
    positive: int = 1  # of two classes, the one to detect
    miss_cost: float = 1.0  # of a missed positive, in false alarms

    @abstractmethod
    def trivial_guess(self, y: NDArray[Any]) -> float:
        """What the trivial baseline predicts for every row, having been trained on `y`."""


@dataclass(frozen=True)
class Classification(Task):
    name = "classification"
    default_metric = "error"
    stratified = True
    trivial_name = "the majority class"

    def trivial_guess(self, y: NDArray[Any]) -> float:
        return float(np.bincount(y).argmax())


def rarer_class(counts: Sequence[int]) -> int:
    """The default positive class. Of two equal ones it is the later, as in scikit-learn."""
    return int(counts[1] <= counts[0])
