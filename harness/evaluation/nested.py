"""Nested cross-validation, as two steps that a pool can run.

For each outer fold: `score_inner_fold` on each of its inner folds, then `assess_outer_fold`.
Models learn only from what `Tuning.prepare` hands them.
"""

import math
from dataclasses import dataclass
from time import perf_counter

import numpy as np

from harness.arrays import Floats, Ints, Params
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.evaluation.search import CANDIDATE_ERRORS, Trial
from harness.evaluation.searches import SEARCHES
from harness.evaluation.selection import InnerFold, Score, best_first, nothing_left, tabulate
from harness.evaluation.splits import seed_within
from harness.learners.learner import Learner, Training
from harness.learners.machines import SvmModel
from harness.learners.pipeline import ClassMap, Pipeline, fit_model
from harness.learners.preprocessing import Preprocessor
from harness.results.metrics import METRICS, score
from harness.results.record import FoldResult, InnerScores


@dataclass(frozen=True)
class Tuning:
    """How to get from training rows to a model."""

    learner: Learner
    metric: str
    search: str
    seed: int
    memory: int  # bytes for kernel values, per worker

    @property
    def needs_solver(self) -> bool:
        """Whether it runs our own solver, which is compiled on first use."""
        has_path = self.search == "path" and self.learner.family == "svm"
        return has_path or self.learner.needs_solver()

    def load(self) -> None:
        """Compiles or reads all compiled code that this needs, so that no timing includes it."""
        self.learner.load()
        SEARCHES[self.search](self.learner, self.metric)

    def prepare(
        self, dataset: Dataset, split: Split, params: Params
    ) -> tuple[Preprocessor, Training, ClassMap]:
        """Fits the preprocessing on the split's training rows. No other row is read."""
        rows, seed = split.train, seed_within(dataset, split, self.seed)
        present, y = np.unique(dataset.y[rows], return_inverse=True)
        preprocessor = self.learner.preprocessor(dataset, params, seed)
        training = Training(
            X=preprocessor.fit_transform(self.learner.inputs(dataset)[rows], y),
            y=y,
            classes=tuple(dataset.classes[code] for code in present),
            groups=None if dataset.groups is None else dataset.groups[rows],
            seed=seed,
            memory=self.memory,
        )
        return preprocessor, training, ClassMap(present, len(dataset.classes))


def score_inner_fold(tuning: Tuning, dataset: Dataset, inner: Split) -> InnerFold:
    learner, search = tuning.learner, SEARCHES[tuning.search](tuning.learner, tuning.metric)
    learner.load()
    X, truth = learner.inputs(dataset)[inner.test], dataset.y[inner.test]
    started, scores = perf_counter(), {}
    for stage in learner.stages:
        positions, candidates = list(stage), list(stage.values())
        preprocessor, training, class_map = tuning.prepare(dataset, inner, candidates[0])
        for k, trial in search(learner, training, preprocessor.transform(X), candidates):
            scores[positions[k]] = _scored(trial, class_map, truth, tuning.metric)
    return InnerFold([scores[k] for k in range(len(learner.candidates))], perf_counter() - started)


def refit(
    tuning: Tuning, dataset: Dataset, outer: Split, table: InnerScores
) -> tuple[Pipeline, int, float]:
    """The best candidate that can be refitted, its position and its inner score."""
    learner, errors = tuning.learner, list[Exception]()
    for chosen, inner_score in best_first(table, tuning.metric):
        params = learner.candidates[chosen]
        preprocessor, training, class_map = tuning.prepare(dataset, outer, params)
        try:
            model = fit_model(learner, training, params)
        except CANDIDATE_ERRORS as error:  # feasible on every part need not mean on the whole
            errors.append(error)
        else:
            return Pipeline(preprocessor, model, class_map), chosen, inner_score
    raise nothing_left(table, errors)


def assess_outer_fold(
    tuning: Tuning, dataset: Dataset, outer: Split, inner_folds: list[InnerFold]
) -> FoldResult:
    table, X = tabulate(inner_folds), tuning.learner.inputs(dataset)
    tuning.learner.load()
    started = perf_counter()
    pipeline, chosen, inner_score = refit(tuning, dataset, outer, table)
    fitted = perf_counter()
    predictions, class_scores = pipeline.decide(X[outer.test])
    predicted = perf_counter()

    truth, model = dataset.y[outer.test], pipeline.model
    training_predictions, _ = pipeline.decide(X[outer.train])
    return FoldResult(
        repeat=outer.repeat,
        fold=outer.fold,
        n_train=len(outer.train),
        rows=dataset.rows[outer.test].tolist(),
        groups=None if dataset.groups is None else dataset.groups[outer.test].tolist(),
        truth=truth.tolist(),
        predictions=predictions.tolist(),
        decision_values=class_scores.tolist(),
        scores={metric: _value(metric, truth, predictions, class_scores) for metric in METRICS},
        training_error=float(np.mean(training_predictions != dataset.y[outer.train])),
        inner=table,
        chosen=chosen,
        params=model.params,
        inner_score=inner_score,
        converged=bool(model.converged),
        size=model.size() | (model.geometry() if isinstance(model, SvmModel) else {}),
        search_seconds=sum(fold.seconds for fold in inner_folds),
        fit_seconds=fitted - started,
        predict_seconds=predicted - fitted,
    )


def _scored(trial: Trial, class_map: ClassMap, truth: Ints, metric: str) -> Score:
    if trial.predictions is None or trial.class_scores is None:
        return Score(trial.status, None, None, trial.reason)
    if not np.isfinite(trial.class_scores).all():
        return Score("failed", None, None, "the decision values are not finite")
    decided = class_map.restore(trial.predictions, trial.class_scores)
    return Score(trial.status, _value(metric, truth, *decided), trial.size, "")


def _value(metric: str, truth: Ints, predictions: Ints, class_scores: Floats) -> float | None:
    if not np.isfinite(class_scores).all():
        raise FloatingPointError("the decision values on the test rows are not finite")
    value = score(metric, truth, predictions, class_scores)
    return None if math.isnan(value) else value
