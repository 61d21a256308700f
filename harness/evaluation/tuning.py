"""How to get from training rows to a model: search on inner folds, choose, and refit."""

from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.arrays import Floats, Params
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.data.resampling import Resampling
from harness.errors import FitFailed, Infeasible
from harness.evaluation.criterion import Criterion
from harness.evaluation.search import SEARCHES
from harness.evaluation.selection import (
    InnerFold,
    NoCandidate,
    Scorer,
    best_first,
    nothing_left,
    tabulate,
)
from harness.learners.learner import Learner, Training
from harness.learners.pipeline import ClassMap, Pipeline, TargetScale, fit_model
from harness.learners.platt import out_of_fold
from harness.learners.preprocessing import Preprocessor
from harness.learners.probabilities import PairSigmoids, fit_pair_sigmoids
from harness.results.record import InnerScores
from harness.scoring.metric import Metric
from harness.scoring.prediction import Prediction
from harness.scoring.task import Task


@dataclass(frozen=True)
class Tuned:
    pipeline: Pipeline
    table: InnerScores
    chosen: int  # position among the Learner's candidates
    inner_score: float
    calibration: PairSigmoids | None = None  # where the threshold or the Metric needs one


@dataclass(frozen=True)
class Tuning:
    learner: Learner
    task: Task
    metric: Metric
    search: str
    seed: int
    memory: int  # bytes for kernel values, per worker

    @property
    def criterion(self) -> Criterion:
        return Criterion(self.task, self.metric, self.learner.options.threshold)

    @property
    def needs_solver(self) -> bool:
        """Whether it runs our own solver, which is compiled on first use."""
        has_path = self.search == "path" and self.learner.family == "svm"
        return has_path or self.learner.needs_solver()

    def load(self) -> None:
        """Compiles or reads all compiled code that this needs, so that no timing includes it."""
        self.learner.load()
        SEARCHES[self.search](self.learner, self.criterion.need)

    def pools(self, dataset: Dataset, inner: list[Split]) -> bool:
        """Whether these inner folds can only be scored together."""
        return self.metric.class_wise and self.task.must_pool([dataset.y[s.test] for s in inner])

    def prepare(
        self, dataset: Dataset, split: Split, params: Params
    ) -> tuple[Preprocessor, Training, ClassMap | TargetScale]:
        """Fits the preprocessing on the split's training rows. No other row is read."""
        resampling = Resampling.of(dataset, self.seed).within(split)
        y, classes, way_back = _target(dataset, resampling.y)
        preprocessor = self.learner.preprocessor(dataset, params, resampling.seed)
        X = preprocessor.fit_transform(self.learner.inputs(dataset)[split.train], y)
        training = Training(X, y, classes, resampling, self.memory, dataset.weights_of(split.train))
        return preprocessor, training, way_back

    def fit(self, dataset: Dataset, split: Split, params: Params) -> Pipeline:
        preprocessor, training, class_map = self.prepare(dataset, split, params)
        return Pipeline(preprocessor, fit_model(self.learner, training, params), class_map)

    def calibrate(self, dataset: Dataset, split: Split, params: Params) -> PairSigmoids:
        """From folds of the split's training rows, with the preprocessing refitted in each."""
        rows, X = split.train, self.learner.inputs(dataset)

        def pairwise_on(fold: Split) -> Floats:
            within = Split(rows[fold.train], rows[fold.test], split.repeat)
            return self.fit(dataset, within, params).decide(X[within.test]).pairwise()

        self.learner.load()
        resampling = Resampling.of(dataset, self.seed).within(split)
        pairwise, held_out = out_of_fold(resampling, pairwise_on)
        truth = dataset.y[rows[held_out]]
        return PairSigmoids(fit_pair_sigmoids(pairwise, truth, len(dataset.classes)))


def _target(
    dataset: Dataset, y: NDArray[Any]
) -> tuple[NDArray[Any], tuple[str, ...], ClassMap | TargetScale]:
    """What a model learns of some training rows' `y`, its classes, and the way back."""
    if dataset.is_regression:
        scale = TargetScale(float(y.mean()), float(y.std()) if np.ptp(y) else 1.0)
        return (y - scale.mean) / scale.deviation, (), scale
    present, codes = np.unique(y, return_inverse=True)
    return (
        codes,
        tuple(dataset.classes[k] for k in present),
        ClassMap(present, len(dataset.classes)),
    )


def score_inner_fold(
    tuning: Tuning, dataset: Dataset, inner: Split, pooled: bool = False
) -> InnerFold:
    """If the folds are `pooled`, it keeps each candidate's Prediction in place of a score."""
    learner, criterion = tuning.learner, tuning.criterion
    search = SEARCHES[tuning.search](learner, criterion.need)
    scorer = Scorer(dataset.y[inner.test], dataset.weights_of(inner.test), criterion, pooled)
    learner.load()
    X = learner.inputs(dataset)[inner.test]
    started, scores = perf_counter(), {}
    for stage in learner.stages:
        positions, candidates = list(stage), list(stage.values())
        preprocessor, training, class_map = tuning.prepare(dataset, inner, candidates[0])
        for k, trial in search(learner, training, preprocessor.transform(X), candidates):
            scores[positions[k]] = scorer.score(trial, class_map)
    return InnerFold(
        [scores[k] for k in range(len(learner.candidates))], perf_counter() - started, pooled
    )


def refit(tuning: Tuning, dataset: Dataset, split: Split, table: InnerScores) -> Tuned:
    """The best candidate that can be fitted on all of the split's training rows."""
    errors: list[Exception] = []
    for chosen, inner_score in best_first(table, tuning.metric):
        try:
            pipeline = tuning.fit(dataset, split, tuning.learner.candidates[chosen])
        except (Infeasible, FitFailed) as error:  # feasible on every part need not mean on all
            errors.append(error)
        else:
            return _finished(tuning, dataset, split, Tuned(pipeline, table, chosen, inner_score))
    raise nothing_left(table, errors)


def _finished(tuning: Tuning, dataset: Dataset, split: Split, tuned: Tuned) -> Tuned:
    """With its cut and its calibration. A cut at a probability follows that very calibration."""
    threshold, calibration = tuning.criterion.threshold, None
    cut = tuned.table.cuts[tuned.chosen] if threshold else None
    if tuning.criterion.needs_calibration:
        calibration = tuning.calibrate(dataset, split, tuning.learner.candidates[tuned.chosen])
        if threshold and threshold.probability:
            line = calibration.sigmoids
            cut = threshold.cut_at_probability(tuning.task, line.slope.item(), line.offset.item())
    return replace(tuned, pipeline=replace(tuned.pipeline, cut=cut), calibration=calibration)


def tuned_prediction(
    tuning: Tuning, dataset: Dataset, outer: Split, inner: list[Split]
) -> Prediction | None:
    """The whole procedure on one fold, in one process. None if no model is feasible."""
    pooled = tuning.pools(dataset, inner)
    folds = [score_inner_fold(tuning, dataset, split, pooled) for split in inner]
    try:
        tuned = refit(tuning, dataset, outer, tabulate(folds, tuning.criterion))
    except (Infeasible, NoCandidate):
        return None
    said = tuned.pipeline.decide(tuning.learner.inputs(dataset)[outer.test])
    prediction = Prediction.of(tuning.task, dataset.y[outer.test], said, "scores")
    prediction.probabilities = tuned.calibration.probabilities(said) if tuned.calibration else None
    return prediction
