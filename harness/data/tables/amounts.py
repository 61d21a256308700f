"""Numbers as people write them: `38%`, `$1,200`, `537K`, `12 kg`, `2:42`, `<0.01`, or a dash.

Features, the target and the rows to predict are all read here.
"""

import re
from collections import Counter
from collections.abc import Collection
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from harness.arrays import Bools, Floats
from harness.data.tables.table import Table
from harness.data.tables.values import (
    NO_NUMBER,
    NO_VALUE,
    as_numbers,
    is_text,
    missing_numbers,
    number_pattern,
    without,
)
from harness.errors import QUOTE

_CURRENCY = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|Rs\.?"
_AMOUNT = re.compile(
    rf"(?P<bound>[<>≤≥]=?)? ?(?P<minus>[-−(])? ?(?P<before>{_CURRENCY})? ?"
    r"(?P<number>[-+−]?[.,]?\d(?:[.,' \u202f]?\d)*(?:[eE][-+]?\d+)?)(?P<sign>\+|[-−](?!\w))?"
    r"\s?(?P<after>(?:[%‰°$€£¥₹₩₽₺]|[^\W\d_])(?:[/°%.$€£]|[^\W\d_]){0,11}[23]?)?(?P<closed>\))?"
)
_CLOCK = re.compile(r"(?:(-?\d+) days?,? \+?)?(?:(\d+):(?=\d\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")
_SPAN = re.compile(
    r"(?i)(?:PT?)?(?:(\d+) ?d(?:ays?)? ?T?)?(?:(\d+) ?h(?:ours?|rs?)? ?)?"
    r"(?:(\d+) ?m(?:inutes?|ins?)? ?)?(?:(\d+(?:[.,]\d+)?) ?s(?:econds?|ecs?)?)?"
)
_NUMBER = {mark: re.compile(number_pattern(mark)) for mark in ".,"}
_LONGEST = 40

# The units of durations. A short one, such as 2:42, may be hours and minutes too.
SHORT_DURATION, DURATION = "m:ss", "h:mm:ss"
SHARE = "shares of 1"  # a sheet stores 0.5 where it shows 50%
# Units that convert into one another: each is another unit times a power of ten.
_POWERS = {"%": (SHARE, -2), DURATION: ("s", 0), "ms": ("s", -3), "us": ("s", -6), "ns": ("s", -9)}
_SIZE_WORDS = {3: "k thousand tsd", 4: "万", 5: "lakh", 6: "m mn mio million", 7: "cr crore"}
_SIZE_WORDS |= {8: "亿 億", 9: "b bn mrd billion", 12: "t tn trillion"}
_SIZES = {word: power for power, words in _SIZE_WORDS.items() for word in words.split()}
_SIZED = re.compile(rf"({_CURRENCY})?((?i:{'|'.join(_SIZES)}))\.?({_CURRENCY})?")


class _Amount(NamedTuple):
    number: float
    unit: str | None = None
    is_bound: bool = False  # as in <0.01 or 3+


class Amounts(NamedTuple):
    """A column as numbers in one unit."""

    numbers: Floats  # NaN where missing or unreadable
    unreadable: Bools
    unit: str | None = None  # None if no cell shows one
    other_units: Collection[str | None] = ()
    has_bounds: bool = False
    notes: tuple[str, ...] = ()  # what was converted, with the first example of each kind


def read_amounts(
    table: Table, name: str, missing: Collection[str], unit: str | None, largest: float = 0
) -> Amounts:
    """In a model's `unit`, or without any. `largest` is the largest number that the model saw."""
    numbers, non_numbers = as_numbers(table, name, missing)
    if non_numbers.any() and is_text(table.column(name)):
        parsed = _parse_all(table, name, missing, as_spans=unit == DURATION)
        return _in_unit(table, name, missing, parsed, unit, largest)
    stored = table.units.get(name)
    if unit is None or stored in (None, unit) or _power(stored)[0] != _power(unit)[0]:
        return Amounts(numbers, non_numbers, stored)
    note = f"Column '{name}' is converted from '{stored}' to the model's '{unit}'."
    numbers = np.array([_converted(number, stored, unit) for number in numbers])
    return Amounts(numbers, non_numbers, unit, notes=(note,))


def find_amounts(table: Table, name: str, missing: Collection[str]) -> Amounts:
    """A column of text, in the unit that it shows."""
    parsed = _parse_all(table, name, missing, as_spans=False)
    units = Counter(amount.unit for amount in parsed.values() if amount.unit)
    if DURATION in units or (len(units) > 1 and all(_SPAN.fullmatch(f"1{u}") for u in units)):
        return read_amounts(table, name, missing, DURATION)
    unit, count = units.most_common(1)[0] if units else (None, 0)
    largest = max((abs(a.number) for a in parsed.values() if not _size(a.unit)), default=0)
    if _size(unit) and _are_sizes(units, largest):
        unit = _power(unit)[0]
    # Letters after a few of the numbers are a slip or a code, as in 5more.
    elif unit and unit[0].isalpha() and units.total() <= len(parsed) / 2 and count < 10:
        unit = None
    return _in_unit(table, name, missing, parsed, unit, largest)


def _size(unit: str | None) -> int:
    """The power of ten in a unit such as `K` or `$M`, or else 0."""
    return _SIZES[found[2].lower()] if (found := _SIZED.fullmatch(unit or "")) else 0


