"""Seeded properties of the dual solver, with LIBSVM as the oracle."""

from types import SimpleNamespace

import numba
import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.svm import SVC, SVR, NuSVC, NuSVR

from harness.kernels.vectors import Laplace, Linear, Poly, Rbf
from harness.learners.svm.matrices import Matrices
from harness.solvers.chunked import ChunkedMatrix
from harness.solvers.formulations import c_svm, epsilon_svr, joined, nu_svm, nu_svr
from harness.solvers.paths import DenseMatrix, Points, follow
from harness.solvers.progress import CONVERGED, IS_CONSTANT, MARGIN, B
from harness.solvers.stopping import Stop
from harness.solvers.working_set import empty_working_set

# The oracle is capped too; its objective is then only a lower bound.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

STOP = Stop(1e-3, 10**7)
KERNELS = {"linear": Linear, "rbf": Rbf, "laplace": Laplace, "poly": Poly}
PARAMS = {"gamma": 0.3, "degree": 2, "coef0": 1.0}
CS = np.array([0.01, 0.1, 0.7, 8.0, 300.0])


def problem(shape, seed):
    """Negative rows first."""
    rng = np.random.default_rng(seed)
    counts = {"two rows": (1, 1), "1:100": (200, 2)}.get(shape, rng.integers(20, 70, 2))
    y = np.repeat([-1.0, 1.0], counts)
    X = rng.standard_normal((len(y), 4)) + 0.6 * y[:, None]
    if shape == "repeated rows":
        X[1:10], X[-6:] = X[0], X[-1]
    elif shape == "opposite twins":
        X[-10:] = X[:10]
    elif shape == "constant features":
        X[:, 1:] = 3.0
    elif shape == "all rows equal":
        X[:] = 1.0
    return X, y


def path_of(matrix, dual, Cs, stop=STOP):
    duals = joined([dual])
    points = Points.empty(duals, len(Cs))
    follow(matrix, duals, np.asarray(Cs, dtype=float), stop, points, (0, len(Cs)))
    facts = points.facts[0].T
    return SimpleNamespace(
        beta=points.beta(duals, 0) / facts[MARGIN, :, None],
        b=facts[B],
        margin=facts[MARGIN],
        converged=facts[CONVERGED] != 0,
        is_constant=facts[IS_CONSTANT] != 0,
    )


def c_path(matrix, limits, Cs, stop):
    return path_of(matrix, c_svm(limits), Cs, stop)


def nu_path(matrix, y, nus, stop):
    """`signal` is LIBSVM's ρ, for α up to 1."""
    path = path_of(matrix, nu_svm(y), 1 / nus, stop)
    path.signal, path.feasible = path.margin * nus, ~path.is_constant
    return path


def matrices(name, X, memory=10**9):
    kernel = KERNELS[name](name, {}, [])
    return kernel.gram(X, X, PARAMS), Matrices(kernel, X, memory).at(PARAMS)


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e200])
@pytest.mark.parametrize("memory", [10**9, 10**4])
def test_a_value_that_is_not_finite_stops_the_solver(value, memory):
    X, y = problem("plain", 0)
    X[[0, -1], 1] = value
    with np.errstate(all="ignore"), pytest.raises(FloatingPointError, match="not finite"):
        c_path(matrices("linear", X, memory)[1], y, CS, Stop(1e-3, 10**9))


def assert_optimal(K, y, beta, b, bound, slack=1.001e-3):
    alpha, margins = beta * y, y * (K @ beta + b)
    assert alpha.min() >= 0
    assert (alpha <= bound * (1 + 1e-12)).all()
    assert abs(beta.sum()) <= 1e-9 * max(alpha.sum(), 1e-12)
    assert (margins[alpha < bound * (1 - 1e-9)] >= 1 - slack).all()
    assert (margins[alpha > 1e-9 * alpha.max()] <= 1 + slack).all()


def libsvm_beta(estimator, K, y):
    beta = np.zeros(len(y))
    estimator.fit(K, y)
    beta[estimator.support_] = estimator.dual_coef_[0]
    return beta


def dual_objective(K, beta):
    return abs(beta).sum() - beta @ K @ beta / 2


SHAPES = ["plain", "repeated rows", "opposite twins", "two rows", "1:100", "constant features"]


@pytest.mark.parametrize("shape", [*SHAPES, "all rows equal"])
@pytest.mark.parametrize("name", KERNELS)
def test_the_c_path_is_optimal_at_every_c(name, shape):
    for seed in range(3):
        X, y = problem(shape, seed)
        K, matrix = matrices(name, X)
        weights = {-1: 1.0, 1: 1.0 + seed}
        limits = np.where(y < 0, -1.0, weights[1])
        path = c_path(matrix, limits, CS, STOP)
        assert path.converged.all()
        for C, beta, b in zip(CS, path.beta, path.b, strict=True):
            assert_optimal(K, y, beta, b, C * abs(limits))
            oracle = SVC(kernel="precomputed", C=C, class_weight=weights, max_iter=10**5)
            theirs = dual_objective(K, libsvm_beta(oracle, K, y))
            assert dual_objective(K, beta) >= theirs * (1 - 1e-4)


