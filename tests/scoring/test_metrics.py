"""Metrics against scikit-learn."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from harness.scoring.metrics import METRICS
from harness.scoring.prediction import Prediction
from harness.scoring.task import Classification
from tests.support import cell, compute, dataset, fold_scores, from_arrays, mean_score, result


@pytest.mark.parametrize("seed", range(5))
def test_metrics_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    truth = rng.choice(3, 80, p=[0.6, 0.3, 0.1])
    counts = rng.multinomial(8, [1 / 3] * 3, 80) + 2 * np.eye(3)[truth]  # with many ties
    scores, predicted = counts / 10, counts.argmax(axis=1)
    expected = {
        "error": 1 - metrics.accuracy_score(truth, predicted),
        "balanced_error": 1 - metrics.balanced_accuracy_score(truth, predicted),
        "macro_f1": metrics.f1_score(truth, predicted, average="macro"),
        "auc": metrics.roc_auc_score(truth, scores, multi_class="ovo"),
        "mcc": metrics.matthews_corrcoef(truth, predicted),
    }
    prediction = Prediction(Classification(3), truth, predicted, scores)
    assert {name: METRICS[name].value(prediction) for name in expected} == pytest.approx(expected)


def test_a_class_that_is_only_predicted_is_not_averaged_over():
    prediction = Prediction(Classification(3), np.array([0, 0, 1, 1]), np.array([0, 2, 1, 1]))
    assert METRICS["balanced_error"].value(prediction) == 0.25
    assert METRICS["macro_f1"].value(prediction) == pytest.approx(5 / 6)


def one_class_a_group(labels=(0, 0, 0, 0, 1, 1)):
    y = np.repeat(labels, 10)
    X = y[:, None] + np.random.default_rng(0).normal(size=(60, 2))
    return replace(from_arrays(X, y), groups=np.arange(60) // 10)


def test_where_folds_lack_a_class_a_constant_answer_has_a_balanced_error_of_a_half():
    found = result("learner=majority metric=balanced_error cv.outer=6", one_class_a_group())
    assert mean_score(found, "balanced_error") == 0.5
    assert {fold.inner_score for fold in found.folds} == {0.5}


@pytest.mark.parametrize("search", ["path", "libsvm"])
def test_folds_that_lack_a_class_are_pooled_in_both_loops(search):
    data = one_class_a_group((0, 0, 0, 1, 1, 1))
    only = cell(f"kernel=linear C=1 metric=macro_f1 cv.outer=6 search={search}", data)
    (found,), svc = compute([only]), make_pipeline(StandardScaler(), SVC(kernel="linear"))

    def pooled_f1(splits):
        said = [svc.fit(data.X[s.train], data.y[s.train]).predict(data.X[s.test]) for s in splits]
        truth = np.concatenate([data.y[s.test] for s in splits])
        return metrics.f1_score(truth, np.concatenate(said), average="macro")

    assert mean_score(found, "macro_f1") == pytest.approx(pooled_f1(only.splits.outer))
    inner = [pooled_f1(splits) for splits in only.splits.inner]
    assert [fold.inner_score for fold in found.folds] == pytest.approx(inner)


def test_the_auc_of_one_vs_one_ranks_each_pair_by_its_own_duel():
    only = cell("dataset=glass kernel=linear C=1 search=libsvm")
    X, y, expected = only.dataset.X, only.dataset.y, []
    svc = make_pipeline(StandardScaler(), SVC(kernel="linear", decision_function_shape="ovo"))
    for split in only.splits.outer:
        duels = svc.fit(X[split.train], y[split.train]).decision_function(X[split.test])
        truth, areas = y[split.test], []
        for k, pair in enumerate(combinations(range(6), 2)):
            rows = np.isin(truth, pair)
            areas.append(metrics.roc_auc_score(truth[rows] == pair[0], duels[rows, k]))
        expected.append(np.mean(areas))
    assert fold_scores(compute([only])[0], "auc") == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("multiclass", ["ovo", "ovo_sum", "ova"])
def test_the_linear_svm_ranks_iris_well(multiclass):
    found = result(f"dataset=iris kernel=linear multiclass={multiclass} metric=auc")
    assert mean_score(found, "auc") > 0.98


def test_leave_one_out_is_scikit_learns():
    data = dataset("wine").sample(24, 0)
    svc = make_pipeline(StandardScaler(), SVC(gamma=0.5))
    folds = [(np.delete(np.arange(24), k), [k]) for k in range(24)]
    predicted = cross_val_predict(svc, data.X, data.y, cv=folds)
    for outer in ("loo", 24):
        found = result(f"C=1 kernel.gamma=0.5 cv.outer={outer}", data)
        assert mean_score(found) == pytest.approx(np.mean(predicted != data.y))
        recall = metrics.balanced_accuracy_score(data.y, predicted)
        assert mean_score(found, "balanced_error") == pytest.approx(1 - recall)
