"""The rows' weights, from `dataset.weight` or from the file's own format."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from harness.arrays import Floats
from harness.data.tables.roles import Roles, items
from harness.data.tables.table import Table
from harness.data.tables.values import as_numbers
from harness.errors import InputError
from harness.phrases import counted
from harness.scoring.prediction import effective_rows

OWN_WEIGHTS = "the file's weights"  # in place of a column's name


def with_row_weights(table: Table, roles: Roles, column: str | None) -> tuple[Table, list[str]]:
    """Without the rows of weight 0, and with a note on them. `column` is the one that was named."""
    if column:
        table.require_usable(column)
        table = replace(table, row_weights=as_numbers(table, column, items(roles.missing))[0])
    if table.row_weights is None or (roles.weight is not None and not column):
        return replace(table, row_weights=None), []
    if not (n_zeros := int(np.sum(table.row_weights == 0))):
        return table, []
    if n_zeros == len(table):
        raise InputError(f"Every row of {table.origin} has the weight 0.")
    note = f"Left out {counted(n_zeros, 'row')} of weight 0."
    return table.take(np.flatnonzero(table.row_weights != 0)), [note]


def checked_weights(table: Table, column: str | None) -> Floats | None:
    """With the mean 1. Equal weights are none. By now the table has only rows with a label."""
    if (weights := table.row_weights) is None:
        return None
    if len(bad := np.flatnonzero(~(np.isfinite(weights) & (weights > 0)))):
        cells = table.column(column).cast(pa.string()) if column else pa.array(weights.astype(str))
        quoted = replace(table, arrays={"": cells.fill_null("")}).quote("", bad)
        where = f"column '{column}' of {table.origin}" if column else table.origin
        raise InputError(
            f"A row's weight must be a number, 0 or more, but {where} has {quoted}. "
            "Correct them: a weight of 0 leaves a row out."
        )
    if not np.ptp(weights):
        return None
    shares = np.maximum(weights / weights.max(), 1e-100)  # so that no sum or square overflows
    return np.asarray(shares / shares.mean())


def weight_notes(weights: Floats | None, column: str | None) -> list[str]:
    if weights is None:
        return []
    source = OWN_WEIGHTS if column in (None, OWN_WEIGHTS) else f"'{column}'"
    return [
        f"The rows are weighted by {source}, rescaled to a mean of 1. They say as much as "
        f"about {counted(round(effective_rows(weights)), 'row')} of equal weight."
    ]