@pytest.mark.parametrize("shape", ["plain", "repeated rows", "opposite twins"])
@pytest.mark.parametrize("name", KERNELS)
def test_the_nu_path_is_optimal_relative_to_its_margin(name, shape):
    X, y = problem(shape, 1)
    K, matrix = matrices(name, X)
    nus = np.array([0.8, 0.6, 0.5, 0.3, 0.1, 0.01])
    path = nu_path(matrix, y, nus, STOP)
    assert path.feasible[:3].all()
    for k in np.flatnonzero(path.feasible):
        beta, rho = path.beta[k], path.signal[k]
        assert_optimal(K, y, beta, path.b[k], 1 / rho, slack=min(1.001e-3 / rho, 0.0101))
        assert abs(beta).sum() * rho == pytest.approx(nus[k] * len(y))
        if rho > 1e-3:
            theirs = libsvm_beta(NuSVC(kernel="precomputed", nu=nus[k], tol=1e-7), K, y)
            np.testing.assert_allclose(K @ beta, K @ theirs, atol=min(0.01 / rho, 0.1))


@pytest.mark.parametrize("seed", range(4))
def test_a_narrow_margin_gives_the_equivalent_c_svm(seed):
    X, y = problem("plain", seed)
    K, matrix = matrices("rbf", X / 3)
    svc = SVC(kernel="precomputed", C=3000, tol=1e-6)
    theirs = libsvm_beta(svc, K, y)
    path = nu_path(matrix, y, np.array([abs(theirs).mean() / svc.C]), STOP)
    assert path.signal[0] < 1e-3  # which is the whole of LIBSVM's tolerance
    np.testing.assert_allclose(K @ path.beta[0] + path.b[0], svc.decision_function(K), atol=0.05)


@pytest.mark.parametrize("seed", range(6))
def test_nu_is_feasible_just_where_the_reduced_hulls_are_apart(seed):
    X, y = problem("plain", seed)
    # The most weight that can sit on the rows with w = 0 (Chang and Lin 2001).
    balance = np.vstack([X.T * y, y])
    least = -linprog(-np.ones(len(y)), A_eq=balance, b_eq=np.zeros(5), bounds=(0, 1)).fun / len(y)
    path = nu_path(matrices("linear", X)[1], y, least * np.array([1.1, 1.01, 0.99, 0.5]), STOP)
    assert path.feasible.tolist() == [True, True, False, False]


@pytest.mark.parametrize("dual", [c_svm, nu_svm])
def test_a_start_from_another_gamma_leads_to_the_same_solutions(dual):
    X, y = problem("plain", 2)
    shared, Cs = Matrices(Rbf("rbf", {}, []), X, 10**9), 1 / np.array([0.7, 0.5, 0.3])
    duals = joined([dual(y)])
    points = Points.empty(duals, 12)
    for first, gamma in zip(range(0, 12, 3), 4.0 ** np.arange(-4, 0), strict=True):
        matrix, own = shared.at({"gamma": gamma}), slice(first, first + 3)
        follow(matrix, duals, Cs, STOP, points, (first, first + 3), max(first - 3, -1))
        beta = points.beta(duals, 0)[own] / points.facts[0, own, MARGIN, None]
        alone = path_of(matrix, dual(y), Cs)
        np.testing.assert_allclose(beta @ matrix.K, alone.beta @ matrix.K, atol=0.05)


@pytest.mark.parametrize("memory", [10**9, 30_000])
@pytest.mark.parametrize("shape", ["plain", "repeated rows"])
@pytest.mark.parametrize("width", [{"epsilon": 0.0}, {"epsilon": 0.2}, {"nu": 0.4}], ids=str)
@pytest.mark.parametrize("name", ["linear", "rbf"])
def test_a_regression_path_gives_libsvms_function(name, width, shape, memory):
    X, _ = problem(shape, 0)
    rng, kernel, by_nu = np.random.default_rng(0), KERNELS[name](name, {}, []), "nu" in width
    y, weights = np.sin(X[:, 0]) + rng.normal(0, 0.3, len(X)), rng.uniform(0.5, 2, len(X))
    K, matrix = kernel.gram(X, X, PARAMS), Matrices(kernel, X, memory, 1 + by_nu).at(PARAMS)
    dual = (nu_svr if by_nu else epsilon_svr)(y, weights, *width.values())
    path = path_of(matrix, dual, CS[1:4], Stop(1e-7, 10**7))
    for C, beta, b in zip(CS[1:4], path.beta, path.b, strict=True):
        oracle = (NuSVR if by_nu else SVR)(kernel="precomputed", C=C, tol=1e-7, **width)
        ours = K @ beta.reshape(-1, len(y)).sum(axis=0) + b
        np.testing.assert_allclose(ours, oracle.fit(K, y, weights).predict(K), atol=1e-3)


