"""How to get from training rows to a model: search on inner folds, choose, and refit."""

from dataclasses import dataclass, field, replace
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.arrays import Floats, Ints, Params
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.data.resampling import Resampling
from harness.errors import FitFailed, Infeasible
from harness.evaluation.criterion import Criterion
from harness.evaluation.local import RegionLayout, local_search, regions_of, solve_region
from harness.evaluation.search import SEARCHES
from harness.evaluation.selection import (
    InnerFold,
    Scorer,
    best_first,
    nothing_left,
    tabulate,
)
from harness.evaluation.trials import Search
from harness.learners.learner import Learner, Training
from harness.learners.machines import Solved
from harness.learners.pipeline import ClassMap, Pipeline, TargetScale, fit_model
from harness.learners.platt import out_of_fold
from harness.learners.preprocessing import Preprocessor
from harness.learners.probabilities import PairSigmoids, fit_pair_sigmoids
from harness.results.record import InnerScores
from harness.scoring.metric import Metric
from harness.scoring.task import Task

# An approximate model learns its cut and its calibration from this many held-out rows.
ENOUGH_HELD_OUT, _ENOUGH_OF_A_CLASS = 10_000, 500


@dataclass(frozen=True)
class Groundwork:
    """What is done for a refit beforehand. See `stages.py`."""

    inner: list[InnerFold]
    moved: Params = field(default_factory=dict)  # see `FoldResult.moved`
    recheck_seconds: float = 0.0
    regions: tuple[RegionLayout, list[Solved]] | None = None  # of the winner, as it was moved
    region_seconds: float = 0.0


@dataclass(frozen=True)
class Tuned:
    pipeline: Pipeline
    table: InnerScores
    chosen: int  # position among the Learner's candidates
    inner_score: float
    moved: Params
    params: Params  # of the refit: that candidate, as it was moved
    calibration: PairSigmoids | None = None  # where the threshold or the Metric needs one
    seconds: float = 0.0  # of the refit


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

    def searcher(self) -> Search:
        need = self.criterion.need
        search = SEARCHES[self.search](self.learner, need)
        is_local = self.learner.options.region_rows
        return partial(local_search, search=search, need=need) if is_local else search

    def pools(self, dataset: Dataset, inner: list[Split]) -> bool:
        """Whether these inner folds can only be scored together."""
        return self.metric.class_wise and self.task.must_pool([dataset.y[s.test] for s in inner])

    def prepare(
        self, dataset: Dataset, split: Split, params: Params
    ) -> tuple[Preprocessor, Training, ClassMap | TargetScale]:
        """Fits the preprocessing on the split's training rows. No other row is read."""
        resampling = Resampling.of(dataset, self.seed).within(split)
        y, classes, class_map = _target(self.learner, dataset, resampling.y)
        preprocessor = self.learner.preprocessor(dataset, params, resampling.seed)
        X = preprocessor.fit_transform(self.learner.inputs(dataset)[split.train], y)
        training = Training(X, y, classes, resampling, self.memory, dataset.weights_of(split.train))
        return preprocessor, training, class_map

    def fit(self, dataset: Dataset, split: Split, params: Params) -> Pipeline:
        if self.learner.options.region_rows:
            layout, inputs = self.lay_out(dataset, split, params), self.learner.inputs(dataset)
            trainings = (each.training(inputs, layout.preprocessor) for each in layout.regions)
            solutions = [solve_region(self.learner, each, params) for each in trainings]
            return layout.pipeline(self.learner, inputs, params, solutions)
        preprocessor, training, class_map = self.prepare(dataset, split, params)
        return Pipeline(preprocessor, fit_model(self.learner, training, params), class_map)

    def lay_out(self, dataset: Dataset, split: Split, params: Params) -> RegionLayout:
        preprocessor, training, class_map = self.prepare(dataset, split, params)
        return RegionLayout(
            preprocessor, class_map, *regions_of(self.learner, training, split.train)
        )

    def calibrate(self, dataset: Dataset, split: Split, params: Params) -> PairSigmoids:
        pairwise, truth = self.held_out_values(dataset, split, params)
        return PairSigmoids(fit_pair_sigmoids(pairwise, truth, len(dataset.classes)))

    def held_out_values(
        self, dataset: Dataset, split: Split, params: Params
    ) -> tuple[Floats, Ints]:
        """`Decision.pairwise` and the truth, from folds of the split's training rows.

        The preprocessing is refitted in each.
        """
        rows, X = split.train, self.learner.inputs(dataset)

        def pairwise_on(fold: Split) -> Floats:
            within = Split(rows[fold.train], rows[fold.test], split.repeat)
            return self.fit(dataset, within, params).decide(X[within.test]).pairwise()

        self.learner.load()
        resampling = Resampling.of(dataset, self.seed).within(split)
        folds = resampling.calibration_folds()
        if self.learner.options.is_approximate:
            folds = _last_folds(folds, resampling.y)
        pairwise, held_out = out_of_fold(folds, pairwise_on)
        return pairwise, dataset.y[rows[held_out]]


