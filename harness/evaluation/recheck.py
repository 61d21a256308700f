"""`tune_rows`: the best C and gamma move with the number of rows, so the winner is tried again.

It meets its neighbours in the grid on more of the training rows, and gives way while one of them
does better. A local SVM is tried on some whole regions, which are as dense as the refit's.
"""

import math
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from harness.arrays import Ints, Params
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.evaluation.local import partitioned
from harness.evaluation.selection import InnerFold, Scorer, best_first, tabulate
from harness.evaluation.tuning import Tuning, runner_up_count
from harness.learners.learner import Learner, Training
from harness.learners.pipeline import ClassMap

_GROWTH = 5  # times `tune_rows`: the rows of an exact model's recheck
_N_REGIONS = 10  # of a local SVM's
N_FOLDS = 5  # of which it holds out one
_STEEPEST_FALL = 2 / 3  # a candidate that was useless on the sample shows no trend
_LEAST_GROWTH = 1.5  # with fewer rows than this, one split says less than the search's folds did
_MOST_MOVES = 3
_LEAST_OF_A_CLASS = 10  # held-out rows


@dataclass(frozen=True)
class Recheck:
    chosen: int | None  # the sample's winner; None if no candidate is left
    moved: Params  # those of its parameters that the refit changes, with their new values
    seconds: float


def recheck(tuning: Tuning, dataset: Dataset, split: Split, inner: list[InnerFold]) -> Recheck:
    tuning.load()
    started, learner = perf_counter(), tuning.learner
    sampled = dict(best_first(tabulate(inner, tuning.criterion), tuning.metric))
    if (chosen := next(iter(sampled), None)) is None:
        return Recheck(None, {}, 0.0)
    winner = params = learner.candidates[chosen]
    growth = len(split.train) / (learner.options.tune_rows or len(split.train))
    if growth >= _LEAST_GROWTH:
        params = _climb(tuning, dataset, split, sampled)
    if growth > 1:
        params = learner.for_more_rows(params, growth)
    moved = {key: value for key, value in params.items() if value != winner[key]}
    return Recheck(chosen, moved, perf_counter() - started)


def neighbours(learner: Learner, centre: Params, among: list[Params]) -> list[Params]:
    """Those at most one step away in each parameter that moves, and equal in the others."""
    moving = [
        key for key in learner.moving_parameters() if isinstance(centre.get(key), int | float)
    ]
    fixed = {key: value for key, value in centre.items() if key not in moving}
    found = [each for each in among if all(each.get(k) == v for k, v in fixed.items())]
    for key in moving:
        values = sorted({each[key] for each in found if isinstance(each[key], int | float)})
        place = values.index(centre[key])
        found = [each for each in found if each[key] in values[max(place - 1, 0) : place + 2]]
    return found


def expected_loss(on_sample: float, on_more: float, sizes: tuple[int, int, int]) -> float:
    """On the refit's rows. `sizes` are the sample's, the recheck's and the refit's.

    A loss falls as a power of the rows, and a flexible candidate's falls faster. Two noisy points
    give that power only roughly, so the trend counts half, and for no further than it was seen.
    """
    seen, ahead = math.log(sizes[1] / sizes[0]), math.log(sizes[2] / sizes[1])
    if seen <= 0 or on_sample <= 0:
        return on_more
    fall = min(max(on_more / on_sample, _STEEPEST_FALL), 1.0)
    return float(on_more * fall ** (min(ahead / seen, 1) / 2))


def _climb(tuning: Tuning, dataset: Dataset, split: Split, sampled: dict[int, float]) -> Params:
    """`sampled` are the candidates' scores on the sample, best first, which breaks ties here."""
    learner, metric = tuning.learner, tuning.metric
    ranked, scores = [learner.candidates[k] for k in sampled], list(sampled.values())
    if len(neighbours(learner, ranked[0], ranked)) == 1:
        return ranked[0]
    _, whole, class_map = tuning.prepare(dataset, split, ranked[0])
    rows = _rows(learner, whole)
    if (fold := _held_out(tuning, whole, rows)) is None:
        return ranked[0]
    (training, present), tested = whole.part(rows[fold.train]), rows[fold.test]
    held_out, truth = whole.X[tested], dataset.y[split.train[tested]]
    del whole
    if isinstance(class_map, ClassMap):
        class_map = ClassMap(class_map.present[present], class_map.n_classes)
    scorer = Scorer(truth, None, tuning.criterion, is_pooled=False)
    n_refit = len(rows if learner.options.region_rows else split.train)
    sizes = (learner.options.tune_rows or 1, len(rows), n_refit)

    best, losses = 0, dict[int, float]()  # by place in `ranked`
    for _ in range(_MOST_MOVES):
        near = map(ranked.index, neighbours(learner, ranked[best], ranked))
        if not (new := [place for place in near if place not in losses]):
            break
        trials = dict(tuning.searcher()(learner, training, held_out, [ranked[k] for k in new]))
        tried = InnerFold([scorer.score(trials[k], class_map) for k in range(len(new))], 0.0)
        for place, (score,) in zip(new, tabulate([tried], tuning.criterion).scores, strict=True):
            losses[place] = math.inf
            if score is not None:
                losses[place] = expected_loss(metric.loss(scores[place]), metric.loss(score), sizes)
        best = min(sorted(losses), key=losses.__getitem__)
    return ranked[best]


def _held_out(tuning: Tuning, training: Training, rows: Ints) -> Split | None:
    """As positions in `rows`. None if its test rows could not tell the candidates apart."""
    if replace(training.resampling.take(rows), gap=0).most_folds() < N_FOLDS:
        return None
    fold = training.resampling.folds_of_sample(rows, N_FOLDS)[-1]
    if not (len(fold.train) and len(fold.test)):
        return None
    if training.classes and (tuning.metric.class_wise or tuning.criterion.threshold):
        return fold if runner_up_count(training.y[rows[fold.test]]) >= _LEAST_OF_A_CLASS else None
    return fold


def most_rows(learner: Learner) -> int:
    """That a recheck takes, with those that it holds out."""
    options = learner.options
    return max(_GROWTH * (options.tune_rows or 0), _N_REGIONS * (options.region_rows or 0))


def _rows(learner: Learner, training: Training) -> Ints:
    if not (region_rows := learner.options.region_rows):
        return training.resampling.sample(most_rows(learner))
    members = partitioned(learner, training)[1]
    order = np.random.default_rng(training.seed).permutation(len(members))
    count = most_rows(learner) // region_rows
    return np.sort(np.concatenate([members[k] for k in order[:count]]))
