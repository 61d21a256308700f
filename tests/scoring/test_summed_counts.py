"""Ratios of counts agree with the confusion matrix, however unlike the folds are."""

import numpy as np
import pytest
from sklearn import metrics

from harness.analysis.statistics.intervals import difference, score_interval
from harness.results.record import ReadingOptions
from harness.scoring.metrics import METRICS
from tests.analysis.made import card, made_folds

RNG = np.random.default_rng(0)
TRUTH = (RNG.random(200) < np.linspace(0.2, 0.7, 200)).astype(int)
CALLED = TRUTH ^ (RNG.random(200) < 0.1) | (np.arange(200) < 40)  # one fold calls every row
ORACLES = {
    "precision": metrics.precision_score,
    "npv": lambda *pair: metrics.precision_score(*pair, pos_label=0),
    "sensitivity": metrics.recall_score,
    "specificity": lambda *pair: metrics.recall_score(*pair, pos_label=0),
    "f1": metrics.f1_score,
    "macro_f1": lambda *pair: metrics.f1_score(*pair, average="macro"),
    "mcc": metrics.matthews_corrcoef,
    "balanced_error": lambda *pair: 1 - metrics.balanced_accuracy_score(*pair),
}


@pytest.mark.parametrize("method", ["calibrated", "corrected_t"])
@pytest.mark.parametrize("name", ORACLES)
def test_a_ratio_comes_from_the_summed_counts(name, method):
    ours, perfect = card(made_folds(TRUTH, CALLED)), card(made_folds(TRUTH, TRUTH))
    metric, options = METRICS[name], ReadingOptions(interval=method)
    expected = ORACLES[name](TRUTH, CALLED)
    assert score_interval(ours, metric, options).mean == pytest.approx(expected)
    assert difference(ours, perfect, metric, options).mean == pytest.approx(expected - metric.best)
    assert ours.per_fold(metric)[1] == pytest.approx(ORACLES[name](TRUTH[40:80], CALLED[40:80]))
