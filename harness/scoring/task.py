"""What is to be predicted. A Result stores its Task."""

from collections.abc import Sequence
from typing import Any, ClassVar, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from harness.arrays import Floats
from harness.scoring.targets import ClassMap, NormalRows, TargetScale


class _Task(msgspec.Struct, frozen=True, tag_field="kind", tag=str.lower):
    name: ClassVar[str]
    has_classes: ClassVar[bool]
    default_metric: ClassVar[str]
    trivial_name: ClassVar[str]  # of the baseline that ignores the features

    n_classes: int = 0
    positive: int = 1  # of two classes, the one to detect
    miss_cost: float = 1.0  # of a missed positive, in false alarms
    spread: float = 1.0  # of a numeric target: its standard deviation over all rows


class Classification(_Task, frozen=True):
    name = "classification"
    has_classes = True
    default_metric = "error"
    trivial_name = "the majority class"

    def encoded(self, y: NDArray[Any], standardised: bool) -> tuple[NDArray[Any], ClassMap]:
        """What a model learns of some training rows' `y`, and the way back."""
        present, codes = np.unique(y, return_inverse=True)
        return codes, ClassMap(present, self.n_classes)

    def trivial_guess(self, y: NDArray[Any], weights: Floats | None = None) -> float:
        """What the trivial baseline predicts for every row, having been trained on `y`."""
        return float(np.bincount(y, weights).argmax())

    def must_pool(self, truths: Sequence[NDArray[Any]]) -> bool:
        """Whether some test fold of a repeat has too little for a `class_wise` Metric."""
        present = [len(np.unique(truth)) for truth in truths]
        return len(truths) > 1 and min(present) < len(np.unique(np.concatenate(truths)))


class Regression(_Task, frozen=True):
    name = "regression"
    has_classes = False
    default_metric = "rmse"
    trivial_name = "the training mean"

    def encoded(self, y: NDArray[Any], standardised: bool) -> tuple[NDArray[Any], TargetScale]:
        if not standardised:
            return y, TargetScale(0.0, 1.0)
        scale = TargetScale(float(y.mean()), float(y.std()) if np.ptp(y) else 1.0)
        return (y - scale.mean) / scale.deviation, scale

    def trivial_guess(self, y: NDArray[Any], weights: Floats | None = None) -> float:
        return float(np.average(y, weights=weights))

    def must_pool(self, truths: Sequence[NDArray[Any]]) -> bool:
        return len(truths) > 1 and not all(np.ptp(truth) for truth in truths)


class Novelty(Classification, frozen=True):
    """Two classes, normal and novel. Only normal rows are learnt from, and novel ones may lack."""

    name = "novelty"
    default_metric = "false_alarm_rate"
    trivial_name = "chance"

    def encoded(self, y: NDArray[Any], standardised: bool) -> tuple[NDArray[Any], ClassMap]:
        assert not y.any(), "a novel row is among the training rows"
        return y, NormalRows(np.arange(2), 2)


Task: TypeAlias = Classification | Regression | Novelty


def has_rare_class(counts: Sequence[float]) -> bool:
    """Whether one of two classes is so rare that the error would favour never finding it."""
    return len(counts) == 2 and 100 * min(counts) < 15 * sum(counts)


def rarer_class(counts: Sequence[float], totals: Sequence[float] = ()) -> int:
    """The default positive class. Of two equal ones it is the later, as in scikit-learn.

    `totals` are the classes' sums of row weights. Those may make a class rare, or make up for it.
    """
    shares = np.min([np.divide(each, sum(each)) for each in (counts, totals or counts)], axis=0)
    return int(shares[1] <= shares[0])
