"""Whether the target is a number to predict, and its values if so."""

import numpy as np

from harness.arrays import Floats, Ints
from harness.data.dataset import Dataset
from harness.data.tables.amounts import Amounts, find_amounts
from harness.data.tables.class_labels import MANY
from harness.data.tables.dependence.names import words_of
from harness.data.tables.features import column_numbers
from harness.data.tables.non_numbers import non_number_error
from harness.data.tables.roles import Roles, items
from harness.data.tables.table import Table
from harness.errors import WARNING, InputError

_STRONG_SKEW = 2.0
_CODE_WORDS = {"class", "code", "category", "type", "id"}  # that end the name of a target


def numeric_target(
    table: Table, target: str, roles: Roles, is_categorical: bool
) -> tuple[Floats, list[str]] | None:
    """NaN where a row has none, and notes. None if the target holds classes."""
    is_asked, missing = roles.task == "regression", items(roles.missing)
    if is_asked and roles.relabel:
        raise InputError("dataset.relabel renames classes, and task=regression has none.")
    if not is_asked and (roles.task or is_categorical or roles.relabel):
        return None
    amounts, is_numeric = column_numbers(table, target, missing)
    if not is_asked and not _is_measurement(target, amounts):
        return None
    amounts = amounts if is_numeric else find_amounts(table, target, missing)
    non_numbers, notes = amounts.unreadable, list(amounts.notes)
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
    return amounts.numbers, notes


def _is_measurement(name: str, amounts: Amounts) -> bool:
    """As opposed to a few grades or doses, and to the codes of classes."""
    values, counts = np.unique(amounts.numbers[np.isfinite(amounts.numbers)], return_counts=True)
    n_cells = len(amounts.numbers) - int((np.isnan(amounts.numbers) & ~amounts.unreadable).sum())
    if counts.sum() < n_cells / 2 or len(values) <= min(MANY / 2, n_cells / 2):
        return False
    if amounts.unit or (values % 1).any():
        return True
    have_several_rows = 1.1 * len(values) <= n_cells / 4
    if have_several_rows and _CODE_WORDS & set(words_of(name)[-1:]):
        return False
    # Many classes are numbered from 0 or 1 with few gaps.
    are_codes = have_several_rows and values[0] in (0, 1) and values[-1] <= 1.1 * len(values)
    if len(values) > MANY and not are_codes:
        return True
    # Zeros may be far commoner than the other counts.
    return (
        len(values) > MANY / 2
        and np.median(np.diff(values)) == 1
        and _tail_off(counts[values != 0])
    )


def _tail_off(counts: Ints) -> bool:
    """Whether the rows of successive values fall from one peak to a thin end, as a count's do."""
    heights = 2 * np.sqrt(counts)  # in which chance has a deviation of 1
    peak, quarter = int(heights.argmax()), len(counts) // 4
    slopes = (heights[peak:], heights[peak::-1])
    rise = max((slope - np.minimum.accumulate(slope)).max() for slope in slopes)
    end = min(counts[:quarter].mean(), counts[-quarter:].mean())
    return bool(rise < max(3.5, heights[peak] / 6) and end < counts.mean() / 2.5)


def skewness(y: Floats) -> float:
    return float(np.mean(((y - y.mean()) / y.std()) ** 3)) if np.ptp(y) else 0.0


def skew_warnings(dataset: Dataset) -> list[str]:
    if not dataset.is_regression or abs(found := skewness(dataset.y)) < _STRONG_SKEW:
        return []
    return [
        f"{WARNING}the target is strongly skewed ({found:.1f}), so a few rows decide the RMSE, and "
        f"its interval may be too narrow. Consider metric=mae."
    ]
