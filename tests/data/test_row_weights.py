"""`dataset.weight`, ARFF's weights and `sample_weight`, from the file to the scores."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from harness import benchmark
from harness.analysis.findings.learning import learning_curve
from harness.analysis.statistics.scorecard import Scorecard
from harness.data.files.source import File
from harness.errors import InputError
from harness.evaluation.inspections.importance import shuffles
from harness.results.record import ReadingOptions
from harness.scoring.metrics import METRICS
from tests.support import cell, fold_scores, result

QUICK = "C=1 kernel.gamma=0.5 cv.outer=3 cv.inner=2"


def survey(n=120):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, n)).round(3)
    label = np.where(a + rng.normal(size=n) > 0, "yes", "no")
    return pd.DataFrame({"a": a, "b": b, "label": label, "w": rng.integers(1, 9, n) * 100.0})


@pytest.fixture
def keys(tmp_path):
    def written(frame):
        frame.to_csv(tmp_path / "t.csv", index=False)
        return f"dataset=file dataset.path={tmp_path / 't.csv'} dataset.weight=w"

    return written


def test_the_column_is_no_feature_and_is_rescaled(keys):
    frame = survey()
    data = cell(keys(frame)).dataset
    assert ([column.name for column in data.columns], data.target) == (["a", "b"], "label")
    assert data.row_weights == pytest.approx(frame.w / frame.w.mean())
    assert "weighted by 'w', rescaled to a mean of 1" in data.notes[-1]
    sample = cell(f"{keys(frame)} dataset.max_rows=50").dataset
    assert sample.row_weights == pytest.approx(frame.w[sample.rows] / frame.w[sample.rows].mean())


def test_the_hash_covers_weights_unless_they_are_equal(keys):
    frame = survey()
    plain = cell(keys(frame).replace("weight=w", "drop=w")).dataset.hash
    equal, first, second = (
        cell(keys(frame.assign(w=w))).dataset.hash for w in (7, frame.w, frame.w + 1)
    )
    assert equal == plain
    assert len({plain, first, second}) == 3
    assert cell("dataset=iris").dataset.hash == "f4f0920370742288adfc3f9e2caaa863"


def test_bad_weights_are_named_by_their_rows(keys):
    frame = survey().astype({"w": object})
    frame.loc[[1, 4, 6, 8], "w"] = [-2, None, "heavy", "inf"]
    with pytest.raises(InputError) as error:
        cell(keys(frame))
    for cell_text in ("'-2' in row 2 (line 3)", "'' in row 5", "'heavy' in row 7", "in row 9"):
        assert cell_text in str(error.value)


def test_rows_without_weight_or_label_are_left_out(keys):
    frame = survey()
    frame.loc[0, "w"], frame.loc[3, ["w", "label"]] = 0, np.nan
    data = cell(keys(frame)).dataset
    assert data.rows[:3].tolist() == [1, 2, 4]
    assert "Left out 1 row of weight 0." in data.notes
    with pytest.raises(InputError, match="has the weight 0"):
        cell(keys(frame.assign(w=0)))


@pytest.mark.parametrize("row", ["{x},{label}", "{{0 {x}, 1 {label}}}"])
def test_an_arff_files_weights_are_used(tmp_path, monkeypatch, row):
    monkeypatch.setattr("harness.data.files.formats.weka.chunk_rows", lambda _: 7)
    ends = {9: ", {3} % heavy", 10: " {0}", 15: ",{ .5 }\n\n% between"}
    rows = [row.format(x=k % 7 / 4, label="ab"[k % 2]) + ends.get(k, "") for k in range(24)]
    path = tmp_path / "t.arff"
    head = "@relation r\n@attribute x real\n@attribute class {a,b}\n@data\n"
    path.write_text(head + "\n".join(rows))
    (data,) = File(path=str(path)).load()
    expected = np.array([{9: 3, 15: 0.5}.get(k, 1) for k in range(24) if k != 10])
    assert data.row_weights == pytest.approx(expected / expected.mean())
    (plain,) = File(path=str(path), weight="none").load()
    assert (len(plain), plain.row_weights) == (24, None)
    path.write_text(path.read_text().replace("{3}", "{-3}"))
    with pytest.raises(InputError, match=r"'-3.0' in row 10"):
        File(path=str(path)).load()


def test_the_nested_scores_are_scikit_learns(keys):
    frame, line = survey(), f"{keys(survey())} {QUICK} tol=1e-6"
    X, y, w = frame[["a", "b"]].to_numpy(), frame.label.to_numpy(), frame.w.to_numpy()
    expected = []
    for split in cell(line).splits.outer:
        train, test = split.train, split.test
        model = make_pipeline(StandardScaler(), SVC(gamma=0.5, tol=1e-6))
        model.fit(X[train], y[train], svc__sample_weight=w[train] / w[train].mean())
        values = model.decision_function(X[test])
        expected.append(metrics.roc_auc_score(y[test], values, sample_weight=w[test]))
    assert fold_scores(result(line), "auc") == pytest.approx(expected)


def test_importances_and_smaller_fits_are_scored_with_the_weights(keys):
    frame, line = survey(), f"{keys(survey())} {QUICK} tol=1e-6"
    X, y, w = frame[["a", "b"]].to_numpy(), frame.label.to_numpy(), frame.w.to_numpy()
    found = result(f"{line} importance=true learning_curve=true")
    split = cell(line).splits.outer[0]
    train, test = split.train, split.test
    model = make_pipeline(StandardScaler(), SVC(gamma=0.5, tol=1e-6))
    model.fit(X[train], y[train], svc__sample_weight=w[train] / w[train].mean())

    def auc(order):
        values = model.decision_function(np.column_stack([X[test[order], 0], X[test, 1]]))
        return metrics.roc_auc_score(y[test], values, sample_weight=w[test])

    shuffled = np.mean([auc(order) for order in shuffles(0, 0, 0, len(test), 2)])
    assert found.folds[0].importance.losses[0] == pytest.approx(auc(slice(None)) - shuffled)
    curve = learning_curve(found.folds, Scorecard.of(found), METRICS["error"], ReadingOptions())
    errors = [
        np.average(fold.smaller[-1].predictions != fold.truth, weights=w[fold.rows])
        for fold in found.folds
    ]
    assert curve[-2].score.mean == pytest.approx(np.mean(errors))


def test_a_test_rows_weight_does_not_reach_the_model(keys):
    one = cell(f"{keys(survey())} {QUICK}")
    split, weights = one.splits.outer[0], one.dataset.row_weights.copy()
    weights[split.test] *= 50
    first, second = (
        one.tuner.fit(data, split, {"C": 1, "gamma": 0.5}).decide(data.X).scores
        for data in (one.dataset, replace(one.dataset, row_weights=weights))
    )
    assert first.tolist() == second.tolist()


def test_a_class_that_the_weights_make_rare_is_the_one_to_find(keys):
    frame = survey()
    commoner = frame.label.mode()[0]
    one = cell(keys(frame.assign(w=np.where(frame.label == commoner, 1, 30))))
    assert one.spec.metric.name == "balanced_error"
    assert one.dataset.classes[one.spec.task.positive] == commoner
    assert "of the weight" in one.goal_notes[0]


@pytest.mark.filterwarnings("ignore:.*rows are weighted")
def test_benchmark_takes_an_array_or_a_column_and_refuses_what_would_ignore_it():
    frame, quick = survey(), {"C": 1, "gamma": 0.5, "cv__outer": 2, "cv__inner": 2, "baselines": []}
    X, y = frame[["a", "b"]], frame.label
    studies = [
        benchmark(X, y, sample_weight=frame.w.tolist(), **quick),
        benchmark(frame, target="label", sample_weight="w", **quick),
        benchmark(frame, target="label", sample_weight=frame.w, **quick),
        benchmark(X, y, **quick),
    ]
    *weighted, plain = (study.table().error.item() for study in studies)
    assert len(set(weighted)) == 1
    assert plain not in weighted
    selecting = make_pipeline(SelectKBest(k=1), LogisticRegression())
    with pytest.raises(InputError, match="mine cannot take the row weights"):
        benchmark(X, y, sample_weight=frame.w, estimators={"mine": selecting})
    with pytest.raises(InputError, match="sample_weight must have one value for each"):
        benchmark(X, y, sample_weight=[1, 2])


def test_evaluate_weighs_rows_as_fit_did(keys, harness, tmp_path):
    frame, model, path = survey(), tmp_path / "model", tmp_path / "t.csv"
    fitted = harness(f"fit {keys(frame)} {QUICK} compute.workers=1 --model", model)
    assert fitted.code == 0, fitted.err
    predicted = harness("predict", model, path).out.splitlines()[1:]
    is_wrong = frame.label != [line.split(",")[-1] for line in predicted]
    weighted, plain = (
        harness("evaluate", model, path, "--format=json", *more).json()["error"]
        for more in ([], ["dataset.weight=none"])
    )
    assert (weighted, plain) == pytest.approx(
        (np.average(is_wrong, weights=frame.w), is_wrong.mean())
    )
    frame.drop(columns="w").to_csv(path, index=False)
    assert "these rows have none" in " ".join(harness("evaluate", model, path).err.split())
