"""`tune_rows` and `region_rows`, which `large=true` sets."""

import hashlib
import math
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from harness.arrays import Ints, Params
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.data.resampling import Resampling
from harness.errors import FitFailed, Infeasible
from harness.learners.pipeline import Pipeline
from harness.learners.probabilities import PairSigmoids, fit_pair_sigmoids
from harness.learners.svm.machines import Solved
from harness.preprocessing.step import Preprocessor
from harness.results.record import InnerScores
from harness.tuning.grid_tuner import GridTuner
from harness.tuning.sampled.local import (
    Region,
    RegionLayout,
    local_search,
    regions_of,
    solve_region,
)
from harness.tuning.sampled.recheck import Recheck, recheck, runner_up_count
from harness.tuning.stages import Call, Stages
from harness.tuning.trials import Search
from harness.tuning.tuner import Finalist, RowLimits, Searched, Tuned

# A cut and a calibration are learnt from this many held-out rows.
ENOUGH_HELD_OUT, _ENOUGH_OF_A_CLASS = 10_000, 500
_MOST_COUNTED_ROWS = 5000
_REGIONS_IN_A_CALL, _ROWS_IN_A_CALL = 8, 32_000  # at most


@dataclass(frozen=True)
class SolvedRegions:
    solutions: list[Solved] | None  # None if the candidate cannot be fitted in one of them
    seconds: float


@dataclass(frozen=True)
class _SearchedAndSolved(Searched):
    """The pool has already solved the first finalist's regions."""

    layout: RegionLayout
    solutions: list[Solved]
    solving_seconds: float


@dataclass(frozen=True)
class SampledTuner(GridTuner):
    """The grid's search, then the recheck, then the regions. `inner` divides only the sample."""

    tune_rows: int | None
    region_rows: int | None

    @property
    def limits(self) -> RowLimits:
        return RowLimits(self.tune_rows, self.region_rows)

    @property
    def settings(self) -> dict[str, Any]:
        return super().settings | ({"region_rows": self.region_rows} if self.region_rows else {})

    def stages(self, dataset: Dataset, split: Split, inner: list[Split]) -> Stages[Searched]:
        explored = yield from self.explore(dataset, inner)
        searched = self.ranked(explored)
        if not searched.finalists:
            return searched
        best = searched.finalists[0]
        arguments = (split, explored, list(explored.outcomes)[best.chosen])
        (checked,) = yield [Call(recheck, arguments, "recheck", saved_as=("recheck", Recheck))]
        params = explored.space.at(tuple(checked.place)).params | checked.rescaled
        rechecked = [replace(best, params=params)] if params != best.params else []
        table, finalists = searched.table, rechecked + searched.finalists
        searched = Searched(table, finalists, searched.seconds + checked.seconds)
        if not self.region_rows:
            return searched

        ((layout, seconds),) = yield [Call(lay_out_regions, (split, params), "refit", share=0)]
        batches = yield _region_calls(layout, params)
        if any(batch.solutions is None for batch in batches):
            return replace(searched, finalists=finalists[1:])
        solutions = [solved for batch in batches for solved in batch.solutions]
        seconds += sum(batch.seconds for batch in batches)
        return _SearchedAndSolved(table, finalists, searched.seconds, layout, solutions, seconds)

    def searcher(self) -> Search:
        search, need = super().searcher(), self.spec.criterion.need
        if not self.region_rows:
            return search
        return partial(local_search, search=search, need=need, region_rows=self.region_rows)

    def refit(self, dataset: Dataset, split: Split, searched: Searched) -> Tuned:
        if not isinstance(searched, _SearchedAndSolved):
            return super().refit(dataset, split, searched)
        self.learner.load()
        started, winner = perf_counter() - searched.solving_seconds, searched.finalists[0]
        inputs = self.learner.inputs(dataset)
        pipeline = searched.layout.pipeline(self.learner, inputs, winner.params, searched.solutions)
        return self.completed(dataset, split, searched.table, winner, pipeline, started)

    def fit(self, dataset: Dataset, split: Split, params: Params) -> Pipeline:
        if not self.region_rows:
            return super().fit(dataset, split, params)
        layout, inputs = (
            lay_out_regions(self, dataset, split, params)[0],
            self.learner.inputs(dataset),
        )
        trainings = (each.training(inputs, layout.preprocessor) for each in layout.regions)
        solutions = [solve_region(self.learner, each, params) for each in trainings]
        return layout.pipeline(self.learner, inputs, params, solutions)

    def tuned_cut(
        self, dataset: Dataset, split: Split, table: InnerScores, winner: Finalist
    ) -> tuple[float | None, PairSigmoids | None]:
        """The sample's models have decision values on another scale than the refit's."""
        spec = self.spec
        if not (self.tune_rows and spec.threshold):
            return super().tuned_cut(dataset, split, table, winner)
        pairwise, truth, weights = self.held_out_values(dataset, split, winner.params)
        cut = spec.threshold.tuned_cut(spec.task, spec.metric, pairwise[:, 0], truth, weights)
        return cut, PairSigmoids(fit_pair_sigmoids(pairwise, truth, 2, weights))

    def calibration_folds(self, resampling: Resampling) -> list[Split]:
        """As few as hold enough rows. In time they are the latest."""
        folds = resampling.calibration_folds()
        for count in range(1, len(folds)):
            tested = resampling.y[np.concatenate([fold.test for fold in folds[-count:]])]
            if len(tested) >= ENOUGH_HELD_OUT and runner_up_count(tested) >= _ENOUGH_OF_A_CLASS:
                return folds[-count:]
        return folds

    def rows_to_count(self, trained: Ints) -> Ints:
        return trained[:: math.ceil(len(trained) / _MOST_COUNTED_ROWS)]


