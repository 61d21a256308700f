"""A row of weight k is fitted as k rows are."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import SVC, NuSVC

from harness.data.folds import Split
from harness.errors import InputError
from harness.preprocessing.reduction import BestColumns, LastColumns
from tests.support import candidates, cell, inner_table

FIXED = "C=2 kernel.gamma=0.5 tol=1e-7"


def weighted(line, name):
    one = cell(f"dataset={name} dataset.max_rows=90 {line}")
    counts = np.random.default_rng(0).integers(1, 5, len(one.dataset))
    if one.dataset.classes:
        counts *= 1 + (one.dataset.y == 0)  # so that they change the classes' shares
    return replace(one, dataset=replace(one.dataset, row_weights=1.0 * counts)), counts


def training_of(one):
    rows = np.arange(len(one.dataset))
    return one.tuner.prepare(one.dataset, Split(rows, rows), candidates(one)[0])[1]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("iris", FIXED),
        ("iris", f"{FIXED} class_weight=balanced"),
        ("iris", f"{FIXED} class_weight=balanced search=libsvm"),
        ("iris", f"{FIXED} class_weight=balanced multiclass=ova"),
        ("iris", f"{FIXED} class_weight={{setosa:3}} multiclass=ova"),
        ("moons", "kernel=linear C=2 solver=primal"),
        ("moons", "learner=nu_svm nu=0.3 kernel.gamma=0.5 tol=1e-7"),
        ("iris", "learner=nu_svm nu=0.3 kernel.gamma=0.5 tol=1e-7 search=libsvm"),
        ("moons", "learner=hard_svm kernel.gamma=8 tol=1e-7"),
        ("moons", "learner=tree cp=0.02 min_leaf=1"),
        ("moons", "learner=tree cp=0.02 min_leaf=1 class_weight=balanced"),
        ("iris", "learner=logistic class_weight=balanced"),
        ("iris", "learner=majority"),
        ("diabetes", "C=0.2 kernel.gamma=0.1 epsilon=0.1 tol=1e-7"),
        ("diabetes", f"learner=nu_svm {FIXED} nu=0.4"),
        ("diabetes", "learner=ridge"),
        ("diabetes", "learner=kernel_ridge kernel.gamma=0.1 learner.grid.alpha=2"),
        ("diabetes", "learner=pls learner.grid.components=2"),
        ("iris", "learner=pls learner.grid.components=2"),
    ],
)
def test_a_fit_is_that_of_repeated_rows(name, line):
    one, counts = weighted(line, name)
    training, learner, params = training_of(one), one.spec.learner, candidates(one)[0]
    plain = replace(training, row_weights=None)
    ours, repeated, unweighted = (
        learner.fit(each, params).decide(training.X).scores
        for each in (training, plain.take(np.repeat(np.arange(len(counts)), counts)), plain)
    )
    assert ours == pytest.approx(repeated, abs=2e-3)
    assert (abs(ours - unweighted).max() > 0.01) == ("hard_svm" not in line)


@pytest.mark.parametrize(
    ("line", "theirs"), [("C=2", SVC(C=2)), ("learner=nu_svm nu=0.3", NuSVC(nu=0.3))]
)
def test_support_vectors_and_their_bounds_are_scikit_learns(line, theirs):
    one, counts = weighted(f"{line} kernel.gamma=0.5 tol=1e-7", "moons")
    training = training_of(one)
    model = one.spec.learner.fit(training, candidates(one)[0])
    theirs.set_params(gamma=0.5, tol=1e-7).fit(training.X, training.y, counts)
    assert model.values(training.X)[:, 0] == pytest.approx(
        theirs.decision_function(training.X), abs=1e-3
    )
    per_weight = abs(theirs.dual_coef_[0]) / counts[theirs.support_]
    at_bound = theirs.support_[per_weight > per_weight.max() * (1 - 1e-6)]
    assert sorted(model.machines[0].bounded()) == sorted(at_bound)


@pytest.mark.parametrize("line", ["C=[1,8]", "learner=nu_svm nu=[0.2,0.4]"])
def test_the_path_scores_as_libsvm_does(line):
    one, _ = weighted(f"{line} kernel.gamma=[0.5,2] metric=auc tol=1e-6", "moons")
    ours, theirs = (np.array(inner_table(one, search).scores) for search in ("path", "libsvm"))
    assert ours == pytest.approx(theirs)


@pytest.mark.parametrize("kind", [BestColumns, LastColumns])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("is_number", [False, True])
def test_the_columns_kept_are_those_of_repeated_rows(kind, form, is_number):
    rng = np.random.default_rng(0)
    X, counts = np.c_[np.ones(60), rng.normal(2, size=(60, 20))], rng.integers(1, 4, 60) ** 2
    y, rows = rng.integers(3, size=60) * (1.0 if is_number else 1), np.repeat(range(60), counts)
    ours, repeated, unweighted = kind(6), kind(6), kind(6)
    ours.fit_weighted(form(X), y, 1.0 * counts)
    repeated.fit_transform(form(X[rows]), y[rows])
    unweighted.fit_transform(form(X), y)
    assert ours.kept.tolist() == repeated.kept.tolist() != unweighted.kept.tolist()


def test_a_learner_without_weights_is_refused_by_name():
    one, _ = weighted("learner=knn", "iris")
    with pytest.raises(InputError, match="knn cannot take the row weights"):
        one.spec.learner.require_suitable(one.dataset, 60, 10**9)
