"""Tables whose columns come with types: Arrow batches and pandas DataFrames."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from harness.data.tables.table import Cells, Table, distinct_names


def frame_table(frame: pd.DataFrame, origin: str = "the DataFrame") -> Table:
    arrays = [_from_series(values) for _, values in frame.items()]
    return typed_table(origin, map(str, frame.columns), arrays, len(frame))


def _from_series(values: pd.Series) -> Cells:
    try:
        return pa.array(values, from_pandas=True)
    except pa.ArrowException:  # numbers mixed with words
        return pa.array(values.astype("string"))


def typed_table(
    origin: str, given: Iterable[str], arrays: Iterable[Cells], n_rows: int, start: int = 0
) -> Table:
    """Numbers stay numbers, and all else becomes text. `start` is the first row's place."""
    names = distinct_names(given)
    cells, categorical, ignored = {}, set(), {}
    for name, array in zip(names, arrays, strict=True):
        kind = array.type
        if pa.types.is_dictionary(kind) or pa.types.is_boolean(kind):
            categorical.add(name)
        if name.startswith("__index_level_"):
            ignored[name] = "row names"
        try:
            cells[name] = _plain(array)
        except pa.ArrowException:
            cells[name], ignored[name] = pa.nulls(n_rows, pa.string()), f"of type {kind}"
    rows = np.arange(start, start + n_rows)
    return Table(
        origin, names, cells, rows, typed=True, categorical=frozenset(categorical), ignored=ignored
    )


def _plain(array: Cells) -> Cells:
    if pa.types.is_integer(array.type):
        return array
    if pa.types.is_floating(array.type) or pa.types.is_decimal(array.type):
        numbers = array.cast(pa.float64())
        return pc.if_else(pc.is_nan(numbers), None, numbers)
    if pa.types.is_boolean(array.type):
        return pc.if_else(array, "True", "False")
    return pc.utf8_trim_whitespace(array.cast(pa.string()))  # as the cells of a text file are
