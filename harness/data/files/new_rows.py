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
from harness.data.tables.amounts import SHARE, read_amounts
from harness.data.tables.letter_case import case_key
from harness.data.tables.no_data_marks import UNDO, as_words, is_mark
from harness.data.tables.non_numbers import non_number_error
from harness.data.tables.roles import Marks, items, match_names
from harness.data.tables.table import Table, some_of
from harness.data.tables.values import as_text, missing_numbers, spelling_key, truth_value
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
    ranges: Floats | None = None,
) -> pd.DataFrame:
    """Exactly `columns`, indexed by each row's 0-based place. No type is guessed.

    A numeric column is floats, a categorical one (or the one column of `kind="strings"`) is text,
    and a missing cell is NaN. `notes` gains what was converted, once for each column.
    `ranges` are the least and the largest training values, which show what bare numbers meant.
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
            largest = np.nan if ranges is None else abs(ranges[:, position]).max()
            numbers[:, position] = _numbers(table, name, column.unit, largest, missing, notes)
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
    table: Table,
    name: str,
    unit: str | None,
    largest: float,
    missing: list[str],
    notes: dict[str, list[str]],
) -> Floats:
    """In the unit of the training rows, whose `largest` number is NaN if it is not known."""
    # Bare training values show by their size whether 50% is 0.5 or 50, and that 2K is 2000.
    implied = SHARE if largest <= 2 else "%" if largest <= 100 else None
    amounts = read_amounts(table, name, missing, unit or implied, largest * (largest >= 1000))
    numbers, unreadable = amounts.numbers, amounts.unreadable
    notes.setdefault(name, list(amounts.notes))
    if unreadable.any() and not largest > 1:  # a flag that was learnt as 1 and 0
        truths = np.array(
            [truth_value(str(cell)) for cell in table.column(name).to_pylist()], float
        )
        numbers, unreadable = np.fmin(numbers, truths), unreadable & np.isnan(truths)
    if unreadable.any():
        learnt = f"The model learnt this column in '{unit}'." if unit else ""
        raise non_number_error(table, {name: unreadable}, missing, learnt)
    if unit and not amounts.unit and np.isfinite(numbers).any():
        if unit == "%" and largest > 2 and np.nanmax(abs(numbers)) <= 1 and (numbers % 1 > 0).any():
            raise InputError(
                f"Column '{name}' of {table.origin} has no number above 1, and the model learnt it "
                "in '%'. As 0.5 may mean 50% or 0.5%, write the numbers with their % sign."
            )
        note = f"Column '{name}' has bare numbers, which are taken to be in the model's '{unit}'."
        notes[name] = [note]
    return numbers


def _meaning(text: str, is_flag: bool) -> str | float:
    """Equal for a category's spellings: `TRUE` and `1`, `1,5` and `1.5`, `5%` and `0.05`."""
    if is_flag and (truth := truth_value(text)) is not None:
        return truth
    if isinstance(number := spelling_key(text.removesuffix("%").replace(",", ".")), float):
        return round(number / 100, 12) if text.endswith("%") else number
    return spelling_key(text)


def _categories(table: Table, name: str, column: Column, missing: Collection[str]) -> Any:
    """Text, in the model's spelling where formats differ."""
    raw, known = table.column(name).cast(pa.string()), column.categories or ()
    texts = pc.if_else(
        pc.is_in(raw, pa.array(list(known), pa.string())), raw, as_text(table, name, missing)
    )
    is_flag = {0, 1} <= set(map(truth_value, known))
    by_key: dict[str | float, list[str]] = {}
    for category in known:
        by_key.setdefault(_meaning(category, is_flag), []).append(category)
    seen = pc.unique(texts.drop_null())
    alike = [(text, by_key.get(_meaning(text, is_flag), [])) for text in seen.to_pylist()]
    if column.ignores_case:  # of `hid` and `hId`, only the first is one with `HID`
        alike = [
            (text, [x for x in same if len(same) == 1 or case_key(x) == case_key(text)])
            for text, same in alike
        ]
    spelt = pa.array([same[0] if len(same) == 1 else text for text, same in alike], pa.string())
    return pd.array(spelt.take(pc.index_in(texts, seen)), dtype="str")
