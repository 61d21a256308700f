"""Columns of dates or times as numbers that order the rows."""

import calendar
import warnings
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from harness.arrays import Floats
from harness.data.tables.table import Table, Values
from harness.data.tables.values import as_numbers, as_text, is_text, matches
from harness.errors import InputError

_DAY_AND_MONTH = r"^(\d\d?)[-/.](\d\d?)[-/.]\d\d(?:\d\d)?(?!\d)"
_HAS_YEAR = r"\d{4}|^\d\d?[-/. ]\w+[-/. ]\d\d(?!\d)"
_WEEK = r"^(\d{4})-?W(\d\d)$"
_YEAR, _MONTH, _DAY = r"(?:1[89]|2[01])\d\d", r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_COMPACT = rf"^({_YEAR})({_MONTH})({_DAY})(?:[ T:_-]?([0-2]\d):?([0-5]\d)?:?([0-5]\d)?)?$"
_MONTH_NAME = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = "|".join(
    [
        _COMPACT,
        rf"^{_YEAR}([-/.]\d\d?[-/.]\d\d?([ T_].*)?|[-/M]{_MONTH}|[- ]?Q[1-4]|-?W\d\d)$",
        rf"^(({_DAY}|[1-9])[-/.]){{2}}\d\d(\d\d)?(,? .*)?$",
        rf"^{_MONTH}/{_YEAR}$",
        rf"^(\w+,? )?(\d\d?[ -]?)?{_MONTH_NAME}[ -]?(\d\d?,? ([\d:]+ )?)?\d\d(\d\d)?([ :].*)?$",
    ]
)
_SERVER_LOG = r"^\[?(\d\d)/(\pL{3})/(\d{4}):([^\]]*)\]?$"  # [10/Oct/2000:13:55:36 -0700]
_CLOCK = r"^([0-2]?\d)(?::|\.(?=\d\d\.))([0-5]\d)(?:[:.]([0-5]\d(?:\.\d+)?))? ?([AaPp][Mm])?$"
_MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_abbr) if name}


def read_times(table: Table, names: Sequence[str], day_first: bool | None) -> tuple[Floats, bool]:
    """As `times_of`, for the columns of `dataset.time`: every row needs a time."""
    for name in names:
        table.require_usable(name)
    times, are_dates = times_of(table, names, day_first)
    if np.isnan(times).any():
        for name in names:
            unread = np.flatnonzero(np.isnan(_column(table, name, day_first, name != names[0])[0]))
            if len(unread):
                cells = table.quote(name, unread).replace(repr("None"), "nothing")
                raise InputError(
                    f"dataset.time: column '{name}' needs a number or a date with its year in "
                    f"every row, but has {cells}."
                )
    return times, are_dates


def times_of(table: Table, names: Sequence[str], day_first: bool | None) -> tuple[Floats, bool]:
    """NaN where a row has no time. Also says whether they are dates, in seconds since 1970.

    Of several columns the first counts most, as in [year,month] or [date,clock].
    """
    (first, are_dates), rest = _column(table, names[0], day_first, False), names[1:]
    if not rest:
        return first, are_dates
    parts = [first, *(_column(table, name, day_first, True)[0] for name in rest)]
    if are_dates and len(rest) == 1 and looks_like_clock(as_text(table, rest[0]).drop_null()[:200]):
        return first + parts[1], True
    steps = pd.DataFrame(np.column_stack(parts)).groupby(list(range(len(parts)))).ngroup()
    return np.asarray(steps.where(steps >= 0), dtype=float), False


def clock_times(table: Table, name: str) -> Floats:
    """Seconds since midnight."""
    return _column(table, name, None, is_part=True)[0]


def looks_like_dates(cells: Values) -> bool:
    if not is_text(cells) and pc.min(cells).as_py() < 1e7:  # too small for 20240131
        return False
    return bool(matches(_written(cells), _DATE).mean() > 0.8)


def looks_like_clock(texts: Values) -> bool:
    is_clock = matches(texts, r"^[0-2]?\d(:[0-5]\d|\.[0-5]\d\.[0-5]\d$)").mean() > 0.8
    return bool(is_clock) and not looks_like_dates(texts)  # 01.02.23 is a date


