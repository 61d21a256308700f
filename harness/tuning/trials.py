"""Trying candidates: what a Search yields, and the plain Search that others are checked against."""

import traceback
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

from harness.arrays import Features, Params
from harness.errors import FitFailed, Infeasible, UnexpectedFailure
from harness.learners.learner import Learner, Model
from harness.learners.pipeline import fit_model
from harness.learners.training import Training
from harness.results.record import CandidateStatus
from harness.scoring.decision import Decision


class Trial(NamedTuple):
    """How one candidate did on the held-out rows of one inner fold."""

    status: CandidateStatus
    decision: Decision | None = None
    size: float | None = None  # support vectors or leaves
    reason: str = ""
    traceback: str = ""  # of an unexpected failure


# Yields each candidate's position with its Trial, in any order. It never sees the held-out labels.
Search: TypeAlias = Callable[
    [Learner, Training, Features, list[Params]], Iterator[tuple[int, Trial]]
]


def tried(model: Model, held_out: Features) -> Trial:
    size = model.size()
    status: CandidateStatus = "ok" if model.converged else "unconverged"
    return Trial(status, model.decide(held_out), size.get("n_support", size.get("n_leaves")))


def ruled_out(error: Infeasible | FitFailed) -> Trial:
    status: CandidateStatus = "infeasible" if isinstance(error, Infeasible) else "failed"
    trace = traceback.format_exception(error) if isinstance(error, UnexpectedFailure) else []
    return Trial(status, reason=str(error), traceback="".join(trace))


def plain_trial(learner: Learner, training: Training, held_out: Features, params: Params) -> Trial:
    try:
        return tried(fit_model(learner, training, params), held_out)
    except (Infeasible, FitFailed) as error:
        return ruled_out(error)


def plain_search(
    learner: Learner, training: Training, held_out: Features, candidates: list[Params]
) -> Iterator[tuple[int, Trial]]:
    """One fit for each candidate."""
    for position, params in enumerate(candidates):
        yield position, plain_trial(learner, training, held_out, params)
