"""Solutions of one binary problem along a grid of C, each starting from the one before.

A row's `limit` is its label times its weight.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from harness.arrays import Bools, Floats, Ints
from harness.solvers.chunked import ChunkedMatrix
from harness.solvers.compilation import compile_once, compiled
from harness.solvers.dense import solve_dense
from harness.solvers.starts import borrow, widen
from harness.solvers.state import ASCENT, BETA, extremes, multiplier
from harness.solvers.stopping import Stop

# A share of the rows' radius in feature space. Below it, α would outgrow double precision.
LEAST_MARGIN = 1e-5
# With a smaller share of its support vectors bounded, a solution hardly moves as C grows.
_FEW_BOUNDED = 0.1


@dataclass(frozen=True, eq=False)
class DenseMatrix:
    K: Floats
    workspace: Floats

    def solve(self, state: Floats, split: int, stop: Stop) -> bool:
        """Improves `state` in place. True if it is optimal."""
        return solve_dense(self.K, state, split, *stop, self.workspace) < stop.max_iter

    def times(self, beta: Floats) -> Floats:
        return self.K @ beta

    def among(self, rows: Ints) -> Floats:
        return self.K[rows[:, None], rows]


Matrix = DenseMatrix | ChunkedMatrix


class Path:
    """f(x) = Σ beta_i k(x_i, x) + b at each point of a grid."""

    def __init__(self, n_points: int, n_rows: int) -> None:
        self.beta: Floats = np.zeros((n_points, n_rows))
        self.b: Floats = np.zeros(n_points)
        self.converged: Bools = np.ones(n_points, dtype=bool)
        self.feasible: Bools = np.ones(n_points, dtype=bool)
        # The size of what the tolerance is added to: how far f varies for C, and ρ for ν.
        self.signal: Floats = np.zeros(n_points)
        self.n_solved = 0  # the later points repeat the last of these, or are not feasible


def c_path(
    matrix: Matrix, limits: Floats, Cs: Floats, stop: Stop, neighbour: Path | None = None
) -> Path:
    """`Cs` ascend. A `neighbour` has the same `limits` and `Cs`, and offers starting points."""
    n = len(limits)
    path, state, offers = Path(len(Cs), n), np.zeros((4, n)), None
    if neighbour and neighbour.n_solved and isinstance(matrix, DenseMatrix):
        betas = neighbour.beta[: neighbour.n_solved]
        offers = betas, betas @ matrix.K
    for k in range(len(Cs)):
        if widen(state, limits, Cs, k) >= _FEW_BOUNDED and offers:
            borrow(state, limits, Cs, k, *offers)
        path.converged[k] = converged = matrix.solve(state, n, stop)
        b, signal, fullest = _record(state, limits, path.beta, k)
        path.b[k], path.signal[k], path.n_solved = b, signal, k + 1
        if converged and fullest < Cs[k] * (1 - 1e-9):  # a larger C then changes nothing
            path.beta[k:], path.b[k:], path.signal[k:] = state[BETA], b, signal
            break
    return path


def hard_margin(matrix: Matrix, labels: Floats, radius: float, stop: Stop) -> Path | None:
    """The hard-margin solution, or None if no margin reaches LEAST_MARGIN · radius.

    It raises C until one of two proofs appears. Once no α is bounded, the solution is the hard
    margin's. And for any α, 2‖w‖/Σα is a distance between the classes' convex hulls, so the
    margin is at most half of that.
    """
    n, least = len(labels), LEAST_MARGIN * radius
    path, state = Path(1, n), np.zeros((4, n))
    # A hard margin of `least` has Σα = 1/least², so at the last C no α of it is bounded.
    Cs = np.geomspace(1, 2 / LEAST_MARGIN**2, 15) / radius**2
    for k, C in enumerate(Cs):
        widen(state, labels, Cs, k)
        path.converged[0] = matrix.solve(state, n, stop)
        alpha = abs(state[BETA])
        if alpha.max() < C:
            path.b[0] = _record(state, labels, path.beta, 0)[0]
            return path
        if state[BETA] @ (labels - state[ASCENT]) < (least * alpha.sum()) ** 2:
            break
    return None


@compiled
def _record(state: Floats, limits: Floats, betas: Floats, k: int) -> tuple[float, float, float]:
    """Copies β out. Returns b, the range of Kβ, and the least C whose bounds hold β."""
    least, most, fullest = np.inf, -np.inf, 0.0
    for t in range(len(limits)):
        betas[k, t] = state[BETA, t]
        value = (1.0 if limits[t] > 0.0 else -1.0) - state[ASCENT, t]
        least, most = min(least, value), max(most, value)
        fullest = max(fullest, state[BETA, t] / limits[t])
    return multiplier(state, k - k, len(limits)), most - least, fullest


@cache
def load() -> None:
    """Compiles the solver or reads it from the cache, so that no timing includes that."""

    def exercise() -> None:
        matrix, limits = DenseMatrix(np.eye(2), np.empty(1)), np.array([-1.0, 1.0])
        arguments = matrix, limits, np.ones(1), Stop(1e-3, 10)
        c_path(*arguments, c_path(*arguments))
        multiplier(np.zeros((4, 1)), 0, 1)
        extremes(np.zeros((4, 1)), 0, 1)

    compile_once(exercise)
