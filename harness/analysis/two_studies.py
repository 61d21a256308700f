"""Like Cells of two Studies: what differs in their settings, and in their scores."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from harness.analysis.comparison import Comparison, current
from harness.analysis.pairing import paired
from harness.analysis.rows import Row
from harness.analysis.statistics.estimates import Interval
from harness.analysis.statistics.intervals import difference, score_interval
from harness.phrases import shown
from harness.results.cell_keys import dataset_options, design
from harness.results.cell_names import axes_label, learner_label
from harness.results.record import CellInfo, Result
from harness.scoring.metric import Metric

_NUMBERS = ("difference", "difference_low", "difference_high", "p", "verdict")


@dataclass(frozen=True)
class _Member:
    result: Result
    group: Comparison

    @property
    def cell(self) -> CellInfo:
        return self.result.cell

    @property
    def folds(self) -> tuple[str, str]:
        return self.cell.dataset.hash, self.cell.splits.hash

    def settings(self) -> dict[str, Any]:
        cell = self.cell
        data = {"data": cell.dataset.hash[:8], **dataset_options(cell)}
        return {
            "method": cell.method,
            "learner": cell.learner,
            **cell.settings,
            **design(cell),
            **data,
        }

    def score(self, metric: Metric) -> Interval | None:
        card = self.group.card(self.result)
        is_known = card.folds and card.has(metric)
        return score_interval(card, metric, self.group.reading_options) if is_known else None


def _is_like(*keys: str) -> Callable[[str, _Member], Hashable]:
    return lambda _, x: (x.cell.dataset.name, *(shown(x.settings().get(key)) for key in keys))


# Ever looser, so that a Cell meets the one that differs least from it.
_LIKENESSES: list[Callable[[str, _Member], Hashable]] = [
    lambda cell_id, _: cell_id,
    lambda _, x: (x.folds, x.cell.metric, axes_label(x.cell)),
    lambda _, x: (x.folds, x.cell.metric, axes_label(x.cell), shown(x.cell.settings)),
    lambda _, x: (x.cell.dataset.name, x.cell.splits.seed, learner_label(x.cell)),
    lambda _, x: (x.folds, axes_label(x.cell)),
    _is_like("learner", "kernel", "multiclass"),
    _is_like("learner", "kernel"),
    _is_like("learner", "multiclass"),
    _is_like("kernel", "multiclass"),
    lambda _, x: (x.cell.dataset.name, x.cell.family),
]


def compared_rows(first: list[Comparison], second: list[Comparison]) -> list[Row]:
    """A row for each pair, then one for each Cell that has no like in the other Study."""
    a, b = (
        {r.cell.id: _Member(r, group) for group in current(groups) for r in group.results}
        for groups in (first, second)
    )
    partner = paired(b, a, _LIKENESSES)
    rows = [_row(a[cell_id], b[partner[cell_id]]) for cell_id in a if cell_id in partner]
    rows += [_row(a[cell_id], None) for cell_id in a if cell_id not in partner]
    return rows + [_row(None, b[cell_id]) for cell_id in b if cell_id not in partner.values()]


def _row(a: _Member | None, b: _Member | None) -> Row:
    """Scores are in the first one's metric, and the difference is b minus a."""
    either = a or b
    assert either
    metric = either.group.metric
    row: Row = {"dataset": either.cell.dataset.name, "metric": metric.name}
    scores = [each.score(metric) if each else None for each in (a, b)]
    for side, each, score in zip("ab", (a, b), scores, strict=True):
        row[f"cell_id_{side}"] = each and each.cell.id
        row[f"label_{side}"] = each and learner_label(each.cell)
        row[f"score_{side}"] = score and score.mean
    row |= {"changed": {}, "same_folds": None, **dict.fromkeys(_NUMBERS)}
    if not (a and b):
        return row
    old, new = a.settings(), b.settings()
    row["changed"] = {k: [old.get(k), new.get(k)] for k in old | new if old.get(k) != new.get(k)}
    row["same_folds"] = a.folds == b.folds
    if scores[0] and scores[1]:
        row.update(zip(_NUMBERS, _numbers(a, b, scores[0], scores[1]), strict=True))
    return row


def _numbers(a: _Member, b: _Member, before: Interval, after: Interval) -> tuple[Any, ...]:
    metric = a.group.metric
    if a.cell.id == b.cell.id:
        return 0.0, 0.0, 0.0, 1.0, "tie"
    if a.folds == b.folds:
        gap = difference(
            b.group.card(b.result), a.group.card(a.result), metric, a.group.reading_options
        )
        return gap.mean, gap.low, gap.high, gap.p, gap.outcome()
    # Newcombe's interval for independent scores. Where they share rows it is on the safe side.
    mean = after.mean - before.mean
    low = mean - math.hypot(after.mean - after.low, before.high - before.mean)
    high = mean + math.hypot(after.high - after.mean, before.mean - before.low)
    direction = "better" if (mean > 0) == metric.higher_is_better else "worse"
    return mean, low, high, None, "undecided" if low <= 0 <= high else direction
