"""Data in memory as a Source, so that it gets the meaning and the checks that a file gets."""

from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from harness.api.table_names import FIRST_NAME, IN_MEMORY, name_and_source
from harness.data.dataset import Dataset
from harness.data.limits import check_limit
from harness.data.tables.features import holds_dates
from harness.data.tables.interpret import INDEX, interpret
from harness.data.tables.roles import Roles, find_columns
from harness.data.tables.table import Table, distinct_names
from harness.data.tables.typed import as_pandas, frame_table
from harness.errors import InputError
from harness.results.workspace import Workspace


@dataclass(frozen=True, repr=False)
class _Held:
    """Keeps the rows out of the config that a Result records."""

    table: Table
    source: str = IN_MEMORY

    def __repr__(self) -> str:
        return "in memory"


@dataclass(frozen=True, kw_only=True)
class InMemory(Roles):
    rows: Any  # a _Held
    name: str

    def load(self) -> list[Dataset]:
        table = self.rows.table
        dataset = interpret(table, self, self.name, source=self.rows.source)
        if table.all_features:
            self._refuse_dates(table, dataset)
        return [dataset]

    def _refuse_dates(self, table: Table, dataset: Dataset) -> None:
        """Kept as a feature, each date would be a category that no test row shares."""
        settled = set(table.names) - {column.name for column in dataset.columns}
        for key in ("keep", "categorical"):
            settled |= find_columns(table, getattr(self, key), key)
        for name, array in table.arrays.items():
            if name not in settled and holds_dates(array):
                raise InputError(
                    f"Column '{name}' of {table.origin} holds dates. Turn them into numbers, or "
                    f"leave them out with dataset__drop='{name}'. To test on later rows, set "
                    f"dataset__time='{name}'."
                )


def dataset_node(
    data: Any,
    y: Any,
    groups: Any,
    weights: Any = None,
    in_order: bool = False,
    is_novelty: bool = False,
) -> dict[str, Any]:
    """The `dataset` config of features with their labels `y`, or of a DataFrame that has both.

    `in_order` says that the rows' order is their time.
    """
    data, y, groups, weights = map(as_pandas, (data, y, groups, weights))
    if y is None and not (is_novelty or isinstance(data, pd.DataFrame)):
        raise InputError(
            "The labels are missing. Call benchmark(X, y), benchmark(frame, target='column') or "
            "benchmark('iris')."
        )
    table = _as_table(data)
    check_limit("rows", len(table), "The data", "Pass a sample of it.")
    node: dict[str, Any] = dict.fromkeys(
        field.name for field in fields(Roles) if field.name != "task"
    )
    beside = (("target", "y", y), ("group", "groups", groups), ("weight", "sample_weight", weights))
    for role, argument, values in beside:
        if isinstance(values, str):
            node[role] = values
        elif _is_column_of(data, values) and role != "target":  # or it would be a feature too
            node[role] = table.names[data.columns.get_loc(values.name)]
        elif values is not None:
            table = _with_column(table, argument, values)
            node[role] = table.names[-1]
    if isinstance(data, pd.DataFrame):
        table = _with_index(table, data.index)
    if in_order:
        table = _with_column(table, "row order", np.arange(len(table)))
        node["time"] = table.names[-1]
    target = f"{InMemory.__module__}.{InMemory.__name__}"
    rows = _Held(replace(table, all_features=y is not None))
    return node | {"_target_": target, "rows": rows, "name": FIRST_NAME}


def named_in_study(node: dict[str, Any], workspace: Workspace, study: str) -> dict[str, Any]:
    """A `dataset_node` under a name that no other table of the study has."""
    name, source = name_and_source(node["rows"].table, workspace, study)
    return node | {"name": name, "rows": replace(node["rows"], source=source)}


def _with_index(table: Table, index: pd.Index) -> Table:
    """An index of times or ids says how the rows hang together. One that counts them does not."""
    for level in map(index.get_level_values, range(index.nlevels)):
        name = "index" if level.name is None else str(level.name)
        if name in table.names or (level.name is None and level.dtype.kind in "iuf"):
            continue
        values = level.to_timestamp() if isinstance(level, pd.PeriodIndex) else level
        with suppress(InputError):  # of a type that no column may have
            table = _with_column(table, name, values.to_series(index=range(len(values))))
            table = replace(table, ignored=table.ignored | {table.names[-1]: INDEX})
    return table


def _is_column_of(data: Any, values: Any) -> bool:
    is_named = isinstance(data, pd.DataFrame) and isinstance(values, pd.Series)
    return is_named and values.name in data and values.equals(data[values.name])


def _as_table(data: Any) -> Table:
    if isinstance(data, pd.DataFrame):
        return frame_table(data)
    if sparse.issparse(data):
        matrix = sparse.csr_matrix(data, dtype=float, copy=True)
        matrix.sum_duplicates()
        names = [f"x{i}" for i in range(matrix.shape[1])]
        return Table("X", names, {}, np.arange(matrix.shape[0]), matrix, typed=True)
    try:
        frame = pd.DataFrame(data)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a table of rows and columns ({error}).") from None
    named = frame.add_prefix("x") if isinstance(frame.columns, pd.RangeIndex) else frame
    return frame_table(named, "X")


def _with_column(table: Table, argument: str, values: Any) -> Table:
    shape = np.shape(values)
    if shape not in ((len(table),), (len(table), 1)):
        raise InputError(
            f"{argument} must have one value for each of the {len(table):,} rows, but its shape "
            f"is {shape}."
        )
    added = frame_table(pd.DataFrame(values).set_axis([argument], axis=1))
    added.require_usable(argument)
    names = distinct_names([*table.names, argument])
    if table.matrix is not None:
        table.matrix.resize((len(table), len(names)))
    return replace(
        table,
        names=names,
        arrays=table.arrays | {names[-1]: added.column(argument)},
        categorical=table.categorical | {names[-1] for _ in added.categorical},
    )
