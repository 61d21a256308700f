"""Each rule against its own computation from binary SVCs, on classes that overlap."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from tests.support import fitted, from_arrays

RNG = np.random.default_rng(1)
Y = np.repeat(range(4), [50, 35, 20, 15])
X = RNG.standard_normal((len(Y), 3)) + RNG.standard_normal((4, 3))[Y] * 0.6
NEW = RNG.standard_normal((600, 3))
# LIBSVM rounds kernel values to single precision, which moves its optimum by up to this much.
ROUNDING = 1e-4


def svc(**more):
    return SVC(C=5, gamma=0.5, tol=1e-9, **more)


def model(strategy, more=""):
    line = f"C=5 kernel.gamma=0.5 scale=none tol=1e-9 multiclass={strategy} {more}"
    return fitted(line, from_arrays(X, Y))[0]


def summed_duels():
    sums = np.zeros((len(NEW), 4))
    for a, b in combinations(range(4), 2):
        rows = np.isin(Y, [a, b])
        for_b = svc().fit(X[rows], Y[rows]).decision_function(NEW)
        sums[:, b] += for_b
        sums[:, a] -= for_b
    return sums


def platt_posteriors():
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, Y))
    each = (
        CalibratedClassifierCV(svc(), cv=folds, ensemble=False).fit(X, c == Y) for c in range(4)
    )
    return np.column_stack([calibrated.predict_proba(NEW)[:, 1] for calibrated in each])


def test_the_rules_disagree_on_this_data():
    predictions = [model(each).decide(NEW)[0] for each in ("ovo", "ovo_sum", "ova", "ova_prob")]
    assert all((a != b).sum() > 5 for a, b in combinations(predictions, 2))


@pytest.mark.parametrize("weight", [None, "balanced"])
def test_ovo_is_libsvms_vote(weight):
    ours, theirs = model("ovo", f"class_weight={weight or 'null'}"), svc(class_weight=weight)
    assert (ours.decide(NEW)[0] == theirs.fit(X, Y).predict(NEW)).all()
    assert ours.size()["n_support"] == len(theirs.support_)
    limits = 5 * theirs.class_weight_[Y[theirs.support_]]
    assert ours.size()["n_bounded"] == np.isclose(abs(theirs.dual_coef_), limits).any(axis=0).sum()


def test_ovo_sum_adds_up_the_duels():
    predictions, scores = model("ovo_sum").decide(NEW)[:2]
    np.testing.assert_allclose(scores, summed_duels(), atol=ROUNDING)
    assert (predictions == summed_duels().argmax(axis=1)).all()


@pytest.mark.parametrize("weight", [None, "balanced"])
def test_ova_trains_a_model_per_class(weight):
    ours = model("ovr", f"class_weight={weight or 'null'}")
    theirs = OneVsRestClassifier(svc(class_weight=weight)).fit(X, Y)
    assert (ours.decide(NEW)[0] == theirs.predict(NEW)).all()
    distinct = {row for each in theirs.estimators_ for row in each.support_}
    assert (ours.size()["n_support"], ours.size()["n_models"]) == (len(distinct), 4)


def test_ova_prob_compares_platt_posteriors():
    predictions, scores = model("ova_prob").decide(NEW)[:2]
    expected = platt_posteriors()
    np.testing.assert_allclose(scores, expected, atol=1e-4)
    assert (predictions == expected.argmax(axis=1)).all()


def test_matrix_products_give_libsvms_values():
    duels = svc(decision_function_shape="ovo").fit(X, Y)
    against_rest = OneVsRestClassifier(svc()).fit(X, Y)
    np.testing.assert_allclose(
        model("ovo").values(NEW), -duels.decision_function(NEW), atol=ROUNDING
    )
    np.testing.assert_allclose(
        model("ova").values(NEW), against_rest.decision_function(NEW), atol=ROUNDING
    )


def test_c_per_row_divides_by_the_training_rows():
    expected = SVC(C=5 / len(Y), gamma=0.5, tol=1e-9).fit(X, Y)
    assert (model("ovo", "c_per_row=true").support == np.sort(expected.support_)).all()


def test_nu_lies_between_the_shares_of_bounded_and_of_all_support_vectors():
    size = fitted("dataset=moons learner=nu_svm nu=0.4 kernel.gamma=1")[0].size()
    assert 0.3 < size["n_bounded"] / 200 <= 0.4 <= size["n_support"] / 200 < 0.5