def runner_up_count(y: Ints) -> int:
    """The rows of the second largest class."""
    return int(np.sort(np.bincount(y, minlength=2))[-2])


def _last_folds(folds: list[Split], y: Ints) -> list[Split]:
    """As few as hold enough rows. In time they are the latest."""
    for count in range(1, len(folds)):
        tested = y[np.concatenate([fold.test for fold in folds[-count:]])]
        if len(tested) >= ENOUGH_HELD_OUT and runner_up_count(tested) >= _ENOUGH_OF_A_CLASS:
            return folds[-count:]
    return folds


def _target(
    learner: Learner, dataset: Dataset, y: NDArray[Any]
) -> tuple[NDArray[Any], tuple[str, ...], ClassMap | TargetScale]:
    """What a model learns of some training rows' `y`, its classes, and the way back."""
    if dataset.is_regression and not learner.needs_standard_target():
        return y, (), TargetScale(0.0, 1.0)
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
    search = tuning.searcher()
    scorer = Scorer(dataset.y[inner.test], dataset.weights_of(inner.test), criterion, pooled)
    learner.load()
    X = learner.inputs(dataset)[inner.test]
    started, scores = perf_counter(), {}
    for alike in learner.by_preprocessing:
        positions, candidates = list(alike), list(alike.values())
        preprocessor, training, class_map = tuning.prepare(dataset, inner, candidates[0])
        for k, trial in search(learner, training, preprocessor.transform(X), candidates):
            scores[positions[k]] = scorer.score(trial, class_map)
    return InnerFold(
        [scores[k] for k in range(len(learner.candidates))], perf_counter() - started, pooled
    )


def refit(tuning: Tuning, dataset: Dataset, split: Split, groundwork: Groundwork) -> Tuned:
    """The best candidate that can be fitted on all of the split's training rows."""
    learner, errors = tuning.learner, list[Exception]()
    learner.load()
    table = tabulate(groundwork.inner, tuning.criterion)
    ranked = list(best_first(table, tuning.metric))
    attempts: list[tuple[int, float, Params]] = [(*each, {}) for each in ranked]
    if groundwork.moved:
        attempts.insert(0, (*ranked[0], groundwork.moved))
    for chosen, inner_score, moved in attempts:
        started, params = perf_counter(), learner.candidates[chosen] | moved
        try:
            if groundwork.regions:
                layout, solutions = groundwork.regions
                pipeline = layout.pipeline(learner, learner.inputs(dataset), params, solutions)
            else:
                pipeline = tuning.fit(dataset, split, params)
        except (Infeasible, FitFailed) as error:  # feasible on every part need not mean on all
            errors.append(error)
        else:
            tuned = Tuned(pipeline, table, chosen, inner_score, moved, params)
            tuned = _finished(tuning, dataset, split, tuned)
            return replace(tuned, seconds=groundwork.region_seconds + perf_counter() - started)
    raise nothing_left(table, errors)


def _finished(tuning: Tuning, dataset: Dataset, split: Split, tuned: Tuned) -> Tuned:
    """With its cut and its calibration. A cut at a probability follows that very calibration."""
    threshold, calibration, params = tuning.criterion.threshold, None, tuned.params
    cut = tuned.table.cuts[tuned.chosen] if threshold else None
    if threshold and not threshold.probability and tuning.learner.options.tune_rows:
        # The sample's models have decision values on another scale than the refit's.
        pairwise, truth = tuning.held_out_values(dataset, split, params)
        cut = threshold.tuned_cut(tuning.task, tuning.metric, pairwise[:, 0], truth)
        calibration = PairSigmoids(fit_pair_sigmoids(pairwise, truth, 2))  # for next to nothing
    if tuning.criterion.needs_calibration:
        calibration = calibration or tuning.calibrate(dataset, split, params)
        if threshold and threshold.probability:
            line = calibration.sigmoids
            cut = threshold.cut_at_probability(tuning.task, line.slope.item(), line.offset.item())
    return replace(tuned, pipeline=replace(tuned.pipeline, cut=cut), calibration=calibration)
