"""Solves the dual of `state.py` from any feasible start, given the whole kernel matrix.

SMO runs on a working set of the rows that may still move. Whenever it has spent about what a Newton
step would cost, one is taken: that is never much slower than SMO alone, and far faster where the
problem is ill-conditioned. The same rule decides when a smaller working set is worth copying.
Optimality is always judged on all rows, in double precision.
"""

import numpy as np

from harness.arrays import Floats, Ints
from harness.solvers.compilation import compiled, compiled_allocating
from harness.solvers.formulations import BETA, DIAGONAL, FALL, RISE
from harness.solvers.lanes import maximum
from harness.solvers.newton import MAX_FREE, newton
from harness.solvers.smo import smo
from harness.solvers.state import is_finite, lower_ascent, update_slopes
from harness.solvers.working_set import SIZE, WorkingSet, copy_slopes, gather

NOT_FINITE = -1
_ROUND = 48  # SMO steps between decisions
_SLACK = 10  # in tolerances: a bounded row this close to moving is in the working set
_MOSTLY = 0.75  # with this share of the rows it takes all, which are faster to copy
_STRETCH = 1.3  # of SMO's steps in a long solve, where they zigzag
_DEEPEST = 1e-5  # the share of the gap that single precision can leave in one round


@compiled
def _mark(work: WorkingSet, state: Floats, start: int, stop: int, bottom: float, top: float) -> int:
    """Makes members of a block's rows that rise above `bottom` or fall below `top`. Counts them."""
    rise, fall, is_member = state[RISE, start:stop], state[FALL, start:stop], work.is_member[start:]
    count = 0
    for t in range(len(rise)):
        is_member[t] = is_near = (rise[t] > bottom) | (fall[t] < top)
        count += is_near
    return count


@compiled
def _lacks(
    work: WorkingSet, state: Floats, start: int, stop: int, bottom: float, top: float
) -> bool:
    """Whether a block has such a row that is no member."""
    rise, fall, is_member = state[RISE, start:stop], state[FALL, start:stop], work.is_member[start:]
    count = 0
    for t in range(len(rise)):
        count += ((rise[t] > bottom) | (fall[t] < top)) & ~is_member[t]
    return count > 0


@compiled
def _census(work: WorkingSet, reach: float) -> tuple[int, int]:
    """The members that are free, and those with a slope within `reach` of their block's middle."""
    n_free, n_near, within = 0, 0, np.float32(reach)
    for t in range(work.layout[SIZE]):
        n_free += work.rise[t] == work.fall[t]
        n_near += (work.rise[t] > -within) | (work.fall[t] < within)
    return n_free, n_near


@compiled
def catch_up(state: Floats, K: Floats, known: Floats, rows: Ints, changes: Floats) -> None:
    """Brings the ascent from the `known` β to the state's."""
    count = 0
    for t in range(len(known)):
        rows[count], changes[count] = t, state[BETA, t] - known[t]
        count += state[BETA, t] != known[t]
        known[t] = state[BETA, t]
    lower_ascent(state, K, rows, changes, count)


@compiled_allocating
def solve_dense(
    K: Floats, state: Floats, split: int, tol: float, max_iter: int, work: WorkingSet
) -> int:
    """Improves `state` in place. Returns the steps taken: `max_iter` or more if not optimal.

    `work` may be left from an earlier call with the same K and split. Else its SIZE must be 0.
    """
    n, zero = len(K), split - split  # numba would compile each callee again for a literal 0
    known, rows, changes = np.empty(n), np.empty(n, np.int64), np.empty(n)
    size = 1e-300
    for t in range(n):
        known[t], size = state[BETA, t], maximum(size, abs(state[DIAGONAL, t]))
    steps, newton_credit, shrinks = 0, 0.0, False
    while is_finite(state):
        top, bottom = update_slopes(state, zero, split)
        second_top, second_bottom = update_slopes(state, split, n)
        gap = max(top - bottom, second_top - second_bottom)
        if gap < tol or steps >= max_iter:
            return steps if gap >= tol else min(steps, max_iter - 1)
        slack = _SLACK * tol
        if (
            shrinks
            or not work.layout[SIZE]
            or _lacks(work, state, zero, split, bottom + tol / 2, top - tol / 2)
            or _lacks(work, state, split, n, second_bottom + tol / 2, second_top - tol / 2)
        ):
            count = _mark(work, state, zero, split, bottom - slack, top + slack)
            count += _mark(work, state, split, n, second_bottom - slack, second_top + slack)
            if not shrinks and count > _MOSTLY * n:
                for t in range(n):
                    work.is_member[t] = True
            gather(work, state, split)
        copy_slopes(work, state, zero, _middle(top, bottom), gap)
        copy_slopes(work, state, zero + 1, _middle(second_top, second_bottom), gap)

        # Costs are in cycles, roughly. Only their ratios matter, and they change no solution.
        places, shrink_credit, shrinks, takes_newton = work.layout[SIZE], 0.0, False, False
        while not (shrinks or takes_newton):
            budget, stretch = min(_ROUND, max_iter - steps), _STRETCH if steps > places else 1.0
            taken, left = smo(
                work, K, state, gap, size, max(0.9 * tol / gap, _DEEPEST), stretch, budget
            )
            steps += max(taken, 1)
            if taken < _ROUND or steps >= max_iter:
                break
            m, n_near = _census(work, left / 2 + slack / gap)
            newton_credit += taken * (150.0 + places)
            shrink_credit += taken * (places - n_near)
            update = 0.4 * m * n + 15.0 * n
            takes_newton = m <= MAX_FREE and newton_credit >= m**3 / 10.0 + 8.0 * m * m + 2 * update
            shrinks = 2 * n_near <= places and shrink_credit >= m * n_near + update / 2
        catch_up(state, K, known, rows, changes)

        for _ in range(20 if takes_newton else 0):
            is_unfinished, newton_credit = newton(K, state, split), 0.0
            catch_up(state, K, known, rows, changes)
            if not is_unfinished:
                break
    return NOT_FINITE


@compiled
def _middle(top: float, bottom: float) -> float:
    middle = (top + bottom) / 2
    return middle if np.isfinite(middle) else 0.0