def _are_sizes(units: Collection[str | None], largest: float) -> bool:
    """`K` and `m` are also kelvins and metres, unless beside other sizes or a `largest` number."""
    sizes = {_size(unit) for unit in units} - {0}
    return len(sizes) > 1 or largest >= 10 ** (max(sizes, default=0) - (1 if "m" in units else 3))


def _power(unit: str | None) -> tuple[str | None, int]:
    if found := _SIZED.fullmatch(unit or ""):
        return found[1] or found[3], _size(unit)
    return _POWERS.get(unit or "", (unit, 0))


def _converted(number: float, given: str | None, wanted: str | None) -> float:
    """In decimal arithmetic, so that 0.35 is 35% exactly."""
    shift = _power(given)[1] - _power(wanted)[1] if given and given != wanted else 0
    return float(Decimal(str(number)).scaleb(shift)) if shift else number


def _in_unit(
    table: Table,
    name: str,
    missing: Collection[str],
    parsed: dict[str, _Amount],
    unit: str | None,
    largest: float,
) -> Amounts:
    """Numbers without a unit are taken to be in it. Those that do not convert are unreadable."""
    units = {amount.unit for amount in parsed.values()}
    are_sizes = _are_sizes({*units, unit}, largest)
    alike = {x for x in units if _power(x)[0] == _power(unit)[0] and (are_sizes or not _size(x))}
    accepted = alike | {None, unit, SHORT_DURATION if unit == DURATION else None}
    read = {text: amount for text, amount in parsed.items() if amount.unit in accepted}
    if "%" in units & accepted:  # beside 38%, a bare 0.4 may be a share or a percentage
        read = {text: a for text, a in read.items() if a.unit or not 0 < abs(a.number) <= 1}
    cells = without(table.column(name), (*NO_NUMBER, *missing)).fill_null("")
    codes, texts = pd.factorize(pd.array(cells, "str"))
    amounts = [read.get(text, _Amount(np.nan)) for text in texts]
    numbers = np.array([_converted(a.number, a.unit, unit) for a in amounts])[codes]

    def rows_of(chosen: Collection[str]) -> Bools:
        return np.asarray(texts.isin(list(chosen))[codes], dtype=bool)

    plain = "durations in the smallest unit shown" if unit in (SHORT_DURATION, DURATION) else None
    bounds = [text for text, amount in read.items() if amount.is_bound]
    readings = {
        plain or "numbers": [text for text, a in read.items() if a.unit or text[-1] in ")-−"],
        "numbers, with a limit as its own value": bounds,
    }
    notes = [
        f"Column '{name}' is read as {reading}.{QUOTE}'{cells[row]}' is {numbers[row]:.12g}."
        for reading, converted in readings.items()
        for row in np.flatnonzero(rows_of(converted))[:1]
    ]
    blanks = list(filter(NO_VALUE.fullmatch, texts))
    if len(rows := np.flatnonzero(rows_of(blanks))):
        notes.append(f"In column '{name}', these are missing: {table.quote(name, rows)}.")
    numbers[np.isin(numbers, missing_numbers(missing))] = np.nan
    unreadable = ~rows_of(["", *read, *blanks])
    return Amounts(numbers, unreadable, unit, units - accepted, bool(bounds), tuple(notes))


def _parse_all(
    table: Table, name: str, missing: Collection[str], as_spans: bool
) -> dict[str, _Amount]:
    """Each distinct text that is an amount. `as_spans` reads `45 min` as a duration."""
    distinct = without(pc.unique(table.column(name)), missing).drop_null().to_pylist()
    texts, stored = [text for text in distinct if len(text) <= _LONGEST], table.units.get(name)
    readings = [
        {text: amount for text in texts if (amount := _parse(text, mark, as_spans, stored))}
        for mark in table.decimal or ".,"
    ]
    first, last = readings[0], readings[-1]
    if len(first) != len(last):
        return max(readings, key=len)
    # Neither mark reads more. Then 1,200 is ambiguous, unless its currency or format has points.
    return {
        text: amount
        for text, amount in first.items()
        if amount == last.get(text) or amount.unit in ("$", "£") or (table.typed and "." in text)
    }


def _parse(text: str, decimal: str, as_spans: bool, stored: str | None) -> _Amount | None:
    if clock := _CLOCK.fullmatch(text):
        return _Amount(_seconds(clock), DURATION if clock[2] else SHORT_DURATION)
    span = _SPAN.fullmatch(text)
    if span and span.lastindex and (as_spans or sum(map(bool, span.groups())) > 1):
        return _Amount(_seconds(span), DURATION)
    parts = _AMOUNT.fullmatch(text)
    if not parts or not _NUMBER[decimal].match(parts["number"]):
        return None
    if (parts["minus"] == "(") != bool(parts["closed"]):
        return None
    is_negative = parts["minus"] or parts["sign"] in ("-", "−")  # accountants write (3.50) or 3.50-
    digits = re.sub(f"[^-+0-9eE{decimal}]", "", parts["number"].replace("−", "-"))
    number = float(digits.replace(decimal, ".")) * (-1 if is_negative else 1)
    unit = (parts["before"] or "") + (parts["after"] or "")
    unit = unit.removesuffix("s") if len(unit) > 3 else unit  # 1 year and 2 years
    is_bound = bool(parts["bound"]) or parts["sign"] == "+"
    return _Amount(number, unit or stored, is_bound) if np.isfinite(number) else None


def _seconds(duration: re.Match[str]) -> float:
    """Its groups are days, hours, minutes and seconds."""
    counts = (float((part or "0").replace(",", ".")) for part in duration.groups())
    return sum(count * size for count, size in zip(counts, (86_400, 3_600, 60, 1), strict=True))
