"""Whether a file writes one and a half as 1.5 or as 1,5."""

import re

from harness.data.files.layout import Row
from harness.data.tables.cells import number_pattern
from harness.errors import InputError

_WITH_POINT, _WITH_COMMA = (re.compile(number_pattern(mark)) for mark in ".,")


def find_decimal_mark(origin: str, rows: list[Row], comma_is_likely: bool) -> str | None:
    """The mark that the numbers show, or None if they show none."""
    votes = {".": 0, ",": 0}
    unclear: dict[int, tuple[int, str]] = {}  # column: a line and its cell, such as 1,234
    whole: set[int] = set()
    for line, cells in rows:
        for column, text in enumerate(cells):
            point, comma = bool(_WITH_POINT.match(text)), bool(_WITH_COMMA.match(text))
            if point != comma:
                votes["." if point else ","] += 1
            elif point and ("." in text or "," in text):
                unclear.setdefault(column, (line, text))
            elif point:
                whole.add(column)
        if max(votes.values()) > 1_000:
            break
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    # Beside 987, the cell 1,234 may well be over a thousand. In a column of its like, the two
    # readings differ only in their unit.
    for column, (line, text) in unclear.items():
        if column in whole and ("," in text or comma_is_likely):
            raise InputError(
                f"'{text}' in line {line} of {origin} could have a decimal mark or a thousands "
                "mark. Name the decimal mark with dataset.decimal=point or dataset.decimal=comma."
            )
    return next(("," if "," in text else "." for _, text in unclear.values()), None)
