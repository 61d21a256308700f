"""Solutions of one binary problem along a grid of ν. The negative rows come first.

Divided by its margin ρ, a solution is that of the C-SVM with C = 1/ρ. So where ρ is small, the
tolerance has to be a share of it. Below some ν the classes' reduced convex hulls meet, and no
solution has a margin (Chang and Lin 2001).
"""

import numpy as np

from harness.arrays import Floats
from harness.solvers.paths import DenseMatrix, Matrix, Path
from harness.solvers.state import ASCENT, BETA, HIGH, LOW, multiplier
from harness.solvers.stopping import WIDE_MARGIN, Stop

# A share of Σα times the kernel's size. A narrower margin cannot be told from none.
_LEAST_RHO = 1e-11
_SAMPLE = 32


def nu_path(
    matrix: Matrix, labels: Floats, nus: Floats, stop: Stop, neighbour: Path | None = None
) -> Path:
    """`nus` descend, and so does ρ. A `neighbour` has the same `nus` and other kernel values."""
    n, split = len(labels), int(np.count_nonzero(labels < 0))
    path, state = Path(len(nus), n), np.zeros((4, n))
    size = abs(matrix.among(np.arange(0, n, 1 + n // _SAMPLE))).max()
    offers = _offers(matrix, neighbour, stop)
    beta = np.where(labels < 0, -1 / split, 1 / (n - split)) * nus[0] * n / 2
    sums = matrix.times(beta)
    for k, nu in enumerate(nus):
        if k in offers and offers[k][0] @ offers[k][1] < beta @ sums:
            beta, sums = offers[k]
        state[BETA], state[ASCENT] = beta, -sums
        state[LOW], state[HIGH] = np.minimum(labels, 0), np.maximum(labels, 0)
        least = max(_LEAST_RHO * nu * n * size, np.finfo(float).tiny ** 0.25)
        path.converged[k], C, rho, b = _solve(matrix, state, split, stop, least)
        if not rho > 0:
            path.feasible[k:] = False
            break
        path.beta[k], path.b[k], path.signal[k] = state[BETA] / rho, b / rho, rho / C
        shrinking = nus[min(k + 1, len(nus) - 1)] / nu / C
        beta, sums = state[BETA] * shrinking, -state[ASCENT] * shrinking
    return path


def _offers(matrix: Matrix, neighbour: Path | None, stop: Stop) -> dict[int, tuple[Floats, Floats]]:
    """Starts where the margin is narrow and solving slow: the neighbour's β in ±1, and Kβ."""
    if not (neighbour and isinstance(matrix, DenseMatrix)):
        return {}
    narrow = np.flatnonzero(neighbour.feasible & (neighbour.signal < WIDE_MARGIN * stop.tol))
    betas = neighbour.beta[narrow] * neighbour.signal[narrow, None]
    betas = np.where(abs(betas) > 1 - 1e-12, np.sign(betas), betas)
    return dict(zip(narrow.tolist(), zip(betas, betas @ matrix.K, strict=True), strict=True))


def _solve(
    matrix: Matrix, state: Floats, split: int, stop: Stop, least: float
) -> tuple[bool, float, float, float]:
    """Magnifies the problem by C until ρ is near 1, which makes the tolerance a share of ρ.

    Returns whether it converged, C, and the magnified ρ and b. ρ is 0 if it is below `least`.
    """
    C, enough = 1.0, WIDE_MARGIN * stop.tol
    while True:
        converged = matrix.solve(state, split, stop)
        negative, positive = multiplier(state, 0, split), multiplier(state, split, state.shape[1])
        rho, b = (negative - positive) / 2, (negative + positive) / 2
        if rho >= enough:
            return converged, C, rho, b
        if not rho + 10 * stop.tol >= least * C:
            return converged, C, 0.0, b
        if not converged:
            return converged, C, max(rho, stop.tol), b
        factor = min(1 / max(rho, stop.tol), 1 / (least * C))
        if factor <= 1.0 + 1e-9:
            return converged, C, rho if rho >= least * C else 0.0, b
        state *= factor
        C, enough = C * factor, 0.5
