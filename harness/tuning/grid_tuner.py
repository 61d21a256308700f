"""The usual Tuner: it tries a grid on every inner fold, and extends it where an edge wins."""

import math
from dataclasses import dataclass, replace
from itertools import count
from time import perf_counter

from harness.axes import Anchor
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.errors import Infeasible
from harness.plateaus import most_central
from harness.results.record import InnerScores
from harness.scoring.metric import Metric
from harness.tuning.selection import (
    InnerFold,
    Outcome,
    Score,
    Scorer,
    best_first,
    outcomes,
    table_of,
)
from harness.tuning.space import Candidate, Place, Space
from harness.tuning.stages import Call, Stages
from harness.tuning.tuner import Finalist, Searched, Tuner

_PLACING_ROWS = 400  # enough for a median distance that is rounded to a power of four
_LEAST_GAIN = 0.01  # the share by which an edge must lower the loss to be worth a further step


@dataclass(frozen=True)
class Explored:
    space: Space  # as far as it has grown
    outcomes: dict[Place, Outcome]  # simplest first
    seconds: float


@dataclass(frozen=True)
class _Round:
    outcomes: list[Outcome]
    seconds: float


@dataclass(frozen=True)
class _Placement:
    anchors: list[dict[str, Anchor]]
    seconds: float


@dataclass(frozen=True)
class GridTuner(Tuner):
    def stages(self, dataset: Dataset, split: Split, inner: list[Split]) -> Stages[Searched]:
        return self.ranked((yield from self.explore(dataset, inner)))

    def explore(self, dataset: Dataset, inner: list[Split]) -> Stages[Explored]:
        space, seconds, metric = Space.of(self.learner), 0.0, self.spec.metric
        n_first, pooled = len(space), must_pool(self, dataset, inner)
        if space.needs_placing:
            (found,) = yield [Call(place, (inner[-1],), "search", 0, ("placement", _Placement))]
            space, seconds = space.placed(found.anchors), found.seconds
        tried: dict[Place, Outcome] = {}
        for number in count():
            if not (new := [each for each in space.candidates() if each.place not in tried]):
                break
            folds = yield [
                Call(
                    try_candidates,
                    (fold, new, pooled),
                    "search",
                    share=len(new) / n_first,
                    saved_as=(f"inner-{number}-{k}", InnerFold),
                    is_foreseen=number == 0,
                )
                for k, fold in enumerate(inner)
            ]
            (done,) = yield [Call(join_folds, (folds,), "search", 0, (f"round-{number}", _Round))]
            tried |= zip((each.place for each in new), done.outcomes, strict=True)
            seconds += done.seconds
            losses = {
                at: metric.loss(each.mean)
                for at, each in tried.items()
                if each.mean is not None and each.status == "ok"
            }
            space = space.grown(losses, metric.tie, _LEAST_GAIN)
        return Explored(space, dict(sorted(tried.items())), seconds)

    def ranked(self, explored: Explored) -> Searched:
        params = [explored.space.at(place).params for place in explored.outcomes]
        table = table_of(params, list(explored.outcomes.values()))
        scores = dict(best_first(table, self.spec.metric))
        order = list(scores)
        if order and Space.of(self.learner).can_grow:  # in given lists, the first wins a tie
            winner = _central_winner(table, scores, self.spec.metric)
            order = [winner, *(each for each in order if each != winner)]
        finalists = [Finalist(chosen, scores[chosen], params[chosen]) for chosen in order]
        return Searched(table, finalists, explored.seconds)


def _central_winner(table: InnerScores, scores: dict[int, float], metric: Metric) -> int:
    """Of those that tie for the best. `scores` are as from `best_first`."""
    first = next(iter(scores))
    losses = [math.inf] * len(table.candidates)
    for position, score in scores.items():
        if table.statuses[position] == table.statuses[first]:
            losses[position] = metric.loss(score)
    tied = [position for position, loss in enumerate(losses) if loss <= losses[first] + metric.tie]
    return most_central(tied, table.candidates, losses, losses[first] + 2 * metric.equivalence)


def must_pool(tuner: Tuner, dataset: Dataset, inner: list[Split]) -> bool:
    """Whether these inner folds can only be scored together."""
    truths = [dataset.y[fold.test] for fold in inner]
    return tuner.spec.metric.class_wise and tuner.spec.task.must_pool(truths)


def place(tuner: Tuner, dataset: Dataset, fold: Split) -> _Placement:
    """Measures some of the fold's training rows, under each grid's preprocessing."""
    learner = tuner.learner
    learner.load()
    started, space = perf_counter(), Space.of(learner)
    anchors: list[dict[str, Anchor]] = [{} for _ in space.grids]
    some = replace(fold, train=fold.train[:: math.ceil(len(fold.train) / _PLACING_ROWS)])
    firsts = [each for each in space.first_of_each_grid() if space.is_relative(each.place[0])]
    for alike in _by_preprocessing(firsts):
        X = tuner.prepare(dataset, some, alike[0].params)[1].X
        for each in alike:
            anchors[each.place[0]] = learner.anchors(X, len(fold.train), each.params)
    return _Placement(anchors, perf_counter() - started)


def try_candidates(
    tuner: Tuner, dataset: Dataset, fold: Split, candidates: list[Candidate], pooled: bool = False
) -> InnerFold:
    """On one inner fold. If the folds are `pooled`, it keeps Predictions in place of scores."""
    learner, search = tuner.learner, tuner.searcher()
    truth, weights = dataset.y[fold.test], dataset.weights_of(fold.test)
    scorer = Scorer(truth, weights, tuner.spec.criterion, pooled)
    learner.load()
    X = learner.inputs(dataset)[fold.test]
    started = perf_counter()
    scores: dict[Candidate, Score] = {}
    for alike in _by_preprocessing(candidates):
        params = [each.params for each in alike]
        try:
            preprocessor, training, target = tuner.prepare(dataset, fold, params[0])
        except Infeasible as error:
            scores |= dict.fromkeys(alike, Score("infeasible", reason=str(error)))
            continue
        for k, trial in search(learner, training, preprocessor.transform(X), params):
            scores[alike[k]] = scorer.score(trial, target)
    return InnerFold([scores[each] for each in candidates], perf_counter() - started, pooled)


def join_folds(tuner: Tuner, dataset: Dataset, folds: list[InnerFold]) -> _Round:
    """A Call of its own, since learning each candidate's cut or calibration takes time."""
    started = perf_counter()
    found = outcomes(folds, tuner.spec.criterion)
    return _Round(found, sum(fold.seconds for fold in folds) + perf_counter() - started)


def _by_preprocessing(candidates: list[Candidate]) -> list[list[Candidate]]:
    groups: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        groups.setdefault(repr(candidate.preprocessing), []).append(candidate)
    return list(groups.values())
