"""`encoding=target`."""

from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import TargetEncoder

from harness.analysis.findings.recommendation import recommendation
from harness.evaluation.splits import all_rows
from harness.explaining.tube import explain_tube
from harness.preprocessing.effects import Effects
from harness.preprocessing.step import Preprocessor
from harness.running.pools.pool import ThreadPool
from harness.tuning.sampled.tuner import lay_out_regions
from tests.models.test_stored_form import assert_survives
from tests.support import cell, cells, compared, compute

SMALL = "C=4 kernel.gamma=0.03 epsilon=0.1 cp=0.01 min_leaf=5 cv.outer=2 cv.inner=2"


def effects(n_levels):
    return Effects({0: n_levels}, Preprocessor([]), seed=0)


def towns(n_levels=100, n_rows=800):
    rng = np.random.default_rng(0)
    town, frame = rng.integers(n_levels, size=n_rows), pd.DataFrame(rng.normal(size=(n_rows, 8)))
    amount = rng.normal(size=n_levels)[town] + rng.normal(0, 0.3, n_rows)
    return frame.add_prefix("x").assign(town=[f"t{k}" for k in town], amount=amount)


@pytest.fixture
def keys_for(tmp_path):
    def keys(frame):
        frame.to_csv(tmp_path / "towns.csv", index=False)
        return f"dataset=file dataset.path={tmp_path / 'towns.csv'} dataset.target=amount {SMALL}"

    return keys


def test_effects_are_scikit_learns_with_the_smoothing_that_the_variances_give():
    rng = np.random.default_rng(0)
    X = np.repeat(np.arange(40.0), 5)[:, None]
    by_level = rng.normal(size=(40, 1)) + rng.normal(0, 2, (40, 5))
    within = by_level.var(axis=1, ddof=1).mean()
    between = by_level.mean(axis=1).var(ddof=1) - within / 5
    y, step, new = by_level.ravel(), effects(40), np.array([[0], [7], [-1], [np.nan]])
    assert step.fit_transform(X, y).std() == pytest.approx(1)
    theirs = TargetEncoder(smooth=within / between).fit(X, y).transform(new) - y.mean()
    ours = step.transform(new)
    np.testing.assert_allclose(ours / ours[0], theirs / theirs[0], atol=1e-12)
    uneven = X[3:], y[3:]  # the first level's two rows are shrunk further than the others' five
    step.fit_transform(*uneven)
    raw = np.array([y[3:5].mean(), by_level[7].mean()]) - y[3:].mean()
    assert np.diff(step.transform(new)[:2, 0] / raw) > 0


def test_a_rows_own_label_is_not_in_its_features():
    rng = np.random.default_rng(0)
    X, step = np.repeat(np.arange(500.0), 2)[:, None], effects(500)
    y = rng.normal(size=500).repeat(2) + rng.normal(size=1000)
    features = step.fit_transform(X, y)[:, 0]
    twin = y.reshape(-1, 2)[:, ::-1].ravel()
    assert np.corrcoef(features[features != 0], twin[features != 0])[0, 1] == pytest.approx(1)


def test_a_column_that_tells_nothing_becomes_zeros():
    for X in (np.arange(30.0), np.zeros(30), np.arange(30.0) // 3):
        step = effects(30)
        assert not step.fit_transform(X[:, None], np.arange(30) % 3).any()
        assert not step.transform(X[:, None]).any()


def test_weights_weigh_the_means():
    X, y = np.repeat(np.arange(30.0), 4)[:, None], np.tile([1.0, 1, -1, -1], 30)
    weights, step = 1 + 0.9 * y * np.where(X[:, 0] < 15, 1, -1), effects(30)
    step.fit_weighted(X, y, weights)
    np.testing.assert_array_equal(step.transform(X)[:, 0] > 0, X[:, 0] < 15)


def test_it_is_tuned_from_100_categories_on_and_wins(keys_for):
    def encoding(n_levels, more=""):
        return cell(f"{keys_for(towns(n_levels))} {more}").info.settings.get("encoding")

    assert (encoding(50), encoding(20, "encoding=target")) == ("one_hot", None)
    group = compared(compute(cells(keys_for(towns()))))
    assert [each.cell.settings["encoding"] for each in group.results] == [["one_hot", "target"]] * 2
    assert "encoding=target" in recommendation(group).keys


def test_regions_and_the_tube_keep_the_out_of_fold_effects(keys_for):
    keys = f"{keys_for(towns(n_rows=300))} encoding=target"
    one, params = cell(f"{keys} region_rows=80"), {}
    split = all_rows(one.dataset)
    layout = lay_out_regions(one.tuner, one.dataset, split, params)[0]
    region, whole = layout.regions[0], one.tuner.prepare(one.dataset, split, params)[1]
    own = region.training(one.dataset.X, layout.preprocessor)
    np.testing.assert_array_equal(own.X, whole.X[region.rows])
    with closing(ThreadPool(1)) as pool:
        tube = explain_tube(*cells(keys), pool)
    misses = abs(tube.y - tube.fitted)[tube.roles["edge"]]
    np.testing.assert_allclose(misses, tube.epsilon, atol=2e-3)
    assert tube.tree_rules[0].startswith("effect of town")


def test_it_is_saved_with_three_classes_and_beside_words(keys_for, tmp_path):
    frame = towns(30, 150)
    frame["amount"] = pd.qcut(frame["amount"], 3, labels=["low", "mid", "high"])
    frame = frame.assign(remark=["cold day", "warm day"] * 75)
    frame.loc[::9, "town"] = None
    keys = f"{keys_for(frame)} encoding=target"
    assert_survives(f"{keys} dataset.drop=remark", frame, tmp_path)
    (found,) = compute([cell(f"{keys} dataset.text=remark importance=true")])
    importance = found.folds[0].importance
    assert importance.columns[importance.losses.argmax()] == "town"
