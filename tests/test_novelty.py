"""`task=novelty`, from the folds to the commands."""

import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors
from sklearn.preprocessing import StandardScaler
from sklearn.svm import OneClassSVM

from harness import benchmark
from harness.analysis.comparison import comparisons
from harness.analysis.findings.across import panels
from harness.errors import InputError
from harness.report.page import render_report
from harness.results.record import ReadingOptions, StudyRecord
from harness.tuning.novelty_tuner import cut_above
from harness.wording.verdict import verdict
from tests.support import (
    cell,
    cells,
    compared,
    compute,
    first_fold,
    mlflow_runs,
    result,
    summary,
)

WINE = "dataset=wine dataset.normal=class_1"


@pytest.fixture
def machines():
    """200 rows are fine. Those that are hot lie far from them, and those that are worn do not."""
    rng = np.random.default_rng(0)
    state = rng.permutation(["fine"] * 200 + ["hot"] * 20 + ["worn"] * 20)
    frame = pd.DataFrame(rng.normal(size=(240, 2)).round(4), columns=["heat", "noise"])
    frame["heat"] += 8 * (state == "hot")
    return frame.assign(state=state)


def as_file(frame, folder, name="rows"):
    frame.to_csv(folder / f"{name}.csv", index=False)
    return f"dataset=file dataset.path={folder}/{name}.csv"


def labelled(frame, folder):
    return f"{as_file(frame, folder)} dataset.target=state dataset.normal=fine"


@pytest.mark.parametrize("design", ["", "cv.repeats=2", "cv.test_share=0.3", "cv.outer=loo"])
def test_novel_rows_are_in_every_test_fold_and_in_no_other(design):
    one = cell(f"{WINE} {design}")
    y = one.dataset.y
    for outer, inner in zip(one.splits.outer, one.splits.inner, strict=True):
        assert y[outer.test].sum() == y.sum() == 107
        assert sorted([*outer.train, *outer.test]) == list(range(178))
        assert {row for each in inner for row in (*each.train, *each.test)} == {*outer.train}


def test_novel_rows_change_no_model():
    one = cell(WINE)
    moved = replace(one.dataset, X=one.dataset.X + 50.0 * one.dataset.y[:, None])
    before, after = first_fold(one), first_fold(one, moved)
    is_normal = before.truth == 0
    assert before.cut == after.cut
    assert (before.decision_values[is_normal] == after.decision_values[is_normal]).all()


def test_a_group_stays_on_one_side(machines, tmp_path):
    unit = np.where(machines.state == "hot", 99, np.arange(240) % 20)
    one = cell(f"{labelled(machines.assign(unit=unit), tmp_path)} dataset.group=unit")
    for split in one.splits.outer:
        assert not {*unit[split.train]} & {*unit[split.test]}
    times_tested = np.bincount(np.concatenate([split.test for split in one.splits.outer]))
    assert (times_tested == np.where(unit == 99, 5, 1)).all()


def test_in_time_a_novel_row_is_tested_beside_its_neighbours(machines, tmp_path):
    one = cell(f"{labelled(machines.assign(step=range(240)), tmp_path)} dataset.time=step")
    tested = np.concatenate([split.test for split in one.splits.outer])
    assert tested.tolist() == list(range(tested[0], 240))
    assert all(split.train.max() < split.test.min() for split in one.splits.outer)
    assert one.splits.notes[-1].startswith(f"{one.dataset.y[: tested[0]].sum()} of the novel rows")


def test_a_test_file_may_hold_all_the_novel_rows(machines, tmp_path):
    as_file(machines[120:], tmp_path, "test")
    line = labelled(machines[:120].query("state == 'fine'"), tmp_path)
    found = result(f"{line} dataset.test_path={tmp_path}/test.csv")
    assert (found.folds[0].truth == (machines.state[120:] != "fine")).all()
    assert not any("Warning" in note for note in found.cell.dataset.notes)


@pytest.mark.parametrize("learner", ["kernel.gamma=0.05 nu=0.3 tol=1e-8", "learner=knn"])
def test_scores_and_cut_are_those_of_a_plain_loop(learner):
    one = cell(f"{WINE} {learner} min_specificity=0.9")
    X, y, aucs = one.dataset.X, one.dataset.y, []

    def scores(split):
        scaler = StandardScaler().fit(X[split.train])
        train, test = scaler.transform(X[split.train]), scaler.transform(X[split.test])
        if "knn" in learner:
            return NearestNeighbors(n_neighbors=5).fit(train).kneighbors(test)[0].mean(axis=1)
        svm = OneClassSVM(gamma=0.05, nu=0.3, tol=1e-8).fit(train)
        return np.log(svm.offset_ / svm.score_samples(test))

    (found,) = compute([one])
    for fold, outer, inner in zip(found.folds, one.splits.outer, one.splits.inner, strict=True):
        cut = np.quantile(np.concatenate([*map(scores, inner)]), 0.9, method="weibull")
        assert fold.decision_values[:, 1] == pytest.approx(scores(outer) - cut, abs=1e-5)
        assert (fold.predictions == (scores(outer) > cut)).all()
        aucs.append(roc_auc_score(y[outer.test], scores(outer)))
    numbers = summary(found)
    assert numbers["auc"] == pytest.approx(np.mean(aucs))
    assert numbers["false_alarm_rate"] == pytest.approx(1 - numbers["specificity"])
    assert not numbers.keys() & {"error", "precision", "f1", "optimism"}


