"""The dual of a problem whose kernel matrix is too large to keep.

It is solved a chunk of rows at a time, by the dense solver. Kernel values are computed on demand:
those within the chunk, and those between the rows that moved and all others.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from harness.arrays import Floats, Ints
from harness.solvers.dense import WORKSPACE_SHARE, not_finite, solve_dense
from harness.solvers.state import ASCENT, BETA, HIGH, LOW, extremes
from harness.solvers.stopping import Stop

_FIRST_CHUNK = 256


@dataclass(frozen=True)
class ChunkedMatrix:
    among: Callable[[Ints], Floats]  # K[rows][:, rows]
    combine: Callable[[Ints, Floats], Floats]  # K[:, rows] @ weights
    most_rows: int  # in a chunk

    def times(self, beta: Floats) -> Floats:
        support = np.flatnonzero(beta)
        return self.combine(support, beta[support])

    def solve(self, state: Floats, split: int, stop: Stop) -> bool:
        blocks = [(0, split), (split, state.shape[1])][: 1 + (split < state.shape[1])]
        steps, size = 0, min(_FIRST_CHUNK, self.most_rows)
        recent = np.flatnonzero((state[BETA] > state[LOW]) & (state[BETA] < state[HIGH]))
        while max(np.subtract(*extremes(state, *block)) for block in blocks) >= stop.tol:
            if steps >= stop.max_iter:
                return False
            # Rows that moved or are free stay, or the chunks would undo each other's work.
            size = min(max(size, 2 * len(recent)), self.most_rows)
            each = max(size // (4 * len(blocks)), 1)
            violators = [_worst(state, *block, each) for block in blocks]
            chunk = np.unique(np.concatenate([recent[: size // 2], *violators]))
            part = np.ascontiguousarray(state[:, chunk])
            workspace = np.empty(int(WORKSPACE_SHARE * len(chunk) ** 2))
            part_split = int(np.searchsorted(chunk, split))
            taken = solve_dense(
                self.among(chunk), part, part_split, stop.tol, stop.max_iter - steps, workspace
            )
            steps += max(taken, len(chunk))

            change = part[BETA] - state[BETA, chunk]
            state[BETA, chunk] = part[BETA]
            state[ASCENT] -= self.combine(chunk[change != 0], change[change != 0])
            free = (part[BETA] > part[LOW]) & (part[BETA] < part[HIGH])
            recent = chunk[free][np.argsort(-abs(change[free]), kind="stable")]
        if not np.isfinite(state[ASCENT]).all():
            raise not_finite()
        return True


def _worst(state: Floats, start: int, stop: int, count: int) -> Ints:
    """The rows of a block that most want to rise, and those that most want to fall."""
    beta, ascent, low, high = state[:, start:stop]
    count = min(count, stop - start)
    urges = (np.where(beta < high, -ascent, np.inf), np.where(beta > low, ascent, np.inf))
    return start + np.concatenate([np.argpartition(urge, count - 1)[:count] for urge in urges])
