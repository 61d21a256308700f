"""An upper Cholesky factor, UᵀU = H, from which unknowns can be dropped in O(m²).

Each function works in place on the leading m x m part of U, along its rows.
"""

import math

from harness.arrays import Floats
from harness.solvers.compilation import compiled


@compiled
def subtract(target: Floats, factor: float, row: Floats) -> None:
    for t in range(len(target)):
        target[t] -= factor * row[t]


@compiled
def factorise(U: Floats, m: int) -> bool:
    """Overwrites the upper triangle of H. False if H is not positive definite."""
    for i in range(m):
        row = U[i, i:m]
        # Four earlier rows at a time, since the loads and stores of row i are the bottleneck.
        for k in range(0, i - 3, 4):
            a, b, c, d = U[k, i:m], U[k + 1, i:m], U[k + 2, i:m], U[k + 3, i:m]
            a0, b0, c0, d0 = a[0], b[0], c[0], d[0]
            for t in range(len(row)):
                row[t] -= a0 * a[t] + b0 * b[t] + c0 * c[t] + d0 * d[t]
        for k in range(i & ~3, i):
            subtract(row, U[k, i], U[k, i:m])
        if not row[0] > 0.0:
            return False
        scale = 1.0 / math.sqrt(row[0])
        for t in range(len(row)):
            row[t] *= scale
    return True


@compiled
def solve(U: Floats, m: int, x: Floats) -> None:
    """Replaces x by H⁻¹x."""
    for i in range(m):
        if x[i] != 0.0:
            x[i] /= U[i, i]
            subtract(x[i + 1 : m], x[i], U[i, i + 1 : m])
    for i in range(m - 1, -1, -1):
        row, known = U[i, i + 1 : m], x[i + 1 : m]
        total = 0.0
        for t in range(len(row)):
            total += row[t] * known[t]
        x[i] = (x[i] - total) / U[i, i]


@compiled
def drop(U: Floats, m: int, q: int) -> None:
    """Makes unknown q independent of the others, by rotating its row into the rows below."""
    for i in range(q + 1, m):
        if U[q, i] != 0.0:
            kept, spare = U[i, i:m], U[q, i:m]
            length = math.sqrt(kept[0] ** 2 + spare[0] ** 2)
            cos, sin = kept[0] / length, spare[0] / length
            for t in range(len(kept)):
                kept[t], spare[t] = cos * kept[t] + sin * spare[t], cos * spare[t] - sin * kept[t]
            spare[0] = 0.0
    for i in range(q):
        U[i, q] = 0.0
    U[q, q] = 1.0
