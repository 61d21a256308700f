import numpy as np
import pytest
from harness.results.metrics import score
from sklearn import metrics


@pytest.mark.parametrize("seed", range(5))
def test_metrics_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    truth = rng.choice(3, 80, p=[0.6, 0.3, 0.1])
    counts = rng.multinomial(8, [1 / 3] * 3, 80) + 2 * np.eye(3)[truth]  # with many ties
    scores, predictions = counts / 10, counts.argmax(axis=1)
    expected = {
        "error": 1 - metrics.accuracy_score(truth, predictions),
        "balanced_error": 1 - metrics.balanced_accuracy_score(truth, predictions),
        "macro_f1": metrics.f1_score(truth, predictions, average="macro"),
        "auc": metrics.roc_auc_score(truth, scores, multi_class="ovo"),
    }
    ours = {metric: score(metric, truth, predictions, scores) for metric in expected}
    assert ours == pytest.approx(expected)


def test_a_class_that_is_only_predicted_is_not_averaged_over():
    truth, predictions = np.array([0, 0, 1, 1]), np.array([0, 2, 1, 1])
    assert score("balanced_error", truth, predictions, np.eye(3)[predictions]) == 0.25
    assert score("macro_f1", truth, predictions, np.eye(3)[predictions]) == pytest.approx(5 / 6)