@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_cut_keeps_its_share_of_new_rows(is_weighted):
    rng = np.random.default_rng(0)
    scores, weights = rng.random((2, 4000, 50))
    pairs = zip(scores, weights, strict=True)
    cuts = [cut_above(each, 0.9, own if is_weighted else None) for each, own in pairs]
    assert np.mean(cuts) == pytest.approx(0.9, abs=0.003)


def test_a_novel_row_counts_once_in_the_interval(machines, tmp_path):
    """With few novel rows, more folds test them more often and tell no more."""
    line = labelled(machines.query("state != 'hot'"), tmp_path)
    few, many = (summary(result(f"{line} cv.outer={folds}")) for folds in (2, 10))
    for name in ("auc", "sensitivity"):
        widths = [each[f"{name}_high"] - each[f"{name}_low"] for each in (few, many)]
        assert widths[1] > 0.8 * widths[0]  # counted anew in each fold, it would be 0.45


@pytest.mark.parametrize(
    "keys",
    [
        *("large=true", "tune_rows=30", "region_rows=30", "importance=true", "probabilities=true"),
        *("class_weight=balanced", "threshold=0.3", "min_sensitivity=0.9", "miss_cost=2"),
        *("dataset.positive=novel", "reduce=anova", "reduce=rfe", "encoding=target", "metric=f1"),
        *("kernel=auto", "kernel=linear", "kernel=poly", "kernel=sigmoid", "task=regression"),
        *("nu=[0.1,0.2]", "nu=1", "kernel.gamma=[1,2]", "scale=[rank,none]", "transform=spectra"),
    ],
)
def test_what_cannot_work_is_refused_by_name(keys):
    with pytest.raises(InputError, match=re.escape(keys.partition("=")[0])):
        cells(f"{WINE} {keys}")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{WINE} baselines=[logistic]", "logistic cannot detect novelty"),
        ("dataset=wine learner=isolation_forest", "isolation_forest is for task=novelty"),
        ("dataset=wine learner=one_class_svm", "one_class_svm is for task=novelty"),
        ("dataset=wine task=novelty", "Set dataset.normal to one of 'class_0'"),
        ("dataset=wine dataset.normal=class_3", "dataset.normal: .*class_3"),
        ("dataset=concrete task=novelty", "task=novelty does not fit"),
    ],
)
def test_messages(line, message):
    with pytest.raises(InputError, match=message):
        cells(line)


def test_a_label_of_one_class_points_to_the_task(machines, tmp_path):
    line = f"{as_file(machines.assign(state='fine'), tmp_path)} dataset.target=state"
    with pytest.raises(InputError, match="task=novelty"):
        cells(line)
    assert cell(f"{line} task=novelty").info.dataset.class_counts == [240, 0]


@pytest.mark.parametrize(
    "keys",
    [
        f"{WINE} reduce=pca reduce.k=5 scale=rank",
        f"{WINE} transform=snv kernel=laplace_l1 search=libsvm",
        f"{WINE} permutations=2 learning_curve=true",
        "dataset=promoters dataset.normal=+ kernel=spectrum kernel.k=4",
    ],
)
def test_other_keys_work(keys):
    found = result(f"{keys} cv.outer=2 cv.inner=2")
    assert summary(found)["auc"] > 0.7
    assert "With false alarms on" in verdict([compared([found])])[1]


def test_without_a_label_the_answer_is_false_alarms_and_unusual_rows(machines, tmp_path):
    rows = machines.query("state == 'fine'").drop(columns="state").reset_index(drop=True)
    rows.loc[41, "noise"], rows.loc[6, "heat"] = 30, -15
    (found,) = compute(cells(f"{as_file(rows, tmp_path)} task=novelty"))
    said = " ".join(verdict([compared([found])]))
    assert re.search(r"has a false-alarm rate of 0\.0[3-6]", said)
    assert "Detection could not be measured" in said
    assert "counted from 1, are 42, 7, " in said


def test_the_report_gives_the_share_found_of_each_class(machines, tmp_path):
    results = compute(cells(f"{labelled(machines, tmp_path)} baselines=[knn]"))
    page = re.sub(r"(<[^>]*>|\s)+", " ", render_report(StudyRecord(name="s"), results))
    worn = np.mean([f.predictions[machines.state[f.rows] == "worn"] for f in results[0].folds])
    assert f"hot 20 100% 100% worn 20 {worn:.0%}" in page
    assert "fitted on normal rows alone" in page


