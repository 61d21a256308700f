"""From the scores of the inner folds to a ranking of the candidates."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import numpy as np

from harness.arrays import Floats, Ints, Params
from harness.errors import Infeasible
from harness.results.record import CandidateStatus, InnerScores
from harness.scoring.decision import Decision
from harness.scoring.metric import Metric
from harness.scoring.prediction import Prediction, pooled
from harness.scoring.targets import ClassMap, TargetScale
from harness.tuning.criterion import Criterion
from harness.tuning.trials import Trial

_BEST_TO_WORST: list[CandidateStatus] = ["ok", "unconverged", "failed", "infeasible"]
_MAX_REASONS = 5


class NoCandidate(Exception):
    """Every candidate failed or was infeasible, and at least one failed."""


class Score(NamedTuple):
    """One candidate on one inner fold."""

    status: CandidateStatus
    value: float | None = None
    # In place of the value, where that has to wait for the other folds.
    prediction: Prediction | None = None
    size: float | None = None
    reason: str = ""
    traceback: str = ""
    pairwise: Floats | None = None  # as from `Decision.pairwise`, to learn from


@dataclass(frozen=True)
class InnerFold:
    scores: list[Score]  # per candidate
    seconds: float
    is_pooled: bool = False


@dataclass(frozen=True)
class Scorer:
    """Of the Trials on one inner fold."""

    truth: Ints
    weights: Floats | None
    criterion: Criterion
    is_pooled: bool
    # Across a grid, many candidates give the very same labels.
    _by_labels: dict[bytes, float | None] = field(default_factory=dict)

    def score(self, trial: Trial, class_map: ClassMap | TargetScale) -> Score:
        if trial.decision is None:
            return Score(trial.status, reason=trial.reason, traceback=trial.traceback)
        if not np.isfinite(trial.decision.scores).all():
            return Score("failed", reason="the decision values are not finite")
        decision = class_map.restore(trial.decision)
        if self.criterion.learns_from_folds:
            pairwise = decision.pairwise()
            return Score(
                trial.status, None, self._prediction(decision), trial.size, pairwise=pairwise
            )
        if self.is_pooled:
            return Score(trial.status, None, self._prediction(decision), trial.size)
        return Score(trial.status, self._value(decision), None, trial.size)

    def _prediction(self, decision: Decision) -> Prediction:
        task, need = self.criterion.task, self.criterion.metric.needs
        return Prediction.of(task, self.truth, decision, need, self.weights)

    def _value(self, decision: Decision) -> float | None:
        metric, labels = self.criterion.metric, decision.predicted.tobytes()
        if metric.needs != "predicted" or labels not in self._by_labels:
            self._by_labels[labels] = _defined(metric.value(self._prediction(decision)))
        return self._by_labels[labels]


@dataclass(frozen=True)
class Outcome:
    """One candidate on all inner folds."""

    scores: list[float | None]  # where the folds are pooled, each has the one value
    status: CandidateStatus  # the worst
    size: float | None
    cut: float | None
    reasons: list[str]

    @property
    def mean(self) -> float | None:
        return None if None in self.scores else fmean(x for x in self.scores if x is not None)


def outcomes(folds: list[InnerFold], criterion: Criterion) -> list[Outcome]:
    rows = list(zip(*(fold.scores for fold in folds), strict=True))
    cuts = _learn(rows, criterion) if criterion.learns_from_folds else [None] * len(rows)
    found, known = [], dict[tuple[int, bytes], float | None]()
    for row, cut in zip(rows, cuts, strict=True):
        sizes = [score.size for score in row if score.size is not None]
        found.append(
            Outcome(
                scores=_values(row, criterion.metric, folds[0].is_pooled, known),
                status=max((score.status for score in row), key=_BEST_TO_WORST.index),
                size=fmean(sizes) if len(sizes) == len(row) else None,
                cut=cut,
                reasons=[score.reason for score in row if score.reason],
            )
        )
    return found


def table_of(candidates: list[Params], found: list[Outcome]) -> InnerScores:
    cuts = [each.cut for each in found]
    return InnerScores(
        candidates=candidates,
        scores=[each.scores for each in found],
        statuses=[each.status for each in found],
        sizes=[each.size for each in found],
        reasons=_one_of_each_kind(x for each in found for x in each.reasons)[:_MAX_REASONS],
        cuts=cuts if any(cut is not None for cut in cuts) else [],
    )


def _one_of_each_kind(reasons: Iterable[str]) -> list[str]:
    """Folds give the same cause with other numbers and classes, which would hide a second cause."""
    by_opening: dict[str, str] = {}
    for reason in reasons:
        by_opening.setdefault(re.split(r"[\d']", reason)[0], reason)
    return list(by_opening.values())


def _learn(rows: list[tuple[Score, ...]], criterion: Criterion) -> list[float | None]:
    """Each candidate's cut. Only those that every fold could fit have anything to learn from."""
    whole = {k: row for k, row in enumerate(rows) if all(score.prediction for score in row)}
    predictions = [[x.prediction for x in row if x.prediction] for row in whole.values()]
    values = [np.concatenate([np.asarray(x.pairwise) for x in row]) for row in whole.values()]
    cuts = criterion.learn(predictions, np.array(values)) if whole else []
    by_position = dict(zip(whole, cuts, strict=True))
    return [by_position.get(k) for k in range(len(rows))]


def _values(
    row: Sequence[Score],
    metric: Metric,
    is_pooled: bool,
    known: dict[tuple[int, bytes], float | None],
) -> list[float | None]:
    """Pooled folds each get the one value. `known` keeps values by the fold and its labels."""
    predictions = [score.prediction for score in row if score.prediction is not None]
    if len(predictions) < len(row):
        return [score.value for score in row]
    if is_pooled:
        return [_defined(metric.value(pooled(predictions)))] * len(row)
    keys = [(fold, each.predicted.tobytes()) for fold, each in enumerate(predictions)]
    for key, each in zip(keys, predictions, strict=True):
        if metric.needs != "predicted" or key not in known:
            known[key] = _defined(metric.value(each))
    return [known[key] for key in keys]


def _defined(value: float) -> float | None:
    return None if math.isnan(value) else value


def best_first(table: InnerScores, metric: Metric) -> Iterator[tuple[int, float]]:
    """Positions and mean scores of the candidates that were scored on every inner fold.

    One that stopped at the iteration cap is no SVM of its parameters, and comes after all others.
    """
    for status in ("ok", "unconverged"):
        means = {
            position: fmean(score for score in row if score is not None)
            for position, row in enumerate(table.scores)
            if None not in row and table.statuses[position] == status
        }
        while means:
            first = list(means)[metric.first_best(list(means.values()))]
            yield first, means.pop(first)


def nothing_left(table: InnerScores, refit_errors: list[Exception]) -> Exception:
    """Why no candidate could be chosen."""
    reasons = [*map(str, refit_errors[:1]), *table.reasons][:2]
    failed = "failed" in table.statuses or any(not isinstance(e, Infeasible) for e in refit_errors)
    if not reasons:
        return NoCandidate("The metric is undefined on the inner folds, which hold a single label")
    if failed:
        return NoCandidate(f"No candidate could be fitted: {'; '.join(reasons)}")
    return Infeasible(f"No candidate is feasible: {'; '.join(reasons)}")
