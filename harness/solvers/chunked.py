"""The dual of a problem whose kernel matrix is too large to keep.

It is solved a chunk of rows at a time, by the dense solver. Kernel values are computed on demand:
those within the chunk, and those between the rows that moved and all others.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import isqrt

import numpy as np

from harness.arrays import Floats, Ints
from harness.solvers.dense import NOT_FINITE, solve_dense
from harness.solvers.formulations import ASCENT, BETA, FALL, RISE
from harness.solvers.state import is_finite, update_slopes
from harness.solvers.working_set import empty_working_set

_LEAST_CHUNK = 256


@dataclass(frozen=True)
class ChunkedMatrix:
    among: Callable[[Ints], Floats]  # K[rows][:, rows]
    combine: Callable[[Ints, Floats], Floats]  # K[:, rows] @ weights
    diagonal: Floats
    most_rows: int  # in a chunk

    def times(self, beta: Floats) -> Floats:
        support = np.flatnonzero(beta)
        return self.combine(support, beta[support])

    def solve(self, state: Floats, split: int, tol: float, max_iter: int) -> int:
        """As `solve_dense`."""
        blocks = [(0, split), (split, state.shape[1])][: 1 + (split < state.shape[1])]
        steps, size, recent = 0, min(_LEAST_CHUNK, self.most_rows), None
        while is_finite(state):
            if max(np.subtract(*update_slopes(state, *block)) for block in blocks) < tol:
                return min(steps, max_iter - 1)
            if steps >= max_iter:
                return steps
            # Rows that moved or are free stay, or the chunks would undo each other's work.
            recent = np.flatnonzero(state[RISE] == state[FALL]) if recent is None else recent
            size = min(max(size, 2 * len(recent)), self.most_rows)
            each = max(size // (4 * len(blocks)), 1)
            violators = [_worst(state, *block, each) for block in blocks]
            chunk = np.unique(np.concatenate([recent[: size // 2], *violators]))
            part, work = np.ascontiguousarray(state[:, chunk]), empty_working_set(len(chunk))
            part_split = int(np.searchsorted(chunk, split))
            taken = solve_dense(self.among(chunk), part, part_split, tol, max_iter - steps, work)
            if taken == NOT_FINITE:
                break
            steps += max(taken, len(chunk))

            change = part[BETA] - state[BETA, chunk]
            state[BETA, chunk] = part[BETA]
            state[ASCENT] -= self.combine(chunk[change != 0], change[change != 0])
            # The next chunk's own kernel values may cost a tenth of what this update did.
            size = max(isqrt(int(np.count_nonzero(change)) * state.shape[1] // 10), _LEAST_CHUNK)
            free = part[RISE] == part[FALL]
            recent = chunk[free][np.argsort(-abs(change[free]), kind="stable")]
        return NOT_FINITE


def _worst(state: Floats, start: int, stop: int, count: int) -> Ints:
    """The rows of a block that most want to rise, and those that most want to fall."""
    count, urges = min(count, stop - start), (-state[RISE, start:stop], state[FALL, start:stop])
    return start + np.concatenate([np.argpartition(urge, count - 1)[:count] for urge in urges])
