"""How a Study's record changes as Cells join it and leave it."""

from collections.abc import Collection

from msgspec.structs import replace

from harness.results.record import ReadingOptions, StudyRecord


def merged(old: StudyRecord, new: StudyRecord) -> StudyRecord:
    """Where they disagree, as on whether a Cell was removed, `new` holds."""
    present = set(new.cell_ids)
    both = StudyRecord(
        name=new.name,
        cell_ids=list(dict.fromkeys([*old.cell_ids, *new.cell_ids])),
        commands=list(dict.fromkeys([*old.commands, *new.commands])),
        cells_by_command=old.cells_by_command | new.cells_by_command,
        removed=[each for each in old.removed if each not in present],
        reading_options=_in_order(old.reading_options, new.reading_options),
    )
    return without(both, new.removed) if new.removed else both


def _in_order(old: ReadingOptions, new: ReadingOptions) -> ReadingOptions:
    """What both have takes its later place."""
    return replace(
        new,
        data_order=(*(x for x in old.data_order if x not in new.data_order), *new.data_order),
        commands=(*(x for x in old.commands if x not in new.commands), *new.commands),
    )


def without(study: StudyRecord, cell_ids: Collection[str]) -> StudyRecord:
    """A command goes with the last of its Cells."""
    gone = {*study.removed, *cell_ids}
    kept = [each for each in study.cell_ids if each not in gone]
    commands = [
        command
        for command in study.commands
        if not gone.issuperset(study.cells_by_command[command])
    ]
    return replace(
        study,
        cell_ids=kept,
        commands=commands,
        cells_by_command={k: ids for k, ids in study.cells_by_command.items() if k in commands},
        removed=list(dict.fromkeys([*study.removed, *cell_ids])),
    )
