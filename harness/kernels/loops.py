"""Entry-by-entry passes over kernel matrices, compiled so that each is one vectorised loop.

NumPy would allocate a temporary for every step, and its exp is slow where it underflows.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np

from harness.arrays import Floats

F = TypeVar("F", bound=Callable[..., Any])

_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # their sum is ln 2
_SERIES = tuple(1 / math.factorial(power) for power in range(2, 14))  # of exp, past 1 + x
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the low bits
_UNDERFLOW = -746.0
# Values under the normal range are made in two steps. With wide data, they can decide a label.
_LIFT = 64
_DROP = 2.0**-_LIFT
_NEGLIGIBLE = 1e-81  # its fourth power underflows, which some processors do slowly
_LOG2_E = 1 / math.log(2)
_TILE = 256  # rows whose features stay in the processor's cache


def _compiled(function: F) -> F:
    return cast(F, numba.njit(function, nogil=True, cache=True, fastmath={"contract"}))


@_compiled
def decay(base: Floats, gamma: float, out: Floats) -> None:
    """out = exp(−gamma · base) for base ≥ 0, to within two units in the last place."""
    source, target = base.reshape(-1), out.reshape(-1)
    block = np.empty(512)  # lets the loop vectorise even when `out` is `base`
    for start in range(0, len(source), len(block)):
        part = source[start : start + len(block)]
        for t in range(len(part)):
            x = -gamma * part[t]
            # exp(x) = 2^k · exp(rest), with |rest| ≤ ln(2) / 2
            bounded = x if x > _UNDERFLOW else _UNDERFLOW
            shifted = bounded * _LOG2_E + _ROUNDER
            k = shifted - _ROUNDER
            rest = (bounded - k * _LN2_HIGH) - k * _LN2_LOW
            # In three parts, which the processor can work on at once.
            c, square = _SERIES, rest * rest
            early = (c[0] + c[1] * rest) + (c[2] + c[3] * rest) * square
            middle = (c[4] + c[5] * rest) + (c[6] + c[7] * rest) * square
            late = (c[8] + c[9] * rest) + (c[10] + c[11] * rest) * square
            fourth = square * square
            series = 1.0 + (rest + square * (early + fourth * (middle + fourth * late)))
            exponent: Any = np.float64(shifted).view(np.int64)
            power_of_two: Any = np.int64((exponent + 1023 + _LIFT) << 52).view(np.float64)
            block[t] = (0.0 if x <= _UNDERFLOW else series) * power_of_two * _DROP
        written = target[start : start + len(block)]
        for t in range(len(written)):
            written[t] = block[t]


@_compiled
def fourth_power(matrix: Floats) -> None:
    """In place. It is exp for a gamma four times as large, with two bits less."""
    values = matrix.reshape(-1)
    for t in range(len(values)):
        value = values[t] if values[t] > _NEGLIGIBLE else 0.0
        values[t] = (value * value) * (value * value)


@_compiled
def polynomial(base: Floats, gamma: float, coef0: float, degree: int, out: Floats) -> None:
    """out = (gamma · base + coef0) ^ degree"""
    inner = np.empty(base.shape[1])
    for i in range(base.shape[0]):
        source, target = base[i], out[i]
        for t in range(len(inner)):
            inner[t] = gamma * source[t] + coef0
        for t in range(len(inner)):
            target[t] = inner[t]
        for _ in range(degree - 1):
            for t in range(len(inner)):
                target[t] *= inner[t]


@_compiled
def products_to_distances(values: Floats, row_norms: Floats, column_norms: Floats) -> int:
    """Turns ⟨a, b⟩ into ‖a − b‖² in place, or into −1 where that would lose five digits or more.

    Returns how many of those there are.
    """
    n_lost = 0
    for i in range(values.shape[0]):
        row, norm = values[i], row_norms[i]
        for t in range(len(row)):
            scale = norm + column_norms[t]
            distance = scale - 2.0 * row[t]
            row[t] = -1.0 if distance < 1e-5 * scale else distance
            n_lost += distance < 1e-5 * scale
    return n_lost


@_compiled
def sums_of_gaps(rows: Floats, columns: Floats) -> Floats:
    """The L1 distances between `rows` and the columns of `columns`, four features at a time."""
    sums, n_features = np.zeros((len(rows), columns.shape[1])), rows.shape[1]
    for start in range(0, columns.shape[1], _TILE):
        span = slice(start, start + _TILE)
        for i in range(len(rows)):
            row, out = rows[i], sums[i, span]
            for j in range(0, n_features - 3, 4):
                a, b, c, d = row[j], row[j + 1], row[j + 2], row[j + 3]
                A, B = columns[j, span], columns[j + 1, span]
                C, D = columns[j + 2, span], columns[j + 3, span]
                for t in range(len(out)):
                    out[t] = out[t] + abs(a - A[t]) + abs(b - B[t]) + abs(c - C[t]) + abs(d - D[t])
            for j in range(n_features - n_features % 4, n_features):
                a, A = row[j], columns[j, span]
                for t in range(len(out)):
                    out[t] += abs(a - A[t])
    return sums


@_compiled
def l1_gradient(columns: Floats, pulls: Floats) -> Floats:
    """Of Σ pulls · (L1 distances between the columns), by each entry. `pulls` is symmetric."""
    gradient = np.zeros(columns.shape)
    for j in range(len(columns)):
        values, out = columns[j], gradient[j]
        for i in range(len(values)):
            other, pull = values[i], pulls[i]
            for t in range(len(out)):
                up = pull[t] if values[t] > other else 0.0
                out[t] += up - (pull[t] if values[t] < other else 0.0)
    return 2 * gradient


@cache
def load() -> None:
    """Compiles the loops or reads them from the cache, so that no timing includes that."""
    one = np.ones((1, 1))
    decay(one, 1.0, one)
    fourth_power(one)
    polynomial(one, 1.0, 1.0, 1, one)
    products_to_distances(one, one[0], one[0])


@cache
def load_l1() -> None:
    """As `load`, for the loops that few kernels need."""
    one = np.ones((1, 1))
    sums_of_gaps(one, one)
    l1_gradient(one, one)
