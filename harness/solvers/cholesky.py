"""Solves Hx = r by an upper Cholesky factor, UᵀU = H, from which unknowns can be dropped in O(m²).

Each function works in place on m rows that are padded with zeros to whole lanes. Column m holds r,
and the factorisation turns it into z with Uᵀz = r, so that only Ux = z is left to solve.
"""

import math

from harness.arrays import Floats
from harness.solvers.compilation import compiled
from harness.solvers.lanes import LANES, load, repeated, store, total


@compiled
def factorise(U: Floats, m: int) -> bool:
    """Overwrites the upper triangle of H. False if H is not positive definite."""
    width = U.shape[1]
    for i in range(m):
        first, scale = i & -LANES, 0.0
        for t in range(first, width, LANES):
            rest = load(U, i * width + t)
            for k in range(i):
                rest = rest - repeated(U[k, i]) * load(U, k * width + t)
            if t == first:
                store(U, i * width + t, rest)
                if not U[i, i] > 0.0:
                    return False
                scale = 1.0 / math.sqrt(U[i, i])
            store(U, i * width + t, rest * repeated(scale))
        for t in range(first, i):
            U[i, t] = 0.0
    return True


@compiled
def solve(U: Floats, m: int, x: Floats) -> None:
    """x is as long as U's rows."""
    width = U.shape[1]
    for t in range(width):
        x[t] = 0.0
    for i in range(m - 1, -1, -1):
        known = repeated(0.0)
        for t in range(width - LANES, i - LANES, -LANES):  # the latest unknowns come last
            known = known + load(U, i * width + t) * load(x, t)
        x[i] = (U[i, m] - total(known)) / U[i, i]


@compiled
def drop(U: Floats, m: int, q: int) -> None:
    """Fixes unknown q at 0, by rotating its row into the rows below."""
    width = U.shape[1]
    for i in range(q + 1):
        U[i, q] = 0.0
    for i in range(q + 1, m):
        if U[q, i] != 0.0:
            scale = 1.0 / math.sqrt(U[i, i] ** 2 + U[q, i] ** 2)
            cos, sin = repeated(U[i, i] * scale), repeated(U[q, i] * scale)
            for t in range(i & -LANES, width, LANES):
                kept, spare = load(U, i * width + t), load(U, q * width + t)
                store(U, i * width + t, cos * kept + sin * spare)
                store(U, q * width + t, cos * spare - sin * kept)
            U[q, i] = 0.0
    U[q, q], U[q, m] = 1.0, 0.0
