"""Nested cross-validation. Read this to see that nothing leaks.

For each outer fold, a pool runs `score_inner_fold` on each of its inner folds, and then
`assess_outer_fold`. Models learn only from what `Tuning.prepare` hands them.
"""

from collections.abc import Sequence
from time import perf_counter

import numpy as np

from harness.arrays import Floats
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.evaluation.inspection import FittedFold, Inspection, inspected
from harness.evaluation.selection import InnerFold, tabulate
from harness.evaluation.tuning import Tuning, refit, score_inner_fold
from harness.learners.machines import SvmModel
from harness.results.record import FoldResult
from harness.scoring.metrics import default_metric
from harness.scoring.prediction import Prediction


def assess_outer_fold(
    tuning: Tuning,
    dataset: Dataset,
    outer: Split,
    inner_folds: list[InnerFold],
    inspections: Sequence[Inspection] = (),
) -> FoldResult:
    X = tuning.learner.inputs(dataset)
    tuning.learner.load()
    searched = perf_counter()
    table = tabulate(inner_folds, tuning.criterion)
    started = perf_counter()
    tuned = refit(tuning, dataset, outer, table)
    fitted = perf_counter()
    said = tuned.pipeline.decide(X[outer.test])
    predicted = perf_counter()
    if not np.isfinite(said.scores).all():
        raise FloatingPointError("the decision values on the test rows are not finite")

    task, truth, model = tuning.task, dataset.y[outer.test], tuned.pipeline.model
    seen = Prediction(task, dataset.y[outer.train], tuned.pipeline.decide(X[outer.train]).predicted)
    times = dataset.times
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
        trivial_guess=task.trivial_guess(seen.truth),
        training_error=default_metric(task).value(seen),
        inner=table,
        chosen=tuned.chosen,
        params=model.params,
        cut=tuned.pipeline.cut,
        inner_score=tuned.inner_score,
        converged=bool(model.converged),
        size=model.size() | (model.geometry() if isinstance(model, SvmModel) else {}),
        search_seconds=sum(each.seconds for each in inner_folds) + started - searched,
        fit_seconds=fitted - started,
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
    """Both steps in one process."""
    pooled = tuning.pools(dataset, inner)
    inner_folds = [score_inner_fold(tuning, dataset, split, pooled) for split in inner]
    return assess_outer_fold(tuning, dataset, outer, inner_folds, inspections)
