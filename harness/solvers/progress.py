"""What happens between two solves on a path: a tighter tolerance, or the next C."""

from harness.arrays import Floats
from harness.solvers.compilation import compiled
from harness.solvers.formulations import ASCENT, BETA, DIAGONAL, HIGH, LOW, NU_SVM, NU_SVR, TARGET
from harness.solvers.precision import judge
from harness.solvers.stopping import Stop

# The facts of a solution. f(x) = Σ β_i k(x_i, x) / MARGIN + B, or just B where it IS_CONSTANT.
# A point that REPEATS has the solution of the one before.
B, MARGIN, CONVERGED, IS_CONSTANT, REPEATS, N_FACTS = range(6)


@compiled
def go_on(
    state: Floats,
    kind: int,
    split: int,
    Cs: Floats,
    stop: Stop,
    k: int,
    aim: float,
    steps: int,
    betas: Floats,
    facts: Floats,
) -> tuple[int, float]:
    """After `steps` towards the tolerance `aim` at Cs[k]: the next k and aim, and their state.

    A finished solution goes into `betas` and `facts`, which have a row for each C.
    """
    converged, loosest = steps < stop.max_iter, stop.tol * stop.leeway
    b, margin, is_constant, needed = judge(state, kind, split, stop, aim)
    if converged and aim > 2 * needed:
        return k, needed

    beta, low, high, diagonal = state[BETA], state[LOW], state[HIGH], state[DIAGONAL]
    n_support, n_bounded, weight = 0, 0, 0.0
    for t in range(len(beta)):
        n_support += beta[t] != 0.0
        n_bounded += (beta[t] != 0.0) & ((beta[t] == low[t]) | (beta[t] == high[t]))
        weight += abs(beta[t] * diagonal[t])
    # Where no bound holds, a larger C changes nothing. Nor does a smaller ν regain a margin.
    is_last = (converged and kind != NU_SVR and not n_bounded) or (kind == NU_SVM and is_constant)
    for point in range(k, len(Cs) if is_last else k + 1):
        recorded, known = betas[point], facts[point]
        for t in range(len(beta)):
            recorded[t] = beta[t]
        known[B], known[MARGIN], known[CONVERGED] = b, margin, converged
        known[IS_CONSTANT], known[REPEATS] = is_constant, point > k
    if is_last or k + 1 == len(Cs):
        return len(Cs), loosest

    growth = Cs[k + 1] / Cs[k]
    for t in range(len(beta)):
        low[t] *= growth
        high[t] *= growth
    # β grows with its bounds if ν-SVR fixes its sum, or if many support vectors are bounded. But a
    # tiny Kβ has too few digits in the ascent for that.
    pays = (is_constant or n_bounded >= 0.25 * n_support) and weight > 1e-4
    if kind == NU_SVR or (kind != NU_SVM and pays):
        ascent, target = state[ASCENT], state[TARGET]
        for t in range(len(beta)):
            beta[t] *= growth
            ascent[t] = target[t] - growth * (target[t] - ascent[t])
    return k + 1, needed if kind == NU_SVM else loosest
