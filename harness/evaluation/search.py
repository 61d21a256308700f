"""What a Search is, and the plain one that every other is checked against."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from harness.arrays import Features, Floats, Ints, Params
from harness.errors import Infeasible
from harness.learners.learner import Learner, Model, Training
from harness.learners.pipeline import fit_model
from harness.results.record import CandidateStatus

# What a fit raises for a hopeless candidate. Anything else is a fault, and fails the whole Cell.
CANDIDATE_ERRORS = (Infeasible, ValueError, ArithmeticError)


@dataclass(frozen=True, eq=False)
class Trial:
    """How one candidate did on the held-out rows of one inner fold."""

    status: CandidateStatus
    predictions: Ints | None = None
    class_scores: Floats | None = None
    size: float | None = None  # support vectors or leaves
    reason: str = ""


# Yields each candidate's position with its Trial, in any order. It never sees the held-out labels.
Search: TypeAlias = Callable[
    [Learner, Training, Features, list[Params]], Iterator[tuple[int, Trial]]
]


def tried(model: Model, held_out: Features) -> Trial:
    size = model.size()
    status: CandidateStatus = "ok" if model.converged else "unconverged"
    return Trial(status, *model.decide(held_out), size.get("n_support", size.get("n_leaves")))


def ruled_out(error: Exception) -> Trial:
    return Trial("infeasible" if isinstance(error, Infeasible) else "failed", reason=str(error))


def plain_trial(learner: Learner, training: Training, held_out: Features, params: Params) -> Trial:
    try:
        return tried(fit_model(learner, training, params), held_out)
    except CANDIDATE_ERRORS as error:
        return ruled_out(error)


def libsvm_search(
    learner: Learner, training: Training, held_out: Features, candidates: list[Params]
) -> Iterator[tuple[int, Trial]]:
    """One scikit-learn fit per candidate."""
    for position, params in enumerate(candidates):
        yield position, plain_trial(learner, training, held_out, params)
