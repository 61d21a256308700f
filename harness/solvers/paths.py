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
from harness.solvers.state import ASCENT, BETA, HIGH, LOW, extremes, multiplier
from harness.solvers.stopping import Stop

# A share of the rows' radius in feature space. Below it, α would outgrow double precision.
LEAST_MARGIN = 1e-5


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


def c_path(matrix: Matrix, limits: Floats, Cs: Floats, stop: Stop) -> Path:
    """`Cs` ascend.

    Starting from another gamma's solutions would be faster, but would end elsewhere within the
    tolerance. That now and then moves a row of an inner fold, and users gate on those scores.
    """
    n = len(limits)
    path, state = Path(len(Cs), n), np.zeros((4, n))
    for k in range(len(Cs)):
        _widen(state, limits, Cs, k)
        path.converged[k] = converged = matrix.solve(state, n, stop)
        b, signal, fullest = _record(state, limits, path.beta, k)
        path.b[k], path.signal[k] = b, signal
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
        _widen(state, labels, Cs, k)
        path.converged[0] = matrix.solve(state, n, stop)
        alpha = abs(state[BETA])
        if alpha.max() < C:
            path.b[0] = _record(state, labels, path.beta, 0)[0]
            return path
        if state[BETA] @ (labels - state[ASCENT]) < (least * alpha.sum()) ** 2:
            break
    return None


@compiled
def _widen(state: Floats, limits: Floats, Cs: Floats, k: int) -> None:
    """Moves the bounds out to Cs[k]. β grows with them if many support vectors were bounded."""
    n_support, n_bounded = 0, 0
    for t in range(len(limits)):
        beta = state[BETA, t]
        n_support += beta != 0.0
        n_bounded += (beta != 0.0) & ((beta == state[LOW, t]) | (beta == state[HIGH, t]))
    grows, growth = n_bounded >= 0.25 * n_support, Cs[k] / Cs[k - 1] if k else 0.0
    for t in range(len(limits)):
        limit, beta = Cs[k] * limits[t], state[BETA, t]
        if grows:
            bounded = beta != 0.0 and (beta == state[LOW, t] or beta == state[HIGH, t])
            state[BETA, t] = limit if bounded or abs(beta * growth) > abs(limit) else beta * growth
            label = 1.0 if limit > 0.0 else -1.0
            state[ASCENT, t] = label - growth * (label - state[ASCENT, t])
        state[LOW, t], state[HIGH, t] = min(limit, 0.0), max(limit, 0.0)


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
        c_path(matrix, limits, np.ones(1), Stop(1e-3, 10))
        multiplier(np.zeros((4, 1)), 0, 1)
        extremes(np.zeros((4, 1)), 0, 1)

    compile_once(exercise)
