"""A spreadsheet's last rows often sum up the others: totals, means, deviations."""

import re

import numpy as np
import pyarrow.compute as pc

from harness.data.tables.table import Table
from harness.data.tables.values import flags, is_number, is_text, matches

_SURE = re.compile(
    r"(?i)((grand |overall |column )?(totals?|sum|mean|average)|summe|gesamt|mittelwert|moyenne"
    r"|avg|median|variance|s\.?d|std|st(andar)?d?[. ]*dev(iation)?)\.?( ?\(.*\))?:?"
)
# These may be names too, so they count only beside a sure one.
_POSSIBLE = re.compile(
    r"(?i)(min(imum)?|max(imum)?|n|count|range|mode|var|cv|sem?|iqr|q[13]|\d\d%"
    r"|st(andar)?d?[. ]*err(or)?)\.?:?"
)
_SUBTOTAL = r"(?i)^(sub-?total.*|.+ total|total .+)$"
_MOST_ROWS = 20


def summary_word(texts: list[str]) -> int | None:
    """Which text of a row names a summary. It comes first, or is the only one that is no number."""
    filled = [position for position, text in enumerate(texts) if text]
    words = [position for position in filled if not is_number(texts[position])]
    for position in filled[:1] + (words if len(words) == 1 else []):
        if _SURE.fullmatch(texts[position]) or _POSSIBLE.fullmatch(texts[position]):
            return position
    return None


def summary_rows(table: Table) -> dict[int, str]:
    """The rows that sum up others, each with the word that says so."""
    if table.typed or table.matrix is not None:
        return {}
    arrays = [array for array in table.arrays.values() if is_text(array)]
    found: dict[int, tuple[int, str]] = {}
    for row in range(len(table) - 1, max(len(table) - _MOST_ROWS, 0), -1):
        texts = [array[row].as_py() or "" for array in arrays]
        if (column := summary_word(texts)) is None:
            break
        found[row] = column, texts[column]
    # A word that also occurs further up is a value of its column, and its row is data.
    for row, (column, word) in reversed(list(found.items())):
        if flags(pc.equal(arrays[column][: min(found)], word)).any():
            found = {later: each for later, each in found.items() if later > row}
            if not found:
                break
    words = {row: word for row, (_, word) in sorted(found.items())}
    if not any(map(_SURE.fullmatch, words.values())):
        return {}
    array = arrays[found[max(found)][0]]
    has_gap = np.any([flags(each.is_null()) for each in arrays], axis=0)
    subtotals = np.flatnonzero(matches(array, _SUBTOTAL) & has_gap).tolist()
    return {row: array[row].as_py() for row in subtotals} | words


def describe_summaries(table: Table, rows: dict[int, str]) -> str:
    places = [table.place(row) for row in rows]
    more = f" and {len(places) - 3:,} more" if len(places) > 3 else ""
    are_totals = all("total" in word.lower() for word in rows.values())
    return f"the {'totals' if are_totals else 'summaries'} in {', '.join(places[:3])}{more}"
