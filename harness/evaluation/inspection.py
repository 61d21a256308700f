"""The one place to look at an outer fold's fitted model before it is dropped.

An Inspection adds to a fold's record and changes none of its predictions. So it is no part of a
Cell's id, and a finished fold can gain one for the price of a refit, with no new search.
"""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from msgspec.structs import replace

from harness.arrays import Params
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.learners.pipeline import Pipeline
from harness.learners.probabilities import PairSigmoids
from harness.results.record import FoldResult
from harness.tuning.tuner import Tuner


@dataclass(frozen=True, eq=False)
class FittedFold:
    tuner: Tuner
    dataset: Dataset
    split: Split
    pipeline: Pipeline  # fitted on the split's training rows
    record: FoldResult
    calibration: PairSigmoids | None = None  # if the tuning has made one already

    @property
    def params(self) -> Params:
        return self.record.refitted


class Inspection(Protocol):
    field: ClassVar[str]  # of FoldResult, which it always fills

    def __call__(self, fitted: FittedFold) -> dict[str, Any]:
        """Values for fields of FoldResult."""


def lacking(fold: FoldResult, inspections: Sequence[Inspection]) -> list[Inspection]:
    return [each for each in inspections if getattr(fold, each.field) is None]


def inspected(fitted: FittedFold, inspections: Sequence[Inspection]) -> FoldResult:
    found = {field: value for each in inspections for field, value in each(fitted).items()}
    return replace(fitted.record, **found)


def inspect_again(
    tuner: Tuner,
    dataset: Dataset,
    split: Split,
    fold: FoldResult,
    inspections: Sequence[Inspection],
) -> FoldResult:
    """A finished fold, with what it lacked."""
    tuner.learner.load()
    pipeline = tuner.fit(dataset, split, fold.refitted)
    pipeline = dataclasses.replace(pipeline, cut=fold.cut)
    return inspected(FittedFold(tuner, dataset, split, pipeline, fold), lacking(fold, inspections))
