"""Rows of text cells, from a text file or a sheet, as Tables."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import count, islice, tee

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.data.files.dialect import Dialect, chunk_rows
from harness.data.files.text.decimal_mark import find_decimal_mark
from harness.data.files.text.footer import without_footer
from harness.data.files.text.layout import Layout, Row, find_layout
from harness.data.files.text.orange import with_declarations
from harness.data.limits import check_limit
from harness.data.tables.table import Table, distinct_names, some_of
from harness.data.tables.values import PADDING, blanked, is_number
from harness.errors import QUOTE, InputError


def grid_tables(
    origin: str,
    rows: Iterable[Row],
    dialect: Dialect,
    expected: Collection[str],
    how: str,
    comma_is_likely: bool = False,
) -> Iterator[Table]:
    """At least one Table. `how` says how the cells were come by, for error messages."""
    rows, ahead = tee(rows)
    filled = filter(_is_filled, ahead)
    raw = list(islice(filled, 10))
    if not raw:
        raise InputError(f"{origin} is empty.")
    check_limit("columns", len(raw[-1][1]), origin, "Use fewer columns.")
    raw += islice(filled, min(1_000, 200_000 // len(raw[-1][1])))
    del ahead, filled  # or `tee` would keep every row for them
    sample = [(line, [cell.strip(PADDING) for cell in fields]) for line, fields in raw]

    layout = find_layout(origin, sample, dialect, expected)
    decimal = dialect.decimal_mark or find_decimal_mark(
        origin, sample[layout.start :], comma_is_likely
    )
    blank = _blank_table(origin, sample, layout, decimal, how, dialect)
    header = None if layout.header is None else raw[layout.header][1]
    if header and all(is_number(name) for name in layout.names if name):
        header = None  # a row that equals it is data
    # Where rows begin with an id such as #12, an uneven one is a fault and no comment.
    n_marked = sum(
        fields[0].startswith("#") for _, fields in sample if len(fields) == len(blank.names)
    )
    comments = ("```",) if n_marked > len(sample) / 3 else ("```", "#")
    above = raw[layout.start - 1][0] if layout.start else 0
    full = len(blank.names) if dialect.keeps_every_row else None
    below = (row for row in rows if row[0] > above and (len(row[1]) == full or _is_filled(row)))
    footer: list[Row] = []
    repeats: list[int] = []
    data = without_footer(below, layout, footer, dialect.keeps_every_row)
    if header:
        data = _without_repeats(data, header, repeats, dialect.keeps_every_row)
    if dialect.transpose:
        data = _with_corner(data, len(blank.names))
    data = _even_rows(blank, data, comments)
    size = chunk_rows(len(blank.names))
    for start in count(0, size):
        table = _fill(blank, islice(data, size), start)
        if len(table) < size:
            yield replace(table, notes=(*table.notes, *_closing_notes(footer, repeats)))
            return
        yield table


def _closing_notes(footer: list[Row], repeats: list[int]) -> Iterator[str]:
    if repeats:
        more = f" and {len(repeats) - 1:,} more" if len(repeats) > 1 else ""
        yield f"The header is repeated in line {repeats[0]}{more}, and is not read as data."
    if footer:
        yield f"Skipped lines below the data (dataset.skip_footer).{QUOTE}{_shown(footer)}."


def _shown(rows: list[Row]) -> str:
    return some_of((f"{line}: {' '.join(fields).strip()[:30]}" for line, fields in rows), 3)


def _without_repeats(
    rows: Iterator[Row], header: list[str], repeats: list[int], keeps_place: bool
) -> Iterator[Row]:
    """Files that were joined repeat their header. `repeats` gains those lines."""
    for line, fields in rows:
        if fields != header:
            yield line, fields
            continue
        repeats.append(line)
        if keeps_place:
            yield line, [""] * (len(header) + 1)  # one more, for a column of row names


def _with_corner(rows: Iterator[Row], width: int) -> Iterator[Row]:
    """R gives the first column no name, so the first row is one short."""
    for line, fields in islice(rows, 1):
        yield line, ["", *fields] if len(fields) == width - 1 else fields
    yield from rows


def _is_filled(row: Row) -> bool:
    return bool("".join(row[1]).strip(PADDING))


def _fill(blank: Table, rows: Iterable[Row], start: int) -> Table:
    # One flat list, because holding a list for each row keeps the garbage collector busy.
    lines, flat = [], []
    for line, fields in rows:
        lines.append(line)
        flat += fields
    n_rows = len(lines)
    texts = pc.utf8_trim(pa.array(flat, pa.string()), PADDING)
    texts = blanked(pc.replace_substring(texts, "\u00a0", " "), pc.equal(texts, ""))
    by_column = texts.take(np.arange(len(flat)).reshape(n_rows, len(blank.names)).T.ravel())
    return replace(
        blank,
        arrays={name: by_column.slice(i * n_rows, n_rows) for i, name in enumerate(blank.names)},
        rows=np.arange(start, start + n_rows),
        lines=np.array(lines, dtype=np.int64),
    )


def _blank_table(
    origin: str, sample: list[Row], layout: Layout, decimal: str | None, how: str, dialect: Dialect
) -> Table:
    """All that the file's Tables share."""
    names = distinct_names(layout.names)
    notes = []
    skipped = [sample[i] for i in range(layout.start) if i != layout.header]
    if layout.declarations:
        notes.append("The two lines below the header declare the columns, as Orange writes them.")
        del skipped[-2:]
    if skipped:
        notes.append(f"Skipped lines above the data (dataset.skip_lines).{QUOTE}{_shown(skipped)}.")
    if dialect.skip_footer:
        notes.append(f"Ignored the end of {origin}: dataset.skip_footer={dialect.skip_footer}.")
    if layout.header is None:
        header = "no header"
        if not dialect.transpose:
            notes.append("Found no header, so columns are named by position (dataset.header).")
    else:
        header = f"the header in line {sample[layout.header][0]}"
    if len(set(given := [name for name in layout.names if name])) < len(given):
        notes.append("Some columns share a name, so the later ones are numbered, as in 'x (2)'.")
    if decimal == ",":
        notes.append("Numbers are read with a decimal comma (dataset.decimal).")
    has_row_names = layout.header is not None and layout.names[0] in ("", "Unnamed: 0")
    table = Table(
        origin,
        names,
        {},
        np.arange(0),
        named=layout.header is not None,
        decimal=decimal,
        ignored={names[0]: "row names"} if has_row_names else {},
        notes=tuple(notes),
        hint=f"The file was {how}, with {header} (dataset.header, dataset.skip_lines).",
    )
    return with_declarations(table, *layout.declarations) if layout.declarations else table


def _even_rows(table: Table, rows: Iterable[Row], comments: tuple[str, ...]) -> Iterator[Row]:
    """The data rows, each with one cell for each column."""
    width = len(table.names)
    for line, fields in rows:
        if len(fields) != width:
            if len(fields) < width or any(cell.strip(PADDING) for cell in fields[width:]):
                if fields[0].startswith(comments):
                    continue
                raise InputError(
                    f"Line {line} of {table.origin} should have {width} cells but has "
                    f"{len(fields)}: {some_of(text[:30] for text in fields)}. Correct or remove "
                    "it; a cell that holds the separator needs quotes, and dataset.skip_footer "
                    f"ignores lines at the end. {table.hint}"
                )
            fields = fields[:width]
        yield line, fields
