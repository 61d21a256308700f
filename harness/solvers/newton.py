"""An active-set Newton step, for when SMO zigzags among the free rows.

It minimises over the free rows with the others fixed. In each block one free row, the pivot,
absorbs the others' moves, which removes the equality. A row that meets a bound is dropped, and
the step goes on without it.
"""

import numpy as np

from harness.arrays import Floats, Ints
from harness.solvers.cholesky import drop, factorise, solve
from harness.solvers.compilation import compiled, compiled_allocating
from harness.solvers.state import ASCENT, BETA, HIGH, LOW

MAX_FREE = 1500  # beyond it a step seldom pays, and the factor would outgrow 18 MB


@compiled
def _room(state: Floats, t: int) -> float:
    return float(min(state[HIGH, t] - state[BETA, t], state[BETA, t] - state[LOW, t]))


@compiled
def _reach(state: Floats, t: int, direction: float) -> float:
    """How far along `direction` row t can go."""
    if direction == 0.0:
        return np.inf
    return float((state[HIGH if direction > 0.0 else LOW, t] - state[BETA, t]) / direction)


@compiled
def _move(state: Floats, t: int, direction: float, length: float) -> bool:
    """True if the row has met its bound."""
    if _reach(state, t, direction) <= length:
        state[BETA, t] = state[HIGH if direction > 0.0 else LOW, t]
        return True
    state[BETA, t] = min(max(state[BETA, t] + length * direction, state[LOW, t]), state[HIGH, t])
    return False


@compiled
def _factorise_curvature(rows: Floats, others: Ints, pivots: Ints, m: int, U: Floats) -> float:
    """Fills U with the factor. Returns the ridge that it took, or 0 if none served.

    Where K is singular, the ridge turns the step into a long slide to the nearest bound. Kernel
    values that are right to ten digits can make it indefinite, and then need a higher one.
    """
    for height in (1.0, 1e2, 1e4):
        ridge = 1e-300
        for a in range(m):
            i, p = np.uint64(others[a]), np.uint64(pivots[a])
            for b in range(a, m):
                j, q = np.uint64(others[b]), np.uint64(pivots[b])
                U[a, b] = (rows[i, j] - rows[p, j]) - (rows[i, q] - rows[p, q])
            ridge = max(ridge, 1e-11 * U[a, a] + 1e-13 * rows[i, i])
        ridge *= height
        for a in range(m):
            U[a, a] += ridge
        if factorise(U, m):
            return ridge
    return 0.0


@compiled_allocating
def newton(rows: Floats, state: Floats, split: int, free: Ints, n_free: int) -> bool:
    """Moves β, and leaves the ascent to the caller. True if it stopped early and may go on.

    `free` lists the free rows in ascending order, and `rows` must hold their kernel values.
    """
    first, second = -1, -1  # the pivots: the rows least likely to meet a bound
    for t in free[:n_free]:
        if t < split and (first < 0 or _room(state, t) > _room(state, first)):
            first = t
        if t >= split and (second < 0 or _room(state, t) > _room(state, second)):
            second = t
    others, pivots, m = np.empty(n_free, np.int64), np.empty(n_free, np.int64), split - split
    for t in free[:n_free]:
        if t != first and t != second:
            others[m], pivots[m] = t, first if t < split else second
            m += 1

    U, residual, direction = np.empty((m, m)), np.empty(m), np.empty(m)
    for a in range(m):
        residual[a] = state[ASCENT, others[a]] - state[ASCENT, pivots[a]]
    ridge = _factorise_curvature(rows, others, pivots, m, U)
    if ridge == 0.0:
        return False

    for n_dropped in range(m):
        if 2 * n_dropped > m + 16:  # a smaller factor is now cheaper
            return True
        for a in range(m):
            direction[a] = residual[a]
        solve(U, m, direction)
        length, first_direction, second_direction = 1.0, 0.0, 0.0
        for a in range(m):
            length = min(length, _reach(state, others[a], direction[a]))
            first_direction -= direction[a] if others[a] < split else 0.0
            second_direction -= 0.0 if others[a] < split else direction[a]
        length = min(length, _reach(state, first, first_direction))
        length = min(length, _reach(state, second, second_direction))
        if not np.isfinite(first_direction + second_direction):
            return False

        for a in range(m):
            residual[a] += length * (ridge * direction[a] - residual[a])
            if direction[a] != 0.0 and _move(state, others[a], direction[a], length):
                drop(U, m, a)
                residual[a] = 0.0
        pivot_stopped = first_direction != 0.0 and _move(state, first, first_direction, length)
        pivot_stopped |= second_direction != 0.0 and _move(state, second, second_direction, length)
        if pivot_stopped or length == 1.0:
            return pivot_stopped
    return False
