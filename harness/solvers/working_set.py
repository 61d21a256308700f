"""The rows that SMO works on, copied together in single precision.

Of the kernel it keeps the squared distances in feature space, K_ii + K_jj − 2 K_ij. They give the
same steps as K, and keep their digits where K is nearly constant. Slopes are measured from the
middle of their block, in units of the gap, so that any tolerance can be reached in a few rounds.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.arrays import Bools, Floats, Ints
from harness.solvers.compilation import compiled
from harness.solvers.formulations import DIAGONAL, FALL, RISE
from harness.solvers.lanes import LANES, MOST_POSITIONS, load, maximum, repeated, store, to_single

Singles = NDArray[np.float32]

MAX_ROWS = MOST_POSITIONS - 2 * LANES
NEVER = 1e30  # the slope of a move that a bound forbids
# `WorkingSet.layout`. The second block starts at MIDDLE, and both are padded to whole lanes.
FIRST_COUNT, SECOND_COUNT, MIDDLE, SIZE = range(4)


class WorkingSet(NamedTuple):
    layout: Ints
    places: NDArray[np.int32]  # 0, 1, 2, ...
    members: Ints  # the row at each place
    diagonal: Floats  # theirs
    rise: Singles
    fall: Singles
    distances: Singles  # a row of SIZE for each place, over the largest K_ii
    is_fetched: Bools  # that row
    is_member: Bools  # for each row of the problem


def empty_working_set(n: int) -> WorkingSet:
    room = (n + 2 * LANES) & -LANES
    singles = np.empty((room + 2) * room + LANES, np.float32)  # untouched pages cost nothing
    singles = singles[-singles.ctypes.data % 64 // 4 :]  # so that no load spans two cache lines
    return WorkingSet(
        layout=np.zeros(4, np.int64),
        places=np.arange(room, dtype=np.int32),
        members=np.empty(room, np.int64),
        diagonal=np.empty(room),
        rise=singles[:room],
        fall=singles[room : 2 * room],
        distances=singles[2 * room :],
        is_fetched=np.empty(room, np.bool_),
        is_member=np.zeros(n, np.bool_),
    )


@compiled
def gather(work: WorkingSet, state: Floats, split: int) -> None:
    """Lays out the rows that `is_member` names."""
    start, stop, place = 0, split, 0
    for block in range(2):
        first = work.layout[MIDDLE] = place
        for t in range(start, stop):
            work.members[place], work.diagonal[place] = t, state[DIAGONAL, t]
            place += work.is_member[t]
        work.layout[block] = place - first
        while place % LANES:
            work.members[place], work.rise[place], work.fall[place] = 0, -NEVER, NEVER
            place += 1
        start, stop = split, state.shape[1]
    work.layout[SIZE] = place
    for t in range(place):
        work.is_fetched[t] = False


@compiled
def copy_slopes(work: WorkingSet, state: Floats, block: int, centre: float, unit: float) -> None:
    first = block * work.layout[MIDDLE]
    members = work.members[first : first + work.layout[block]]
    rise, fall = work.rise[first:], work.fall[first:]
    for t in range(len(members)):
        row = np.uint64(members[t])  # unsigned, so that it is not tested for wrapping
        rise[t] = maximum((state[RISE, row] - centre) / unit, -NEVER)
        fall[t] = -maximum((centre - state[FALL, row]) / unit, -NEVER)


@compiled
def fetch(work: WorkingSet, K: Floats, i: int, unit: float) -> None:
    """Fills the distances from place i."""
    size, source = work.layout[SIZE], K[work.members[i]]
    own, scale = source[work.members[i]], 1.0 / unit
    for block in range(2):
        first, count = block * work.layout[MIDDLE], work.layout[block]
        row, diagonal = work.distances[i * size + first :], work.diagonal[first:]
        members = work.members[first : first + count]
        if count:  # the padding must hold numbers
            store(row, (count - 1) & -LANES, repeated(np.float32(1.0)))
        if count >= LANES and members[count - 1] - members[0] == count - 1:
            for start in range(0, count, LANES):
                t = min(start, count - LANES)  # the last lanes overlap those before
                twice = repeated(2.0) * load(source, members[0] + t)
                distances = repeated(own) + load(diagonal, t) - twice
                store(row, t, to_single(distances * repeated(scale)))
        else:
            for t in range(count):
                row[t] = (own + diagonal[t] - 2.0 * source[np.uint64(members[t])]) * scale
    work.is_fetched[i] = True
