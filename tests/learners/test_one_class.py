"""The one-class SVM against scikit-learn, e1071 and its own definition."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.stats import rankdata
from sklearn.svm import OneClassSVM

from harness.evaluation.splits import all_rows
from harness.learners.svm.one_class import gamma_by_rule
from harness.preprocessing.ranks import BesideRanks
from tests.support import candidates, cell

GOOD = "dataset=ionosphere dataset.normal=good"


def fitted(line, **fields):
    """The model, its training rows, and all rows as it takes them."""
    one = cell(f"{GOOD} {line}")
    (params,), data = candidates(one), one.dataset
    preprocessor, training, _ = one.tuner.prepare(data, all_rows(data), params)
    training = replace(training, **fields)
    return one.tuner.learner.fit(training, params), training, preprocessor.transform(data.X)


def decision_values(model, X):
    """Σ α k − ρ, as LIBSVM gives it."""
    return model.rho * np.expm1(-model.decide(X).scores[:, 1])


@pytest.mark.parametrize("search", ["path", "libsvm"])
@pytest.mark.parametrize(("nu", "gamma"), [(0.001, 0.01), (0.1, 0.03), (0.5, 0.5), (0.9, 0.003)])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_it_is_scikit_learns(search, nu, gamma, is_weighted):
    weights = np.random.default_rng(0).uniform(0.2, 1.8, 225) if is_weighted else None
    line = f"nu={nu} kernel.gamma={gamma} tol=1e-8 search={search}"
    model, training, X = fitted(line, row_weights=weights)
    theirs = OneClassSVM(nu=nu, gamma=gamma, tol=1e-8).fit(training.X, sample_weight=weights)
    assert decision_values(model, X) == pytest.approx(theirs.decision_function(X), abs=1e-5)
    assert model.beta.sum() == pytest.approx(nu * training.weights.sum())
    assert is_weighted or model.n_bounded <= nu * 225 <= len(model.beta)


def test_chunks_give_the_same_model():
    whole, _, X = fitted("tol=1e-8")
    in_chunks = fitted("tol=1e-8", memory=20 * 60**2)[0]
    assert in_chunks.decide(X).scores == pytest.approx(whole.decide(X).scores, abs=1e-5)


def test_it_is_e1071s(tmp_path):
    check = ["Rscript", "-e", "library(e1071)"]
    if not shutil.which("Rscript") or subprocess.run(check, capture_output=True).returncode:
        pytest.skip("needs R with e1071")
    model, training, X = fitted("nu=0.2 kernel.gamma=0.05 tol=1e-8")
    np.savetxt(tmp_path / "train", training.X)
    np.savetxt(tmp_path / "all", X)
    script = """
    model <- e1071::svm(read.table("train"), type = "one-classification", nu = 0.2, gamma = 0.05,
                        scale = FALSE, tolerance = 1e-8)
    said <- predict(model, read.table("all"), decision.values = TRUE)
    cat(model$tot.nSV, attr(said, "decision.values"))
    """
    done = subprocess.run(["Rscript", "-e", script], cwd=tmp_path, capture_output=True, check=True)
    n_support, *values = map(float, done.stdout.split())
    assert len(model.beta) == n_support
    assert decision_values(model, X) == pytest.approx(values, abs=1e-5)


@pytest.mark.parametrize(
    ("kernel", "distance", "power"),
    [("rbf", "euclidean", 2), ("laplace", "euclidean", 1), ("laplace_l1", "cityblock", 1)],
)
def test_the_rule_for_gamma(kernel, distance, power):
    own = cell(f"{GOOD} kernel={kernel}").tuner.learner.kernels[0]
    X = np.random.default_rng(0).normal(size=(60, 3))
    tenth = np.sort(cdist(X, X, distance), axis=1)[:, 10].mean()
    assert gamma_by_rule(own, X) == pytest.approx(4 / tenth**power)
    assert gamma_by_rule(own, sparse.csr_matrix(X)) == pytest.approx(4 / tenth**power)
    nearest = np.sort(cdist(X, X, distance), axis=1)[:, 1].mean()
    assert gamma_by_rule(own, X.repeat(12, axis=0)) == pytest.approx(4 / nearest**power)
    assert gamma_by_rule(own, np.ones((3, 2))) == 4


def test_far_rows_are_still_ranked():
    model, _, X = fitted("kernel.gamma=1")
    scores = model.decide(X[:1] + np.array([[1e2], [1e3], [1e6]])).scores[:, 1]
    assert 0 < scores[0] < scores[1] < scores[2] < np.inf


def test_ranks_stand_beside_the_features():
    X = np.random.default_rng(0).poisson(2, size=(50, 3)).astype(float)
    both = BesideRanks().fit_transform(X, None)
    assert both == pytest.approx(np.hstack([X, (rankdata(X, axis=0) - 0.5) / 50 * 12**0.5]))
