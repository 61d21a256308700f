"""Numbers such as -999, which instruments and surveys write where they have no value."""

import re

import numpy as np

from harness.data.dataset import Dataset
from harness.data.tables.non_numbers import as_typed
from harness.data.tables.table import some_of
from harness.errors import WARNING

# Runs of nines, and the ends of 16-bit, 32-bit and single-precision numbers.
_MARK = re.compile(r"-9+(\.9+)?|99+(\.9+)?|-?3276[78]|65535|-?214748364[78]|-?3\.40\d*e\+38")


def mark_warnings(dataset: Dataset, missing: list[str]) -> list[str]:
    """They could be real, so they stay. A mark lies far outside its column's other values."""
    X = dataset.X
    if dataset.kind != "vectors" or not isinstance(X, np.ndarray):
        return []
    marks: dict[str, None] = {}
    names: dict[str, None] = {}
    for ends in (np.fmin.reduce(X), np.fmax.reduce(X)):
        for position in np.flatnonzero(abs(ends) >= 9):
            end, column = float(ends[position]), dataset.columns[position]
            text = repr(end).removesuffix(".0")
            if column.is_numeric and _MARK.fullmatch(text):
                others = X[(X[:, position] != end) & ~np.isnan(X[:, position]), position]
                if len(others) and _is_far(end, others.min(), others.max()):
                    marks[text] = names[column.name] = None
    if not marks:
        return []
    return [
        f"{WARNING}{some_of(marks)} lies far from the other values of {some_of(names)}. If it "
        f"means that there is no value, set dataset.missing={as_typed([*missing, *marks])}"
    ]


def _is_far(mark: float, low: float, high: float) -> bool:
    return bool(mark < 0 <= low or max(low - mark, mark - high) > high - low > 0)
