"""Importances, kept columns and learning curves, on planted effects and against scikit-learn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.inspection import permutation_importance
from sklearn.model_selection import GridSearchCV, StratifiedKFold, learning_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from harness import benchmark
from harness.data.resampling import Resampling
from harness.evaluation.inspections.importance import Importances, shuffles
from harness.evaluation.inspections.learning_curve import LearningCurve
from harness.scoring.metrics import METRICS
from harness.scoring.prediction import Prediction
from tests.running.checks import saved
from tests.support import candidates, cell, compute, from_arrays, mlflow_runs

SHUFFLED = StratifiedKFold(5, shuffle=True, random_state=0)
RNG = np.random.default_rng(0)
X = RNG.normal(size=(400, 5))
Y = (X[:, 0] + 2 * X[:, 1] * X[:, 2] > 0).astype(int)
PLANTED = pd.DataFrame(X, columns=["main", "left", "right", "noise", "static"])
FIXED = {"C": 10, "gamma": 0.1, "cp": 0.005, "min_leaf": 5}


def test_planted_columns_matter_and_noise_does_not():
    frame = PLANTED.assign(colour=RNG.choice(["red", "green", "blue"], 400))
    study = benchmark(frame, Y, importance=True, **FIXED)
    for _, rows in study.table("feature").groupby("cell_id"):
        assert set(rows["feature"]) == set(frame)
        assert set(rows["feature"][rows["importance_low"] > 0]) == {"main", "left", "right"}
    assert "Shuffling a column hurts the AUC of the SVM most for" in study.verdict()
    assert "correlated" not in study.verdict()
    twin = PLANTED.assign(copy=X[:, 0] + RNG.normal(0, 0.1, 400))
    assert "the order is unreliable" in benchmark(twin, Y, importance=True, **FIXED).verdict()


def test_a_cut_far_from_the_middle_hides_no_column():
    y = (X[:, :4].sum(axis=1) + np.random.default_rng(1).logistic(size=400) > 2).astype(int)
    keys = {"kernel": "linear", "C": 1, "importance": True, "baselines": []}
    at_a_cut = benchmark(PLANTED, y, min_sensitivity=0.9, **keys).table("feature")
    assert set(at_a_cut["feature"][at_a_cut["importance_low"] > 0]) == set(PLANTED.columns[:4])
    assert set(at_a_cut["importance_metric"]) == {"auc"}
    ranked = benchmark(PLANTED, y, metric="auc", threshold="none", **keys).table("feature")
    assert at_a_cut["importance"].tolist() == pytest.approx(ranked["importance"].tolist())


def test_importance_is_scikit_learns():
    rows = benchmark(PLANTED, Y, importance=True, baselines=[], C=10, gamma=0.1).table("feature")
    svm, expected = make_pipeline(StandardScaler(), SVC(C=10, gamma=0.1)), []
    for train, test in SHUFFLED.split(X, Y):
        svm.fit(X[train], Y[train])
        found = permutation_importance(svm, X[test], Y[test], scoring="roc_auc", random_state=0)
        expected.append(found.importances_mean)
    ours = rows.set_index("feature")["importance"][PLANTED.columns]
    assert ours.tolist() == pytest.approx(np.mean(expected, axis=0), abs=0.02)


@pytest.mark.parametrize(
    "keys",
    [
        *(f"kernel={name}" for name in ("linear", "rbf", "poly", "laplace_l1", "laplace")),
        "multiclass=ova_prob",
        "reduce=anova reduce.k=55",
        "reduce=pca",
        "learner=tree",
    ],
)
def test_the_shortcuts_for_wide_data_equal_predicting_again(keys):
    y = np.arange(60) % 3
    frame = pd.DataFrame(RNG.normal(size=(60, 60)) + 0.4 * y[:, None])
    data = from_arrays(frame.assign(kind=np.where(RNG.random(60) < 0.3 * y, "a", "b")), y)
    one = cell(
        f"{keys} C=1 kernel.gamma=0.02 cp=0 min_leaf=3 metric=auc cv.outer=2 cv.inner=2", data
    )
    fold, split = (
        compute([replace(one, inspections=(Importances(),))])[0].folds[0],
        one.splits.outer[0],
    )
    model = one.tuner.fit(data, split, candidates(one)[fold.chosen])

    def auc(column, order):
        rows = data.X[split.test]
        rows[:, column] = rows[order, column]
        said = Prediction.of(one.spec.task, y[split.test], model.decide(rows), "scores")
        return METRICS["auc"].value(said)

    orders = shuffles(0, 0, 0, 30, 61)
    columns = [*range(0, 61, 6), int(fold.importance.losses.argmax())]
    expected = [auc(0, np.arange(30)) - np.mean([auc(k, each) for each in orders]) for k in columns]
    assert fold.importance.losses[columns] == pytest.approx(expected, abs=1e-9)
    assert expected[-1] > 0


def test_a_linear_models_weights_and_the_columns_that_anova_kept():
    y = (X[:, 0] - X[:, 3] > 0.3).astype(int)
    keys = {"kernel": "linear", "C": 1, "reduce": "anova", "reduce__k": 3, "baselines": []}
    study = benchmark(PLANTED, y, importance=True, tol=1e-9, **keys)
    rows, kept, weights = study.table("feature").set_index("feature"), [], []
    for train, _ in SHUFFLED.split(X, y):
        steps = make_pipeline(StandardScaler(), SelectKBest(k=3), SVC(kernel="linear", tol=1e-9))
        kept.append(steps.fit(X[train], y[train])[1].get_support())
        weights.append(steps[1].inverse_transform(steps[2].coef_)[0])
    assert rows["selected_share"][PLANTED.columns].tolist() == pytest.approx(np.mean(kept, axis=0))
    assert rows["weight"][["main", "noise"]].tolist() == pytest.approx(
        np.mean(weights, axis=0)[[0, 3]], abs=1e-5
    )
    assert (
        f"kept 3 columns each, but {np.any(kept, axis=0).sum()} different ones" in study.verdict()
    )


def test_the_learning_curve_is_scikit_learns_on_the_same_rows():
    one = cell("C=[0.3,30] kernel.gamma=0.1 search=libsvm", from_arrays(X, Y))
    (found,) = compute([replace(one, inspections=(LearningCurve(5),))])
    search = GridSearchCV(
        make_pipeline(StandardScaler(), SVC(gamma=0.1)), {"svc__C": [0.3, 30]}, cv=SHUFFLED
    )
    for split, fold in zip(one.splits.outer[:2], found.folds, strict=False):
        order, _ = Resampling.of(one.dataset, 0).within(split).growing_order()
        assert [each.n_train for each in fold.smaller] == [40, 80, 160, 240]
        for fit in fold.smaller:
            rows = np.sort(split.train[order[: fit.n_train]])
            right = learning_curve(search, X, Y, train_sizes=[1.0], cv=[(rows, split.test)])[2]
            assert np.mean(fit.predictions == fold.truth) == right.item()


@pytest.mark.slow
def test_a_curve_is_called_rising_or_flat():
    keys = {"C": 10, "gamma": 0.06, "dataset__max_rows": 1000, "cv__inner": 2, "baselines": []}
    rising = benchmark("letter", learning_curve=True, **keys)
    assert "still improving" in rising.verdict()
    sizes = rising.table("size")
    assert sizes["n_train"].tolist() == [100, 200, 400, 600, 800]
    assert sizes["score"].iloc[-1] == rising.table()["error"][0]
    assert "curve is flat" in benchmark("blobs", learning_curve=True, **FIXED).verdict()


def test_smaller_samples_take_whole_groups_or_the_latest_times():
    groups = np.arange(60) % 12
    order, ends = Resampling(Y[:60], groups, 0).growing_order()
    assert [len(set(groups[order[:end]])) * 5 for end in ends] == ends.tolist()
    order, ends = Resampling(Y[:60], None, 0, groups.astype(float)).growing_order()
    assert set(groups[order[: ends[1]]]) == {10, 11}


@pytest.mark.slow
@pytest.mark.usefixtures("figures")
def test_they_add_to_a_finished_cell_its_run_its_report_and_its_gate(harness, workspace, tmp_path):
    line = "dataset=wine C=[1,4] kernel.gamma=0.1 cp=0.01 min_leaf=3 cv.outer=3 cv.inner=2"
    harness(line)
    before = {key: [f.search_seconds for f in each.folds] for key, each in saved(workspace).items()}
    line += " importance=true learning_curve=true"
    assert harness(line).code == 0
    assert {k: [f.search_seconds for f in r.folds] for k, r in saved(workspace).items()} == before
    runs = mlflow_runs(workspace)[1]
    assert [{"importance_proline", "curve_error"} < run.data.metrics.keys() for run in runs] == [
        True
    ] * 2
    figures = {path.stem for path in workspace.glob("reports/default/figures/*")}
    assert {"wine-importance", "wine-learning"} < figures
    assert "proline" in harness("results --level feature").out
    assert harness(f"check {line} --update --reference", tmp_path / "gate.json").code == 0
    assert "importance of proline" in (tmp_path / "gate.json").read_text()


@pytest.mark.parametrize(
    "keys", ["dataset=promoters kernel=spectrum", "cv.outer=loo", "dataset=zoo metric=auc"]
)
def test_importance_is_refused_where_it_cannot_work(keys, harness):
    finished = harness(f"{keys} importance=true")
    assert (finished.code, "importance=true cannot work" in finished.err) == (2, True)
