"""A column of dates or times as numbers that order the rows."""

import warnings

import numpy as np
import pandas as pd
import pyarrow as pa

from harness.arrays import Floats
from harness.data.tables.table import Table
from harness.data.tables.values import as_numbers, as_text
from harness.errors import InputError

_DAY_AND_MONTH = r"^(\d\d?)[-/.](\d\d?)[-/.]\d\d(?:\d\d)?(?!\d)"
_HAS_YEAR = r"\d{4}|^\d\d?[-/. ]\w+[-/. ]\d\d(?!\d)"
_WEEK = r"^(\d{4})-?W(\d\d)$"


def read_times(table: Table, name: str, day_first: bool | None) -> tuple[Floats, bool]:
    """Also says whether they are dates, which are in seconds since 1970. Numbers stay numbers."""
    table.require_usable(name)
    times, non_numbers = as_numbers(table, name)
    if are_dates := bool(non_numbers.any()):
        codes, distinct = pd.factorize(pd.array(as_text(table, name).cast(pa.string()), "str"))
        seconds = _seconds(pd.Series(distinct), name, day_first)
        times = np.append(seconds, np.nan)[codes]
    if len(unread := np.flatnonzero(np.isnan(times))):
        raise InputError(
            f"dataset.time: column '{name}' needs a number or a date with its year in every row, "
            f"but has {table.quote(name, unread).replace(repr('None'), 'nothing')}."
        )
    return times, are_dates


def _seconds(texts: pd.Series, name: str, day_first: bool | None) -> Floats:
    """NaN where a text is no date."""
    seconds = np.full(len(texts), np.nan)
    parts = texts.str.extract(_DAY_AND_MONTH).astype(float)
    is_short, is_week = parts[0].notna(), texts.str.match(_WEEK)
    is_other = texts.str.contains(_HAS_YEAR) & ~is_short & ~is_week
    readings = [
        (is_other, texts, "mixed", False),
        (is_week, texts.str.replace(_WEEK, r"\1-\2-1", regex=True), "%G-%V-%u", False),
    ]
    if is_short.any():
        readings.append((is_short, texts, "mixed", _is_day_first(texts, parts, name, day_first)))
    for rows, written, pattern, day_leads in readings:
        with warnings.catch_warnings(action="ignore"):  # of time zones that it does not know
            found = pd.to_datetime(
                written[rows], format=pattern, dayfirst=day_leads, utc=True, errors="coerce"
            )
        seconds[rows] = (found - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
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