def _column(table: Table, name: str, day_first: bool | None, is_part: bool) -> tuple[Floats, bool]:
    """A column that `is_part` of a time may hold a clock's readings, or the names of months."""
    numbers, non_numbers = as_numbers(table, name)
    if not non_numbers.any():
        present = numbers[~np.isnan(numbers)]
        if not len(present) or not looks_like_dates(pa.array(present[:200])):
            return numbers, False
    texts = _written(
        as_text(table, name) if non_numbers.any() else pa.array(numbers, from_pandas=True)
    )
    if non_numbers.any():
        with suppress(pa.ArrowInvalid):  # ISO 8601 is the rule, and Arrow reads it far faster
            texts[:20].cast(pa.timestamp("us"))
            stamps = texts.cast(pa.timestamp("us")).cast(pa.int64())
            return np.asarray(stamps.cast(pa.float64(), safe=False), dtype=float) / 1e6, True
    codes, found = pd.factorize(pd.array(texts, "str"))
    distinct = pd.Series(found)
    if is_part and not looks_like_dates(texts.drop_null()[:200]):
        return np.append(_within_a_year(distinct), np.nan)[codes], False
    seconds = np.append(_seconds(distinct, name, day_first), np.nan)[codes]
    if not non_numbers.any() and np.isnan(seconds).sum() > np.isnan(numbers).sum():
        return numbers, False
    return seconds, True


def _written(cells: Values) -> Values:
    """As text that pandas reads. Arrow would write a large float with an exponent."""
    if pa.types.is_floating(cells.type):
        cells = cells.cast(pa.int64(), safe=False)
    return pc.replace_substring_regex(cells.cast(pa.string()), _SERVER_LOG, r"\1 \2 \3 \4")


def _within_a_year(texts: pd.Series) -> Floats:
    """A clock's seconds since midnight, or a month's number."""
    clock = texts.astype(object).str.extract(_CLOCK)
    hours, minutes, seconds = (clock[place].astype(float) for place in range(3))
    hours = hours.where(clock[3].isna(), hours % 12 + 12 * clock[3].isin(["PM", "pm", "Pm"]))
    months = texts.str[:3].str.lower().map(_MONTHS).astype(float)
    return np.asarray((3600 * hours + 60 * minutes + seconds.fillna(0)).fillna(months), dtype=float)


def _seconds(texts: pd.Series, name: str, day_first: bool | None) -> Floats:
    """NaN where a text is no date."""
    seconds = np.full(len(texts), np.nan)
    parts = texts.str.extract(_DAY_AND_MONTH).astype(float)
    is_short, is_week, is_compact = parts[0].notna(), *map(texts.str.match, (_WEEK, _COMPACT))
    is_other = texts.str.contains(_HAS_YEAR) & ~is_short & ~is_week & ~is_compact
    if is_other.any():
        plain = texts[is_other].str.replace(r"^(\d{4})(?:M(\d\d)| (Q\d))$", r"\1-\2\3", regex=True)
        seconds[is_other] = _parsed(plain)
    if is_week.any():
        weeks = texts[is_week].str.replace(_WEEK, r"\1-\2-1", regex=True)
        seconds[is_week] = _parsed(weeks, "%G-%V-%u")
    if is_compact.any():
        digits = texts[is_compact].str.replace(r"\D", "", regex=True).str.ljust(14, "0")
        seconds[is_compact] = _parsed(digits, "%Y%m%d%H%M%S")
    if is_short.any():
        day_leads = _is_day_first(texts, parts, name, day_first)
        seconds[is_short] = _parsed(texts[is_short], day_leads=day_leads)
    return seconds


def _parsed(texts: pd.Series, pattern: str | None = None, day_leads: bool = False) -> Floats:
    """Without a `pattern`, the first text's is tried first: reading each by itself is slow."""
    seconds = np.full(len(texts), np.nan)
    with warnings.catch_warnings(action="ignore"):  # of time zones that it does not know
        patterns = (
            [pattern] if pattern else [guess_datetime_format(texts.iloc[0], day_leads), "mixed"]
        )
        for each in filter(None, patterns):
            unread = np.isnan(seconds)
            found = pd.to_datetime(
                texts[unread], format=each, dayfirst=day_leads, utc=True, errors="coerce"
            )
            stamps = found.dt.tz_localize(None).to_numpy("datetime64[us]")
            seconds[unread] = (stamps - np.datetime64(0, "us")) / np.timedelta64(1, "s")
    return seconds


def _is_day_first(texts: pd.Series, parts: pd.DataFrame, name: str, given: bool | None) -> bool:
    """A number above 12 settles it. pandas would settle each date by itself, and so mix them."""
    proofs = {order: texts[parts[place] > 12] for order, place in ((True, 0), (False, 1))}
    shown = [order for order, found in proofs.items() if len(found)]
    if len(shown) > 1:
        raise InputError(
            f"dataset.time: column '{name}' has the day first in '{proofs[True].iloc[0]}', and the "
            f"month first in '{proofs[False].iloc[0]}'. Write all dates alike, such as 2024-01-31."
        )
    if given is not None and shown not in ([], [given]):
        raise InputError(f"dataset.day_first does not fit '{proofs[shown[0]].iloc[0]}'. Remove it.")
    if given is None and not shown:
        raise InputError(
            f"dataset.time: in column '{name}', '{texts[parts[0].notna()].iloc[0]}' may have the "
            "day or the month first. Set dataset.day_first=true or dataset.day_first=false."
        )
    return shown[0] if shown else bool(given)
