"""Solves the dual of `state.py` from any feasible start, given the whole kernel matrix.

K must be symmetric and positive semi-definite. SMO runs on the rows that may still move, copied
together. Whenever it has spent about what a Newton step would cost, one is taken: that is never
much slower than SMO alone, and far faster where the problem is ill-conditioned.
"""

import numpy as np

from harness.arrays import Bools, Floats, Ints
from harness.solvers.cholesky import subtract
from harness.solvers.compilation import compiled, compiled_allocating
from harness.solvers.newton import MAX_FREE, newton
from harness.solvers.smo import DIAGONAL, FALL_BAR, fetch, set_bars, smo
from harness.solvers.state import ASCENT, BETA, HIGH, LOW, extremes, is_finite

WORKSPACE_SHARE = 0.25  # of K's size: rows are copied together only if at most half remain
_ROUND = 48  # SMO steps between decisions
_SLACK = 0.03  # a bounded row this close to moving stays active
_SMALL = 64  # so few rows are not worth copying again
_NOT_FINITE = -1


@compiled
def _select(state: Floats, n: int, split: int, chosen: Ints) -> tuple[int, int, float]:
    """Lists the rows that may still move. Returns their count, their split, and the gap."""
    count, chosen_split, gap = 0, 0, 0.0
    for start, stop in ((split - split, split), (split, n)):
        chosen_split = count
        top, bottom = extremes(state, start, stop)
        gap = max(gap, top - bottom)
        if top > bottom:
            for t in range(max(start, 0), stop):
                can_rise = (state[BETA, t] < state[HIGH, t]) & (state[ASCENT, t] >= bottom - _SLACK)
                can_fall = (state[BETA, t] > state[LOW, t]) & (state[ASCENT, t] <= top + _SLACK)
                chosen[count] = t
                count += can_rise | can_fall
        else:
            for t in range(max(start, 0), stop):
                chosen[count] = t
                count += (state[BETA, t] < state[HIGH, t]) & (state[BETA, t] > state[LOW, t])
    return count, chosen_split if chosen_split else count, gap


@compiled
def _list_free(state: Floats, n: int, free: Ints) -> int:
    count = 0
    for t in range(n):
        free[count] = t
        count += (state[BETA, t] < state[HIGH, t]) & (state[BETA, t] > state[LOW, t])
    return count


@compiled
def _lower_ascent(state: Floats, K: Floats, i: int, change: float) -> None:
    if change != 0.0:
        subtract(state[ASCENT, : K.shape[1]], change, K[i])


@compiled_allocating
def _newton_steps(
    K: Floats, active: Ints, rows: Floats, fetched: Bools, state: Floats, split: int, free: Ints
) -> None:
    before = np.empty(rows.shape[1])
    for _ in range(20):
        n_free = _list_free(state, rows.shape[1], free)
        for t in free[:n_free]:
            fetch(K, active, rows, fetched, t)
            before[t] = state[BETA, t]
        unfinished = newton(rows, state, split, free, n_free)
        for t in free[:n_free]:
            set_bars(state, t)
            _lower_ascent(state, rows, t, state[BETA, t] - before[t])
        if not unfinished:
            return


def solve_dense(
    K: Floats, state: Floats, split: int, tol: float, max_iter: int, workspace: Floats
) -> int:
    """Improves `state` in place. Returns the steps taken: `max_iter` or more if not optimal."""
    steps = _solve(K, state, split, tol, max_iter, workspace)
    if steps == _NOT_FINITE:
        raise not_finite()
    return steps


def not_finite() -> FloatingPointError:
    return FloatingPointError("the solver met a value that is not finite. Scale the features")


@compiled_allocating
def _solve(
    K: Floats, state: Floats, split: int, tol: float, max_iter: int, workspace: Floats
) -> int:
    n = K.shape[0]
    active, scratch, fetched = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.bool_)
    part = np.empty((FALL_BAR + 1, n))
    steps, credit = 0, 0.0
    while is_finite(state, n):
        n_active, part_split, gap = _select(state, n, split, active)
        if gap < tol or steps >= max_iter:
            return steps if gap >= tol else min(steps, max_iter - 1)
        copied = n_active * n_active <= len(workspace)
        if not copied:
            n_active, part_split = n, split
        rows = workspace[: n_active * n_active].reshape((n_active, n_active)) if copied else K
        for t in range(n_active):
            source = active[t] = active[t] if copied else t
            for row in range(DIAGONAL):
                part[row, t] = state[row, source]
            part[DIAGONAL, t], fetched[t] = K[source, source], not copied
            set_bars(part, t)

        while steps < max_iter:
            taken = smo(
                K, active, rows, fetched, part, part_split, tol, min(_ROUND, max_iter - steps)
            )
            steps += max(taken, 1)
            if not is_finite(part, n_active):
                return _NOT_FINITE
            if taken < _ROUND:
                break
            # In nanoseconds, roughly. Only the ratio matters, and it changes no solution.
            credit += taken * (40.0 + 0.4 * n_active)
            m = _list_free(part, n_active, scratch)
            price = m**3 / 60.0 + 3.0 * m * m + 0.2 * m * n_active
            if credit >= price and m <= MAX_FREE:
                _newton_steps(K, active, rows, fetched, part, part_split, scratch)
                credit = 0.0
            elif (
                2 * _select(part, n_active, part_split, scratch)[0] <= n_active
                and n_active > _SMALL
            ):
                break

        for t in range(n_active):
            _lower_ascent(state, K, active[t], part[BETA, t] - state[BETA, active[t]])
            state[BETA, active[t]] = part[BETA, t]
    return _NOT_FINITE
