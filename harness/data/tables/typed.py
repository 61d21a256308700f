"""Tables whose columns come with types: Arrow batches and DataFrames."""

import contextlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from harness.data.tables.table import Table, Values, distinct_names


def as_pandas(data: Any) -> Any:
    """A frame or series of Polars or Arrow as one of pandas. Anything else stays as it is."""
    if isinstance(data, pd.DataFrame | pd.Series) or not hasattr(data, "to_pandas"):
        return data
    return data.to_pandas()


def frame_table(frame: pd.DataFrame, origin: str = "the DataFrame") -> Table:
    arrays = [_from_series(values) for _, values in frame.items()]
    return typed_table(origin, map(str, frame.columns), arrays, len(frame))


def _from_series(values: pd.Series) -> Values:
    if isinstance(values.dtype, pd.SparseDtype):
        values = values.sparse.to_dense()
    if isinstance(values.dtype, pd.IntervalDtype):
        values = values.astype("category")
    if isinstance(values.dtype, pd.CategoricalDtype):
        return _from_categories(values.cat.codes.to_numpy(), pd.Series(values.cat.categories))
    if values.dtype.kind == "c":
        return pa.StructArray.from_arrays([np.real(values), np.imag(values)], ["real", "imaginary"])
    if values.dtype == np.longdouble:
        values = values.astype(float)
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):  # mixed with words, or past 64 bits
        texts = pa.array(values.astype("string"))
    if pd.api.types.infer_dtype(values) not in ("integer", "mixed-integer-float"):
        return texts
    numbers = texts.cast(pa.float64())
    # Long codes may differ only in digits that a float drops.
    return numbers if len(pc.unique(numbers)) == len(pc.unique(texts)) else texts


def _from_categories(codes: Any, categories: pd.Series) -> Values:
    """Arrow cannot write out some categories, such as the intervals of `pd.cut`."""
    names = pa.array(categories.astype(object).map(str), pa.string())
    if not isinstance(categories.dtype, pd.IntervalDtype | pd.PeriodDtype):
        with contextlib.suppress(pa.ArrowException):
            names = _from_series(categories).cast(pa.string())
    if isinstance(names, pa.ChunkedArray):
        names = names.combine_chunks()
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), names)


def typed_table(
    origin: str, given: Iterable[str], typed: Iterable[Values], n_rows: int, start: int = 0
) -> Table:
    """Numbers stay numbers, and all else becomes text. `start` is the first row's place."""
    names = distinct_names(given)
    arrays, categorical, ignored, unusable, units = {}, set(), {}, {}, {}
    for name, array in zip(names, typed, strict=True):
        kind = array.type
        if pa.types.is_dictionary(kind) or pa.types.is_boolean(kind):
            categorical.add(name)
        if pa.types.is_duration(kind):
            array, units[name] = array.cast(pa.int64()), kind.unit
        if name.startswith("__index_level_"):
            ignored[name] = "row names"
        try:
            arrays[name] = _plain(array)
        except pa.ArrowException:
            arrays[name] = pa.nulls(n_rows, pa.string())
            ignored[name], unusable[name] = f"of type {kind}", str(kind)
    return Table(
        origin,
        names,
        arrays,
        np.arange(start, start + n_rows),
        typed=True,
        categorical=frozenset(categorical),
        ignored=ignored,
        unusable=unusable,
        units=units,
    )


def _plain(array: Values) -> Values:
    if pa.types.is_integer(array.type):
        return array
    if pa.types.is_floating(array.type) or pa.types.is_decimal(array.type):
        numbers = array.cast(pa.float64())
        return pc.if_else(pc.is_nan(numbers), None, numbers)
    if pa.types.is_boolean(array.type):
        return pc.if_else(array, "True", "False")
    return pc.utf8_trim_whitespace(array.cast(pa.string()))  # as the cells of a text file are
