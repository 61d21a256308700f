"""The Tuner for novelty. With no label to tune by it has one candidate, and finds only the cut."""

from dataclasses import dataclass
from time import perf_counter

import numpy as np

from harness.arrays import Floats, Params
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.errors import FitFailed
from harness.learners.svm.one_class import OneClassSvm
from harness.results.record import InnerScores
from harness.tuning.selection import NoCandidate
from harness.tuning.space import Space
from harness.tuning.stages import Call, Stages
from harness.tuning.tuner import Finalist, Searched, Tuner

_FEW_VALUES = 30  # of a column


@dataclass(frozen=True)
class _HeldOut:
    scores: Floats
    converged: bool
    seconds: float


@dataclass(frozen=True)
class NoveltyTuner(Tuner):
    @property
    def needs_solver(self) -> bool:
        return self.learner.needs_solver()

    def stages(self, dataset: Dataset, split: Split, inner: list[Split]) -> Stages[Searched]:
        (params,) = (each.params for each in Space.of(self.learner).candidates())
        (fixed,) = yield [Call(fixed_for_inner_folds, (split, params), "search", share=0.0)]
        folds: list[_HeldOut] = yield [
            Call(score_held_out, (fold, fixed), "search", saved_as=(f"inner-{k}", _HeldOut))
            for k, fold in enumerate(inner)
        ]
        threshold, scores = self.spec.threshold, np.concatenate([each.scores for each in folds])
        assert threshold
        assert threshold.min_specificity
        weights = dataset.weights_of(np.concatenate([fold.test for fold in inner]))
        table = InnerScores(
            candidates=[params],
            scores=[[None] * len(inner)],
            statuses=["ok" if all(each.converged for each in folds) else "unconverged"],
            sizes=[None],
            cuts=[cut_above(scores, threshold.min_specificity, weights)],
        )
        return Searched(table, [Finalist(0, None, params)], sum(each.seconds for each in folds))


def fixed_for_inner_folds(tuner: Tuner, dataset: Dataset, split: Split, params: Params) -> Params:
    """On a lattice, with the final model's gamma.

    Elsewhere the rule makes up for an inner fold's fewer rows. But on a lattice distances go in
    steps, so it would jump, and the cut would be on another scale than the final scores.
    """
    if not isinstance(tuner.learner, OneClassSvm) or not _is_lattice(dataset, split):
        return params
    return tuner.learner.with_gamma(tuner.prepare(dataset, split, params)[1], params)


def _is_lattice(dataset: Dataset, split: Split) -> bool:
    if dataset.kind != "vectors" or dataset.is_sparse:
        return False
    return all(len(np.unique(each[split.train])) <= _FEW_VALUES for each in dataset.X.T)


def score_held_out(tuner: Tuner, dataset: Dataset, fold: Split, params: Params) -> _HeldOut:
    tuner.learner.load()
    started = perf_counter()
    try:
        pipeline = tuner.fit(dataset, fold, params)
    except FitFailed as error:
        raise NoCandidate(f"It could not be fitted: {error}") from None
    scores = pipeline.decide(tuner.learner.inputs(dataset)[fold.test]).scores[:, 1]
    return _HeldOut(scores, pipeline.model.converged, perf_counter() - started)


def cut_above(scores: Floats, share: float, weights: Floats | None = None) -> float:
    """The score that this share of new rows will not exceed, on average.

    The k-th of n scores is above k/(n + 1) of them. With weights, the 1 is what a row weighs that
    is drawn by its weight.
    """
    order = np.argsort(scores)
    weights = np.ones(len(scores)) if weights is None else weights[order]
    kept = weights.cumsum() / (weights.sum() + weights @ weights / weights.sum())
    cut = float(np.interp(share, kept, scores[order]))
    return cut + 1e-9 * max(abs(cut), 1.0)  # rounding must not put a tie above it
