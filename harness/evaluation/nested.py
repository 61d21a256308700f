"""Nested cross-validation. Read this to see that nothing leaks.

Models learn only from what `Tuner.prepare` hands them, which is a split's training rows.
"""

from collections.abc import Sequence
from time import perf_counter

import numpy as np

from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.errors import Infeasible
from harness.evaluation.fold_record import fold_record
from harness.evaluation.inspection import FittedFold, Inspection, inspected
from harness.results.record import FoldResult
from harness.scoring.prediction import Prediction
from harness.tuning.selection import NoCandidate
from harness.tuning.stages import Call, Stages
from harness.tuning.tuner import Searched, Tuner


def outer_fold(
    tuner: Tuner,
    dataset: Dataset,
    outer: Split,
    inner: list[Split],
    inspections: Sequence[Inspection] = (),
) -> Stages[FoldResult]:
    searched = yield from tuner.stages(dataset, outer, inner)
    folds: list[FoldResult] = yield [Call(refit_and_test, (outer, searched, inspections), "last")]
    return folds[0]


def refit_and_test(
    tuner: Tuner,
    dataset: Dataset,
    outer: Split,
    searched: Searched,
    inspections: Sequence[Inspection],
) -> FoldResult:
    tuned = tuner.refit(dataset, outer, searched)
    started = perf_counter()
    decision = tuned.pipeline.decide(tuner.learner.inputs(dataset)[outer.test])
    seconds = (searched.seconds, tuned.seconds, perf_counter() - started)
    if not np.isfinite(decision.scores).all():
        raise FloatingPointError("the decision values on the test rows are not finite")
    fold = fold_record(tuner, dataset, outer, tuned, decision, seconds)
    fitted = FittedFold(tuner, dataset, outer, tuned.pipeline, fold, tuned.calibration)
    return inspected(fitted, inspections)


def tuned_prediction(
    tuner: Tuner, dataset: Dataset, outer: Split, inner: list[Split]
) -> Prediction | None:
    """As `outer_fold`, in this process and without the record. None if no model is feasible."""
    try:
        searched = tuner.run_here(dataset, tuner.stages(dataset, outer, inner))
        tuned = tuner.refit(dataset, outer, searched)
    except (Infeasible, NoCandidate):
        return None
    decision = tuned.pipeline.decide(tuner.learner.inputs(dataset)[outer.test])
    truth, weights = dataset.y[outer.test], dataset.weights_of(outer.test)
    prediction = Prediction.of(tuner.spec.task, truth, decision, "scores", weights)
    if tuned.calibration:
        prediction.probabilities = tuned.calibration.probabilities(decision)
    return prediction
