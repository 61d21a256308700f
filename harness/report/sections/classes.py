"""How the selected SVM and the baselines do on each class."""

from rich.cells import cell_len

from harness.analysis.comparison import Comparison
from harness.analysis.findings.confusion import Confusion, confusion
from harness.report.blocks import Block, Group, Heading, TableBlock, Value, number

_MOST_IN_MATRIX = 30  # classes


def class_blocks(group: Comparison) -> list[Block]:
    classes, repeats = group.cell.dataset.classes, group.cell.splits.repeats
    found = {
        name: confusion(selection.folds, len(classes))
        for name, selection in group.contenders.items()
    }
    if not found:
        return []
    rated = {name: each for name, each in found.items() if name in ("SVM", group.against)}
    tested = next(iter(found.values())).counts.sum(axis=1)
    rows: list[list[str | Value]] = [
        [
            name,
            f"{tested[label]:,.0f}",
            *(number(each.recall(label)) or "–" for each in rated.values()),
            *(number(each.precision(label)) or "–" for each in rated.values()),
        ]
        for label, name in enumerate(classes)
    ]
    headings = [f"{name} {rate}" for rate in ("recall", "precision") for name in rated]
    caption = f"Counts are summed over {repeats} repeats." if repeats > 1 else ""
    if group.cell.dataset.weight:
        caption = f"Each row counts by its weight. {caption}".strip()
    blocks: list[Block] = [
        Heading("Classes"),
        TableBlock(["class", "test rows", *headings], rows, caption),
    ]
    if len(classes) <= _MOST_IN_MATRIX:
        blocks.append(Group([_matrix(name, each, classes) for name, each in found.items()]))
    return blocks


def _matrix(learner: str, found: Confusion, classes: list[str]) -> TableBlock:
    rows: list[list[str | Value]] = [
        [
            name,
            *(
                Value(
                    f"{count:.0f}" if count >= 1 else "<1",
                    "hit" if i == j else "miss",
                    count / line.sum(),
                )
                if count
                else Value("0", "quiet")
                for j, count in enumerate(line)
            ),
        ]
        for i, (name, line) in enumerate(zip(classes, found.counts, strict=True))
    ]
    caption = f"{learner}: true classes down, predicted ones across."
    upright = sum(map(cell_len, classes)) > 40 and max(map(cell_len, classes)) > 3
    return TableBlock(
        ["", *classes], rows, caption, style="matrix" + (" upright" if upright else "")
    )
