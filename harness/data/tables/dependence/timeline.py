"""Finds the column of times along which a table's target, or else its rows, run in streaks."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from harness.arrays import Floats, Ints
from harness.data.tables.dependence.likeness import Rows, codes_of, target_scores
from harness.data.tables.dependence.names import (
    CALENDAR,
    calendar_part,
    cycle_of,
    hints_at_time,
    in_calendar_order,
    is_of_birth,
    time_word,
)
from harness.data.tables.dependence.streaks import (
    is_sorted_by_class,
    only_follows,
    shared_streakiness,
    streakiness,
)
from harness.data.tables.table import Table
from harness.data.tables.times import clock_times, looks_like_clock, looks_like_dates, times_of
from harness.data.tables.values import as_text, is_text
from harness.errors import InputError

_HEAD = 200  # cells that tell whether a column is worth reading
_STRETCHES, _STRETCH = 10, 2_000  # of a long table, so many runs of so many rows are tested
_MOST_UNDATED = 0.2
_FEWEST_TIMES, _FEWEST_COUNTED = 8, 20
_MOST_KEYS = 30
_LEAST_DRIFT = 0.3  # see `Rows.likeness`


@dataclass(frozen=True, eq=False)
class Timeline:
    columns: tuple[str, ...]
    times: Floats
    is_date: bool
    is_file_order: bool = False  # the times could not be read, and are numbered as they come


def find_timeline(
    rows: Rows, names: list[str], subjects: Ints | None, day_first: bool | None
) -> Timeline | None:
    """Among the columns `names`. With `subjects`, only the streaks that they share count."""
    if not (candidates := list(_candidates(rows.table, names))):
        return None
    tested = _stretches(len(rows.table))
    part = rows.take(tested)
    if not np.ptp(rows.y):  # as in a log of normal rows alone
        part = replace(part, y=part.main_direction({name for x in candidates for name in x}))
    keys = [name for name in names if name not in rows.features] + rows.features
    best, found = 0.0, None
    for columns in candidates:
        if timeline := _read(part.table, columns, day_first):
            strength = _strength(
                part, timeline, None if subjects is None else subjects[tested], keys
            )
            if strength > 1.1 * best:  # of two that are much alike, the first
                best, found = strength, timeline
    if found and len(tested) < len(rows.y):
        found = _read(rows.table, found.columns, day_first)
    return found and replace(found, times=_without_gaps(found.times))


def _candidates(table: Table, names: list[str]) -> Iterator[tuple[str, ...]]:
    """Dates, with the clock beside them. Then a calendar in parts, and columns named as times."""
    heads = {name: table.column(name)[: 10 * _HEAD].drop_null()[:_HEAD] for name in names}
    heads = {name: head for name, head in heads.items() if len(head) and not is_of_birth(name)}
    clocks = [name for name, head in heads.items() if is_text(head) and looks_like_clock(head)]
    dates = [name for name, head in heads.items() if looks_like_dates(head)]
    for name in dates:
        beside = [x for x in clocks if abs(table.positions[x] - table.positions[name]) == 1]
        yield (name, *(beside[-1:] or clocks[: len(clocks) == len(dates) == 1]))
    named = [name for name in heads if time_word(name) and name not in dates]
    parts = in_calendar_order(named)
    if "year" in parts and parts.keys() & CALENDAR[1:4]:
        yield tuple(parts.values())
    hinted = [name for name in heads if hints_at_time(name) and name not in dates]
    yield from ((name,) for name in dict.fromkeys([*named, *hinted, *clocks]))


def _stretches(n_rows: int) -> Ints:
    if n_rows <= _STRETCHES * _STRETCH:
        return np.arange(n_rows)
    starts = np.linspace(0, n_rows - _STRETCH, _STRETCHES).astype(np.int64)
    return (starts[:, None] + np.arange(_STRETCH)).ravel()


def _read(table: Table, columns: tuple[str, ...], day_first: bool | None) -> Timeline | None:
    return _parsed(table, columns, day_first) or _in_file_order(table, columns)


def _in_file_order(table: Table, columns: tuple[str, ...]) -> Timeline | None:
    """For times such as `Day 7` or `01-Mar`, if each has one run of rows."""
    name, cells = columns[0], table.column(columns[0])
    if len(columns) > 1 or not is_text(cells) or cells.null_count:
        return None
    if not (time_word(name) or looks_like_dates(cells[:_HEAD])):
        return None
    codes = codes_of(cells)
    if (np.diff(codes) < 0).any():
        return None
    return Timeline(columns, codes.astype(float), is_date=False, is_file_order=True)


def _parsed(table: Table, columns: tuple[str, ...], day_first: bool | None) -> Timeline | None:
    """Where day and month could be either way round, the times that lie closer together win."""
    if len(columns) == 1 and looks_like_clock(as_text(table, columns[0])[:_HEAD]):
        return _if_dated(Timeline(columns, clock_times(table, columns[0]), is_date=False))
    with suppress(InputError):
        return _if_dated(Timeline(columns, *times_of(table, columns, day_first)))
    readings = []
    for day_leads in (True, False) if day_first is None else ():
        with suppress(InputError):
            readings.append(_if_dated(Timeline(columns, *times_of(table, columns, day_leads))))
    return min(filter(None, readings), key=_unevenness, default=None)


def _if_dated(timeline: Timeline) -> Timeline | None:
    return timeline if np.isnan(timeline.times).mean() <= _MOST_UNDATED else None


def _unevenness(timeline: Timeline) -> float:
    steps = np.diff(np.unique(timeline.times[~np.isnan(timeline.times)]))
    return float(steps.std() / steps.mean()) if len(steps) else 0.0


def _strength(rows: Rows, timeline: Timeline, subjects: Ints | None, keys: list[str]) -> float:
    dated = np.flatnonzero(~np.isnan(timeline.times))
    times, y = timeline.times[dated], rows.y[dated]
    step = np.unique(times, return_inverse=True)[1]
    if step.max() + 1 < _FEWEST_TIMES:
        return 0.0
    if y.dtype.kind != "f" and is_sorted_by_class(y, times) and not _features_drift(rows, timeline):
        return 0.0
    keys = [name for name in keys if name not in timeline.columns][:_MOST_KEYS]
    series = _series(rows.table, keys, dated, step) if subjects is None else subjects[dated]
    is_number = not timeline.is_date and len(timeline.columns) == 1
    if is_number and not _is_counter(timeline.columns[0], times, step, series):
        return 0.0
    scores = target_scores(y)
    if subjects is not None:
        return shared_streakiness(scores, times, subjects[dated], is_number)
    may_be_quantity = is_number and series is None and not _is_plainly_time(timeline, times)
    if may_be_quantity and only_follows(scores, times):
        return 0.0
    found = streakiness(scores, times)
    return found if found or series is None else streakiness(scores, times, series)


def _features_drift(rows: Rows, timeline: Timeline) -> bool:
    """Where one class follows another and nothing else moves, the times only number the rows."""
    pairs = np.argsort(np.argsort(timeline.times)) // 2
    others = [name for name in rows.features if name not in timeline.columns]
    return replace(rows, features=others).likeness(pairs, "") > _LEAST_DRIFT


def _series(table: Table, keys: list[str], dated: Ints, step: Ints) -> Ints | None:
    """Where rows share their times: the column, such as a city, that has one row at each."""
    if step.max() + 1 > len(step) / 1.5:
        return None
    for name in keys:
        values = table.column(name).take(pa.array(dated))
        if len(pc.unique(values)) <= len(step) / 4 and _is_panel(codes := codes_of(values), step):
            return codes
    return None


def _is_panel(series: Ints, step: Ints) -> bool:
    n_pairs = len(pd.unique(series * (step.max() + 1) + step))
    return bool(
        n_pairs >= 0.98 * len(step) and n_pairs >= (series.max() + 1) * (step.max() + 1) / 3
    )


def _is_plainly_time(timeline: Timeline, times: Floats) -> bool:
    """A file may also be sorted by a duration, such as a follow-up `time`, and then so it seems."""
    name = timeline.columns[0]
    if timeline.is_file_order:
        return False
    if _is_since_1970(times) or calendar_part(name) in CALENDAR[:5]:
        return True
    return _is_regular(times) and len(np.unique(times)) >= 0.9 * len(times)


def _is_since_1970(times: Floats) -> bool:
    """In seconds, or finer."""
    return any(5e8 * unit < times.min() <= times.max() < 4e9 * unit for unit in (1, 1e3, 1e6, 1e9))


def _is_regular(times: Floats) -> bool:
    gaps = np.diff(np.unique(times))
    return bool(np.isclose(gaps, np.median(gaps)).mean() >= 0.75)


def _is_counter(name: str, times: Floats, step: Ints, series: Ints | None) -> bool:
    """As opposed to a duration, a year of building, or a day of the month."""
    sizes, word = np.bincount(step), time_word(name)
    is_sorted = bool((np.diff(times) >= 0).all() or (np.diff(times) <= 0).all())
    if _is_since_1970(times):
        return True
    if word is None:  # a sorted `reaction_time` thins out at its ends, and a clock does not
        is_steady = _is_regular(times) or np.corrcoef(times, step)[0, 1] > 0.99
        return is_sorted and bool(is_steady) and len(sizes) >= max(0.9 * len(step), _FEWEST_COUNTED)
    is_panel = series is not None and _is_panel(series, step)
    if calendar_part(name) == "year":
        return is_panel or bool(len(sizes) >= 0.9 * len(step))
    is_cycle = times.max() <= cycle_of(word)
    if is_panel:
        return is_sorted or not is_cycle
    # Durations tail off, and the steps of a counter have about as many rows each.
    is_level = sizes.var() <= 1.5 * sizes.mean() and abs(step.mean() / step.max() - 0.5) < 0.07
    is_counted = len(sizes) >= 0.9 * len(step) or calendar_part(name) in CALENDAR
    is_shuffled_count = _is_regular(times) and is_level and is_counted and not is_cycle
    return len(sizes) >= _FEWEST_COUNTED and (is_sorted or bool(is_shuffled_count))


def _without_gaps(times: Floats) -> Floats:
    """An undated row takes its neighbour's time if the file is in order, or else the first."""
    known = pd.Series(times).dropna()
    if known.is_monotonic_increasing or known.is_monotonic_decreasing:
        return np.asarray(pd.Series(times).ffill().bfill(), dtype=float)
    return np.where(np.isnan(times), known.min(), times)
