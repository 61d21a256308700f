"""The table of one Comparison, as the console and the report show it."""

from dataclasses import dataclass
from statistics import fmean

from harness.analysis.comparison import SELECTED, Comparison
from harness.analysis.statistics.estimates import Difference, Interval, Outcome
from harness.analysis.statistics.holm import holm
from harness.phrases import counted
from harness.results.record import FoldResult, Result


@dataclass(frozen=True, eq=False)
class Entry:
    label: str
    result: Result | None  # None for the selected SVM
    folds: list[FoldResult]
    score: Interval  # in the Comparison's metric
    difference: Difference | None  # from the Comparison's opponent
    p: float | None  # Holm-adjusted over the Cells; the selected SVM's test stands alone
    seconds: float  # to search, fit and predict, per outer fold
    optimistic: bool = False  # the best of several by outer score

    @property
    def outcome(self) -> Outcome | None:
        return self.difference.outcome(self.p) if self.difference else None

    def size(self, key: str) -> float | None:
        values = [fold.size[key] for fold in self.folds if key in fold.size]
        return fmean(values) if values else None

    def size_text(self) -> str:
        if (n_support := self.size("n_support")) is not None:
            return counted(round(n_support), "SV")
        n_leaves = self.size("n_leaves")
        return "" if n_leaves is None else counted(round(n_leaves), "leaf", "leaves")


def leaderboard(comparison: Comparison) -> list[Entry]:
    """The selected SVM if there was a choice, then the Cells that have a score, best first."""
    metric, svm, opponent = comparison.metric, comparison.svm, comparison.opponent
    scores = {result.cell.id: comparison.score(result) for result in comparison.scored}
    ranked = sorted(
        comparison.scored,
        key=lambda r: (
            round(metric.loss(scores[r.cell.id].mean) / metric.unit, 12),
            comparison.label(r),
        ),
    )
    gaps = [comparison.minus(result, opponent) for result in ranked]
    adjusted = iter(holm([gap.p for gap in gaps if gap]))
    # One Cell beside the opponent is the planned comparison, and no choice.
    has_rivals = len(ranked) > 1 + bool(opponent and len(opponent.members) == 1)
    entries = [
        Entry(
            comparison.label(result),
            result,
            result.folds,
            scores[result.cell.id],
            gap,
            next(adjusted) if gap else None,
            _seconds(result.folds),
            optimistic=result is ranked[0] and has_rivals,
        )
        for result, gap in zip(ranked, gaps, strict=True)
    ]
    if svm and len(svm.members) > 1:
        gap = comparison.headline
        # To select one takes the searches of them all.
        searches = sum(fmean(f.search_seconds for f in member.folds) for member in svm.members)
        seconds = searches + fmean(fold.fit_seconds + fold.predict_seconds for fold in svm.folds)
        p = gap.p if gap else None
        entries.insert(0, Entry(SELECTED, None, svm.folds, svm.score, gap, p, seconds))
    return entries


def _seconds(folds: list[FoldResult]) -> float:
    return fmean(fold.search_seconds + fold.fit_seconds + fold.predict_seconds for fold in folds)
