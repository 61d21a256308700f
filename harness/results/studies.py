"""How a Study's record changes as Cells join it and leave it."""

from collections.abc import Collection

from msgspec.structs import replace

from harness.results.record import StudyRecord


def merged(old: StudyRecord, new: StudyRecord) -> StudyRecord:
    """Where they disagree, as on whether a Cell was removed, `new` holds."""
    latest, present = new.reading_options.data_order, set(new.cell_ids)
    data_order = (*(each for each in old.reading_options.data_order if each not in latest), *latest)
    both = StudyRecord(
        name=new.name,
        cell_ids=list(dict.fromkeys([*old.cell_ids, *new.cell_ids])),
        commands=list(dict.fromkeys([*old.commands, *new.commands])),
        cells_by_command=old.cells_by_command | new.cells_by_command,
        removed=[each for each in old.removed if each not in present],
        reading_options=replace(new.reading_options, data_order=data_order),
    )
    return without(both, new.removed) if new.removed else both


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
