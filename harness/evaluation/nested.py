"""Nested cross-validation. Read this to see that nothing leaks.

For each outer fold, a pool runs the `stages`, which score its inner folds, and then
`assess_outer_fold`. Models learn only from what `Tuning.prepare` hands them.
"""

import math
from collections.abc import Sequence
from time import perf_counter

import numpy as np

from harness.arrays import Floats
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.errors import Infeasible
from harness.evaluation.inspection import FittedFold, Inspection, inspected
from harness.evaluation.selection import NoCandidate
from harness.evaluation.stages import in_this_process
from harness.evaluation.tuning import Groundwork, Tuning, refit
from harness.learners.machines import SvmModel
from harness.results.record import FoldResult
from harness.scoring.metrics import default_metric
from harness.scoring.prediction import Prediction

_MOST_TRAINING_ROWS = 5000  # of an approximate model, on which its training error is counted


def assess_outer_fold(
    tuning: Tuning,
    dataset: Dataset,
    outer: Split,
    groundwork: Groundwork,
    inspections: Sequence[Inspection] = (),
) -> FoldResult:
    X = tuning.learner.inputs(dataset)
    tuning.learner.load()
    started = perf_counter()
    tuned = refit(tuning, dataset, outer, groundwork)
    fitted = perf_counter()
    said = tuned.pipeline.decide(X[outer.test])
    predicted = perf_counter()
    if not np.isfinite(said.scores).all():
        raise FloatingPointError("the decision values on the test rows are not finite")

    task, truth, model = tuning.task, dataset.y[outer.test], tuned.pipeline.model
    trained = outer.train
    if tuning.learner.options.is_approximate:
        trained = trained[:: math.ceil(len(trained) / _MOST_TRAINING_ROWS)]
    seen = Prediction(task, dataset.y[trained], tuned.pipeline.decide(X[trained]).predicted)
    times = dataset.times
    searching = sum(each.seconds for each in groundwork.inner) + groundwork.recheck_seconds
    choosing = fitted - started - (tuned.seconds - groundwork.region_seconds)
    fold = FoldResult(
        repeat=outer.repeat,
        fold=outer.fold,
        n_train=len(outer.train),
        rows=dataset.rows[outer.test],
        groups=None if dataset.groups is None else dataset.groups[outer.test],
        times=None if times is None else times[outer.test],
        train_times=None if times is None else _span(times[outer.train]),
        truth=truth,
        predictions=said.predicted,
        decision_values=said.scores,
        preferences=said.preferences(truth),
        trivial_guess=task.trivial_guess(dataset.y[outer.train]),
        training_error=default_metric(task).value(seen),
        inner=tuned.table,
        chosen=tuned.chosen,
        moved=tuned.moved,
        params=model.params,
        cut=tuned.pipeline.cut,
        inner_score=tuned.inner_score,
        converged=bool(model.converged),
        size=model.size() | (model.geometry() if isinstance(model, SvmModel) else {}),
        search_seconds=searching + choosing,
        fit_seconds=tuned.seconds,
        predict_seconds=predicted - fitted,
    )
    return inspected(
        FittedFold(tuning, dataset, outer, tuned.pipeline, fold, tuned.calibration), inspections
    )


def _span(values: Floats) -> tuple[float, float]:
    return float(values.min()), float(values.max())


def run_outer_fold(
    tuning: Tuning,
    dataset: Dataset,
    outer: Split,
    inner: list[Split],
    inspections: Sequence[Inspection] = (),
) -> FoldResult:
    """All steps in one process."""
    groundwork = in_this_process(tuning, dataset, outer, inner)
    return assess_outer_fold(tuning, dataset, outer, groundwork, inspections)


def tuned_prediction(
    tuning: Tuning, dataset: Dataset, outer: Split, inner: list[Split]
) -> Prediction | None:
    """As `run_outer_fold`, without the record. None if no model is feasible."""
    try:
        tuned = refit(tuning, dataset, outer, in_this_process(tuning, dataset, outer, inner))
    except (Infeasible, NoCandidate):
        return None
    said = tuned.pipeline.decide(tuning.learner.inputs(dataset)[outer.test])
    prediction = Prediction.of(tuning.task, dataset.y[outer.test], said, "scores")
    prediction.probabilities = tuned.calibration.probabilities(said) if tuned.calibration else None
    return prediction
