"""interval=corrected_t, against SciPy, published numbers and brute force."""

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import make_moons

from harness.analysis.statistics import corrected_t, estimates
from harness.analysis.statistics.holm import holm
from harness.scoring.metrics import METRICS
from tests.analysis.made import OF_CLASSES, card, erring, made_folds, spread
from tests.support import from_arrays, result


def score_interval(folds, metric):
    return corrected_t.interval(card(folds), METRICS[metric])


def difference(ours, theirs, metric):
    return corrected_t.difference(card(ours), card(theirs), METRICS[metric])


def discordance_variance(ours, theirs, metric):
    return corrected_t.discordance_variance(card(ours), card(theirs), METRICS[metric])


def effective_rows(folds, metric):
    return estimates.effective_rows(card(folds), METRICS[metric])


@pytest.mark.slow
def test_the_corrected_t_test_of_scikit_learns_documentation():
    data = from_arrays(*make_moons(100, noise=0.352, random_state=1))
    line = (
        "learner=majority learner.estimator=sklearn.svm.SVC "
        "metric=auc cv.outer=10 cv.repeats=10 cv.inner=2 search=libsvm"
    )
    rbf, linear = (
        result(f"{line} +learner.grid.kernel={k}", data).folds for k in ("rbf", "linear")
    )
    gaps = card(rbf).per_fold(METRICS["auc"]) - card(linear).per_fold(METRICS["auc"])
    variance = corrected_t.corrected_variance(gaps, 10 / 90)
    found = estimates.student(gaps.mean(), variance, 99, METRICS["auc"], "")
    assert gaps.mean() / variance**0.5 == pytest.approx(0.750, abs=5e-4)
    assert found.p / 2 == pytest.approx(0.227, abs=5e-4)
    posterior = (found.worse, found.equivalent, found.better)
    assert posterior == pytest.approx((0.068, 0.432, 0.500), abs=5e-4)
    assert difference(rbf, linear, "auc").p == pytest.approx(found.p)


def test_scattered_folds_give_nadeau_and_bengios_interval():
    folds = erring(
        [*range(80), *range(200, 250), *range(400, 420), *range(600, 660), *range(800, 840)]
    )
    errors = [0.4, 0.25, 0.1, 0.3, 0.2]
    expected = stats.t.interval(0.95, 4, 0.25, np.std(errors, ddof=1) * (1 / 5 + 1 / 4) ** 0.5)
    found = score_interval(folds, "error")
    assert (found.low, found.high) == pytest.approx(expected)


@pytest.mark.parametrize(("n_folds", "n_wrong"), [(5, 0), (5, 50), (5, 1000), (1, 0), (1, 37)])
def test_equal_folds_and_a_single_split_give_wilsons_interval(n_folds, n_wrong):
    found = score_interval(erring(spread(n_wrong), n_folds=n_folds), "error")
    expected = stats.binomtest(n_wrong, 1000).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-12)


def test_repeats_add_no_rows():
    folds = [fold for repeat in range(3) for fold in erring([], repeat=repeat)]
    assert effective_rows(folds, "error") == pytest.approx(1000)


@pytest.mark.parametrize("metric", ["balanced_error", "macro_f1", "auc"])
def test_a_rare_class_limits_what_a_class_wise_metric_knows(metric):
    truth = (np.arange(1000) % 100 == 0).astype(int)
    assert effective_rows(made_folds(truth, truth), metric) == pytest.approx(4 / (1 / 10 + 1 / 990))


@pytest.mark.parametrize("metric", OF_CLASSES)
def test_equal_fold_differences_are_not_certain(metric):
    found = difference(erring([]), erring(spread(5)), metric)
    assert found.p > 0.05
    assert found.low < 0 < found.high
    same = difference(erring(spread(5)), erring(spread(5)), metric)
    assert (same.p, same.outcome()) == (1, "tie")
    assert difference(erring([], 50), erring([], 50), metric).outcome() == "undecided"


@pytest.mark.parametrize("metric", METRICS)
def test_the_floor_is_near_the_variance_over_fresh_test_sets(metric):
    rng, truth = np.random.default_rng(0), (np.arange(300) % 6 // 2.5).astype(int)
    gaps, floors = [], []
    for _ in range(400):
        values = 2.5 * np.eye(3)[truth] + rng.normal(size=(300, 3))
        pair = [values + rng.normal(0, 0.6, values.shape) for _ in range(2)]
        ours, theirs = (made_folds(truth, v.argmax(axis=1), 1, values=v) for v in pair)
        gaps.append(card(ours).mean(METRICS[metric]) - card(theirs).mean(METRICS[metric]))
        floors.append(discordance_variance(ours, theirs, metric))
    assert np.mean(floors) ** 0.5 == pytest.approx(np.std(gaps), rel=0.15)


@pytest.mark.parametrize(("only_ours", "only_theirs"), [(0, 0), (0, 4), (3, 12), (30, 14), (7, 7)])
def test_a_single_split_takes_mcnemars_exact_test(only_ours, only_theirs):
    ours = erring(range(only_ours + 20), n_folds=1)
    theirs = erring(range(only_ours, only_ours + 20 + only_theirs), n_folds=1)
    found, discordant = difference(ours, theirs, "error"), only_ours + only_theirs
    assert found.test == "McNemar's test"
    assert found.p == pytest.approx(
        stats.binomtest(only_ours, discordant).pvalue if discordant else 1
    )
    assert (found.low > 0 or found.high < 0) == (found.p < 0.05)


def test_groups_are_resampled_whole():
    rng, groups = np.random.default_rng(0), np.arange(4000) // 20
    wrong = rng.random(4000) < rng.beta(0.4, 1.6, 200)[groups]
    found = score_interval(erring(np.flatnonzero(wrong), 4000, n_folds=1, groups=groups), "error")
    by_group = wrong.reshape(200, 20).mean(axis=1)
    expected = stats.bootstrap([by_group], np.mean, rng=rng).confidence_interval
    assert (found.low, found.high) == pytest.approx(expected, abs=0.004)


@pytest.mark.parametrize("n_folds", [1, 5])
def test_copies_of_a_row_in_one_group_add_no_evidence(n_folds):
    groups = np.arange(1000) // 20
    wrong = np.flatnonzero(groups % 10 == 0)
    perfect, flawed = (erring(w, n_folds=n_folds, groups=groups) for w in ([], wrong))
    assert effective_rows(perfect, "error") == pytest.approx(50)
    assert discordance_variance(perfect, flawed, "error") == pytest.approx(5 / 50**2)
    ungrouped = [erring(w, n_folds=n_folds) for w in ([], wrong)]
    assert difference(*ungrouped, "error").p < 0.001 < 0.02 < difference(perfect, flawed, "error").p


def test_holm_as_in_rs_p_adjust():
    assert holm([0.04, 0.01, 0.03, 0.005, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.6])
    assert holm([0.6, 0.7]) == [1, 1]
