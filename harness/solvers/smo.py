"""Sequential minimal optimisation with second-order selection (Fan, Chen and Lin 2005).

It works on the active rows only. Each pass over them is free of branches and finds its argmax by
an integer maximum, with the position in the low bits of the value, so that LLVM vectorises it.
"""

import numpy as np

from harness.arrays import Bools, Floats, Ints
from harness.solvers.compilation import compiled
from harness.solvers.ordinals import MAGNITUDE, bits, from_bits, ordinal
from harness.solvers.state import ASCENT, BETA, HIGH, LOW

# Further rows of an active state. A bar is 0 where β can move that way, and otherwise infinite.
DIAGONAL, RISE_BAR, FALL_BAR = range(4, 7)
MAX_ROWS = 1 << 16
_POSITION = MAX_ROWS - 1
_FLAT = 1e-12  # the least curvature


@compiled
def fetch(K: Floats, active: Ints, rows: Floats, fetched: Bools, i: int) -> None:
    """Makes rows[i] the kernel values between active row i and all active rows."""
    if not fetched[i]:
        source, row = K[active[i]], rows[i]
        for t in range(len(row)):
            row[t] = source[np.uint64(active[t])]  # unsigned, so that it is not tested for wrapping
        fetched[i] = True


@compiled
def set_bars(state: Floats, t: int) -> None:
    state[RISE_BAR, t] = 0.0 if state[BETA, t] < state[HIGH, t] else np.inf
    state[FALL_BAR, t] = 0.0 if state[BETA, t] > state[LOW, t] else np.inf


@compiled
def _advance(
    state: Floats, rows: Floats, i: int, j: int, step: float, start: int, stop: int
) -> int:
    """Updates a block's ascent for a step from j to i. Returns its steepest row that can rise."""
    ascent, bar = state[ASCENT, start:stop], state[RISE_BAR, start:stop]
    row_i, row_j = rows[i, start:stop], rows[j, start:stop]
    best = -MAGNITUDE
    for t in range(len(ascent)):
        ascent[t] -= step * (row_i[t] - row_j[t])
        best = max(best, (ordinal(ascent[t] - bar[t]) & ~_POSITION) | t)
    return start + (best & _POSITION)


@compiled
def _partner(state: Floats, rows: Floats, i: int, start: int, stop: int) -> tuple[int, float]:
    """The gain of i's best partner, with its position in the low bits, and the block's gap."""
    ascent, bar = state[ASCENT, start:stop], state[FALL_BAR, start:stop]
    diagonal, row = state[DIAGONAL, start:stop], rows[i, start:stop]
    top, own = state[ASCENT, i] - state[RISE_BAR, i], state[DIAGONAL, i]
    best, widest = 0, 0
    for t in range(len(ascent)):
        gap = top - ascent[t] - bar[t]
        gap = gap if gap > 0.0 else 0.0
        curvature = own + diagonal[t] - 2.0 * row[t]
        gain = gap * gap / (curvature if curvature > _FLAT else _FLAT)
        best = max(best, (bits(gain) & ~_POSITION) | t)
        widest = max(widest, bits(gap))
    return best + start, from_bits(widest)


@compiled
def smo(
    K: Floats,
    active: Ints,
    rows: Floats,
    fetched: Bools,
    state: Floats,
    split: int,
    tol: float,
    budget: int,
) -> int:
    """Takes up to `budget` steps, and fewer only if the active rows are optimal."""
    n, zero = rows.shape[1], split - split
    two_blocks = split < n
    fetch(K, active, rows, fetched, zero)
    i, j, step = zero, zero, 0.0
    for taken in range(budget):
        first = _advance(state, rows, i, j, step, zero, split)
        second = _advance(state, rows, i, j, step, split, n) if two_blocks else zero
        i = first
        fetch(K, active, rows, fetched, i)
        best, gap = _partner(state, rows, i, zero, split)
        if two_blocks:
            fetch(K, active, rows, fetched, second)
            other, other_gap = _partner(state, rows, second, split, n)
            gap = max(gap, other_gap)
            if other > best:
                i, best = second, other
        if gap < tol:
            return taken
        j = best & _POSITION
        fetch(K, active, rows, fetched, j)
        curvature = max(state[DIAGONAL, i] + state[DIAGONAL, j] - 2.0 * rows[i, j], _FLAT)
        headroom, depth = state[HIGH, i] - state[BETA, i], state[BETA, j] - state[LOW, j]
        step = min((state[ASCENT, i] - state[ASCENT, j]) / curvature, min(headroom, depth))
        state[BETA, i] = state[HIGH, i] if step == headroom else state[BETA, i] + step
        state[BETA, j] = state[LOW, j] if step == depth else state[BETA, j] - step
        set_bars(state, i)
        set_bars(state, j)
    _advance(state, rows, i, j, step, zero, n)
    return budget
