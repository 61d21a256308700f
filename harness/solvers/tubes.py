"""Support vector regression along a grid, by the solver of `state.py`.

A row has two variables: −C ≤ β⁻ ≤ 0, which pulls f down, and 0 ≤ β⁺ ≤ C. The n of the first kind
come first, and the matrix is the Gram matrix twice in each direction. In ε-SVR p = y ± ε, and there
is one block. In ν-SVR p = y, and each kind is a block whose sum is ∓Cνn/2 (Chang and Lin 2002).
"""

import numpy as np

from harness.arrays import Floats, Params
from harness.solvers.paths import Matrix, Path
from harness.solvers.state import ASCENT, BETA, HIGH, LOW, multiplier
from harness.solvers.stopping import Stop


def tube_path(
    matrix: Matrix,
    y: Floats,
    weights: Floats,
    points: list[Params],
    stop: Stop,
) -> Path:
    """`points` hold C, and epsilon or nu. Their C ascends, and `weights` multiply it."""
    n, path = len(y), Path(len(points), len(y))
    limits, by_nu = np.concatenate([-weights, weights]), "nu" in points[0]
    latest: dict[float, tuple[float, Floats, Floats]] = {}  # by ε or ν: C, β and Kβ
    for k, point in enumerate(points):
        C, width = point["C"], point["nu" if by_nu else "epsilon"]
        p = np.tile(y, 2) - (0.0 if by_nu else width) * np.sign(limits)
        if width in latest or (latest and not by_nu):
            beta, sums = _grown(*latest.get(width, [*latest.values()][-1]), C, limits, by_nu)
        else:
            beta = _first_nu(y, weights, width) * C if by_nu else np.zeros(2 * n)
            sums = matrix.times(beta)
        state = np.empty((4, 2 * n))
        state[BETA], state[ASCENT] = beta, p - sums
        state[LOW], state[HIGH] = np.minimum(C * limits, 0), np.maximum(C * limits, 0)
        path.converged[k] = matrix.solve(state, n if by_nu else 2 * n, stop)
        blocks = [(0, n), (n, 2 * n)] if by_nu else [(0, 2 * n)]
        path.b[k] = sum(multiplier(state, *block) for block in blocks) / len(blocks)
        path.beta[k] = state[BETA, :n] + state[BETA, n:]
        latest[width] = C, state[BETA], p - state[ASCENT]
    return path


def _grown(
    old_C: float, beta: Floats, sums: Floats, C: float, limits: Floats, by_nu: bool
) -> tuple[Floats, Floats]:
    """β grows with its bounds if many support vectors were bounded, or if ν fixes its sum."""
    is_bounded = beta == old_C * limits
    if not by_nu and is_bounded.sum() < 0.25 * np.count_nonzero(beta):
        return beta, sums
    ends = np.minimum(C * limits, 0), np.maximum(C * limits, 0)
    return np.where(is_bounded, C * limits, np.clip(beta * C / old_C, *ends)), sums * C / old_C


def _first_nu(y: Floats, weights: Floats, nu: float) -> Floats:
    """β/C as C nears 0: the lowest rows pull down, and the highest pull up."""
    sides = np.zeros((2, len(y)))
    for side, order in zip(sides, (np.argsort(y), np.argsort(-y)), strict=True):
        before = np.cumsum(weights[order]) - weights[order]
        side[order] = np.clip(nu * weights.sum() / 2 - before, 0, weights[order])
    return np.concatenate([-sides[0], sides[1]])
