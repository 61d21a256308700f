"""Numbers as people write them: `38%`, `$1,200`, `12 kg`, `2:42`, `<0.01`, or a dash for none."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from harness.arrays import Bools, Floats
from harness.data.tables.table import Table
from harness.data.tables.values import (
    NO_NUMBER,
    NO_VALUE,
    missing_numbers,
    number_pattern,
    without,
)
from harness.errors import QUOTE

_CURRENCY = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|Rs\.?"
_AMOUNT = re.compile(
    rf"(?P<bound>[<>≤≥]=?)? ?(?P<minus>[-−(])? ?(?P<before>{_CURRENCY})? ?"
    r"(?P<number>[-+−]?[.,]?\d(?:[.,' \u202f]?\d)*(?:[eE][-+]?\d+)?)(?P<plus>\+)?"
    r"\s?(?P<after>(?:[%‰°$€£¥₹₩₽₺]|[^\W\d_])(?:[/°%.]|[^\W\d_]){0,11}[23]?)?(?P<closed>\))?"
)
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):(?=\d\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")
_SPAN = re.compile(
    r"(?i)(?:PT?)?(?:(\d+) ?d(?:ays?)? ?T?)?(?:(\d+) ?h(?:ours?|rs?)? ?)?"
    r"(?:(\d+) ?m(?:inutes?|ins?)? ?)?(?:(\d+(?:[.,]\d+)?) ?s(?:econds?|ecs?)?)?"
)
_NUMBER = {mark: re.compile(number_pattern(mark)) for mark in ".,"}
_LONGEST = 40

# The units of durations. A short one, such as 2:42, may be hours and minutes too.
SHORT_DURATION, DURATION = "m:ss", "h:mm:ss"


class _Amount(NamedTuple):
    number: float
    unit: str | None = None
    is_bound: bool = False  # as in <0.01 or 3+


@dataclass(frozen=True, eq=False)
class Amounts:
    """A column of text as numbers in one unit. Each array has an entry for each row."""

    numbers: Floats  # NaN where missing or unreadable
    unit: str | None
    other_units: list[str]
    unreadable: Bools
    bounds: Bools
    dressed: Bools  # the number is written with its unit, or in brackets
    blanked: Bools  # a dash or a spreadsheet's error, read as missing

    def notes(self, table: Table, name: str) -> list[str]:
        """What was converted, with the first example of each kind."""
        notes = []
        durations = self.unit in (SHORT_DURATION, DURATION)
        readings = {
            "durations in the smallest unit shown" if durations else "numbers": self.dressed,
            "numbers, with a limit as its own value": self.bounds,
        }
        for reading, converted in readings.items():
            if len(rows := np.flatnonzero(converted)):
                example = f"'{table.column(name)[rows[0]]}' is {self.numbers[rows[0]]:.12g}"
                notes.append(f"Column '{name}' is read as {reading}.{QUOTE}{example}.")
        if len(rows := np.flatnonzero(self.blanked)):
            notes.append(f"In column '{name}', these are missing: {table.quote(name, rows)}.")
        return notes


def read_amounts(table: Table, name: str, missing: Collection[str], unit: str | None) -> Amounts:
    """Numbers in `unit` or without any. Those in another unit are unreadable."""
    return _in_unit(table, name, missing, _parse_all(table, name, missing, unit == DURATION), unit)


def find_amounts(table: Table, name: str, missing: Collection[str]) -> Amounts:
    """As `read_amounts`, in the unit that the column shows."""
    parsed = _parse_all(table, name, missing, as_spans=False)
    units = Counter(amount.unit for amount in parsed.values() if amount.unit)
    if DURATION in units or (len(units) > 1 and all(_SPAN.fullmatch(f"1{u}") for u in units)):
        return read_amounts(table, name, missing, DURATION)
    unit, count = units.most_common(1)[0] if units else (None, 0)
    # Letters after a few of the numbers are a slip or a code, as in 5more.
    if unit and unit[0].isalpha() and units.total() <= len(parsed) / 2 and count < 10:
        unit = None
    return _in_unit(table, name, missing, parsed, unit)


def _in_unit(
    table: Table, name: str, missing: Collection[str], parsed: dict[str, _Amount], unit: str | None
) -> Amounts:
    accepted = {None, unit, SHORT_DURATION if unit == DURATION else None}
    read = {text: amount for text, amount in parsed.items() if amount.unit in accepted}
    if any(amount.unit == "%" for amount in read.values()):
        # Beside 38%, a bare 0.4 may be a share or a percentage.
        read = {text: a for text, a in read.items() if a.unit or not 0 < abs(a.number) <= 1}
    encoded = pc.dictionary_encode(
        without(table.column(name), (*NO_NUMBER, *missing)).fill_null("")
    )
    encoded = encoded.combine_chunks() if hasattr(encoded, "chunks") else encoded
    texts, codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    amounts = [read.get(text, _Amount(np.nan)) for text in texts]
    numbers = np.array([amount.number for amount in amounts], dtype=float)[codes]
    blanked = np.array([text in NO_VALUE for text in texts], dtype=bool)[codes]
    is_known = np.array([not text or text in read for text in texts], dtype=bool)[codes]
    dressed = [bool(a.unit) or t.endswith(")") for t, a in zip(texts, amounts, strict=True)]
    return Amounts(
        numbers=np.where(np.isin(numbers, missing_numbers(missing)), np.nan, numbers),
        unit=unit,
        other_units=sorted({str(a.unit) for a in parsed.values() if a.unit not in accepted}),
        unreadable=~is_known & ~blanked,
        bounds=np.array([amount.is_bound for amount in amounts], dtype=bool)[codes],
        dressed=np.array(dressed, dtype=bool)[codes] & is_known,
        blanked=blanked,
    )


def _parse_all(
    table: Table, name: str, missing: Collection[str], as_spans: bool
) -> dict[str, _Amount]:
    """Each distinct text that is an amount. `as_spans` reads `45 min` as a duration."""
    distinct = without(pc.unique(table.column(name)), missing).drop_null().to_pylist()
    texts = [text for text in distinct if len(text) <= _LONGEST]
    readings = [
        {text: amount for text in texts if (amount := _parse(text, mark, as_spans))}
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


def _parse(text: str, decimal: str, as_spans: bool) -> _Amount | None:
    if clock := _CLOCK.fullmatch(text):
        return _Amount(_seconds(clock), DURATION if clock[2] else SHORT_DURATION)
    span = _SPAN.fullmatch(text)
    if span and span.lastindex and (as_spans or sum(map(bool, span.groups())) > 1):
        return _Amount(_seconds(span), DURATION)
    parts = _AMOUNT.fullmatch(text)
    if not parts or not _NUMBER[decimal].match(parts["number"]):
        return None
    if (parts["minus"] == "(") != bool(parts["closed"]):  # an accountant's minus
        return None
    digits = re.sub(f"[^-+0-9eE{decimal}]", "", parts["number"].replace("−", "-"))
    number = float(digits.replace(decimal, "."))
    unit = (parts["before"] or "") + (parts["after"] or "")
    unit = unit.removesuffix("s") if len(unit) > 3 else unit  # 1 year and 2 years
    is_bound = bool(parts["bound"] or parts["plus"])
    if not np.isfinite(number):
        return None
    return _Amount(-number if parts["minus"] else number, unit or None, is_bound)


def _seconds(duration: re.Match[str]) -> float:
    """Its groups are days, hours, minutes and seconds."""
    counts = (float((part or "0").replace(",", ".")) for part in duration.groups())
    return sum(count * size for count, size in zip(counts, (86_400, 3_600, 60, 1), strict=True))
