"""Thresholds, costs, class weights and probabilities, against scikit-learn and brute force."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from harness import benchmark
from harness.evaluation.inspections.probabilities import Probabilities
from harness.running.final_fit import tune, tuning_folds
from harness.running.pools.pool import ThreadPool
from harness.scoring.metrics import METRICS
from harness.scoring.prediction import Prediction
from harness.scoring.task import Classification
from harness.scoring.threshold import Threshold
from harness.wording.cautions import MAJORITY, cautions
from tests.running.checks import saved
from tests.support import (
    cell,
    cells,
    compared,
    compute,
    from_arrays,
    mean_score,
    mlflow_runs,
    result,
    untimed,
)

SHUFFLED = StratifiedKFold(5, shuffle=True, random_state=0)
FIXED = "C=1 kernel.gamma=0.2"


def rare(n_rows, seed=0, distance=1.0, share=0.25):
    rng = np.random.default_rng(seed)
    y = (rng.random(n_rows) < share).astype(int)
    return rng.normal(size=(n_rows, 3)) + distance * y[:, None], y


def scaled(model):
    return make_pipeline(StandardScaler(), model)


X, Y = rare(200)
DATA = from_arrays(X, Y)


@pytest.mark.parametrize("positive", ["ill", "well"])
def test_each_metric_is_scikit_learns_on_the_exported_rows(positive):
    keys = {
        "dataset__positive": positive,
        "miss_cost": 4,
        "threshold": "tuned",
        "probabilities": True,
    }
    study = benchmark(X, np.where(Y, "ill", "well"), C=1, gamma=0.2, cp=0.01, **keys)
    table = study.table().set_index("cell_id")
    assert (set(table["positive"]), set(table["metric"])) == ({positive}, {"cost"})
    for cell_id, rows in study.table("prediction").groupby("cell_id"):
        folds = []
        for _, fold in rows.groupby("fold"):
            truth, said = fold["truth"] == positive, fold["prediction"] == positive
            folds.append(
                {
                    "cost": np.mean(4 * (truth & ~said) + (~truth & said)),
                    "auc": metrics.roc_auc_score(truth, fold["score"]),
                    "average_precision": metrics.average_precision_score(truth, fold["score"]),
                    "brier": metrics.brier_score_loss(truth, fold["probability"]),
                    "log_loss": metrics.log_loss(truth, fold["probability"]),
                }
            )
        ours = table.loc[cell_id]
        truth, said = rows["truth"] == positive, rows["prediction"] == positive
        summed = {
            "sensitivity": metrics.recall_score(truth, said),
            "specificity": metrics.recall_score(~truth, ~said),
            "precision": metrics.precision_score(truth, said, zero_division=0),
            "npv": metrics.precision_score(~truth, ~said, zero_division=0),
            "f1": metrics.f1_score(truth, said),
            "mcc": metrics.matthews_corrcoef(truth, said),
        }
        for name, value in (dict(pd.DataFrame(folds).mean()) | summed).items():
            assert ours[name] == pytest.approx(value), name
            assert ours[f"{name}_low"] <= ours[name] <= ours[f"{name}_high"] > ours[f"{name}_low"]


def test_probabilities_of_three_classes_are_scored_as_in_scikit_learn():
    study = benchmark("iris", C=[0.1, 1], gamma=0.2, metric="log_loss", baselines=[])
    folds = [
        (fold["truth"], fold.filter(like="probability_").to_numpy())
        for _, fold in study.table("prediction").groupby("fold")
    ]
    for name, score in (("brier", metrics.brier_score_loss), ("log_loss", metrics.log_loss)):
        assert study.table()[name][0] == pytest.approx(np.mean([score(*each) for each in folds]))
    assert study.table()["log_loss"][0] < 0.2


def test_a_rows_contribution_to_average_precision_is_the_derivative_by_its_weight():
    values, metric = X[:60, 0].round(1), METRICS["average_precision"]
    prediction = Prediction(Classification(2), Y[:60], Y[:60], np.column_stack([-values, values]))
    slopes = [
        (
            metrics.average_precision_score(Y[:60], values, sample_weight=1 + step)
            - metric.value(prediction)
        )
        / 1e-6
        for step in 1e-6 * np.eye(60)
    ]
    assert -metric.contributions(prediction) == pytest.approx(slopes, abs=1e-6)


@pytest.mark.parametrize("name", ["error", "balanced_error", "f1", "mcc", "cost"])
@pytest.mark.parametrize("least", [{}, {"min_sensitivity": 0.9}, {"min_specificity": 0.95}])
@pytest.mark.parametrize("positive", [0, 1])
def test_a_tuned_cut_is_the_best_of_all(name, least, positive):
    task, metric, values = Classification(2, positive, 3.0), METRICS[name], X[:, 0].round(1)

    def loss(cut):
        prediction = Prediction(task, Y, (values >= cut).astype(int))
        sizes = {"min_sensitivity": sum(positive == Y), "min_specificity": sum(positive != Y)}
        reaches = all(
            METRICS[key[4:]].value(prediction) * sizes[key] / (sizes[key] + 1) >= level
            for key, level in least.items()
        )
        return metric.loss(metric.value(prediction)) if reaches else np.inf

    ours = Threshold(**least).tuned_cut(task, metric, values, Y)
    assert loss(ours) == pytest.approx(min(map(loss, [*values, np.inf])))


@pytest.mark.parametrize("search", ["path", "libsvm"])
def test_the_cut_comes_from_the_training_rows_out_of_fold_values(search):
    one = cell(f"{FIXED} min_sensitivity=0.9 tol=1e-8 search={search}", DATA)
    for split, fold in zip(one.splits.outer, compute([one])[0].folds, strict=True):
        svm, x, y = scaled(SVC(gamma=0.2, tol=1e-8)), X[split.train], Y[split.train]
        values = cross_val_predict(svm, x, y, cv=SHUFFLED, method="decision_function")
        allowed = [cut for cut in values if sum(values[y == 1] >= cut) >= 0.9 * (y.sum() + 1)]
        assert np.mean(values[y == 1] >= fold.cut) >= 0.9
        fewest = min(np.mean((values >= cut) != y) for cut in allowed)
        assert np.mean((values >= fold.cut) != y) == pytest.approx(fewest)
        tested = svm.fit(x, y).decision_function(X[split.test])
        assert (fold.predictions == (tested >= fold.cut)).all()


def test_test_rows_have_no_say_in_the_cut_or_the_calibration():
    one = cell(f"{FIXED} threshold=tuned metric=brier", DATA)
    flipped = DATA.y.copy()
    flipped[one.splits.outer[0].test] ^= 1
    before, after = (
        compute([c])[0].folds[0] for c in (one, replace(one, dataset=replace(DATA, y=flipped)))
    )
    assert (before.cut, before.probabilities.tolist()) == (after.cut, after.probabilities.tolist())


def test_probabilities_are_scikit_learns_and_change_no_prediction():
    plain = cell(f"{FIXED} class_weight=balanced tol=1e-8", DATA)
    (bare,), (found,) = compute([plain]), compute([replace(plain, inspections=(Probabilities(),))])
    for split, fold, other in zip(plain.splits.outer, found.folds, bare.folds, strict=True):
        svm = scaled(SVC(gamma=0.2, class_weight="balanced", tol=1e-8))
        oracle = CalibratedClassifierCV(svm, cv=SHUFFLED, ensemble=False)
        oracle.fit(X[split.train], Y[split.train])
        assert fold.probabilities == pytest.approx(oracle.predict_proba(X[split.test]), abs=1e-4)
        assert untimed(fold) | {"probabilities": None, "flip": None} == untimed(other)
        assert (fold.predictions == (fold.probabilities[:, 1] >= fold.flip)).all()
        assert fold.flip < 0.4


@pytest.mark.parametrize("learner", ["c_svm", "tree", "knn"])
@pytest.mark.parametrize("positive", [0, 1])
def test_a_threshold_at_a_probability_is_where_the_label_flips(learner, positive):
    keys = {"threshold": 0.3, "dataset__positive": positive, "baselines": [], "cv__inner": 3}
    rows = benchmark(X, Y, learner=learner, **keys).table("prediction")
    assert ((rows["prediction"] == str(positive)) == (rows["probability"] >= 0.3)).all()
    assert rows["prediction"].nunique() == 2


@pytest.mark.parametrize(
    ("keys", "oracle"),
    [
        (FIXED, SVC(gamma=0.2)),
        ("learner=logistic learner.grid.C=1", LogisticRegression()),
        (
            "learner=tree cp=0 min_leaf=20",
            DecisionTreeClassifier(min_samples_leaf=20, min_samples_split=59, random_state=0),
        ),
    ],
)
def test_a_weight_for_each_class_reaches_every_learner(keys, oracle):
    one = cell(f"{keys} class_weight={{1:5}}", DATA)
    oracle = scaled(oracle.set_params(class_weight={0: 1, 1: 5}))
    ours = np.empty(len(Y))
    for fold in compute([one])[0].folds:
        ours[fold.rows] = fold.predictions
    assert (ours == cross_val_predict(oracle, X, Y, cv=SHUFFLED)).all()


@pytest.mark.parametrize("multiclass", ["ovo", "ova"])
def test_both_searches_weigh_more_classes_alike(multiclass):
    line = (
        f"dataset=glass C=[1,8] kernel.gamma=0.1 class_weight={{3:6,2:0.5}} multiclass={multiclass}"
    )
    path, plain = (result(f"{line} search={search}") for search in ("path", "libsvm"))
    for ours, theirs in zip(path.folds, plain.folds, strict=True):
        assert np.mean(ours.inner.scores, 1) == pytest.approx(
            np.mean(theirs.inner.scores, 1), abs=0.007
        )
    assert mean_score(path) != mean_score(result(line.replace("{3:6,2:0.5}", "null")))


def test_defaults_that_are_spelt_out_make_no_new_cell():
    def ids(keys):
        return [each.info.id for each in cells(f"dataset=sonar {keys}")]

    assert ids("dataset.positive=R miss_cost=1 class_weight={M:1} probabilities=true") == ids("")
    assert ids("class_weight={R:2}") == ids("class_weight={R:2.0,M:1}")
    others = [
        "",
        "dataset.positive=M",
        "miss_cost=2 metric=error",
        "threshold=0.5",
        "min_specificity=0.5",
    ]
    assert len({each for keys in others for each in ids(keys)}) == 2 * len(others)


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ("dataset=sonar metric=sensitivity", "min_sensitivity=0.9"),
        ("dataset=sonar threshold=30", "between 0 and 1"),
        ("dataset=sonar threshold=0.3 min_sensitivity=0.9", "Remove threshold"),
        ("dataset=sonar min_sensitivity=0.9 min_specificity=0.9", "only one of"),
        ("dataset=sonar min_sensitivity=90", "min_sensitivity=90 is not allowed"),
        ("dataset=sonar dataset.positive=mine", "Choose from: M, R"),
        ("dataset=sonar class_weight={M:-1}", "above 0"),
        ("dataset=sonar class_weight={X:2}", "Choose from: M, R"),
        ("dataset=sonar class_weight={M:2} learner=nu_svm", "cannot take class_weight"),
        ("dataset=iris threshold=tuned", "threshold is for two classes"),
        ("dataset=iris metric=f1", "metric=f1 is for two classes"),
        ("explain dataset=sonar threshold=tuned", "Remove threshold"),
    ],
)
def test_what_cannot_work_is_refused_by_name(keys, says, harness, workspace):
    finished = harness(keys)
    assert (finished.code, workspace.exists()) == (2, False)
    assert says in finished.err


@pytest.mark.slow
@pytest.mark.usefixtures("figures")
def test_probabilities_add_to_a_finished_cell_its_run_and_its_report(harness, workspace):
    line = "dataset=sonar C=1 kernel.gamma=0.02 cp=0.01 min_leaf=3 cv.outer=3"
    assert "sensitivity" not in harness(line).out
    before = {key: [f.search_seconds for f in each.folds] for key, each in saved(workspace).items()}
    said = harness(line, "probabilities=true", "dataset.positive=R").out
    assert "For 'R', the SVM has a sensitivity of" in said
    assert "It says 'R' from a probability of 0." in said
    assert {k: [f.search_seconds for f in r.folds] for k, r in saved(workspace).items()} == before
    runs = mlflow_runs(workspace)[1]
    assert [run.data.params["dataset.positive"] for run in runs] == ["R", "R"]
    assert all({"brier_low", "sensitivity_high"} < run.data.metrics.keys() for run in runs)
    figures = {path.stem for path in workspace.glob("reports/default/figures/*")}
    assert {"sonar-roc", "sonar-calibration"} < figures


def test_on_noise_a_tuned_threshold_gains_nothing():
    keys = "C=[1,8] kernel.gamma=0.3 threshold=tuned metric=balanced_error cv.outer=3 cv.inner=3"
    found = [result(keys, from_arrays(*rare(120, seed, distance=0))) for seed in range(30)]
    assert np.mean([mean_score(each, "balanced_error") for each in found]) == pytest.approx(
        0.5, abs=0.025
    )
    assert np.mean([fold.inner_score for each in found for fold in each.folds]) < 0.45


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["error", "auc"])
def test_the_sensitivity_that_was_asked_for_holds_on_fresh_rows(metric):
    fresh, nested, pool = [], [], ThreadPool(1)
    new_X, new_y = rare(20_000, seed=1000)
    for seed in range(100):
        keys = f"C=[0.03,1,32] kernel.gamma=[0.002,0.03,0.5] min_sensitivity=0.9 metric={metric}"
        one = cell(keys, from_arrays(*rare(300, seed)))
        nested.append(mean_score(compute([one])[0], "sensitivity"))
        model = tune(one.tuner, one.dataset, tuning_folds(one.dataset, 5, 0), pool).pipeline
        fresh.append(model.decide(new_X[new_y == 1]).predicted.mean())
    pool.close()
    assert np.mean(fresh) == pytest.approx(0.9, abs=0.02)
    assert np.mean(nested) == pytest.approx(np.mean(fresh), abs=0.015)


def test_a_rule_with_a_level_is_not_held_against_the_majority_class():
    keys = "dataset=gaussians dataset.distance=0.5 kernel=linear C=1 min_sensitivity=0.95"
    found = result(f"{keys} metric=specificity")
    assert MAJORITY not in [caution.kind for caution in cautions(compared([found]))]
    assert mean_score(found, "specificity") < 0.5
