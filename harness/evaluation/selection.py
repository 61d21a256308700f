"""From the scores of the inner folds to a ranking of the candidates."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from harness.errors import Infeasible
from harness.results.metrics import first_best
from harness.results.record import CandidateStatus, InnerScores

_BEST_TO_WORST: list[CandidateStatus] = ["ok", "unconverged", "failed", "infeasible"]
_MAX_REASONS = 5


class NoCandidate(Exception):
    """Every candidate failed or was infeasible, and at least one failed."""


@dataclass(frozen=True)
class Score:
    """One candidate on one inner fold."""

    status: CandidateStatus
    value: float | None
    size: float | None
    reason: str


@dataclass(frozen=True)
class InnerFold:
    scores: list[Score]  # per candidate
    seconds: float


def tabulate(folds: list[InnerFold]) -> InnerScores:
    rows = list(zip(*(fold.scores for fold in folds), strict=True))
    sizes = [[score.size for score in row if score.size is not None] for row in rows]
    reasons = dict.fromkeys(score.reason for row in rows for score in row if score.reason)
    return InnerScores(
        scores=[[score.value for score in row] for row in rows],
        statuses=[max((score.status for score in row), key=_BEST_TO_WORST.index) for row in rows],
        sizes=[fmean(row) if len(row) == len(folds) else None for row in sizes],
        reasons=list(reasons)[:_MAX_REASONS],
    )


def best_first(table: InnerScores, metric: str) -> Iterator[tuple[int, float]]:
    """Positions and mean scores of the candidates that were scored on every inner fold."""
    means = {
        position: fmean(score for score in row if score is not None)
        for position, row in enumerate(table.scores)
        if None not in row
    }
    while means:
        first = list(means)[first_best(list(means.values()), metric)]
        yield first, means.pop(first)


def nothing_left(table: InnerScores, refit_errors: list[Exception]) -> Exception:
    """Why no candidate could be chosen."""
    reasons = [*map(str, refit_errors[:1]), *table.reasons][:2]
    failed = "failed" in table.statuses or any(not isinstance(e, Infeasible) for e in refit_errors)
    if failed:
        return NoCandidate(f"No candidate could be fitted: {'; '.join(reasons)}")
    return Infeasible(f"No candidate is feasible: {reasons[0]}")
