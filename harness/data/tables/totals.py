"""A spreadsheet's last row often adds up the others."""

import re

import pyarrow.compute as pc

from harness.data.tables.values import is_text
from harness.data.tables.table import Table

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE)


def ends_in_totals(table: Table) -> bool:
    if table.typed or len(table) < 2:
        return False
    filled = (array for array in table.arrays.values() if is_text(array) and array[-1].is_valid)
    array = next(filled, None)
    if array is None or not _TOTAL.fullmatch(word := array[-1].as_py()):
        return False
    return bool(pc.sum(pc.equal(array, word)).as_py() == 1)
