from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import pairwise_kernels

from tests.support import cell

PARAMS = {"gamma": 0.3, "degree": 3, "coef0": 0.7}
FORMULAS = {
    "linear": lambda x, z: x @ z,
    "quadratic": lambda x, z: (x @ z + 0.7) ** 2,
    "poly": lambda x, z: (0.3 * x @ z + 0.7) ** 3,
    "rbf": lambda x, z: np.exp(-0.3 * sum((x - z) ** 2)),
    "laplace": lambda x, z: np.exp(-0.3 * np.sqrt(sum((x - z) ** 2))),
    "laplace_l1": lambda x, z: np.exp(-0.3 * sum(abs(x - z))),
    "sigmoid": lambda x, z: np.tanh(0.3 * x @ z + 0.7),
    "squares": lambda x, z: sum(x**2 * z**2),
    "paraboloid": lambda x, z: x @ z + (x @ x) * (z @ z),
}
MAPS = {
    "quadratic": lambda x: [
        *x**2,
        *np.sqrt(2 * 0.7) * x,
        *(np.sqrt(2) * a * b for a, b in combinations(x, 2)),
        0.7,
    ],
    "squares": lambda x: x**2,
    "paraboloid": lambda x: [*x, x @ x],
}
A, B = np.split(np.random.default_rng(0).standard_normal((12, 5)), [7])


def kernel(name):
    return cell(f"kernel={name}").tuner.learner.kernels[0]


@pytest.mark.parametrize("name", FORMULAS)
def test_values_follow_the_formula_and_libsvm_is_asked_for_the_same(name):
    expected, ours = [[FORMULAS[name](x, z) for z in B] for x in A], kernel(name)
    np.testing.assert_allclose(ours.gram(A, B, PARAMS), expected, rtol=1e-12)
    as_sparse = ours.gram(sparse.csr_matrix(A), sparse.csr_matrix(B), PARAMS)
    np.testing.assert_allclose(as_sparse, expected, rtol=1e-12)
    if native := ours.libsvm_arguments(PARAMS):
        np.testing.assert_allclose(pairwise_kernels(A, B, native.pop("kernel"), **native), expected)


@pytest.mark.parametrize("name", MAPS)
def test_values_are_inner_products_of_the_explicit_map(name):
    left, right = (np.array([MAPS[name](x) for x in rows]) for rows in (A, B))
    np.testing.assert_allclose(kernel(name).gram(A, B, PARAMS), left @ right.T, rtol=1e-12)


def test_distances_keep_their_digits_far_from_the_origin():
    laplace = kernel("laplace")
    far = laplace.gram(A + 1e6, A + 1e6, PARAMS)
    np.testing.assert_allclose(far, laplace.gram(A, A, PARAMS), rtol=1e-8)


def test_the_compiled_exp_is_as_exact_as_numpys():
    base = np.r_[0, np.geomspace(1e-18, 707, 20001), 709, 1e300][None]
    values = kernel("rbf").apply(base, {"gamma": 1.0}, np.empty_like(base))
    np.testing.assert_allclose(values, np.exp(-base), rtol=5e-16, atol=1e-307)


def test_sigma_is_a_bandwidth():
    assert cell("kernel.sigma=0.5").info.id == cell("kernel.gamma=2").info.id
