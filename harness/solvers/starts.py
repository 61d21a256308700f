"""Where the solver starts at one C: at the solution for the C before, or at a neighbour's.

A neighbour is the same problem with other kernel values, such as those of the gamma before.
"""

from harness.arrays import Floats
from harness.solvers.compilation import compiled
from harness.solvers.state import ASCENT, BETA, HIGH, LOW

_ROUNDING = 1e-12


@compiled
def widen(state: Floats, limits: Floats, Cs: Floats, k: int) -> float:
    """Moves the bounds out to Cs[k]. β grows with them if many support vectors were bounded.

    Returns the share that were.
    """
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
    return n_bounded / n_support if n_support else 1.0


@compiled
def borrow(state: Floats, limits: Floats, Cs: Floats, k: int, betas: Floats, sums: Floats) -> None:
    """Moves to a multiple of a neighbour's solution, if that has the better objective.

    `betas` are the neighbour's solutions, and `sums` their products with our matrix. Those at this
    C and at the next are tried, since with a small gamma only C · gamma matters.
    """
    best = 0.0
    for t in range(len(limits)):
        best += state[BETA, t] * ((1.0 if limits[t] > 0.0 else -1.0) + state[ASCENT, t]) / 2
    for j in range(min(k, len(betas) - 1), min(k + 2, len(betas))):
        total, square, fullest = 0.0, 0.0, 0.0
        for t in range(len(limits)):
            total += abs(betas[j, t])
            square += betas[j, t] * sums[j, t]
            fullest = max(fullest, betas[j, t] / limits[t])
        factor = Cs[k] / fullest
        if fullest < Cs[j] * (1 - _ROUNDING):  # no α was bounded, so none need be
            factor = min(factor, total / square)
        objective = factor * (total - factor * square / 2)
        if objective > best and factor > 0.0:
            best = objective
            for t in range(len(limits)):
                limit, beta = Cs[k] * limits[t], factor * betas[j, t]
                state[BETA, t] = limit if abs(beta) > abs(limit) * (1 - _ROUNDING) else beta
                state[ASCENT, t] = (1.0 if limit > 0.0 else -1.0) - factor * sums[j, t]
