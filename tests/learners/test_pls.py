"""`learner=pls` against scikit-learn."""

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression

from harness.errors import InputError
from tests.support import cell, fitted, result


def test_a_number_is_predicted_as_by_scikit_learn():
    model, training = fitted("dataset=diabetes learner=pls learner.grid.components=3")
    expected = PLSRegression(3).fit(training.X, training.y).predict(training.X)
    np.testing.assert_allclose(model.decide(training.X).predicted, expected, atol=1e-9)


@pytest.mark.parametrize("name", ["wine", "sonar"])
def test_the_class_with_the_largest_indicator_wins(name):
    model, training = fitted(f"dataset={name} learner=pls learner.grid.components=2")
    indicators = np.eye(len(training.classes))[training.y]
    expected = PLSRegression(2, scale=False).fit(training.X, indicators).predict(training.X)
    decision = model.decide(training.X)
    np.testing.assert_array_equal(decision.predicted, expected.argmax(axis=1))
    np.testing.assert_allclose(np.diff(decision.scores), np.diff(expected), atol=1e-9)


def test_more_components_than_the_rank_give_least_squares():
    model, training = fitted("dataset=auto-mpg learner=pls learner.grid.components=50")
    expected = LinearRegression().fit(training.X, training.y).predict(training.X)
    np.testing.assert_allclose(model.decide(training.X).predicted, expected, atol=1e-6)


def test_its_weights_are_reported():
    found = result("dataset=sonar learner=pls importance=true cv.outer=2 cv.inner=2 tune_rows=60")
    assert [len(own) for own in found.folds[0].importance.weights.values()] == [60]


@pytest.mark.parametrize(
    ("keys", "message"),
    [("dataset=austen", "pls centres every"), ("learner.grid.components=0", "at least 1")],
)
def test_what_it_cannot_do_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        cell(f"learner=pls {keys}")
