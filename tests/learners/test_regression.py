"""Regression, against scikit-learn, R and brute force."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR, NuSVR
from sklearn.utils.estimator_checks import check_estimator

from harness import TunedSVR, benchmark
from harness.data.files.source import File
from harness.errors import InputError
from harness.learners.tree import prune
from tests.models.pages import blocks
from tests.support import (
    cell,
    cells,
    fitted,
    fold_scores,
    inner_table,
    mean_score,
    mlflow_runs,
    result,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*is a measurement")

SHUFFLED = KFold(5, shuffle=True, random_state=0)
RNG = np.random.default_rng(0)
X = RNG.uniform(-2, 2, (200, 3))
Y = 50 + 10 * np.sin(2 * X[:, 0]) + 3 * X[:, 1] + RNG.normal(size=200)
FRAME = pd.DataFrame(X, columns=["wave", "slope", "noise"]).assign(price=Y)
FIXED = {"C": 8, "gamma": 0.5, "epsilon": 0.1, "cp": 0.01, "min_leaf": 5}
KEYS = "C=8 kernel.gamma=0.5 epsilon=0.1 cp=0.01 min_leaf=5 cv.inner=2"


def standardised(model):
    steps = make_pipeline(StandardScaler(), model)
    return TransformedTargetRegressor(steps, transformer=StandardScaler())


@pytest.fixture
def saved(tmp_path):
    def save(frame, name="prices.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return str(tmp_path / name)

    return save


@pytest.mark.slow
def test_the_manuals_ten_lines_reproduce_a_cell():
    names = {}
    exec(blocks("regression.md", "python")[0], names)
    found = result("dataset=diabetes C=[0.5,8] kernel.gamma=[0.01,0.1] epsilon=[0.4,0.1]")
    assert fold_scores(found, "rmse") == pytest.approx(-names["scores"], rel=1e-3)


def test_concrete_has_scikit_learns_rmse():
    found = result("dataset=concrete C=32 kernel.gamma=0.125 epsilon=0.1 cv.inner=2")
    assert mean_score(found, "rmse") == pytest.approx(5.824, abs=0.002)


@pytest.mark.parametrize(
    ("keys", "oracle"),
    [
        ({"epsilon": 0.1}, SVR(C=8, gamma=0.5, tol=1e-7)),
        ({"learner": "nu_svm", "nu": 0.3}, NuSVR(C=8, gamma=0.5, nu=0.3, tol=1e-7)),
        ({"epsilon": 0.1, "search": "libsvm"}, SVR(C=8, gamma=0.5, tol=1e-7)),
        ({"epsilon": 0.1, "compute__memory": "1MB"}, SVR(C=8, gamma=0.5, tol=1e-7)),
    ],
)
def test_predictions_and_metrics_are_scikit_learns(keys, oracle):
    study = benchmark(X, Y, C=8, gamma=0.5, tol=1e-7, baselines=[], cv__inner=2, **keys)
    rows = study.table("prediction")
    expected = cross_val_predict(standardised(oracle), X, Y, cv=SHUFFLED)
    assert rows.sort_values("row")["prediction"].tolist() == pytest.approx(expected, abs=2e-3)
    for name, score in {
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
    }.items():
        folds = [score(fold["truth"], fold["prediction"]) for _, fold in rows.groupby("fold")]
        low, mean, high = study.table().loc[0, [f"{name}_low", name, f"{name}_high"]]
        assert low < mean == pytest.approx(np.mean(folds))
        assert mean < high


@pytest.mark.parametrize("learner", ["c_svm", "nu_svm"])
@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly", "laplace", "sigmoid"])
def test_the_path_search_scores_as_libsvm_does(learner, kernel):
    keys = "C=[0.1,1,8] kernel.gamma=[0.02,0.2] kernel.degree=2 kernel.coef0=1 cv.inner=3"
    one = cell(f"dataset=auto-mpg dataset.max_rows=150 learner={learner} kernel={kernel} {keys}")
    ours, plain = (np.mean(inner_table(one, each).scores, axis=1) for each in ("path", "libsvm"))
    assert ours == pytest.approx(plain, rel=0.005)


def test_the_tree_is_the_best_subtree_for_its_cp():
    model, training = fitted("dataset=sinc learner=tree cp=0 min_leaf=7")
    subtrees = [prune(model.grown, {"cp": cp}) for cp in (0.3, 0.1, 0.02, 0.005, 0.001, 0)]
    squares = np.array(
        [np.sum((t.decide(training.X).predicted - training.y) ** 2) for t in subtrees]
    )
    leaves = np.array([each.size()["n_leaves"] for each in subtrees])
    assert len(set(leaves)) > 4
    for k, tree in enumerate(subtrees):
        costs = squares + tree.params["cp"] * np.sum(training.y**2) * leaves
        assert costs[k] == pytest.approx(costs.min())


def test_every_baseline_has_its_counterpart():
    names = ["logistic", "knn", "forest", "boosting", "majority"]
    study = benchmark(X, Y, baselines=names, cv__outer=2, cv__inner=2, C=8, gamma=0.5, epsilon=0.1)
    rmse, folds = study.table().set_index("learner")["rmse"], KFold(2, shuffle=True, random_state=0)
    grid = {"regressor__ridge__alpha": [1000, 100, 10, 1, 0.1, 0.01]}
    scoring = "neg_root_mean_squared_error"
    ridge = GridSearchCV(standardised(Ridge()), grid, cv=folds, scoring=scoring)
    assert rmse["ridge"] == pytest.approx(
        -cross_val_score(ridge, X, Y, cv=folds, scoring=scoring).mean()
    )
    assert rmse.idxmax() == "majority"
    assert rmse["majority"] == pytest.approx(Y.std(), rel=0.03)


@pytest.mark.parametrize(("factor", "shift"), [(1e12, 0), (1e-12, 0), (1, 1e12)])
def test_the_targets_units_change_nothing_but_the_units(factor, shift):
    keys = FIXED | {"C": [0.03, 8], "cv__inner": 2}
    usual, other = (benchmark(X, y, **keys) for y in (Y, Y * factor + shift))
    for level, columns in {"cell": ["rmse", "mae_low"], "comparison": ["difference_high"]}.items():
        expected = usual.table(level)[columns].to_numpy()
        assert other.table(level)[columns].to_numpy() / factor == pytest.approx(expected, rel=1e-3)
    assert "the SVM beats it" in other.verdict()
    assert "RMSE of 0.000" not in other.verdict()


@pytest.mark.parametrize(
    ("prices", "keys", "expected"),
    [
        (Y.round(2), {}, Y.round(2)),
        ([f"${x * 100:,.0f}" for x in Y], {}, (Y * 100).round()),
        (["NA", "", *Y[2:].round(2)], {}, Y[2:].round(2)),
        ([-999, *Y[1:].round(2)], {"missing": -999}, Y[1:].round(2)),
        (np.arange(200) % 6, {"task": "regression"}, np.arange(200) % 6),
    ],
)
def test_a_numeric_target_is_read_as_numbers(saved, prices, keys, expected):
    (dataset,) = File(path=saved(FRAME.assign(price=prices)), target="price", **keys).load()
    assert (dataset.classes, dataset.y.tolist()) == ((), pytest.approx(list(expected)))


@pytest.mark.parametrize(
    ("prices", "says"),
    [
        (np.full(200, 2.5), "2.5 in every row"),
        (["cheap", *Y[1:]], "'cheap' in row 1"),
        (["a", "b"] * 100, "needs numbers"),
        ([1e200, *Y[1:]], "must span"),
    ],
)
def test_a_target_that_cannot_be_predicted_is_refused(saved, prices, says):
    with pytest.raises(InputError, match=says):
        File(path=saved(FRAME.assign(price=prices)), target="price", task="regression").load()


def test_a_skewed_target_gets_a_warning(saved):
    frame = FRAME.assign(price=np.exp(Y / 4))
    notes = " ".join(File(path=saved(frame), target="price").load()[0].notes)
    assert "strongly skewed" in notes


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ("dataset=sinc learner=hard_svm", "hard_svm cannot predict a number"),
        ("dataset=sinc threshold=tuned", "threshold is for classes"),
        ("dataset=sinc class_weight=balanced", "class_weight is for classes"),
        ("dataset=sinc probabilities=true", "probabilities is for classes"),
        ("dataset=sinc metric=error", "Use rmse, mae, r2"),
        ("dataset=iris metric=rmse", "not for classification"),
        ("dataset=iris task=regression", "does not fit 'iris'"),
    ],
)
def test_keys_of_the_other_task_are_refused_by_name(keys, says, harness):
    finished = harness(keys)
    assert (finished.code, says in finished.err) == (2, True), finished.err


def test_keys_that_do_not_apply_make_no_other_cell():
    assert len(cells("dataset=sinc multiclass=ovo,ova solver=dual,auto kernel=linear")) == 2
    assert len(cells("dataset=iris epsilon=0.1,0.2")) == 2


@pytest.mark.parametrize(
    "keys",
    [
        {"groups": np.arange(200) // 8},
        {"dataset__time": "noise", "cv__gap": 1},
        {"cv__test_share": 0.3, "interval": "corrected_t"},
        {"reduce": "anova", "reduce__k": 2, "metric": "r2", "interval": "corrected_t"},
        {"dataset__text": "note", "metric": "mae"},
    ],
    ids=lambda keys: next(iter(keys)),
)
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.slow
def test_it_works_with_the_other_designs(keys, tmp_path):
    frame = (
        FRAME.assign(note=[f"lot {k % 7}x sold" for k in range(200)])
        if "dataset__text" in keys
        else FRAME
    )
    more = {"importance": True, "learning_curve": True, "permutations": 19, "cv__inner": 2}
    study = benchmark(frame, target="price", **FIXED, **more, **keys, baselines=[])
    assert study.table()["p_chance"][0] == 0.05
    assert study.table("feature")["feature"][0] == "wave"
    assert len(study.table("size")) > 2
    assert "Predictions" in study.report(tmp_path / "report.html").read_text()


def test_leaving_one_out_pools_the_rmse():
    study = benchmark(X[:25], Y[:25], cv__outer="loo", cv__inner=2, **FIXED)
    rows = study.table("prediction").groupby("cell_id", sort=False)
    expected = [metrics.root_mean_squared_error(own["truth"], own["prediction"]) for _, own in rows]
    assert study.table()["rmse"].tolist() == pytest.approx(expected)


@pytest.mark.slow
def test_a_mixed_study_answers_each_task_by_itself(harness, workspace, tmp_path):
    line = f"dataset=sinc,auto-mpg,iris kernel=linear,rbf {KEYS} cv.outer=3 -m"
    assert "Over sinc and auto-mpg, the selected SVM has a mean relative RMSE" in harness(line).out
    answer = (workspace / "reports/default/report.html").read_text().partition("<table")[0]
    assert ("Over sinc and auto-mpg" in answer, "On iris" in answer) == (True, True)
    rows = harness("results --level comparison --format json").json()
    assert [row["metric"] for row in rows] == ["rmse", "rmse", "error"]
    assert sum("rmse_low" in run.data.metrics for run in mlflow_runs(workspace)[1]) == 6
    reference = f"--reference {tmp_path}/gate.json"
    assert harness(f"check dataset=sinc {KEYS} --update {reference}").code == 0
    assert "worse" in harness(f"check dataset=sinc {KEYS} epsilon=1 {reference}").out


def test_from_a_file_to_an_evaluated_model_with_intervals(harness, saved, tmp_path):
    train, test, model = saved(FRAME[:120]), saved(FRAME[120:], "test.csv"), tmp_path / "model"
    made = harness(
        f"fit dataset=file dataset.path={train} dataset.target=price {KEYS} --model {model}"
    )
    assert "puts its RMSE at" in made.out
    assert harness(f"predict {model} {test} --interval 0.8 --out {tmp_path}/said.csv").code == 0
    said = pd.read_csv(tmp_path / "said.csv")
    expected = standardised(SVR(C=8, gamma=0.5)).fit(X[:120], Y[:120]).predict(X[120:])
    assert said["prediction"].tolist() == pytest.approx(expected, abs=0.03)
    assert np.mean((said["prediction_low"] < Y[120:]) & (said["prediction_high"] > Y[120:])) > 0.7
    found = harness(f"evaluate {model} {test} --format json").json()
    assert found["rmse"] == pytest.approx(
        metrics.root_mean_squared_error(Y[120:], said["prediction"])
    )
    assert found["nested_r2"] > 0.8
    assert harness(f"predict {model} {test} --probabilities").code == 2


@pytest.mark.parametrize("keys", ["epsilon=0.3", "learner=nu_svm nu=0.4"])
def test_explain_sorts_the_rows_by_the_tube(keys, harness):
    about = harness(f"explain dataset=sinc C=8 kernel.gamma=4 {keys} --format json").json()
    rows = pd.read_csv(about["rows"])
    misses = (rows["y"] - rows["f"]).abs().groupby(rows["role"])
    assert misses.max()["inside"] <= about["epsilon"] + 1e-3
    assert misses.min()["outside"] >= about["epsilon"] - 1e-3
    assert misses.mean()["edge"] == pytest.approx(about["epsilon"], abs=1e-3)
    assert about["n_support"] == (rows["beta"] != 0).sum()


def test_explain_names_the_trees_setting_by_its_keys(harness):
    about = harness("explain dataset=sinc C=8 kernel.gamma=4 --format json").json()
    page = Path(about["page"]).read_text(encoding="utf-8")
    assert re.search(r"same folds with cp=[\d.]+ min_leaf=\d+\.", page)


@pytest.mark.parametrize("scoring", ["r2", "neg_mean_absolute_error"])
def test_tuned_svr_equals_grid_search(scoring):
    grid = {"C": [0.5, 8], "epsilon": [0.4, 0.1], "gamma": [0.1, 1]}
    ours = TunedSVR(**grid, scoring=scoring).fit(X, Y)
    theirs = {f"regressor__svr__{key}": values for key, values in grid.items()}
    theirs = GridSearchCV(standardised(SVR()), theirs, cv=SHUFFLED, scoring=scoring).fit(X, Y)
    means = [each.cv_results_["mean_test_score"] for each in (ours, theirs)]
    assert means[0] == pytest.approx(means[1], rel=2e-3)
    assert ours.predict(X) == pytest.approx(theirs.predict(X), abs=0.03)
    line = TunedSVR("linear", C=1, epsilon=0.1).fit(X, Y)
    assert StandardScaler().fit_transform(X) @ line.coef_[0] + line.intercept_ == pytest.approx(
        line.predict(X)
    )


def test_tuned_svr_passes_scikit_learns_estimator_checks():
    assert len(check_estimator(TunedSVR(C=[1, 8], gamma=0.1, epsilon=0.1, cv=2), on_skip=None)) > 40
