"""The default intervals, against SciPy, R's pROC and fresh test sets.

How often they hold the truth of a whole nested loop is measured by experiments/calibration.py.
"""

import numpy as np
import pytest
from scipy import special, stats

from harness.analysis.statistics.calibrated import (
    difference,
    interval,
    row_standard_error,
)
from harness.scoring.metrics import METRICS
from tests.analysis.made import OF_CLASSES, card, erring, made_folds, spread

ERROR = METRICS["error"]


@pytest.mark.parametrize("n_wrong", [0, 37, 500, 1000])
def test_the_error_on_a_single_split_has_wilsons_interval(n_wrong):
    found = interval(card(erring(spread(n_wrong), n_folds=1)), ERROR)
    expected = stats.binomtest(n_wrong, 1000).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("n_folds", "most"), [(1, 1), (5, 1.2)])
def test_a_difference_is_the_paired_t_test_over_rows_or_more_cautious(n_folds, most):
    wrong = np.random.default_rng(0).random((2, 1000)) < [[0.1], [0.13]]
    ours, theirs = (card(erring(np.flatnonzero(each), n_folds=n_folds)) for each in wrong)
    plain, found = stats.ttest_rel(*wrong.astype(float)), difference(ours, theirs, ERROR)
    assert 1 - 1e-9 < plain.statistic * found.standard_error / found.mean < most + 1e-9
    assert (found.high < 0) == (found.p < 0.05)


def test_folds_that_disagree_widen_it():
    even, uneven = (interval(card(erring(x)), ERROR) for x in (range(0, 1000, 5), range(200)))
    assert even.mean == uneven.mean
    assert uneven.high - uneven.low > 5 * (even.high - even.low)


def test_the_rates_of_a_weak_classifier_are_covered():
    """Its boundary moves far from sample to sample, which the test rows do not show."""
    rng, found = np.random.default_rng(0), {"sensitivity": [], "specificity": []}
    for _ in range(150):
        y = (rng.random(160) < 0.3).astype(int)
        x, called = rng.normal(0.8 * y), np.empty(160, dtype=int)
        for test in np.array_split(np.arange(160), 5):
            own, labels = np.delete(x, test), np.delete(y, test)
            a, b = (own[labels == k].mean() for k in (0, 1))
            called[test] = (b - a) * (x[test] - (a + b) / 2) > -special.logit(labels.mean())
        folds = made_folds(y, called)
        for name, intervals in found.items():
            intervals.append(interval(card(folds), METRICS[name]))
    for intervals in found.values():
        means, lows, highs = np.transpose([(x.mean, x.low, x.high) for x in intervals])
        assert np.mean((lows <= means.mean()) & (means.mean() <= highs)) >= 0.9
        assert np.mean(highs - lows) < 2 * 3.92 * means.std()  # so stable a rule needs less


def test_the_variance_of_an_auc_is_delongs():
    truth = np.arange(40) % 2
    scores = (np.arange(40) * 7 % 11) + 3.0 * truth
    folds = made_folds(truth, truth, 1, values=np.column_stack([-scores, scores]))
    # var(roc(i %% 2, (i * 7) %% 11 + 3 * (i %% 2))) for i in 0:39, by pROC 1.18
    assert row_standard_error(card(folds), METRICS["auc"]) ** 2 * 39 / 40 == pytest.approx(
        0.005509868421
    )


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_standard_errors_are_those_over_fresh_test_sets(metric):
    rng, scores, gaps = np.random.default_rng(0), [], []
    for _ in range(400):
        shares = [0.7, 0.3] if metric.two_class else [0.5, 0.35, 0.15]
        truth = rng.choice(len(shares), 300, p=shares)
        values = 1.8 * np.eye(len(shares))[truth] + rng.normal(size=(300, len(shares)))
        pair = [values + rng.normal(0, noise, values.shape) for noise in (0.3, 0.9)]
        ours, theirs = (card(made_folds(truth, v.argmax(axis=1), 1, values=v)) for v in pair)
        scores.append((ours.mean(metric), row_standard_error(ours, metric)))
        gap = difference(ours, theirs, metric)
        gaps.append((gap.mean, gap.standard_error))
    for values, errors in (np.transpose(scores), np.transpose(gaps)):
        assert errors.mean() == pytest.approx(values.std(), rel=0.1)


@pytest.mark.parametrize("metric", OF_CLASSES.values(), ids=OF_CLASSES)
def test_no_spread_is_not_certainty(metric):
    perfect = card(erring([], 50))
    score, same = interval(perfect, metric), difference(perfect, perfect, metric)
    assert score.high - score.low > 0.05
    assert (same.p, same.outcome()) == (1, "undecided")


def test_repeats_narrow_it_but_never_to_nothing():
    def width(n_repeats):
        folds = [fold for r in range(n_repeats) for fold in erring(spread(200), repeat=r)]
        found = interval(card(folds), ERROR)
        return found.high - found.low

    assert width(1) > width(5) > width(100) > 0.7 * width(1)


@pytest.mark.parametrize("n_folds", [1, 5])
def test_copies_of_a_row_in_one_group_add_no_evidence(n_folds):
    groups = np.arange(1000) // 20
    truth = groups % 2
    copied = [card(made_folds(truth, truth ^ (groups % k == 0), n_folds, groups)) for k in (10, 4)]
    single = [card(erring(range(0, 50, k), 50, n_folds=n_folds)) for k in (10, 4)]
    assert interval(copied[0], ERROR).high == pytest.approx(interval(single[0], ERROR).high)
    assert difference(*copied, ERROR).p == pytest.approx(difference(*single, ERROR).p)
