"""A table from named arrays, as MATLAB, NumPy and R save them: a matrix, and vectors beside it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from harness.data.files.archives import choose_part
from harness.data.files.dialect import Dialect
from harness.data.files.opening import check_shape
from harness.data.tables.class_labels import LABEL_NAMES
from harness.data.tables.table import Table, distinct_names
from harness.data.tables.typed import frame_table

_MATRIX_NAMES = ("x", "data", "features")
_LABEL_NAMES = (*LABEL_NAMES, "y", "labels", "targets")


def variables_table(origin: str, variables: Mapping[str, Any], dialect: Dialect) -> Table:
    """Vectors with a value for each row join the matrix. Without a matrix, they are the table."""
    arrays = _flattened(variables)
    vectors = {name: each for name, value in arrays.items() if (each := _vector(value)) is not None}
    matrices = [name for name in arrays if name not in vectors]
    if not matrices and vectors:
        n_rows = max(map(len, vectors.values()))
        columns = {name: vector for name, vector in vectors.items() if len(vector) == n_rows}
        check_shape(origin, n_rows, len(columns))
        return frame_table(pd.DataFrame(columns), origin)

    usual = [name for name in matrices if name.lower() in _MATRIX_NAMES]
    chosen = choose_part(origin, matrices if dialect.sheet else usual or matrices, dialect.sheet)
    table = _matrix_table(origin, arrays[chosen], bool(dialect.transpose))
    if len(matrices) > 1:
        table = replace(table, notes=(*table.notes, f"The table is '{chosen}' (dataset.sheet)."))
    beside = {name: vector for name, vector in vectors.items() if len(vector) == len(table)}
    if not beside or (table.named and chosen not in usual):
        hint = "The labels may be in dataset.labels_path, and dataset.transpose swaps the axes."
        return replace(table, hint=hint)
    names = distinct_names([*table.names, *beside])
    added = frame_table(pd.DataFrame(beside).set_axis(names[len(table.names) :], axis=1))
    labels = [name for name in added.names if name.lower() in _LABEL_NAMES] or added.names
    if table.matrix is not None:
        table.matrix.resize((len(table), len(names)))
    return replace(
        table,
        names=names,
        arrays=table.arrays | added.arrays,
        target=labels[0] if len(labels) == 1 else None,
        categorical=table.categorical | added.categorical,
        ignored=table.ignored | dict.fromkeys(added.names, f"not part of '{chosen}'"),
    )


def _flattened(variables: Mapping[str, Any]) -> dict[str, Any]:
    """The arrays among the variables, and those in structs and lists."""
    arrays: dict[str, Any] = {}
    for name, value in variables.items():
        if isinstance(value, Mapping):
            inner = _flattened(value)
            arrays |= {f"{name}.{k}" if len(variables) > 1 else k: v for k, v in inner.items()}
        elif getattr(value, "shape", ()):
            arrays[str(name)] = value
    return arrays


def _vector(value: Any) -> pd.Series | None:
    if isinstance(value, pd.DataFrame) or sparse.issparse(value):
        return None
    if isinstance(value, np.ndarray):
        is_vector = not value.dtype.names and value.size == max(value.shape)
        return pd.Series(value.ravel()) if is_vector else None
    return pd.Series(value).reset_index(drop=True)


def _matrix_table(origin: str, matrix: Any, transpose: bool) -> Table:
    notes = []
    if matrix.ndim > 2:
        notes.append(f"The array has the shape {matrix.shape}. Its first axis gives the rows.")
        matrix = matrix.reshape(len(matrix), -1)
    if sparse.issparse(matrix):
        n_rows, n_columns = matrix.shape[::-1] if transpose else matrix.shape
        check_shape(origin, n_rows, n_columns, is_sparse=True)
        if hasattr(matrix, "check_format"):  # SciPy's routines trust the indices
            matrix.check_format(full_check=True)
        rows = sparse.csr_matrix(matrix.T if transpose else matrix, dtype=float)
        names = distinct_names([""] * rows.shape[1])
        return Table(origin, names, {}, np.arange(rows.shape[0]), rows, typed=True, named=False)
    frame = pd.DataFrame(matrix)
    if transpose:
        frame = frame.T.infer_objects()
    check_shape(origin, *frame.shape)
    named = not pd.api.types.is_integer_dtype(frame.columns)
    if not named:
        frame.columns = [""] * frame.shape[1]
    has_row_names = named and not pd.api.types.is_integer_dtype(frame.index)
    if has_row_names:
        frame = frame.assign(**{"row names": frame.index})
    table = frame_table(frame, origin)
    ignored = table.ignored | ({"row names": "row names"} if has_row_names else {})
    return replace(table, named=named, ignored=ignored, notes=tuple(notes))
