"""The hard margin, or a proof that there is none."""

import math

import numpy as np

from harness.arrays import Floats
from harness.solvers.formulations import c_svm, joined
from harness.solvers.paths import Matrix, Points, follow
from harness.solvers.progress import CONVERGED, B
from harness.solvers.stopping import Stop

# A share of the rows' radius in feature space. Below it, α would outgrow double precision.
LEAST_MARGIN = 1e-5


def hard_margin(matrix: Matrix, labels: Floats, stop: Stop) -> tuple[Floats, float, bool] | None:
    """β, b and whether it converged, or None if no margin reaches LEAST_MARGIN times the radius.

    It raises C until one of two proofs appears. Once no α is bounded, the solution is the hard
    margin's. And for any α, 2‖w‖/Σα is a distance between the classes' convex hulls, so the
    margin is at most half of that.
    """
    if not (radius := math.sqrt(matrix.diagonal.max())):
        return None
    duals = joined([c_svm(labels)])
    points = Points.empty(duals, 1)
    beta, facts = points.betas, points.facts[0, 0]
    beta[:] = 0.0
    # A hard margin of m has Σα = 1/m², so at the last C no α of the least margin is bounded.
    for C in 4.0 ** np.arange(math.ceil(math.log(2 / LEAST_MARGIN**2, 4)) + 1) / radius**2:
        follow(matrix, duals, np.array([C]), stop, points, (0, 1), start=0)
        alpha = abs(beta)
        if alpha.max() < C:
            return beta, float(facts[B]), bool(facts[CONVERGED])
        if beta @ matrix.times(beta) < (LEAST_MARGIN * radius * alpha.sum()) ** 2:
            break
        if np.count_nonzero(alpha == C) >= 0.25 * np.count_nonzero(alpha):
            beta *= 4.0
    return None
