"""A user's Pipeline scores in `benchmark` as it does in scikit-learn."""

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import VotingRegressor
from sklearn.impute import KNNImputer
from sklearn.linear_model import Lasso
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.tree import DecisionTreeRegressor

from harness import benchmark

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 4)) * [1, 3, 10, 30] + 50
Y = X @ [9, 3, 1, 0.3] + RNG.normal(size=60)
GAPS = np.where(RNG.random(X.shape) < 0.1, np.nan, X)


@pytest.mark.filterwarnings("ignore:.*regression")
@pytest.mark.parametrize(
    ("estimator", "rows"),
    [
        (make_pipeline(Normalizer(), PLSRegression(2)), X),
        (make_pipeline(Normalizer(), DecisionTreeRegressor(max_depth=2, random_state=0)), X),
        (make_pipeline(StandardScaler(), Lasso(1.0)), X),
        (VotingRegressor([("only", make_pipeline(Normalizer(), PLSRegression(2)))]), X),
        (make_pipeline(KNNImputer(), PLSRegression(2)), GAPS),
    ],
)
def test_it_gets_the_columns_and_the_target_as_they_are(estimator, rows):
    study = benchmark(
        rows, Y, learner="majority", baselines=[], estimators={"own": estimator}, cv=KFold(3)
    )
    scores = cross_val_score(estimator, rows, Y, cv=KFold(3), scoring="neg_root_mean_squared_error")
    assert study.table().set_index("learner")["rmse"]["own"] == pytest.approx(-scores.mean())
