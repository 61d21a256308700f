"""The model that a Cell's tuning gives on all rows, and its probabilities."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from tests.models.made import trained
from tests.support import dataset, from_arrays

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def test_it_is_grid_searchs_refitted_winner():
    model, cell = trained("dataset=glass C=[1,10,100] kernel.gamma=[0.03,0.3]")
    X, y = cell.dataset.X, np.array(cell.dataset.classes)[cell.dataset.y]
    grid = {"svc__C": [1, 10, 100], "svc__gamma": [0.03, 0.3]}
    search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid, cv=FOLDS).fit(X, y)
    assert model.pipeline.model.params == {k[5:]: v for k, v in search.best_params_.items()}
    new = X + np.random.default_rng(0).normal(size=X.shape) * X.std(axis=0) / 2
    assert model.predict(new).tolist() == search.predict(new).tolist()


def test_probabilities_come_from_held_out_scores():
    sonar = dataset("sonar")
    model, _ = trained("C=4 kernel.gamma=0.03", sonar, probabilities=True)
    svm = make_pipeline(StandardScaler(), SVC(C=4, gamma=0.03))
    held_out = cross_val_predict(svm, sonar.X, sonar.y, cv=FOLDS, method="decision_function")
    sigmoid = make_pipeline(StandardScaler(), LogisticRegression(C=2))  # −f and f share the ridge
    sigmoid.fit(held_out[:, None], sonar.y)
    expected = sigmoid.predict_proba(svm.fit(sonar.X, sonar.y).decision_function(sonar.X)[:, None])
    np.testing.assert_allclose(model.predict_proba(sonar.X), expected, atol=2e-3)


@pytest.mark.parametrize("multiclass", ["ovo", "ova"])
def test_probabilities_are_near_the_true_posterior_and_change_no_prediction(multiclass):
    rng = np.random.default_rng(0)
    centres, shares = np.array([[0, 0], [2, 0], [1, 2]]), [0.6, 0.3, 0.1]
    y = rng.choice(3, 4000, p=shares)
    X = centres[y] + rng.normal(size=(4000, 2))
    posterior = shares * np.exp(-((X[:, None] - centres) ** 2).sum(axis=2) / 2)
    posterior /= posterior.sum(axis=1, keepdims=True)

    line, data = f"kernel=linear C=1 multiclass={multiclass}", from_arrays(X[:600], y[:600])
    model, _ = trained(line, data, probabilities=True)
    found = model.predict_proba(X[600:])
    assert abs(found - posterior[600:]).mean() < 0.03
    assert log_loss(y[600:], found) < log_loss(y[600:], posterior[600:]) + 0.02
    assert model.predict(X).tolist() == trained(line, data)[0].predict(X).tolist()
