"""TunedSVC against GridSearchCV over a scaled SVC, and as a citizen of scikit-learn."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.decomposition import PCA
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from harness import TunedSVC
from tests.support import fold_scores, result

GRID = {"C": [0.1, 1, 10], "gamma": [0.01, 0.1, 1]}
SHUFFLED = StratifiedKFold(5, shuffle=True, random_state=0)
IRIS = load_iris(return_X_y=True)
# TunedSVC has no `tol`. Its refit stops at a violation of 0.0001, and is held to SVC's optimum.
EXACT, NEAR = 1e-9, 4e-4


def first_of_the_best(results):
    """GridSearchCV by itself lets the last bit of a sum break a tie."""
    return int(results["mean_test_score"].round(12).argmax())


def grid_search(cv=SHUFFLED, scoring=None, scaler=None, grid=GRID, **svc):
    steps = make_pipeline(scaler or StandardScaler(), SVC(tol=EXACT, **svc))
    grid = {f"svc__{key}": values for key, values in grid.items()}
    return GridSearchCV(steps, grid, cv=cv, scoring=scoring, refit=first_of_the_best)


def assert_same_search(ours, theirs, X, y):
    assert ours.best_params_ == {k[5:]: v for k, v in theirs.best_params_.items()}
    assert (ours.best_index_, ours.n_splits_) == (theirs.best_index_, theirs.n_splits_)
    assert ours.best_score_ == pytest.approx(theirs.cv_results_["mean_test_score"].max(), abs=1e-3)
    for key in ("mean_test_score", "std_test_score", "split1_test_score"):
        np.testing.assert_allclose(ours.cv_results_[key], theirs.cv_results_[key], atol=1e-3)
    np.testing.assert_array_equal(ours.cv_results_["param_C"], theirs.cv_results_["param_svc__C"])
    assert ours.cv_results_["rank_test_score"][ours.best_index_] == 1
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=NEAR)
    assert ours.score(X, y) == theirs.score(X, y)


@pytest.mark.parametrize(
    ("load", "scoring", "class_weight"),
    [
        (load_iris, "accuracy", None),
        (load_wine, "f1_macro", "balanced"),
        (load_wine, "balanced_accuracy", None),
        (load_breast_cancer, "roc_auc", None),
    ],
)
def test_it_equals_grid_search(load, scoring, class_weight):
    X, y = load(return_X_y=True)
    X, y = X[:300], np.char.add("class ", y[:300].astype(str))
    # Balanced weights with no free support vector leave b to LIBSVM's rounding.
    grid = {"C": [3, 10, 30], "gamma": [0.01, 0.1]} if class_weight else GRID
    ours = TunedSVC(**grid, scoring=scoring, class_weight=class_weight, n_jobs=2).fit(X, y)
    theirs = grid_search(scoring=scoring, grid=grid, class_weight=class_weight).fit(X, y)
    assert_same_search(ours, theirs, X, y)


def test_a_splitter_with_groups_and_sparse_rows():
    X, y, groups = sparse.csr_array(IRIS[0]), IRIS[1], np.arange(150) % 7
    ours = TunedSVC(**GRID, cv=GroupKFold(3)).fit(X, y, groups)
    theirs = grid_search(GroupKFold(3), scaler=StandardScaler(with_mean=False))
    assert_same_search(ours, theirs.fit(X, y, groups=groups), X, y)
    np.testing.assert_array_equal(ours.predict(X.toarray()), ours.predict(X))


def test_cross_validating_it_gives_the_commands_folds():
    accuracies = cross_val_score(TunedSVC(), *IRIS, cv=SHUFFLED)
    errors = fold_scores(result("dataset=iris"))
    np.testing.assert_allclose(1 - accuracies, errors, atol=1e-12)


def test_a_list_of_kernels_is_tuned_within_a_pipeline():
    steps = make_pipeline(PCA(3), TunedSVC(["linear", "poly"], C=np.logspace(0, 1, 2), degree=2))
    svc = clone(steps).fit(*IRIS)[-1]
    assert svc.cv_results_["param_kernel"].tolist() == ["linear"] * 2 + ["poly"] * 4
    assert svc.cv_results_["param_gamma"].tolist() == [None] * 2 + [1 / 3] * 4
    plain = make_pipeline(PCA(3), StandardScaler(), SVC(**svc.best_params_))
    assert svc.best_score_ == pytest.approx(cross_val_score(plain, *IRIS, cv=SHUFFLED).mean())


@pytest.mark.filterwarnings("ignore:The data allows only")
@pytest.mark.slow
def test_it_passes_scikit_learns_estimator_checks():
    checks = check_estimator(TunedSVC(C=[1, 10], gamma=0.5), on_fail=None, on_skip=None)
    assert [(c["check_name"], c["exception"]) for c in checks if c["status"] == "failed"] == []
    assert sum(check["status"] == "passed" for check in checks) > 45


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The data allows only")
def test_it_passes_them_with_its_default_grid():
    # As in GridSearchCV, tuning for accuracy finds a C that undoes extreme class weights.
    expected = {"check_class_weight_classifiers": "the tuning works against the weights"}
    assert len(check_estimator(TunedSVC(), on_skip=None, expected_failed_checks=expected)) > 45


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kernel": "rfb"}, "Did you mean 'rbf'"),
        ({"kernel": ["rbf", "spectrum"]}, "takes kernels on vectors"),
        ({"C": [1, -1]}, "C must be a number above 0"),
        ({"scoring": "f1"}, "for two classes"),
        ({"class_weight": {7: 2}}, "class in class_weight"),
        ({"scoring": ["accuracy"]}, "Choose from: accuracy"),
        ({"C": 10**400}, "C must be a number above 0"),
        ({"C": np.inf}, "hard_svm"),
        ({"kernel": "poly", "degree": 2**70}, "whole number"),
        ({"random_state": 2**70}, "seed"),
        ({"cv": 1}, "at least 2"),
        ({"cv": iter([])}, "no folds"),
        ({"kernel": "poly", "degree": 40, "gamma": 1e4}, "No candidate"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        TunedSVC(**arguments).fit(*IRIS)


def test_auc_with_a_class_that_some_folds_lack():
    X, y = np.random.default_rng(0).normal(size=(40, 2)), np.arange(40) < 3
    model = TunedSVC(scoring="roc_auc", **GRID).fit(X + 3 * y[:, None], y)
    assert model.score(X + 3 * y[:, None], y) == 1


def test_the_auc_of_three_classes_is_the_mean_over_their_duels():
    # Rounded measurements would put several rows on one margin, to be ranked by the last digit.
    X, y = IRIS[0][:, :2] + np.random.default_rng(0).normal(0, 0.01, (150, 2)), IRIS[1]
    duels = make_pipeline(StandardScaler(), SVC(kernel="linear", decision_function_shape="ovo"))
    values = duels.fit(X, y).decision_function(X).T
    areas = [
        roc_auc_score(y[np.isin(y, pair)] == pair[0], own[np.isin(y, pair)])
        for pair, own in zip([(0, 1), (0, 2), (1, 2)], values, strict=True)
    ]
    ours = TunedSVC("linear", C=1, scoring="roc_auc").fit(X, y)
    assert ours.score(X, y) == pytest.approx(np.mean(areas))


@pytest.mark.parametrize("scoring", ["accuracy", "balanced_accuracy", "roc_auc", "f1"])
def test_weights_act_as_in_grid_search(scoring):
    X, y = load_breast_cancer(return_X_y=True)
    X, y = StandardScaler().fit_transform(X[:200, :3]), y[:200]
    weights, by_class = np.random.default_rng(0).choice([0, 0.5, 1, 4], 200), {0: 1, 1: 3}
    theirs = GridSearchCV(SVC(class_weight=by_class), GRID, cv=SHUFFLED, scoring=scoring)
    ours = TunedSVC(**GRID, scale="none", class_weight=by_class, scoring=scoring)
    for model in (theirs, ours):
        model.fit(X, y, sample_weight=weights)
    means = [each.cv_results_["mean_test_score"] for each in (ours, theirs)]
    assert means[0] == pytest.approx(means[1], abs=0.002)
    svc = SVC(class_weight=by_class, tol=EXACT, **ours.best_params_).fit(X, y, weights)
    assert ours.decision_function(X) == pytest.approx(svc.decision_function(X), abs=NEAR)
    assert ours.support_.tolist() == np.flatnonzero(weights)[svc.support_].tolist()


@pytest.mark.parametrize("n_rows", [100, 150])
def test_a_linear_model_has_svcs_attributes(n_rows):
    X, y = IRIS[0][-n_rows:], IRIS[1][-n_rows:]
    ours = TunedSVC("linear", C=[0.1, 1]).fit(X, y)
    best = ours.best_estimator_
    svc = SVC(kernel="linear", C=best.C, tol=EXACT).fit(StandardScaler().fit_transform(X), y)
    for name in ("coef_", "intercept_", "support_", "n_support_"):
        assert getattr(ours, name) == pytest.approx(getattr(svc, name), abs=NEAR), name
    assert (best.predict(X) == clone(best).fit(X, y).predict(X)).all()
    assert (ours.C, hasattr(TunedSVC(**GRID).fit(X, y), "coef_")) == ([0.1, 1], False)


def test_it_selects_features():
    X = np.random.default_rng(0).normal(size=(150, 6))
    y, svm = X[:, 1] > X[:, 4], TunedSVC("linear", C=[0.1, 1])
    for selector in (RFE(svm, n_features_to_select=2), SelectFromModel(svm)):
        assert selector.fit(X, y).get_support(indices=True).tolist() == [1, 4]


def test_probabilities_are_there_on_request_and_change_no_prediction():
    X, y = IRIS[0][50:], IRIS[1][50:]
    plain, ours = (TunedSVC(C=1, gamma=0.1, probability=each).fit(X, y) for each in (False, True))
    assert not hasattr(plain, "predict_proba")
    assert (plain.predict(X) == ours.predict(X)).all()
    svm = make_pipeline(StandardScaler(), SVC(gamma=0.1, tol=EXACT))
    oracle = CalibratedClassifierCV(svm, cv=SHUFFLED, ensemble=False).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(oracle.predict_proba(X), abs=NEAR / 4)
