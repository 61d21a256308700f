"""Sparse output, against scikit-learn's dense encoders and LIBSVM."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from harness.kernels.counting import Counts, Spectrum
from harness.preprocessing.encoder import Encoder
from harness.preprocessing.scaling import SCALERS, scaled
from tests.support import dataset, fitted, from_arrays


def coded(n_rows, n_levels):
    rng = np.random.default_rng(0)
    return np.column_stack([rng.normal(5, 2, n_rows), rng.integers(n_levels, size=n_rows)])


def encoded(X):
    encoder = Encoder(np.array([False, True]), "standard")
    encoder.fit_transform(X, np.arange(len(X)) % 2)
    return encoder.transform(X)


@pytest.mark.parametrize(("n_levels", "is_sparse"), [(900, False), (1500, True)])
def test_one_hot_columns_are_sparse_only_when_wide(n_levels, is_sparse):
    X = coded(3000, n_levels)
    parts = [StandardScaler(), OneHotEncoder(sparse_output=False)]
    expected = np.hstack([part.fit_transform(X[:, [i]]) for i, part in enumerate(parts)])
    rows = encoded(X)
    assert sparse.issparse(rows) == is_sparse
    np.testing.assert_array_equal(rows.toarray() if is_sparse else rows, expected)


def test_thousands_of_categories_take_little_memory():
    tracemalloc.start()
    encoded(coded(20_000, 5_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


@pytest.mark.parametrize(
    "line", ["kernel=rbf C=1", "kernel=linear C=1 reduce=anova", "learner=tree", "learner=knn"]
)
def test_models_decide_alike_on_sparse_and_dense_columns(line, monkeypatch):
    X = coded(80, 12)
    frame = pd.DataFrame({"size": X[:, 0], "place": X[:, 1].astype(str)})
    data = from_arrays(frame, X[:, 0] + X[:, 1] % 2 > 5.5)
    model, training = fitted(line, data)
    monkeypatch.setattr("harness.preprocessing.encoder._DENSE_ONE_HOT_COLUMNS", 1)
    monkeypatch.setattr("harness.preprocessing.encoder._DENSE_ONE_HOT_VALUES", 1)
    sparse_model, sparse_training = fitted(line, data)
    assert sparse.issparse(sparse_training.X)
    np.testing.assert_allclose(
        sparse_model.decide(sparse_training.X)[1], model.decide(training.X)[1], atol=1e-6
    )


def test_libsvm_takes_wide_counts():
    promoters = dataset("promoters")
    counts = Counts(Spectrum("spectrum", {"k": [6]}, []), {"k": 6}, normalised=True)
    counts.fit_transform(promoters.X, promoters.y)
    rows = counts.transform(promoters.X)
    assert sparse.issparse(rows)
    assert SVC(kernel="linear").fit(rows, promoters.y).score(rows, promoters.y) == 1


def test_standardising_equals_scikit_learns_to_the_last_digit():
    units, origins = [1, 1e-9, 1e9, 0, 1], [0, 0, 5, 0.1, 1e8]
    X = np.random.default_rng(0).standard_normal((50, 5)) * units + origins
    theirs = StandardScaler().fit(X).transform(X)
    np.testing.assert_array_equal(scaled(SCALERS["standard"](X), X), theirs)
