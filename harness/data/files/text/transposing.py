"""Files with a column for each sample, as gene expression is published."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from harness.data.files.dialect import Dialect
from harness.data.files.text.cell_rows import grid_tables
from harness.data.tables.class_labels import LABEL_NAMES, MANY
from harness.data.tables.roles import name_key
from harness.data.tables.table import Table, Values
from harness.data.tables.values import is_text, matches, number_pattern

ADVICE = "If the samples are in columns, set dataset.transpose=true."


def transposed(table: Table, dialect: Dialect, expected: Collection[str]) -> Iterator[Table]:
    """Each column as a row, which is then read as a text file's row is."""
    table = table.dense()

    def row(name: str) -> list[str]:
        texts = table.column(name).cast(pa.string()).fill_null("").to_pylist()
        return [name, *texts] if table.named else list(texts)

    rows = enumerate(map(row, table.names), 1)
    how = "transposed (dataset.transpose), so that a line is one of its columns"
    dialect = replace(dialect, transpose=None, skip_lines=None, skip_footer=None)
    if table.typed:
        dialect = replace(dialect, decimal=".")
    for piece in grid_tables(table.origin, rows, dialect, expected, how):
        first = piece.names[0]
        samples = {first: "row names"} if _are_names(piece.column(first)) else {}
        notes = (*table.notes, *piece.notes)
        yield replace(piece, lines=None, ignored=piece.ignored | samples, notes=notes)


def looks_transposed(table: Table, target: object) -> bool:
    """Whether the first column names the rows, and the label is among them or nowhere."""
    first, *others = table.names
    if table.matrix is not None or not _are_names(table.column(first)):
        return False
    labels = {name_key(str(target)), *LABEL_NAMES}
    if labels & {name_key(name) for name in (first, *table.column(first).to_pylist())}:
        return True
    few = min(MANY, len(table)) / 2
    return all(len(pc.unique(table.column(name))) > few for name in others)


def _are_names(array: Values) -> bool:
    if not is_text(array) or array.null_count or len(array) < 2:
        return False
    is_distinct = len(pc.unique(array)) > 0.9 * len(array)
    return is_distinct and bool(matches(array, number_pattern(".")).mean() < 0.5)
