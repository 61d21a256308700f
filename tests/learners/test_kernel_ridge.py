"""`learner=kernel_ridge` and `reduce=kernel_pca`, against scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import KernelPCA
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import pairwise_distances
from sklearn.preprocessing import StandardScaler

from harness.analysis.findings.recommendation import recommendation
from harness.errors import InputError
from harness.kernels import components
from tests.support import cell, cells, compared, dataset, fitted, from_arrays, result, summary

KERNELS = {
    "linear": {"kernel": "linear"},
    "rbf": {"kernel": "rbf", "gamma": 0.1},
    "laplace_l1": {"kernel": "laplacian", "gamma": 0.1},
    "poly": {"kernel": "poly", "gamma": 0.1, "degree": 3, "coef0": 1},
}
RIDGE = "learner=kernel_ridge learner.grid.alpha=0.5 kernel.gamma=0.1"


@pytest.mark.parametrize("name", KERNELS)
def test_a_weighted_number_is_predicted_as_by_scikit_learn(name):
    line = f"dataset=auto-mpg {RIDGE} kernel={name} kernel.degree=3 kernel.coef0=1"
    model, training = fitted(line)
    X, y, weights = training.X, training.y, np.linspace(0.1, 1.9, len(training.y))
    model = cell(line).spec.learner.fit(replace(training, row_weights=weights), model.params)
    mean = np.average(y, weights=weights)
    theirs = KernelRidge(0.5, **KERNELS[name]).fit(X, y - mean, weights)
    np.testing.assert_allclose(model.decide(X).predicted, theirs.predict(X) + mean, atol=1e-6)


@pytest.mark.filterwarnings("ignore:Singular matrix")  # scikit-learn's word for indefinite
def test_classes_are_scored_by_their_indicators_even_with_an_indefinite_kernel():
    model, training = fitted(f"dataset=wine {RIDGE} kernel=sigmoid kernel.coef0=-1")
    X, Y = training.X, np.eye(3)[training.y]
    theirs = KernelRidge(0.5, kernel="sigmoid", gamma=0.1, coef0=-1).fit(X, Y - Y.mean(axis=0))
    np.testing.assert_allclose(model.decide(X).scores, theirs.predict(X) + Y.mean(0), atol=1e-6)


@pytest.mark.parametrize(
    "keys", ["dataset=circles kernel=auto tune_rows=60", "dataset=promoters kernel=spectrum"]
)
def test_it_tunes_the_kernel_as_an_svm_does(keys):
    found = result(f"{keys} dataset.max_rows=150 learner=kernel_ridge cv.outer=2 cv.inner=2")
    assert summary(found)["error"] < 0.2


def test_too_many_rows_are_refused():
    with pytest.raises(InputError, match=r"kernel_ridge .* allows 10,000 training rows"):
        cell("dataset=letter learner=kernel_ridge large=true compute.workers=1 compute.memory=9GB")


@pytest.mark.parametrize("name", ["linear", "rbf", "poly"])
def test_kernel_components_of_new_rows_are_scikit_learns(name):
    one = cell(f"dataset=wine reduce=kernel_pca reduce.kernel={name} reduce.gamma=0.1")
    X, params = one.dataset.X, {"reduce.k": 4, "reduce.gamma": 0.1}
    steps = one.spec.learner.preprocessor(one.dataset, params, 0)
    steps.fit_transform(X[::2], one.dataset.y[::2])
    standard = StandardScaler().fit(X[::2]).transform(X)
    theirs = KernelPCA(4, **KERNELS[name]).fit(standard[::2]).transform(standard[1::2])
    np.testing.assert_allclose(steps.transform(X[1::2]), theirs, atol=1e-8)


def test_its_default_gamma_is_one_over_the_median_and_many_rows_are_sampled(monkeypatch):
    line, X = "dataset=wine reduce=kernel_pca reduce.k=2", dataset("wine").X
    X = StandardScaler().fit_transform(X)
    distances = pairwise_distances(X, metric="sqeuclidean")[np.triu_indices(len(X), 1)]
    theirs = KernelPCA(2, kernel="rbf", gamma=1 / np.median(distances)).fit_transform(X)
    np.testing.assert_allclose(fitted(line)[1].X, theirs, atol=1e-8)
    monkeypatch.setattr(components, "_MOST_CENTRES", 100)
    assert 0.95 < abs(np.corrcoef(fitted(line)[1].X[:, 0], theirs[:, 0])[0, 1]) < 1 - 1e-6


def test_rows_that_are_all_alike_have_one_empty_component():
    data = from_arrays(np.ones((20, 2)), np.arange(20) % 2)
    assert fitted("reduce=kernel_pca", data)[1].X.tolist() == [[0.0]] * 20


def test_a_line_separates_circles_after_kernel_pca_and_the_recommendation_can_be_typed():
    keys = "kernel=linear C=8 reduce=kernel_pca reduce.k=5 reduce.gamma=[0.00001,1]"
    found = result(f"dataset=circles {keys} cv.outer=2 cv.inner=2")
    assert summary(found)["error"] < 0.1
    typed = cell(f"dataset=circles {recommendation(compared([found])).keys}")
    assert typed.info.settings["reduce.gamma"] == 1


@pytest.mark.parametrize("name", ["auto", "spectrum", "precomputed"])
def test_kernel_pca_refuses_what_is_no_formula_of_vectors(name):
    with pytest.raises(InputError, match=f"cannot take reduce.kernel={name}"):
        cells(f"reduce=kernel_pca reduce.kernel={name}")