def lay_out_regions(
    tuner: SampledTuner, dataset: Dataset, split: Split, params: Params
) -> tuple[RegionLayout, float]:
    """Also gives the seconds that it took."""
    assert tuner.region_rows
    started = perf_counter()
    preprocessor, training, target = tuner.prepare(dataset, split, params)
    keeps_X = any(step.is_cross_fitted for step in preprocessor.steps)
    partition, regions = regions_of(training, split.train, tuner.region_rows, keeps_X)
    return RegionLayout(preprocessor, target, partition, regions), perf_counter() - started


def _region_calls(layout: RegionLayout, params: Params) -> list[Call]:
    calls, n_regions = [], len(layout.regions)
    mean_rows = sum(len(region.rows) for region in layout.regions) // n_regions
    size = min(max(_ROWS_IN_A_CALL // mean_rows, 1), _REGIONS_IN_A_CALL)
    for start in range(0, n_regions, size):
        batch = layout.regions[start : start + size]
        # Named by their rows, since on another processor k-means may draw other borders.
        contents = [repr(params).encode(), *(region.rows.tobytes() for region in batch)]
        name = f"regions-{hashlib.sha256(b'|'.join(contents)).hexdigest()[:16]}"
        arguments = (layout.preprocessor, batch, params)
        share = len(batch) / n_regions
        calls.append(Call(solve_regions, arguments, "refit", share, (name, SolvedRegions)))
    return calls


def solve_regions(
    tuner: SampledTuner,
    dataset: Dataset,
    preprocessor: Preprocessor,
    regions: list[Region],
    params: Params,
) -> SolvedRegions:
    learner = tuner.learner
    learner.load()
    started, inputs = perf_counter(), learner.inputs(dataset)
    try:
        trainings = (region.training(inputs, preprocessor) for region in regions)
        solutions = [solve_region(learner, training, params) for training in trainings]
    except (Infeasible, FitFailed):
        return SolvedRegions(None, 0.0)
    return SolvedRegions(solutions, perf_counter() - started)
