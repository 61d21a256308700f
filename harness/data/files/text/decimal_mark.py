"""Whether a file writes one and a half as 1.5 or as 1,5."""

import re

from harness.data.files.text.layout import Row
from harness.data.tables.values import number_pattern
from harness.errors import InputError

_WITH_POINT, _WITH_COMMA = (re.compile(number_pattern(mark)) for mark in ".,")


def find_decimal_mark(origin: str, rows: list[Row], comma_is_likely: bool) -> str | None:
    """The mark that the numbers show, or None if they show none."""
    votes = {".": 0, ",": 0}
    unclear: dict[str, tuple[int, str]] = {}  # mark: the first line and cell such as 1,234
    for line, fields in rows:
        for text in fields:
            point, comma = bool(_WITH_POINT.match(text)), bool(_WITH_COMMA.match(text))
            if point != comma:
                votes["." if point else ","] += 1
            elif point and ("." in text or "," in text):
                unclear.setdefault("," if "," in text else ".", (line, text))
        if max(votes.values()) > 1_000:
            break
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    for mark, (line, text) in unclear.items():
        if mark == "," or comma_is_likely:
            raise InputError(
                f"'{text}' in line {line} of {origin} could have a decimal mark or a thousands "
                "mark. Name the decimal mark with dataset.decimal=point or dataset.decimal=comma."
            )
    return "." if unclear else None
