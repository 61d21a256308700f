"""CSV in which users' text stays text."""

import csv
import json
import re
from collections.abc import Iterable
from typing import Any, TextIO

_FORMULA = re.compile(r"[=@\t\r]|[+-].")
_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def inert(value: Any) -> Any:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(value, dict):
        return json.dumps(value)
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return "'" + value
    return value


def write_csv(file: TextIO, rows: Iterable[Iterable[Any]]) -> None:
    csv.writer(file, lineterminator="\n").writerows(map(inert, row) for row in rows)
