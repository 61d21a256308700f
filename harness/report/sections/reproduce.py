"""What it takes to get the same numbers again."""

from harness.analysis.comparison import Comparison, current
from harness.phrases import counted, listed, shown
from harness.report.blocks import Block, Code, Group, Heading, Section, TableBlock, Text, Value
from harness.report.methods import methods
from harness.results.record import CellInfo, StudyRecord

_MOST_UNFOLDED = 8  # rows


def reproduce_section(study: StudyRecord, groups: list[Comparison]) -> Section:
    cells = [result.cell for group in groups for result in group.results]
    blocks: list[Block] = [Code("\n".join(study.commands))] if study.commands else []
    named = {cell_id for ids in study.cells_by_command.values() for cell_id in ids}
    if count := len(named.intersection(study.removed)):
        text = f"The commands also give {counted(count, 'Cell')} that the study no longer has."
        blocks.append(Text(text, "note"))
    if cells:
        blocks += [Heading("Methods"), Text(methods(current(groups))), _grids(current(groups))]
        blocks += [Heading("Data"), _data(groups), Heading("Versions"), Text(_versions(cells))]
    return Section("How to reproduce", blocks)


def _grids(groups: list[Comparison]) -> Block:
    found: dict[str, dict[str, list[str]]] = {}  # by learner and settings, the datasets
    for group in groups:
        for result in group.results:
            settings = "  ".join(
                f"{key}={shown(value)}"
                for key, value in result.cell.settings.items()
                if value is not None and value is not False and key not in ("kernel", "multiclass")
            )
            own = found.setdefault(group.label(result, ""), {})
            own.setdefault(settings, []).append(group.title)
    rows: list[list[str | Value]] = [
        [learner, listed(titles) if len(own) > 1 else "", Value(settings, "code")]
        for learner, own in sorted(found.items())
        for settings, titles in own.items()
    ]
    headings = ["learner", "on", "settings"]
    table = TableBlock(headings, rows, "A list was tuned.", n_text=3).without_empty_columns()
    return Group([table], "Grids and settings") if len(rows) > _MOST_UNFOLDED else table


def _data(groups: list[Comparison]) -> TableBlock:
    rows: list[list[str | Value]] = []
    for group in groups:
        data, splits = group.cell.dataset, group.cell.splits
        hashes = (Value(data.hash, "hash"), Value(splits.hash, "hash"))
        rows.append([group.title, data.source, data.credit, *hashes, str(splits.seed)])
    headings = ["dataset", "source", "credit", "data hash", "splits hash", "seed"]
    return TableBlock(headings, rows, n_text=5).without_empty_columns()


def _versions(cells: list[CellInfo]) -> str:
    used: dict[str, set[str]] = {}
    for cell in cells:
        for name, version in cell.versions.items():
            used.setdefault(name, set()).add(version)
    methods = listed(str(cell.method) for cell in cells)
    libraries = ", ".join(f"{name} {listed(sorted(each))}" for name, each in used.items())
    return f"Method {methods}, with {libraries}."
