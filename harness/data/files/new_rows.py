"""Rows for a fitted model to predict: its own columns, of its own types, from any file."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from harness.arrays import Floats
from harness.data.dataset import Column, Kind
from harness.data.files.dialect import Dialect, chunk_rows
from harness.data.files.opening import find_file
from harness.data.files.reading import read_table, read_tables
from harness.data.tables.amounts import read_amounts
from harness.data.tables.letter_case import case_key
from harness.data.tables.no_data_marks import UNDO, as_words, is_mark
from harness.data.tables.non_numbers import non_number_error
from harness.data.tables.roles import Marks, items, match_names
from harness.data.tables.table import Table, some_of
from harness.data.tables.values import (
    as_numbers,
    as_text,
    is_text,
    missing_numbers,
    spelling_key,
)
from harness.errors import InputError


class _EveryRow(Dialect):
    """Predictions are joined to the input by position, so every row counts."""

    keeps_every_row = True


def read_pieces(
    path: str | Path, columns: Sequence[Column], dialect: Dialect | None = None
) -> Iterator[Table]:
    """Tables of bounded size that hold `columns`, and together have every data row."""
    names = [column.name for column in columns]
    size = chunk_rows(len(columns))
    dialect = _EveryRow(**vars(dialect or Dialect()))
    for table in read_tables(find_file(path, "FILE"), dialect, names):
        _find_columns(table, names)  # even where there are no rows
        for start in range(0, len(table), size):
            rows = np.arange(start, min(start + size, len(table)))
            yield table if len(rows) == len(table) else table.take(rows)


def read_labelled(path: str | Path, columns: Sequence[Column], dialect: Dialect) -> Table:
    """The whole file, read as training data is: nothing is joined to it by position."""
    return read_table(find_file(path, "FILE"), dialect, [column.name for column in columns])


def _find_columns(table: Table, names: list[str]) -> list[str | None]:
    """The file's name for each column. None is a LIBSVM feature that is zero in all these rows."""
    if table.numbered and all(name.isdecimal() for name in names):
        return [name if name in table.positions else None for name in names]
    if not table.named and len(table.names) == len(names):
        return list(table.names)
    found = match_names(table, names)
    if absent := [name for name in names if found[name] is None]:
        raise InputError(
            f"{table.origin} lacks {some_of(absent)}, which the model needs. "
            f"Its columns are {some_of(table.names)}. {table.hint}"
        )
    return [found[name] for name in names]


def new_rows(
    table: Table,
    columns: Sequence[Column],
    marks: Marks,
    kind: Kind,
    notes: dict[str, list[str]] | None = None,
) -> pd.DataFrame:
    """Exactly `columns`, indexed by each row's 0-based place. No type is guessed.

    A numeric column is floats, a categorical one (or the one column of `kind="strings"`) is text,
    and a missing cell is NaN. `notes` gains what was converted, once for each column.
    """
    notes = {} if notes is None else notes
    found, missing = _find_columns(table, [column.name for column in columns]), items(marks)
    numbers = np.zeros((len(table), len(columns)), order="F")
    texts = {}
    in_matrix = {}
    for position, (column, name) in enumerate(zip(columns, found, strict=True)):
        if name is None:
            continue
        table.require_usable(name)
        if column.is_text:
            texts[column.name] = pd.array(as_text(table, name, missing), dtype="str")
        elif kind == "strings" or column.categories is not None:
            texts[column.name] = _categories(table, name, column, missing)
        elif name in table.arrays:
            numbers[:, position] = _numbers(table, name, column.unit, missing, notes)
        else:
            in_matrix[position] = name
    if in_matrix:
        names = list(in_matrix.values())
        values = table.matrix[:, [table.positions[name] for name in names]].toarray()
        values[np.isin(values, missing_numbers(missing))] = np.nan
        if (infinite := np.isinf(values)).any():
            first = infinite.any(axis=0).argmax()
            raise non_number_error(table, {names[first]: infinite[:, first]}, missing)
        numbers[:, list(in_matrix)] = values
    for values, column in zip(numbers.T, columns, strict=True):
        if column.marks and (cells := is_mark(values, column.marks)).any():
            note = f"Read {as_words(column.marks)} as missing, as in training. {UNDO}"
            notes.setdefault(note, [note])  # once for all columns
            values[cells] = np.nan
    frame = pd.DataFrame(numbers, table.rows, [column.name for column in columns], copy=False)
    for name, values in texts.items():
        frame[name] = values
    return frame


def _numbers(
    table: Table, name: str, unit: str | None, missing: list[str], notes: dict[str, list[str]]
) -> Floats:
    """In the unit of the training rows. A number in any other unit is refused."""
    numbers, non_numbers = as_numbers(table, name, missing)
    if non_numbers.any() and is_text(table.column(name)):
        amounts = read_amounts(table, name, missing, unit)
        numbers, non_numbers = amounts.numbers, amounts.unreadable
        notes.setdefault(name, amounts.notes(table, name))
    elif unit and np.isfinite(numbers).any():
        note = f"Column '{name}' has bare numbers, which are taken to be in the model's '{unit}'."
        notes.setdefault(name, [note])
    if non_numbers.any():
        learnt = f"The model learnt this column in '{unit}'." if unit else ""
        raise non_number_error(table, {name: non_numbers}, missing, learnt)
    return numbers


def _categories(table: Table, name: str, column: Column, missing: Collection[str]) -> Any:
    """Text, in the model's spelling where formats differ: `TRUE` is `True`, and `1.0` is `1`."""
    raw, known = table.column(name).cast(pa.string()), column.categories or ()
    texts = pc.if_else(
        pc.is_in(raw, pa.array(list(known), pa.string())), raw, as_text(table, name, missing)
    )
    by_key: dict[str | float, list[str]] = {}
    for category in known:
        by_key.setdefault(spelling_key(category), []).append(category)
    seen = pc.unique(texts.drop_null())
    alike = [(text, by_key.get(spelling_key(text), [])) for text in seen.to_pylist()]
    if column.ignores_case:  # of `hid` and `hId`, only the first is one with `HID`
        alike = [
            (text, [x for x in same if len(same) == 1 or case_key(x) == case_key(text)])
            for text, same in alike
        ]
    spelt = pa.array([same[0] if len(same) == 1 else text for text, same in alike], pa.string())
    return pd.array(spelt.take(pc.index_in(texts, seen)), dtype="str")
