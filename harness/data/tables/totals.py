"""A spreadsheet's last row often adds up the others."""

import re

import pyarrow.compute as pc

from harness.data.tables.cells import is_text
from harness.data.tables.table import Table

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE)


def ends_in_totals(table: Table) -> bool:
    if table.typed or len(table) < 2:
        return False
    filled = (cells for cells in table.cells.values() if is_text(cells) and cells[-1].is_valid)
    cells = next(filled, None)
    if cells is None or not _TOTAL.fullmatch(word := cells[-1].as_py()):
        return False
    return bool(pc.sum(pc.equal(cells, word)).as_py() == 1)
