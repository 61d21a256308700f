"""Floats as integers in the same order. LLVM vectorises an integer maximum, but not a float one."""

from typing import Any

import numpy as np

from harness.solvers.compilation import compiled

MAGNITUDE = (1 << 63) - 1


@compiled
def bits(value: float) -> Any:
    """Keeps the order of values that are not negative."""
    return np.float64(value).view(np.int64)


@compiled
def from_bits(pattern: int) -> Any:
    return np.int64(pattern).view(np.float64)


@compiled
def ordinal(value: float) -> Any:
    pattern = bits(value)
    return pattern ^ ((pattern >> 63) & MAGNITUDE)


@compiled
def from_ordinal(pattern: int) -> Any:
    return from_bits(pattern ^ ((pattern >> 63) & MAGNITUDE))
