"""What is stored of a tested outer fold."""

from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.learners.svm.machines import SvmModel
from harness.results.record import FoldResult
from harness.scoring.decision import Decision
from harness.scoring.metrics import default_metric
from harness.scoring.prediction import Prediction
from harness.tuning.tuner import Tuned, Tuner


def fold_record(
    tuner: Tuner,
    dataset: Dataset,
    outer: Split,
    tuned: Tuned,
    decision: Decision,
    seconds: tuple[float, float, float],
) -> FoldResult:
    """`decision` is on the test rows. `seconds` are those of the search, the refit and the test."""
    task, model, winner = tuner.spec.task, tuned.pipeline.model, tuned.winner
    truth, trained = dataset.y[outer.test], tuner.rows_to_count(outer.train)
    on_trained = tuned.pipeline.decide(tuner.learner.inputs(dataset)[trained])
    as_trained = Prediction.of(
        task, dataset.y[trained], on_trained, "predicted", dataset.weights_of(trained)
    )
    as_tried, times = tuned.table.candidates[winner.chosen], dataset.times
    past = None if times is None else times[outer.train]
    return FoldResult(
        repeat=outer.repeat,
        fold=outer.fold,
        n_train=len(outer.train),
        rows=dataset.rows[outer.test],
        groups=None if dataset.groups is None else dataset.groups[outer.test],
        times=None if times is None else times[outer.test],
        train_times=None if past is None else (float(past.min()), float(past.max())),
        labels=None if dataset.labels is None else dataset.labels[outer.test],
        truth=truth,
        row_weights=dataset.weights_of(outer.test),
        predictions=decision.predicted,
        decision_values=decision.scores,
        preferences=decision.preferences(truth),
        trivial_guess=task.trivial_guess(dataset.y[outer.train], dataset.weights_of(outer.train)),
        training_error=default_metric(task).value(as_trained),
        inner=tuned.table,
        chosen=winner.chosen,
        rechecked={key: value for key, value in winner.params.items() if value != as_tried[key]},
        params=model.params,
        cut=tuned.pipeline.cut,
        inner_score=winner.inner_score,
        converged=bool(model.converged),
        size=model.size() | (model.geometry() if isinstance(model, SvmModel) else {}),
        search_seconds=seconds[0],
        fit_seconds=seconds[1],
        predict_seconds=seconds[2],
    )