def test_without_a_free_support_vector_b_is_the_middle_of_its_range():
    """These weights balance only to rounding, which puts LIBSVM's b at an end of the range."""
    for seed in range(10):
        X, y = problem("plain", seed)
        K, matrix = matrices("rbf", X)
        limits = np.where(y < 0, -0.7 / (y < 0).sum(), 0.7 / (y > 0).sum())
        path = c_path(matrix, limits, np.array([0.1, 0.3]), STOP)
        for C, b in zip((0.1, 0.3), path.b, strict=True):
            values = K @ (C * limits)
            assert b == pytest.approx(-(values[y < 0].min() + values[y > 0].max()) / 2)


def test_a_small_c_is_solved_to_a_share_of_how_far_f_varies():
    X, y = problem("plain", 0)
    K, matrix = matrices("rbf", X)
    values = K @ c_path(matrix, y, np.array([1e-6]), STOP).beta[0]
    exact = K @ libsvm_beta(SVC(kernel="precomputed", C=1e-6, tol=1e-12), K, y)
    rough = K @ libsvm_beta(SVC(kernel="precomputed", C=1e-6), K, y)
    assert abs(values - exact).max() < 0.01 * np.ptp(exact) < abs(rough - exact).max()


@pytest.mark.parametrize("memory", [10**9, 30_000])
@pytest.mark.parametrize("shift", [0.0, 0.5, 3.0, 5.0])
def test_w_is_zero_just_where_a_linear_programme_says_so(shift, memory):
    rng = np.random.default_rng(0)
    y = np.repeat([-1.0, 1.0], [300, 15])
    X = rng.standard_normal((len(y), 3)) + shift * (y[:, None] > 0) * [1, 0, 0]
    # With w = 0 the rare class is bounded, and the other must balance it within its own bounds.
    rows = np.column_stack([X, np.ones(len(y))])
    found = linprog(np.zeros(300), A_eq=rows[:300].T, b_eq=rows[300:].sum(axis=0), bounds=(0, 1))
    assert found.success == (shift < 1)
    path = c_path(matrices("linear", X, memory)[1], y, CS, Stop(1e-3, 10**6))
    assert path.converged.all()
    assert path.is_constant.tolist() == [found.success] * len(CS)


@pytest.mark.parametrize("name", ["linear", "rbf"])
def test_a_matrix_past_the_budget_gives_the_same_optimum(name):
    X, y = problem("opposite twins", 0)
    K, chunked = matrices(name, X, memory=30_000)
    assert isinstance(chunked, ChunkedMatrix)
    path = c_path(chunked, y, CS[:4], STOP)
    for C, beta, b in zip(CS, path.beta, path.b, strict=False):
        assert_optimal(K, y, beta, b, C)
    by_nu = nu_path(chunked, y, np.array([0.6]), STOP)
    assert_optimal(K, y, by_nu.beta[0], by_nu.b[0], 1 / by_nu.signal[0], 1e-3 / by_nu.signal[0])


def test_values_near_a_million_need_double_precision():
    X, y = problem("plain", 0)
    K, matrix = matrices("linear", X * 1e6)
    Cs = np.array([1e-12, 1e-8, 1e-4])
    path = c_path(matrix, y, Cs, STOP)
    for C, beta, b in zip(Cs, path.beta, path.b, strict=True):
        assert_optimal(K, y, beta, b, C)
    with pytest.raises(AssertionError):
        assert_optimal(K.astype(np.float32), y, beta, b, C)


@pytest.mark.parametrize("memory", [10**9, 30_000])
def test_a_solve_stops_at_its_cap_and_says_so(memory):
    X, y = problem("plain", 0)
    path = c_path(matrices("rbf", X, memory)[1], y, CS[3:], Stop(1e-3, 5))
    assert not path.converged.any()
    assert np.count_nonzero(path.beta[0]) <= 10


@pytest.mark.parametrize("error", [0, 1e-10, 1e-9])
def test_kernel_values_of_ten_digits_do_not_stall_the_solver(error):
    """As `Kernel.reapply` gives them. On two features they make the matrix indefinite."""
    rng = np.random.default_rng(0)
    y = np.repeat([-1.0, 1.0], 400)
    X = rng.standard_normal((len(y), 2)) + 0.6 * y[:, None]
    K = Rbf("rbf", {}, []).gram(X, X, PARAMS)
    noise = np.triu(rng.uniform(-error, error, K.shape), 1)
    matrix = DenseMatrix(K * (1 + noise + noise.T), empty_working_set(len(K)))
    path = c_path(matrix, y, np.array([2048.0]), Stop(1e-3, 20_000))
    assert path.converged.all()
    assert_optimal(K, y, path.beta[0], path.b[0], 2048, slack=1.1e-3)


def test_numbas_private_options_still_act():
    """The cache is in a folder of our own, and loops keep no reference counts."""
    from harness.solvers import compilation

    users = numba.config.CACHE_DIR
    allocates = compilation.compiled(_allocates)
    assert allocates.stats.cache_path.startswith(str(compilation._folder()))
    assert users == numba.config.CACHE_DIR
    with pytest.raises(Exception, match="No implementation of function"):
        allocates()
    assert compilation.compiled_allocating(_allocates_too)().tolist() == [0, 0]


def _allocates():
    return np.zeros(2)


def _allocates_too():
    """A function of its own, since numba's cache would hand its code to the other one."""
    return np.zeros(2)
