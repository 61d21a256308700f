"""The groups and the times of a table: those that the user names, or else those that it shows."""

from dataclasses import dataclass, replace

import numpy as np

from harness.arrays import Floats, Ints
from harness.data.dataset import TimeColumn
from harness.data.folds import Split
from harness.data.tables.dependence.likeness import Rows
from harness.data.tables.dependence.names import ENGLISH_PLURALS, in_calendar_order
from harness.data.tables.dependence.subjects import Subjects, find_subjects
from harness.data.tables.dependence.timeline import Timeline, find_timeline
from harness.data.tables.design import read_groups
from harness.data.tables.roles import Roles, group_column, time_columns
from harness.data.tables.table import Table
from harness.data.tables.times import read_times
from harness.errors import WARNING, InputError

_LEAST_OWN = 0.2  # see `Rows.target_likeness`
_MOST_SEARCHED = 400  # columns. Ids and times stand at the ends of a wider table.


@dataclass(frozen=True, eq=False)
class Dependence:
    groups: Ints | None = None
    times: Floats | None = None
    time: TimeColumn | None = None
    id_columns: tuple[str, ...] = ()  # that were found, and are no features
    time_columns: tuple[str, ...] = ()  # the same
    ids_passed_over: tuple[str, ...] = ()  # found, but the user or the given folds ruled otherwise
    tested_on: str = ""
    notes: tuple[str, ...] = ()


def _named(table: Table, roles: Roles) -> Dependence:
    found = Dependence()
    if group := group_column(table, roles):
        found = replace(found, groups=read_groups(table, group, roles.group_pattern))
    if names := time_columns(table, roles):
        if len(ordered := in_calendar_order(names)) == len(names):  # as [day,month,year] is meant
            names = list(ordered.values())
        times, are_dates = read_times(table, names, roles.day_first)
        found = replace(found, times=times, time=TimeColumn(", ".join(names), are_dates))
    return found


def choose_dependence(
    rows: Rows,
    roles: Roles,
    names: list[str],
    splits: tuple[Split, ...] | None,
    may_stop: bool = True,
) -> Dependence:
    """Looks among the columns `names` for what the user has not named.

    What the given `splits` do not respect is not chosen, and gets a warning.
    """
    named = _named(rows.table, roles)
    if splits and (named.groups is not None or named.time):
        return named
    names = [
        name for name in names if name in rows.table.arrays and name not in rows.table.unusable
    ]
    if len(names) > _MOST_SEARCHED:
        names = [*names[: _MOST_SEARCHED // 4], *names[-_MOST_SEARCHED // 4 :]]
    subjects, timeline, notes = None, None, []
    try:
        subjects = find_subjects(rows, names) if named.groups is None else None
    except InputError:
        if may_stop and not splits and roles.group is None:  # nothing settles between the rivals
            raise
    named = replace(named, ids_passed_over=(subjects.column, *subjects.finer) if subjects else ())
    if roles.group is not None:
        subjects = None
    if subjects and named.time and not rows.target_likeness(subjects.codes) > _LEAST_OWN:
        subjects = None  # knowing them does not flatter a forecast
    if subjects and any(_parts_groups(split, subjects.codes) for split in splits or ()):
        notes.append(
            f"{WARNING}the given folds have rows of one '{subjects.column}' on both sides, so the "
            "scores do not hold for new ones."
        )
        subjects = None
    groups = subjects.codes if subjects else named.groups
    if roles.time is None and not (subjects and splits):
        timeline = find_timeline(rows, names, groups, roles.day_first)
    streaks = f"the {'target runs' if np.ptp(rows.y) else 'rows run'} in streaks"
    if timeline and any(_looks_ahead(split, timeline.times) for split in splits or ()):
        notes.append(
            f"{WARNING}{streaks} along '{timeline.columns[0]}', and the given "
            "folds do not go forward, so the scores do not hold for later rows."
        )
        timeline = None
    tested_on = _tested_on(subjects, timeline, streaks)
    found = replace(named, groups=groups, tested_on=tested_on, notes=tuple(notes))
    if subjects:
        found = replace(found, id_columns=(subjects.column, *subjects.finer))
    if timeline:
        time = TimeColumn(", ".join(timeline.columns), timeline.is_date, is_found=True)
        found = replace(found, times=timeline.times, time=time, time_columns=timeline.columns)
    # A curve over time, with no other column, is there to be filled in and not to be foretold.
    is_all_there_is = {*rows.features} <= {*found.id_columns, *found.time_columns}
    return named if is_all_there_is and rows.features else found


def _parts_groups(split: Split, groups: Ints) -> bool:
    return bool(np.isin(groups[split.test], groups[split.train]).any())


def _looks_ahead(split: Split, times: Floats) -> bool:
    return bool(times[split.test].min(initial=np.inf) <= times[split.train].max(initial=-np.inf))


def _tested_on(subjects: Subjects | None, timeline: Timeline | None, streaks: str) -> str:
    whom, reasons, keys = [], [], []
    if timeline:
        whom.append("later rows")
        along = " and ".join(f"'{name}'" for name in timeline.columns)
        order = ", taken in the table's order" if timeline.is_file_order else ""
        reasons.append(f"{streaks} along {along}{order}")
        keys.append("dataset.time=none")
    if subjects:
        whom.append(f"new {ENGLISH_PLURALS.get(subjects.meaning.noun, 'subjects')}")
        shared = f"{'the stem of ' if subjects.is_stem else ''}their '{subjects.column}'"
        reasons.append(f"rows that share {shared} stay in one fold ({subjects.count:,} groups)")
        keys.append("dataset.group=none")
    if not keys:
        return ""
    return f"Tested on {' of '.join(whom)}: {', and '.join(reasons)}. {' '.join(keys)} undoes that."
