"""The table of one Comparison, as the console and the report show it."""

from dataclasses import dataclass

from harness.analysis.comparison import Comparison
from harness.analysis.intervals import Interval, score_interval
from harness.analysis.labels import learner_label
from harness.analysis.summary import summarise
from harness.results.metrics import loss
from harness.results.record import Result


@dataclass(frozen=True)
class Entry:
    result: Result
    label: str
    score: Interval | None  # in the Comparison's metric
    difference: Interval | None  # from the tree

    def texts(self) -> list[str]:
        """The cells under `headings`."""
        if self.score is None:
            return [self.label, self.result.status, "", "", ""]
        numbers, gap = summarise(self.result), self.difference
        sizes = [
            f"{numbers[key]:.0f} {unit}"
            for key, unit in (("n_support", "SVs"), ("n_leaves", "leaves"))
            if key in numbers
        ]
        seconds = sum(numbers[f"{step}_seconds"] for step in ("search", "fit", "predict"))
        return [
            self.label,
            f"{self.score.mean:.3f} [{self.score.low:.3f}, {self.score.high:.3f}]",
            "".join(sizes),
            f"{seconds:.2f}",
            f"{gap.mean:+.3f} [{gap.low:+.3f}, {gap.high:+.3f}]" if gap else "",
        ]


def headings(comparison: Comparison) -> list[str]:
    return ["learner", f"{comparison.cell.metric} [95%]", "size", "s/fold", "minus tree [95%]"]


def leaderboard(comparison: Comparison) -> list[Entry]:
    """Best first, then the Cells without a score."""
    metric = comparison.cell.metric
    entries = [
        Entry(
            result,
            learner_label(result.cell),
            score_interval(result.folds, metric) if result.folds else None,
            comparison.difference_from_tree(result),
        )
        for result in comparison.results
    ]
    return sorted(entries, key=lambda entry: loss(metric, entry.score.mean) if entry.score else 2)
