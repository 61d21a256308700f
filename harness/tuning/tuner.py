"""What every Tuner does: it searches on inner folds, then fits the winner on all training rows."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

import numpy as np

from harness.arrays import Floats, Ints, Params
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.data.resampling import Resampling
from harness.errors import FitFailed, Infeasible
from harness.learners.learner import Learner
from harness.learners.pipeline import Pipeline, fit_model
from harness.learners.platt import out_of_fold
from harness.learners.probabilities import PairSigmoids, fit_pair_sigmoids
from harness.learners.training import Training, Unprepared
from harness.preprocessing.step import Preprocessor
from harness.results.record import InnerScores
from harness.scoring.targets import ClassMap, LogScale, TargetScale
from harness.tuning.search import SEARCHES
from harness.tuning.selection import nothing_left
from harness.tuning.spec import Spec
from harness.tuning.stages import Stages, run_stages
from harness.tuning.trials import Search

T = TypeVar("T")


class RowLimits(NamedTuple):
    """Where a Tuner takes fewer than all of a fold's training rows at once."""

    tune_rows: int | None = None
    region_rows: int | None = None


@dataclass(frozen=True)
class Finalist:
    chosen: int  # position in the table
    inner_score: float | None
    params: Params  # to fit with


@dataclass(frozen=True)
class Searched:
    table: InnerScores
    finalists: list[Finalist]  # best first
    seconds: float


@dataclass(frozen=True)
class Tuned:
    pipeline: Pipeline
    table: InnerScores
    winner: Finalist
    calibration: PairSigmoids | None  # where the threshold or the Metric needs one
    seconds: float  # of the refit


@dataclass(frozen=True)
class Tuner(ABC):
    spec: Spec
    search: str  # the name of a Search
    memory: int  # bytes for kernel values, per worker

    @abstractmethod
    def stages(self, dataset: Dataset, split: Split, inner: list[Split]) -> Stages[Searched]:
        """The search. It may read only the split's training rows, which `inner` divides."""

    @property
    def learner(self) -> Learner:
        return self.spec.learner

    @property
    def limits(self) -> RowLimits:
        return RowLimits()

    @property
    def needs_solver(self) -> bool:
        """Whether it runs our own solver, which is compiled on first use."""
        has_path = self.search == "path" and self.learner.family == "svm"
        return has_path or self.learner.needs_solver()

    def load(self) -> None:
        """Compiles or reads all compiled code that this needs, so that no timing includes it."""
        self.learner.load()
        self.searcher()

    def searcher(self) -> Search:
        return SEARCHES[self.search](self.learner, self.spec.criterion.need)

    def run_here(self, dataset: Dataset, stages: Stages[T]) -> T:
        """Makes all Calls in this process, one after the other."""
        return run_stages(
            stages, lambda calls: [call.function(self, dataset, *call.arguments) for call in calls]
        )

    def prepare(
        self, dataset: Dataset, split: Split, params: Params
    ) -> tuple[Preprocessor, Training, ClassMap | TargetScale]:
        """Fits the preprocessing on the split's training rows. No other row is read."""
        learner, resampling = self.learner, Resampling.of(dataset, self.spec.seed).within(split)
        is_log = learner.recipe.takes_logarithm(params)
        y = np.log(resampling.y) if is_log else resampling.y
        y, target = self.spec.task.encoded(y, learner.needs_standard_target())
        if is_log and isinstance(target, TargetScale):
            target = LogScale.around(target, resampling.y)
        new_preprocessor = partial(learner.preprocessor, dataset, params, resampling.seed)
        preprocessor, inputs = new_preprocessor(), learner.inputs(dataset)[split.train]
        classes, weights = target.names(dataset.classes), dataset.weights_to_fit(split.train)
        X = preprocessor.fit_transform(inputs, y, weights)
        training = Training(X, y, classes, resampling, self.memory, weights)
        if preprocessor.learns_from_labels:
            training = replace(training, unprepared=Unprepared(inputs, new_preprocessor))
        return preprocessor, training, target

    def fit(self, dataset: Dataset, split: Split, params: Params) -> Pipeline:
        """One candidate, on the split's training rows."""
        preprocessor, training, target = self.prepare(dataset, split, params)
        return Pipeline(preprocessor, fit_model(self.learner, training, params), target)

    def refit(self, dataset: Dataset, split: Split, searched: Searched) -> Tuned:
        """The best finalist that can be fitted on all of the split's training rows."""
        self.learner.load()
        errors: list[Exception] = []
        for finalist in searched.finalists:
            started = perf_counter()
            try:
                pipeline = self.fit(dataset, split, finalist.params)
            except (Infeasible, FitFailed) as error:  # feasible on every part need not mean on all
                errors.append(error)
            else:
                return self.completed(dataset, split, searched.table, finalist, pipeline, started)
        raise nothing_left(searched.table, errors)

    def completed(
        self,
        dataset: Dataset,
        split: Split,
        table: InnerScores,
        winner: Finalist,
        pipeline: Pipeline,
        started: float,
    ) -> Tuned:
        """With its cut and its calibration. A cut at a probability follows that calibration."""
        threshold = self.spec.threshold
        cut: float | None = None
        calibration: PairSigmoids | None = None
        if threshold and not threshold.probability:
            cut, calibration = self.tuned_cut(dataset, split, table, winner)
        if self.spec.criterion.needs_calibration:
            calibration = calibration or self.calibrate(dataset, split, winner.params)
            if threshold and threshold.probability:
                slope, offset = calibration.sigmoids.slope, calibration.sigmoids.offset
                cut = threshold.cut_at_probability(self.spec.task, slope.item(), offset.item())
        seconds = perf_counter() - started
        return Tuned(replace(pipeline, cut=cut), table, winner, calibration, seconds)

    def tuned_cut(
        self, dataset: Dataset, split: Split, table: InnerScores, winner: Finalist
    ) -> tuple[float | None, PairSigmoids | None]:
        """Also a calibration, if finding the cut has given one."""
        return table.cuts[winner.chosen], None

    def calibrate(self, dataset: Dataset, split: Split, params: Params) -> PairSigmoids:
        pairwise, truth, weights = self.held_out_values(dataset, split, params)
        return PairSigmoids(fit_pair_sigmoids(pairwise, truth, len(dataset.classes), weights))

    def held_out_values(
        self, dataset: Dataset, split: Split, params: Params
    ) -> tuple[Floats, Ints, Floats | None]:
        """`Decision.pairwise`, the truth and the weights, from folds of the split's training rows.

        The preprocessing is refitted in each.
        """
        rows, X = split.train, self.learner.inputs(dataset)

        def pairwise_on(fold: Split) -> Floats:
            within = Split(rows[fold.train], rows[fold.test], split.repeat)
            return self.fit(dataset, within, params).decide(X[within.test]).pairwise()

        self.learner.load()
        folds = self.calibration_folds(Resampling.of(dataset, self.spec.seed).within(split))
        pairwise, held_out = out_of_fold(folds, pairwise_on)
        return pairwise, dataset.y[rows[held_out]], dataset.weights_to_fit(rows[held_out])

    def calibration_folds(self, resampling: Resampling) -> list[Split]:
        return resampling.calibration_folds()

    def rows_to_count(self, trained: Ints) -> Ints:
        """Those of the training rows on which the training error is counted."""
        return trained

    @property
    def settings(self) -> dict[str, Any]:
        """The keys that are in force, as a user would type them."""
        return self.spec.settings
