"""Compiled passes over a state of `formulations.py`."""

import numpy as np

from harness.arrays import Floats, Ints
from harness.solvers.compilation import compiled
from harness.solvers.formulations import ASCENT, BETA, DIAGONAL, EPSILON, FALL, HIGH, LOW, RISE
from harness.solvers.lanes import LANES, load, maximum, repeated, store


@compiled
def ceiling(state: Floats, t: int) -> float:
    """How far β can rise before its slope changes."""
    return 0.0 if state[BETA, t] < 0.0 else float(state[HIGH, t])


@compiled
def floor(state: Floats, t: int) -> float:
    return 0.0 if state[BETA, t] > 0.0 else float(state[LOW, t])


@compiled
def update_slopes(state: Floats, start: int, stop: int) -> tuple[float, float]:
    """Sets a block's RISE and FALL. Returns the largest of the one and the least of the other."""
    beta, ascent = state[BETA, start:stop], state[ASCENT, start:stop]
    low, high, epsilon = state[LOW, start:stop], state[HIGH, start:stop], state[EPSILON, start:stop]
    rise, fall = state[RISE, start:stop], state[FALL, start:stop]
    top, depth = -np.inf, -np.inf
    for t in range(len(beta)):
        own, above, below = beta[t], ascent[t] - epsilon[t], ascent[t] + epsilon[t]
        up = (above if own >= 0.0 else below) if own < high[t] else -np.inf
        down = (above if own > 0.0 else below) if own > low[t] else np.inf
        rise[t], fall[t] = up, down
        top, depth = maximum(top, up), maximum(depth, -down)
    return top, -depth


@compiled
def is_finite(state: Floats) -> bool:
    """A kernel value that is not finite soon spoils the ascent."""
    total = 0.0
    for t in range(state.shape[1]):
        total += state[ASCENT, t] + state[DIAGONAL, t]
    return bool(np.isfinite(total))


@compiled
def lower_ascent(state: Floats, K: Floats, rows: Ints, changes: Floats, count: int) -> None:
    """Allows for the first `count` changes of β. Four rows at a time saves loads and stores."""
    ascent, n, last = state[ASCENT], len(K), count - 1
    for k in range(0, count, 4):
        a, b = K[rows[k]], K[rows[min(k + 1, last)]]
        c, d = K[rows[min(k + 2, last)]], K[rows[min(k + 3, last)]]
        by_a, by_b = changes[k], changes[k + 1] if k + 1 < count else 0.0
        by_c = changes[k + 2] if k + 2 < count else 0.0
        by_d = changes[k + 3] if k + 3 < count else 0.0
        for t in range(0, n & -LANES, LANES):
            first = repeated(by_a) * load(a, t) + repeated(by_b) * load(b, t)
            second = repeated(by_c) * load(c, t) + repeated(by_d) * load(d, t)
            store(ascent, t, load(ascent, t) - first - second)
        for t in range(n & -LANES, n):
            u = np.uint64(t)  # unsigned, so that it is not tested for wrapping
            ascent[u] -= by_a * a[u] + by_b * b[u] + by_c * c[u] + by_d * d[u]


@compiled
def multiplier(state: Floats, start: int, stop: int) -> float:
    """Of a block's equality: the free rows' slope or, without any, the middle of its range."""
    beta, ascent = state[BETA, start:stop], state[ASCENT, start:stop]
    low, high, epsilon = state[LOW, start:stop], state[HIGH, start:stop], state[EPSILON, start:stop]
    largest = 0.0
    for t in range(len(beta)):
        largest = maximum(largest, abs(beta[t]))
    residue = 1e-11 * largest  # rounding must not free a row, or b would jump to the range's end
    total, n_free, top, depth = 0.0, 0, -np.inf, -np.inf
    for t in range(len(beta)):
        own, above, below = beta[t], ascent[t] - epsilon[t], ascent[t] + epsilon[t]
        up = (above if own >= -residue else below) if own < high[t] - residue else -np.inf
        down = (above if own > residue else below) if own > low[t] + residue else np.inf
        total += up if up == down else 0.0
        n_free += up == down
        top, depth = maximum(top, up), maximum(depth, -down)
    return total / n_free if n_free else (top - depth) / 2
