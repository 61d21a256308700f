"""An active-set Newton step, for when SMO zigzags among the free rows.

It minimises over the free rows with the others fixed. In each block one free row, the pivot,
absorbs the others' moves, which removes the equality. A row that meets a bound is dropped, and
the step goes on without it.
"""

import numpy as np

from harness.arrays import Floats, Ints
from harness.solvers.cholesky import drop, factorise, solve
from harness.solvers.compilation import compiled, compiled_allocating
from harness.solvers.formulations import ASCENT, BETA, EPSILON, HIGH, LOW
from harness.solvers.lanes import LANES
from harness.solvers.state import ceiling, floor

MAX_FREE = 1500  # beyond it a step seldom pays, and the factor would outgrow 18 MB


@compiled
def _room(state: Floats, t: int) -> float:
    return float(min(ceiling(state, t) - state[BETA, t], state[BETA, t] - floor(state, t)))


@compiled
def _slope(state: Floats, t: int) -> float:
    return float(state[ASCENT, t] - (1.0 if state[BETA, t] > 0.0 else -1.0) * state[EPSILON, t])


@compiled
def _reach(state: Floats, t: int, direction: float) -> float:
    """How far along `direction` row t can go."""
    if direction == 0.0:
        return np.inf
    end = ceiling(state, t) if direction > 0.0 else floor(state, t)
    return float((end - state[BETA, t]) / direction)


@compiled
def _move(state: Floats, t: int, direction: float, length: float) -> bool:
    """True if the row has met its bound."""
    top, bottom, moved = ceiling(state, t), floor(state, t), state[BETA, t] + length * direction
    if _reach(state, t, direction) <= length:
        moved = top if direction > 0.0 else bottom
    state[BETA, t] = min(max(moved, bottom), top)
    return not bottom < moved < top


@compiled
def _factorise_curvature(
    K: Floats, state: Floats, others: Ints, pivots: Ints, m: int, U: Floats
) -> bool:
    """Fills U as `cholesky.py` describes. False if no ridge served.

    Where K is singular, the ridge turns the step into a long slide to the nearest bound. Kernel
    values that are right to ten digits can make it indefinite, and then need a higher one.
    """
    for height in (1.0, 1e2, 1e4):
        ridge = 1e-300
        for a in range(m):
            own, pivot, row = K[others[a]], K[pivots[a]], U[a]
            for b in range(a & -LANES, len(row)):
                row[np.uint64(b)] = 0.0
            for b in range(a, m):
                j, q = np.uint64(others[np.uint64(b)]), np.uint64(pivots[np.uint64(b)])
                row[np.uint64(b)] = (own[j] - pivot[j]) - (own[q] - pivot[q])
            row[m] = _slope(state, others[a]) - _slope(state, pivots[a])
            ridge = max(ridge, 1e-11 * row[a] + 1e-13 * own[others[a]])
        for a in range(m):
            U[a, a] += height * ridge
        if factorise(U, m):
            return True
    return False


@compiled_allocating
def newton(K: Floats, state: Floats, split: int) -> bool:
    """Moves β, and leaves the ascent to the caller. True if it stopped early and may go on."""
    free, n_free = np.empty(len(K) + 1, np.int64), 0
    for t in range(len(K)):
        free[n_free], beta = t, state[BETA, t]
        n_free += (beta != 0.0) & (beta > state[LOW, t]) & (beta < state[HIGH, t])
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

    width = (m + LANES) & -LANES
    U, direction = np.empty((m, width)), np.empty(width)
    is_sound = _factorise_curvature(K, state, others, pivots, m, U)
    if not is_sound:
        return False

    for n_dropped in range(m):
        if 2 * n_dropped > m + 16:  # a smaller factor is now cheaper
            return True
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
            U[a, m] *= 1.0 - length
        for a in range(m):
            if direction[a] != 0.0 and _move(state, others[a], direction[a], length):
                drop(U, m, a)
        pivot_stopped = first_direction != 0.0 and _move(state, first, first_direction, length)
        pivot_stopped |= second_direction != 0.0 and _move(state, second, second_direction, length)
        if pivot_stopped or length == 1.0:
            return pivot_stopped
    return False
