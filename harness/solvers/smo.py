"""Sequential minimal optimisation with second-order selection (Fan, Chen and Lin 2005).

It moves the state's β, but reads and updates only the working set's slopes. Their errors are in
proportion to the steps taken, and the caller then brings the ascent up to date in double precision.
"""

import numpy as np

from harness.arrays import Floats
from harness.solvers.compilation import compiled
from harness.solvers.formulations import BETA, EPSILON, HIGH, LOW
from harness.solvers.lanes import LANES, larger, largest, load, position, repeated, store, tagged
from harness.solvers.state import ceiling, floor
from harness.solvers.working_set import MIDDLE, NEVER, SIZE, WorkingSet, fetch

_FLAT = 1e-20  # the least curvature


@compiled
def _advance(
    work: WorkingSet, i: int, j: int, step: float, centre: float, start: int, stop: int
) -> int:
    """Updates a block's slopes for a step from j to i. Returns its steepest place that can rise."""
    from_i, from_j = i * work.layout[SIZE], j * work.layout[SIZE]
    half, shift = repeated(np.float32(step / 2)), repeated(np.float32(centre))
    best = repeated(np.float32(-np.inf))
    for t in range(start, stop, LANES):
        change = (
            half * (load(work.distances, from_i + t) - load(work.distances, from_j + t)) - shift
        )
        rise = load(work.rise, t) + change
        store(work.rise, t, rise)
        store(work.fall, t, load(work.fall, t) + change)
        best = larger(tagged(rise, load(work.places, t)), best)
    return int(position(largest(best)))


@compiled
def _partner(work: WorkingSet, i: int, start: int, stop: int) -> tuple[float, float]:
    """The tagged gain of i's best partner, and the block's gap."""
    from_i, top = i * work.layout[SIZE], repeated(work.rise[i])
    best = widest = zero = repeated(np.float32(0.0))
    flat = repeated(np.float32(_FLAT))
    for t in range(start, stop, LANES):
        gap = larger(top - load(work.fall, t), zero)
        gain = gap * gap / larger(load(work.distances, from_i + t), flat)
        best, widest = larger(tagged(gain, load(work.places, t)), best), larger(gap, widest)
    return largest(best), largest(widest)


@compiled
def _step(
    work: WorkingSet, state: Floats, i: int, j: int, unit: float, reach: float, stretch: float
) -> float:
    """Raises i and lowers j as far as pays. `reach` is the β that makes a step of 1."""
    up, down, rise, fall = work.members[i], work.members[j], work.rise[i], work.fall[j]
    top, bottom = ceiling(state, up), floor(state, down)
    headroom, depth = top - state[BETA, up], state[BETA, down] - bottom
    best = stretch * reach * (rise - fall) / max(work.distances[i * work.layout[SIZE] + j], _FLAT)
    change = min(best, min(headroom, depth))
    state[BETA, up] = top if change == headroom else state[BETA, up] + change
    state[BETA, down] = bottom if change == depth else state[BETA, down] - change
    work.fall[i], work.rise[j] = rise, fall
    if state[BETA, up] >= top:
        work.rise[i] = rise - 2 * state[EPSILON, up] / unit if top < state[HIGH, up] else -NEVER
    if state[BETA, down] <= bottom:
        is_kink = bottom > state[LOW, down]
        work.fall[j] = fall + 2 * state[EPSILON, down] / unit if is_kink else NEVER
    return float(change / reach)


@compiled
def smo(
    work: WorkingSet,
    K: Floats,
    state: Floats,
    unit: float,
    size: float,
    tol: float,
    stretch: float,
    budget: int,
) -> tuple[int, float]:
    """Takes `budget` steps, or fewer if the working set is optimal. Returns them and the gap.

    Slopes, the gap and `tol` are in `unit`, and distances in `size`. A `stretch` above 1 steps
    past each pair's minimum.
    """
    middle, end, reach = work.layout[MIDDLE], work.layout[SIZE], unit / size
    i = j = taken = end - end
    if not work.is_fetched[i]:
        fetch(work, K, i, size)
    step, first_centre, second_centre = 0.0, 0.0, 0.0
    while True:
        moved_up, moved_down, best, gap = i, j, 0.0, 0.0
        for block in range(2):
            start, stop = (middle, end) if block else (end - end, middle)
            if start == stop:
                continue
            centre = second_centre if block else first_centre
            top = _advance(work, moved_up, moved_down, step, centre, start, stop)
            if not work.is_fetched[top]:
                fetch(work, K, top, size)
            gain, width = _partner(work, top, start, stop)
            centre = work.rise[top] - width / 2 if width > 0.0 else 0.0
            first_centre, second_centre = (first_centre, centre) if block else (centre, 0.0)
            gap = max(gap, width)
            if gain > best:
                i, j, best = top, position(gain), gain
        if gap < tol or taken == budget or not (best > 0.0 and work.rise[i] > work.fall[j]):
            return taken, gap
        if not work.is_fetched[j]:
            fetch(work, K, j, size)
        step = _step(work, state, i, j, unit, reach, stretch)
        taken += 1
