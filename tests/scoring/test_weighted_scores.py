"""Weighted scores, cuts and calibration, against scikit-learn and against repeating rows."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import _sigmoid_calibration

from harness.learners.probabilities import fit_pair_sigmoids
from harness.scoring.metrics import METRICS, metrics_of
from harness.scoring.prediction import Prediction
from harness.scoring.task import Classification, Regression
from harness.scoring.threshold import Threshold

N = 90
TASKS = [Classification(2, 1, 3.0), Classification(3), Regression()]
CASES = [pytest.param(t, m, id=f"{t.n_classes}-{m.name}") for t in TASKS for m in metrics_of(t)]
COUNTS = np.random.default_rng(1).integers(1, 6, N)


def said(task, weights, rows=slice(None)):
    rng = np.random.default_rng(0)
    if not task.has_classes:
        truth = rng.normal(size=N)
        return Prediction(
            task, truth[rows], (truth + rng.normal(size=N))[rows], row_weights=weights
        )
    size = task.n_classes
    truth = rng.integers(size, size=N)
    scores = ((rng.multinomial(9, [1 / size] * size, N) + 2 * np.eye(size)[truth]) / 11)[rows]
    return Prediction(task, truth[rows], scores.argmax(axis=1), scores, None, scores, weights)


@pytest.mark.parametrize(("task", "metric"), CASES)
def test_a_whole_weight_scores_as_that_many_rows(task, metric):
    rows = np.repeat(np.arange(N), COUNTS)
    weighted, repeated = said(task, COUNTS / COUNTS.mean()), said(task, None, rows)
    assert metric.value(weighted) == pytest.approx(metric.value(repeated))
    for part in (metric.contributions, metric.weights):
        assert part(weighted) == pytest.approx(np.bincount(rows, part(repeated)), abs=1e-7)


@pytest.mark.parametrize(("task", "metric"), CASES)
def test_a_centred_contribution_is_the_slope_by_the_log_of_the_weight(task, metric):
    whole = said(task, COUNTS / COUNTS.mean())
    slopes = []
    for step in 1e-6 * np.eye(N):
        moved = replace(whole, row_weights=whole.row_weights * (1 + step))
        slopes.append((metric.loss(metric.value(moved)) - metric.loss(metric.value(whole))) / 1e-6)
    found = metric.centred(metric.contributions(whole), whole)
    assert found == pytest.approx(slopes, rel=0.03, abs=1e-6)  # a small class's are widened


def test_weighted_metrics_equal_scikit_learns():
    weights = np.random.default_rng(2).lognormal(size=N)
    two, number = said(TASKS[0], weights), said(TASKS[2], weights)
    labels, scores = (two.truth, two.predicted), (two.truth, two.scores[:, 1])
    expected = {
        "error": (metrics.zero_one_loss, labels),
        "f1": (metrics.f1_score, labels),
        "mcc": (metrics.matthews_corrcoef, labels),
        "precision": (metrics.precision_score, labels),
        "auc": (metrics.roc_auc_score, scores),
        "average_precision": (metrics.average_precision_score, scores),
        "brier": (metrics.brier_score_loss, scores),
        "log_loss": (metrics.log_loss, scores),
        "rmse": (metrics.root_mean_squared_error, (number.truth, number.predicted)),
        "mae": (metrics.mean_absolute_error, (number.truth, number.predicted)),
        "r2": (metrics.r2_score, (number.truth, number.predicted)),
    }
    for name, (theirs, arguments) in expected.items():
        ours = METRICS[name].value(two if METRICS[name].applies(two.task) else number)
        assert ours == pytest.approx(theirs(*arguments, sample_weight=weights)), name


def held_out(rng, n):
    truth = rng.integers(2, size=n)
    return truth + rng.normal(size=n), truth


@pytest.mark.parametrize("name", ["error", "balanced_error", "f1", "mcc", "cost"])
def test_a_cut_is_that_of_repeated_rows(name):
    values, truth = held_out(np.random.default_rng(0), N)
    rows, cut = np.repeat(np.arange(N), COUNTS), Threshold().tuned_cut
    expected = cut(TASKS[0], METRICS[name], values[rows], truth[rows])
    assert cut(TASKS[0], METRICS[name], values, truth, COUNTS / COUNTS.mean()) == expected


def test_a_least_sensitivity_holds_for_the_weighted_population():
    """The positives that are hard to find are the heavy ones."""
    rng, rule = np.random.default_rng(0), Threshold(min_sensitivity=0.8)

    def drawn(n):
        values, truth = held_out(rng, n)
        return values, truth, np.where(values < 0.5, 5.0, 1.0)

    cuts = [rule.tuned_cut(TASKS[0], METRICS["error"], *drawn(300)) for _ in range(200)]
    values, truth, weights = drawn(20_000)
    found = [np.average(values >= cut, weights=weights * truth) for cut in cuts]
    assert 0.8 <= np.mean(found) <= 0.85


def test_calibration_equals_scikit_learns():
    values, truth = held_out(np.random.default_rng(0), N)
    weights = COUNTS * (1 + 3.0 * truth)
    ours = fit_pair_sigmoids(values[:, None], truth, 2, weights)
    theirs = _sigmoid_calibration(values, truth, weights)
    assert (-ours.slope.item(), -ours.offset.item()) == pytest.approx(theirs, abs=1e-4)
