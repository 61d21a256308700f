"""Parameter grids. One rule holds for all of them: a list is tuned and a scalar is fixed."""

import math
import sys
from collections.abc import Callable, Mapping
from itertools import product
from numbers import Real
from typing import Any, TypeAlias

from harness.arrays import Params
from harness.errors import InputError

Grid: TypeAlias = dict[str, list[Any]]

AUTO = "auto"  # in place of a list: the default Ladder of `axes.py`
ONE_OVER_P = "1/p"  # a gamma that waits for the width of the encoded training rows

_LARGEST_INT = 2**31 - 1
_Rule = tuple[type, Callable[[float], bool], str]
_POSITIVE: _Rule = (float, lambda value: value > 0, "a number above 0")
_COUNT: _Rule = (int, lambda value: value >= 1, "a whole number, at least 1")
_RULES: dict[str, _Rule] = {
    "C": _POSITIVE,
    "gamma": (float, lambda value: value > 0, f"a number above 0, {ONE_OVER_P}"),
    "sigma": _POSITIVE,
    "alpha": _POSITIVE,
    "nu": (float, lambda value: 0 < value <= 1, "a number above 0 and at most 1"),
    "cp": (float, lambda value: 0 <= value <= 1, "a number from 0 to 1"),
    "epsilon": (float, lambda value: value >= 0, "a number, 0 or more"),
    "coef0": (float, lambda value: True, "a number"),
    "degree": _COUNT,
    "min_leaf": _COUNT,
    "k": _COUNT,
    "components": _COUNT,
    "ngrams": (int, lambda value: 1 <= value <= 3, "1, 2 or 3"),
    "depth": (int, lambda value: value >= 0, "a whole number, at least 0"),
}
_WITH_LADDERS = ("C", "alpha", "nu", "epsilon", "gamma", "degree", "k", "depth")


def as_list(key: str, given: Any) -> list[Any]:
    """`given` as a non-empty list."""
    values = list(given) if isinstance(given, list | tuple) else [given]
    if not values:
        raise InputError(f"{key}=[] leaves nothing to try. Give at least one value.")
    return values


def checked(key: str, given: Any) -> list[Any]:
    """The values of a config key such as `kernel.gamma`, in one spelling and without repeats."""
    name = key.rpartition(".")[2]
    if name not in _RULES:
        return as_list(key, given)
    if given in (AUTO, [AUTO]) and name in _WITH_LADDERS and not key.startswith("reduce."):
        return [AUTO]
    kind, allowed, wording = _RULES[name]
    values: list[Any] = []
    for value in as_list(key, given):
        if name == "gamma" and value == ONE_OVER_P:
            values.append(value)
            continue
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        if name == "C" and value in (math.inf, "inf", "Inf", "infinity"):
            raise InputError(f"{key} must be finite. For an infinite C, use learner=hard_svm.")
        is_number = is_number and abs(value) <= (
            _LARGEST_INT if kind is int else sys.float_info.max
        )
        if not (is_number and (kind is float or int(value) == value) and allowed(value)):
            raise InputError(f"{key} must be {wording}, or a list of them, not {value!r}.")
        values.append(kind(value))
    return list(dict.fromkeys(values))


def points(grid: Mapping[str, list[Any]]) -> list[Params]:
    """Every combination, with the first column varying slowest."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def as_settings(grid: Mapping[str, list[Any]], prefix: str = "") -> dict[str, Any]:
    """A grid as a user would write it."""
    return {prefix + key: values if len(values) > 1 else values[0] for key, values in grid.items()}
