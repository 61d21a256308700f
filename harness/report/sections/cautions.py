"""Warnings to act on."""

from harness.analysis.comparison import Comparison
from harness.report.blocks import Block, Group, Heading, Section, TableBlock, Text, Value
from harness.wording.cautions import KINDS, cautions

_MOST_UNFOLDED = 6  # rows


def cautions_section(groups: list[Comparison]) -> Section:
    # One row serves all of a dataset's Cells of which the same is said.
    found: dict[str, dict[tuple[str, str, str], list[str]]] = {kind: {} for kind in KINDS}
    for group in groups:
        for caution in cautions(group):
            cells = found[caution.kind].setdefault(
                (group.title, caution.text, caution.override), []
            )
            cells += [group.label(caution.result)] if caution.result else []

    blocks: list[Block] = []
    for kind, advice in KINDS.items():
        rows: list[list[str | Value]] = [
            [title, ", ".join(cells), text, Value(override, "code")]
            for (title, text, override), cells in found[kind].items()
        ]
        if rows:
            table = TableBlock(["dataset", "Cells", "finding", "override"], rows, n_text=4)
            listed: Block = table.without_empty_columns()
            if len(rows) > _MOST_UNFOLDED:
                listed = Group([listed], f"{len(rows)} findings")
            blocks += [Heading(kind), Text(advice), listed]
    return Section("Warnings", blocks)
