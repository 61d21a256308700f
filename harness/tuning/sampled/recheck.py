"""`tune_rows`: the best C and gamma move with the number of rows, so the winner is tried again.

It meets its neighbours on more of the training rows, and gives way while one of them does better.
A local SVM is tried on some whole regions, which are as dense as the refit's.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter

import numpy as np

from harness.arrays import Ints, Params
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.learners.svm.regions import partition
from harness.learners.training import Training
from harness.scoring.targets import ClassMap
from harness.tuning.grid_tuner import Explored
from harness.tuning.selection import InnerFold, Scorer, outcomes
from harness.tuning.space import Place
from harness.tuning.trials import Trial
from harness.tuning.tuner import RowLimits, Tuner

_GROWTH = 5  # times `tune_rows`: the rows of an exact model's recheck
# A local SVM's takes ten regions, or as few as three if they hold this many rows.
_MOST_REGIONS, _LEAST_REGIONS, _ENOUGH_ROWS = 10, 3, 40_000
N_FOLDS = 5  # of which it holds out one
_STEEPEST_FALL = 2 / 3  # a candidate that was useless on the sample shows no trend
_LEAST_GROWTH = 1.5  # with fewer rows than this, one split says less than the search's folds did
_MOST_MOVES = 3
_ROWS_OF_LUCK = 2.5  # a neighbour must gain more than this many held-out rows are worth
_LEAST_OF_A_CLASS = 10  # held-out rows


@dataclass(frozen=True)
class Recheck:
    place: Place  # of the candidate for the refit
    rescaled: Params  # those of its parameters that mean something else on more rows
    seconds: float


def recheck(
    tuner: Tuner, dataset: Dataset, split: Split, explored: Explored, winner: Place
) -> Recheck:
    tuner.load()
    started = perf_counter()
    growth = len(split.train) / (tuner.limits.tune_rows or len(split.train))
    best = _climb(tuner, dataset, split, explored, winner) if growth >= _LEAST_GROWTH else winner
    params = explored.space.at(best).params
    rescaled = tuner.learner.for_more_rows(params, growth) if growth > 1 else {}
    return Recheck(best, rescaled, perf_counter() - started)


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


def _climb(tuner: Tuner, dataset: Dataset, split: Split, explored: Explored, best: Place) -> Place:
    learner, space, criterion = tuner.learner, explored.space, tuner.spec.criterion
    loss = criterion.metric.loss
    on_sample = {at: loss(x.mean) for at, x in explored.outcomes.items() if x.mean is not None}

    def neighbours(place: Place) -> list[Place]:
        """But for those that could not be fitted on the sample."""
        near = space.around(place, learner.moving_parameters())
        return [each for each in near if each in on_sample or each not in explored.outcomes]

    if len(neighbours(best)) == 1:
        return best
    _, whole, target = tuner.prepare(dataset, split, space.at(best).params)
    rows = _rows(tuner.limits, whole)
    if (fold := _held_out(tuner, whole, rows)) is None:
        return best
    tested = rows[fold.test]
    training, held_out = whole.hold_out(Split(rows[fold.train], tested))
    training, present = training.as_part_of(whole)
    truth = dataset.y[split.train[tested]]
    del whole
    if isinstance(target, ClassMap):
        target = ClassMap(target.present[present], target.n_classes)
    scorer = Scorer(truth, dataset.weights_of(split.train[tested]), criterion, is_pooled=False)
    n_refit = len(rows if tuner.limits.region_rows else split.train)
    sizes = (tuner.limits.tune_rows or 1, len(rows), n_refit)

    search: Callable[..., Iterator[tuple[int, Trial]]] = tuner.searcher()
    if tuner.limits.region_rows:  # borders would take several times as long
        search = partial(search, with_borders=False)
    losses: dict[Place, float] = {}
    least_gain = _ROWS_OF_LUCK / len(tested) * criterion.metric.unit
    for _ in range(_MOST_MOVES):
        if not (new := [place for place in neighbours(best) if place not in losses]):
            break
        params = [space.at(place).params for place in new]
        trials = dict(search(learner, training, held_out, params))
        tried = InnerFold([scorer.score(trials[k], target) for k in range(len(new))], 0.0)
        for place, outcome in zip(new, outcomes([tried], criterion), strict=True):
            # A candidate beyond the sample's grid is given its neighbour's loss there.
            before = on_sample.setdefault(place, on_sample[best])
            is_sound = outcome.status == "ok"
            after = loss(outcome.mean) if is_sound and outcome.mean is not None else None
            losses[place] = math.inf if after is None else expected_loss(before, after, sizes)
        rival = min(losses, key=lambda at: (losses[at], on_sample[at], at))
        if losses[rival] < losses[best] - least_gain:
            best = rival
    return best


def _held_out(tuner: Tuner, training: Training, rows: Ints) -> Split | None:
    """As positions in `rows`. None if its test rows could not tell the candidates apart."""
    if replace(training.resampling.take(rows), gap=0).most_folds() < N_FOLDS:
        return None
    fold, spec = training.resampling.folds_of_sample(rows, N_FOLDS)[-1], tuner.spec
    if not (len(fold.train) and len(fold.test)):
        return None
    if spec.task.has_classes and (spec.metric.class_wise or spec.threshold):
        return fold if runner_up_count(training.y[rows[fold.test]]) >= _LEAST_OF_A_CLASS else None
    return fold


def runner_up_count(y: Ints) -> int:
    """The rows of the second largest class."""
    return int(np.sort(np.bincount(y, minlength=2))[-2])


def most_rows(limits: RowLimits) -> int:
    """That a recheck takes, with those that it holds out."""
    region = limits.region_rows or 0
    in_regions = min(_MOST_REGIONS * region, max(_LEAST_REGIONS * region, _ENOUGH_ROWS))
    return max(_GROWTH * (limits.tune_rows or 0), in_regions)


def _rows(limits: RowLimits, training: Training) -> Ints:
    if not limits.region_rows:
        return training.resampling.sample(most_rows(limits))
    members = partition(training.X, limits.region_rows, training.seed).members(training.X)
    order = np.random.default_rng(training.seed).permutation(len(members))
    count = most_rows(limits) // limits.region_rows
    return np.sort(np.concatenate([members[k] for k in order[:count]]))
