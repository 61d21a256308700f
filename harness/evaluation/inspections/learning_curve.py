"""`learning_curve=true`: the whole tuned procedure on fewer of an outer fold's training rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from harness.data.folds import Split
from harness.data.resampling import Resampling
from harness.errors import InputError
from harness.evaluation.inspection import FittedFold
from harness.evaluation.nested import tuned_prediction
from harness.evaluation.splits import inner_folds
from harness.results.record import SmallerFit

SHARES = (0.125, 0.25, 0.5, 0.75)  # the fold's own model is the fifth point


@dataclass(frozen=True)
class LearningCurve:
    field: ClassVar[str] = "smaller"

    n_inner: int

    def __call__(self, fitted: FittedFold) -> dict[str, Any]:
        return {"smaller": list(self._fits(fitted))}

    def _fits(self, fitted: FittedFold) -> Iterator[SmallerFit]:
        """Each sample holds the smaller ones. One that is too small to tune on is left out."""
        tuner, dataset, outer = fitted.tuner, fitted.dataset, fitted.split
        resampling = Resampling.of(dataset, tuner.spec.seed)
        order, ends = resampling.within(outer).growing_order()
        for share in SHARES:
            size = ends[np.searchsorted(ends, share * len(order))]
            split = Split(outer.train[np.sort(order[:size])], outer.test, outer.repeat, outer.fold)
            n_inner = min(self.n_inner, resampling.within(split).most_folds())
            if n_inner < 2 or size == len(order):
                continue
            try:
                inner = inner_folds(dataset, resampling, split, n_inner, tuner.limits.tune_rows)
            except InputError:  # a fold would be empty
                continue
            if prediction := tuned_prediction(tuner, dataset, split, inner):
                assert prediction.scores is not None
                yield SmallerFit(
                    share=share,
                    n_train=int(size),
                    predictions=prediction.predicted,
                    decision_values=prediction.scores,
                    preferences=prediction.preferences,
                    probabilities=prediction.probabilities,
                )