def test_no_svm_is_selected_and_no_classifier_is_pooled():
    small = "baselines=[knn] cv.outer=2 cv.inner=2"
    detectors = compute(cells(f"{WINE} kernel=laplace,rbf {small}"))
    assert [each.cell.settings["kernel"] for each in compared(detectors).svm.members] == ["rbf"]
    classifier = result(f"dataset=iris metric=auc learner=knn {small} baselines=[]")
    assert not panels(comparisons([*detectors, classifier], ReadingOptions()))


@pytest.mark.filterwarnings("ignore:.*count as normal")
def test_python(machines):
    X, lof = machines[["heat", "noise"]].to_numpy(), LocalOutlierFactor(novelty=True)
    keys = {"dataset__normal": "fine", "baselines": [], "estimators": {"lof": lof}}
    table = benchmark(X, machines.state, **keys).table()
    assert table.set_index("learner").auc.to_dict() == pytest.approx(
        {"one_class_svm": 0.75, "lof": 0.75}, abs=0.07
    )
    (rate,) = benchmark(X, task="novelty").table().false_alarm_rate
    assert rate == pytest.approx(0.05, abs=0.02)


def test_commands(harness, workspace, machines, tmp_path):
    line, model, rows = labelled(machines, tmp_path), tmp_path / "model", tmp_path / "rows.csv"
    assert harness(f"describe {line} --format json").json()["task"] == "novelty"
    fitted = harness(f"fit {line} baselines=[knn] --model {model}")
    assert "on the 200 normal rows" in fitted.out
    assert all("false_alarm_rate" in run.data.metrics for run in mlflow_runs(workspace)[1])

    said = pd.read_csv(io.StringIO(harness(f"predict {model} {rows} --scores").out))
    assert list(said) == ["prediction", "score_novel"]
    assert (said.prediction == np.where(said.score_novel > 0, "novel", "normal")).all()
    assert (said.prediction[machines.state == "hot"] == "novel").all()

    scores = harness(f"evaluate {model} {rows} --format json").json()
    is_novel = machines.state != "fine"
    assert scores["auc"] == pytest.approx(roc_auc_score(is_novel, said.score_novel))
    assert scores["sensitivity"] == pytest.approx((said.score_novel[is_novel] > 0).mean())

    about = harness(f"explain {line} --format json").json()
    table = pd.read_csv(about["rows"])
    assert table.score_novel.to_numpy() == pytest.approx(said.score_novel.to_numpy())
    assert table.alpha[~is_novel].sum() == pytest.approx(0.1 * 200)


def test_the_cut_holds_on_a_lattice(tmp_path):
    """All rows are about equally far from their neighbours, so scores must share one scale."""
    grid = pd.MultiIndex.from_product([list("abcd")] * 3 + [list("abc")] * 3).to_frame()
    grid.sample(1200, random_state=0).add_prefix("x").to_csv(tmp_path / "t.csv", index=False)
    found = result(f"dataset=file dataset.path={tmp_path}/t.csv task=novelty")
    assert summary(found)["false_alarm_rate"] < 0.07


def test_test_rows_off_the_lattice_do_not_move_the_cut(tmp_path):
    rng, cuts = np.random.default_rng(0), []
    rows = pd.DataFrame(rng.integers(0, 12, (300, 4))).add_prefix("x")
    rows[:200].to_csv(tmp_path / "train.csv", index=False)
    for jitter in (0, 0.1):
        (rows[200:] + rng.normal(0, jitter, (100, 4))).to_csv(tmp_path / "test.csv", index=False)
        files = f"dataset.path={tmp_path}/train.csv dataset.test_path={tmp_path}/test.csv"
        cuts.append(result(f"dataset=file {files} task=novelty").folds[0].cut)
    assert cuts[0] == cuts[1] is not None


@pytest.mark.parametrize("memory", [0, 0.95])
def test_a_log_without_labels_is_tested_forward_if_its_rows_run_in_streaks(memory, tmp_path):
    rng = np.random.default_rng(0)
    load = lfilter([1], [1, -memory], rng.normal(size=300))
    log = pd.DataFrame(load[:, None] + rng.normal(0, 0.3, (300, 3)), columns=["a", "b", "c"])
    log = log.assign(id=range(300), stamp=pd.date_range("2025-03-01", periods=300, freq="h"))
    log.to_csv(tmp_path / "log.csv", index=False)
    data = cell(f"dataset=file dataset.path={tmp_path}/log.csv task=novelty").dataset
    assert (data.time is not None) == ("the rows run in streaks" in data.tested_on) == bool(memory)
