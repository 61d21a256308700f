"""`reduce=rfe` against scikit-learn's RFE."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_selection import RFE
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC, LinearSVR

from harness.analysis.findings.features import Kept
from harness.preprocessing.reduction import LastColumns
from harness.report.methods import methods
from tests.support import compared, dataset, from_arrays, mean_score, result


def kept(k, X, y):
    step = LastColumns(k)
    assert step.fit_transform(X, y).shape == (len(y), min(k, X.shape[1]))
    return step.kept.tolist()


@pytest.mark.parametrize("name", ["wine", "diabetes"])
@pytest.mark.parametrize("k", [2, 5])
def test_it_keeps_what_scikit_learn_keeps(name, k):
    data, svr = dataset(name), LinearSVR(loss="squared_epsilon_insensitive", dual=False)
    svm, y = (svr, scale(data.y)) if data.is_regression else (LinearSVC(dual=False), data.y)
    theirs = RFE(svm, n_features_to_select=k).fit(scale(data.X), y)
    assert kept(k, data.X, data.y) == theirs.get_support(indices=True).tolist()


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_among_many_columns_it_finds_those_that_decide_whatever_their_units(form):
    X = np.random.default_rng(0).normal(size=(200, 100))
    y = (X[:, 7] > X[:, 60]).astype(int)
    X[:, 7] *= 1e6
    assert kept(2, form(X), y) == [7, 60]
    assert len(kept(500, form(X), y)) == 100
    assert kept(2, form(X), 0 * y) == [0, 1]


def test_on_noise_each_fold_keeps_its_own_columns_and_scores_at_chance():
    data = from_arrays(np.random.default_rng(0).normal(size=(80, 200)), np.arange(80) % 2)
    found = result("reduce=rfe reduce.k=5 kernel=linear C=1 cv.outer=4 cv.inner=2", data)
    assert mean_score(found) > 0.35
    assert [len(fold.kept) for fold in found.folds] == [5] * 4
    assert len(Kept.of(found.folds).shares) > 10
    assert "SVM-RFE" in methods([compared([found])])
