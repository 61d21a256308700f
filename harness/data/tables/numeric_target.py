"""Whether the target is a number to predict, and its values if so."""

import numpy as np
import pyarrow.compute as pc

from harness.arrays import Floats
from harness.data.dataset import Dataset
from harness.data.tables.amounts import find_amounts
from harness.data.tables.class_labels import MANY, is_measurement
from harness.data.tables.non_numbers import non_number_error
from harness.data.tables.roles import Roles, items
from harness.data.tables.table import Table
from harness.data.tables.values import as_numbers, is_text
from harness.errors import WARNING, InputError

_STRONG_SKEW = 2.0


def numeric_target(
    table: Table, target: str, roles: Roles, is_categorical: bool
) -> tuple[Floats, list[str]] | None:
    """NaN where a row has none, and notes. None if the target holds classes."""
    is_asked, missing = roles.task == "regression", items(roles.missing)
    if is_asked and roles.relabel:
        raise InputError("dataset.relabel renames classes, and task=regression has none.")
    if not is_asked and (roles.task or is_categorical or roles.relabel):
        return None
    numbers, non_numbers = as_numbers(table, target, missing)
    column, notes = table.column(target), []
    # Few amounts, such as doses, are classes.
    could_be = is_asked or is_measurement(numbers[np.isfinite(numbers)], non_numbers)
    is_varied = len(pc.unique(column.drop_null())) > max(MANY, (len(table) - column.null_count) / 2)
    if non_numbers.any() and is_text(column) and (could_be or is_varied):
        amounts = find_amounts(table, target, missing)
        if could_be := could_be or (bool(amounts.unit) and amounts.unreadable.mean() < 0.1):
            numbers, non_numbers = amounts.numbers, amounts.unreadable
            notes = amounts.notes(table, target)
    if not could_be:
        return None
    if non_numbers.mean() > 0.5:
        shown = table.quote(target, np.flatnonzero(non_numbers)[:1])
        raise InputError(f"task=regression needs numbers, and the target '{target}' has {shown}.")
    if non_numbers.any():
        raise non_number_error(table, {target: non_numbers}, missing)
    if not is_asked:
        notes.append(
            f"The target '{target}' is a measurement, so this is regression. "
            "task=classification reads its values as classes."
        )
    return numbers, notes


def skewness(y: Floats) -> float:
    return float(np.mean(((y - y.mean()) / y.std()) ** 3)) if np.ptp(y) else 0.0


def skew_warnings(dataset: Dataset) -> list[str]:
    if not dataset.is_regression or abs(found := skewness(dataset.y)) < _STRONG_SKEW:
        return []
    return [
        f"{WARNING}the target is strongly skewed ({found:.1f}), so a few rows decide the RMSE, and "
        f"its interval may be too narrow. Consider metric=mae."
    ]
