"""What the detectors of novelty find, and the normal rows that they doubt."""

from harness.analysis.comparison import Comparison
from harness.analysis.findings.novelty import most_unusual, shares_found
from harness.report.blocks import Block, Heading, Picture, TableBlock, Value
from harness.report.figures.novelty import score_curves
from harness.results.files import file_name
from harness.scoring.metrics import FALSE_ALARMS, METRICS, SENSITIVITY

_MOST_ROWS = 10


def novelty_blocks(group: Comparison, with_figures: bool) -> list[Block]:
    if not (learners := group.contenders):
        return []
    (who, ours), data = next(iter(learners.items())), group.cell.dataset
    blocks: list[Block] = [Heading("Detection", in_contents=True)]
    if ours.card.has(SENSITIVITY):
        blocks += [_rates(group), _by_class(group)]
    if with_figures:
        caption = "Held-out rows. A score above 0 is past the cut, and the row is called novel."
        drawing = score_curves({name: each.card for name, each in learners.items()})
        blocks.append(Picture(f"{file_name(group.title)}-novelty", drawing, caption))
    rows: list[list[str | Value]] = [
        [f"{row + 1}", f"{score:.3g}"] for row, score in most_unusual(ours.folds)[:_MOST_ROWS]
    ]
    caption = "Data rows count from 1. `results --level prediction` has all, counted from 0."
    title = "The most unusual " + ("normal rows" if data.class_counts[1] else "rows")
    return [*blocks, Heading(title), TableBlock(["data row", f"{who} score"], rows, caption)]


def _rates(group: Comparison) -> TableBlock:
    learners = group.contenders
    rows: list[list[str | Value]] = [
        [m.title, *(x.text() if (x := each.interval(m)) else "" for each in learners.values())]
        for m in (METRICS["auc"], SENSITIVITY, FALSE_ALARMS)
    ]
    caption = "With 95% intervals. min_specificity moves the cut, and leaves the AUC as it is."
    return TableBlock(["", *learners], rows, caption)


def _by_class(group: Comparison) -> TableBlock:
    found = {name: shares_found(each.folds) for name, each in group.contenders.items()}
    rows: list[list[str | Value]] = [
        [
            group.cell.dataset.labels[label],
            f"{n_rows:,}",
            *(f"{shares[label][1]:.0%}" for shares in found.values()),
        ]
        for label, (n_rows, _) in next(iter(found.values())).items()
    ]
    headings = ["novel class", "rows", *(f"found by {name}" for name in found)]
    return TableBlock(headings, rows, "No row of these classes was learnt from.")
