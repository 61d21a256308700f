"""`target_scale`: learning a number's logarithm."""

from contextlib import closing

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVR

from harness import TunedSVR
from harness.analysis.findings.recommendation import recommendation
from harness.analysis.naming import suffixes
from harness.errors import InputError
from harness.explaining.tube import explain_tube
from harness.models.stored_form import TRUSTED_TYPES
from harness.report.methods import methods
from harness.report.tube import write_tube
from harness.running.pools.pool import ThreadPool
from tests.models.made import trained
from tests.support import cell, cells, compared, compute, first_fold

RNG = np.random.default_rng(0)
X = RNG.normal(size=(90, 2))
Y = np.exp(5 + X[:, 0] + X[:, 1] / 2 + RNG.normal(0, 0.1, len(X)))
SMALL = "kernel=linear C=[1,4] epsilon=0.1 cp=0.01 min_leaf=5 cv.outer=2 cv.inner=2"


@pytest.fixture
def keys_for(tmp_path):
    def keys(y):
        pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": y}).to_csv(tmp_path / "y.csv", index=False)
        return f"dataset=file dataset.path={tmp_path / 'y.csv'} dataset.target=y {SMALL}"

    return keys


def test_a_fold_predicts_as_scikit_learn_does_on_the_logarithm(keys_for):
    one = cell(f"{keys_for(Y)} kernel=rbf C=4 kernel.gamma=0.1 tol=1e-7 target_scale=log")
    split = one.splits.outer[0]
    theirs = TransformedTargetRegressor(
        make_pipeline(StandardScaler(), SVR(C=4, gamma=0.1, tol=1e-7)),
        transformer=make_pipeline(FunctionTransformer(np.log, np.exp), StandardScaler()),
    ).fit(X[split.train], Y[split.train])
    fold = first_fold(one)
    np.testing.assert_allclose(fold.truth, Y[split.test])
    np.testing.assert_allclose(fold.predictions, theirs.predict(X[split.test]), rtol=1e-4)


def test_only_a_skewed_positive_target_has_it_tuned_by_default(keys_for):
    def scales(y, more=""):
        found = cells(f"{keys_for(y)} baselines=[tree,ridge,majority] {more}")
        return [each.info.settings.get("target_scale") for each in found]

    assert scales(Y) == [["linear", "log"]] * 3 + [None]
    for found in (scales(Y, "target_scale=linear"), scales(np.log(Y)), scales(Y - 100)):
        assert found == ["linear"] * 3 + [None]
    assert "target_scale" not in TunedSVR(C=1, gamma=1, epsilon=0.1).fit(X, Y).best_params_


@pytest.mark.parametrize("more", ["", "tune_rows=30 region_rows=25"])
def test_the_logarithm_wins_and_is_recommended(keys_for, more):
    group = compared(compute(cells(f"{keys_for(Y)} {more}")))
    assert "target_scale=log" in recommendation(group).keys
    assert "the target's logarithm" in methods([group])


def test_a_saved_model_predicts_in_the_targets_units_and_cannot_explode(keys_for):
    model = skops.io.loads(skops.io.dumps(trained(keys_for(Y))[0]), trusted=TRUSTED_TYPES)
    np.testing.assert_allclose(model.predict(X), Y, rtol=0.4)
    assert model.predict([[1e4, 0]])[0] == pytest.approx(Y.max() * np.exp(np.log(Y).std()))


def test_the_tube_lies_around_the_logarithm(keys_for, tmp_path):
    with closing(ThreadPool(1)) as pool:
        tube = explain_tube(*cells(f"{keys_for(Y)} target_scale=log"), pool)
    misses = abs(np.log(tube.y / tube.fitted))
    np.testing.assert_allclose(misses[tube.roles["edge"]], tube.epsilon, atol=2e-3)
    assert "geometric mean" in write_tube(tube, tmp_path)[0].read_text()


def test_what_has_no_logarithm_is_refused(keys_for):
    with pytest.raises(InputError, match="target_scale=log needs a target above 0"):
        cell(f"{keys_for(Y - 100)} target_scale=[linear,log]")
    with pytest.raises(InputError, match="target_scale=log is for a number"):
        cell("target_scale=log")


def test_a_learner_keeps_one_name_across_skewed_and_other_data(keys_for):
    infos = [cell(keys_for(y)).info for y in (Y, np.log(Y))]
    assert len(set(suffixes(infos).values())) == 1
