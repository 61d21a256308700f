"""The error for numeric columns with cells that are no finite numbers."""

import re
import shlex
from collections.abc import Collection, Mapping

import numpy as np
import pyarrow.compute as pc

from harness.arrays import Bools
from harness.data.tables.table import Table, some_of
from harness.data.tables.values import DRESSED_NUMBER, number_pattern
from harness.errors import InputError

_MOST_COLUMNS = 8
_MOST_WORDS = 20
_WITH_UNIT = r"[-+($€£¥ ]*\d[\d.,:]*( ?[%$€£¥]| [^\d ]+|[^\W\d]{2,3})?$"


def non_number_error(
    table: Table, non_numbers: Mapping[str, Bools], missing: Collection[str], more: str = ""
) -> InputError:
    """Names all columns at once, with one value of dataset.missing that settles them."""
    lines, words = [], list[str]()
    for name, flags in non_numbers.items():
        rows = np.flatnonzero(flags)
        found = [str(each) for each in pc.unique(table.column(name).take(rows)).to_pylist()]
        advised = {text: _rewriting_advice(table, text) for text in found[:_MOST_WORDS]}
        words += [text for text, advice in advised.items() if not advice]
        advice = next(filter(None, advised.values()), "")
        shown = table.quote(name, rows)
        lines.append(f"Column '{name}' of {table.origin} holds numbers, but also {shown}.{advice}")
    if len(lines) > _MOST_COLUMNS:
        lines[_MOST_COLUMNS:] = [f"So do {some_of(list(non_numbers)[_MOST_COLUMNS:])}."]
    if marks := list(dict.fromkeys(words))[:_MOST_WORDS]:
        key = f"dataset.missing={as_typed([*missing, *marks])}"
        lines.append(f"Correct these cells, or read the words as missing with {key}")
    return InputError("\n".join(filter(None, [*lines, more])))


def _rewriting_advice(table: Table, text: str) -> str:
    """For a cell that is a number, written in another way. Empty for a word."""
    decimal, other = (",", ".") if table.decimal == "," else (".", ",")
    digits = re.sub(r"^\D+|\D+$", "", text) if re.match(_WITH_UNIT, text) else text
    is_unclear = other in digits or (table.decimal is None and decimal in digits)
    if is_unclear and re.match(number_pattern(other), digits):
        return (
            f" The decimal mark is taken to be '{decimal}' (dataset.decimal). Set it, or use one."
        )
    if re.match(DRESSED_NUMBER, text) or re.match(_WITH_UNIT, text):
        return " Write them as plain numbers, or all in one unit."
    return ""


def as_typed(marks: list[str]) -> str:
    """A list as the command line takes it, quoted for the shell."""
    quoted = ('"' + m.replace('"', '""') + '"' if re.search('[,"]', m) else m for m in marks)
    return shlex.quote(f"[{','.join(quoted)}]")
