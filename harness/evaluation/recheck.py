"""`tune_rows`: the best C and gamma move with the number of rows, so the winner is tried again.

It meets its neighbours in the grid on more of the training rows, and gives way while one of them
does better. A local SVM is tried on some whole regions, which are as dense as the refit's.
"""

from dataclasses import dataclass
from time import perf_counter

import numpy as np

from harness.arrays import Ints, Params
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.evaluation.local import divided
from harness.evaluation.selection import InnerFold, Scorer, best_first, tabulate
from harness.evaluation.tuning import Tuning
from harness.learners.learner import Learner, Training
from harness.learners.pipeline import ClassMap

_GROWTH = 5  # times `tune_rows`: the rows of an exact model's recheck
_N_REGIONS = 10  # of a local SVM's
HELD_OUT = 0.2
_LEAST_GROWTH = 1.5  # with fewer rows than this, one split says less than the search's folds did
_MOST_MOVES = 3


@dataclass(frozen=True)
class Recheck:
    chosen: int | None  # the sample's winner; None if no candidate is left
    moved: Params  # those of its parameters that the refit changes, with their new values
    seconds: float


def recheck(tuning: Tuning, dataset: Dataset, split: Split, inner: list[InnerFold]) -> Recheck:
    tuning.load()
    started, learner = perf_counter(), tuning.learner
    ranked = [k for k, _ in best_first(tabulate(inner, tuning.criterion), tuning.metric)]
    if not ranked:
        return Recheck(None, {}, 0.0)
    winner = params = learner.candidates[ranked[0]]
    growth = len(split.train) / (learner.options.tune_rows or len(split.train))
    if growth >= _LEAST_GROWTH:
        params = _climb(tuning, dataset, split, [learner.candidates[k] for k in ranked])
    if growth > 1:
        params = learner.for_more_rows(params, growth)
    moved = {key: value for key, value in params.items() if value != winner[key]}
    return Recheck(ranked[0], moved, perf_counter() - started)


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


def _climb(tuning: Tuning, dataset: Dataset, split: Split, ranked: list[Params]) -> Params:
    """`ranked` are the candidates as the sample ranks them, which also breaks the ties here."""
    learner, best = tuning.learner, ranked[0]
    if len(neighbours(learner, best, ranked)) == 1:
        return best
    _, whole, way_back = tuning.prepare(dataset, split, best)
    rows = _rows(learner, whole)
    try:
        (fold,) = whole.resampling.take(rows).held_out(HELD_OUT)
    except ValueError:  # a class with one row, which cannot be on both sides
        fold = whole.resampling.take(rows).folds(round(1 / HELD_OUT))[-1]
    if not (len(fold.train) and len(fold.test)):
        return best
    (training, present), tested = whole.part(rows[fold.train]), rows[fold.test]
    held_out, truth = whole.X[tested], dataset.y[split.train[tested]]
    del whole
    if isinstance(way_back, ClassMap):
        way_back = ClassMap(way_back.present[present], way_back.n_classes)
    scorer, losses = Scorer(truth, None, tuning.criterion, False), dict[int, float]()
    for _ in range(_MOST_MOVES):
        if not (
            new := [x for x in neighbours(learner, best, ranked) if ranked.index(x) not in losses]
        ):
            break
        trials = dict(tuning.searcher()(learner, training, held_out, new))
        scores = [scorer.score(trials[k], way_back) for k in range(len(new))]
        table = tabulate([InnerFold(scores, 0.0)], tuning.criterion)
        for params, (score,) in zip(new, table.scores, strict=True):
            losses[ranked.index(params)] = np.inf if score is None else tuning.metric.loss(score)
        best = ranked[min(sorted(losses), key=losses.__getitem__)]
    return best


def most_rows(learner: Learner) -> int:
    """That a recheck takes, with those that it holds out."""
    options = learner.options
    return max(_GROWTH * (options.tune_rows or 0), _N_REGIONS * (options.region_rows or 0))


def _rows(learner: Learner, training: Training) -> Ints:
    if not (region_rows := learner.options.region_rows):
        return training.resampling.sample(most_rows(learner))
    members = divided(learner, training)[1]
    order = np.random.default_rng(training.seed).permutation(len(members))
    count = most_rows(learner) // region_rows
    return np.sort(np.concatenate([members[k] for k in order[:count]]))
