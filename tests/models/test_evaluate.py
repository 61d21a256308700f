"""`evaluate`, and what `fit` and `predict` say of a model that needs care."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from harness.models.fit_warnings import why_useless
from tests.models.made import trained
from tests.support import command

RNG = np.random.default_rng(0)
ILL = RNG.random(400) < 0.25
FRAME = pd.DataFrame(RNG.normal(size=(400, 2)) + 1.2 * ILL[:, None], columns=["a", "b"]).assign(
    state=np.where(ILL, "ill", "well")
)
FIT = "fit dataset=file dataset.path=train.csv dataset.target=state baselines=[] cv.outer=3"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    FRAME[:200].to_csv(folder / "train.csv", index=False)
    FRAME[200:].to_csv(folder / "test.csv", index=False)
    keys = "C=1 kernel.gamma=0.3 threshold=0.2 miss_cost=4 --model model workspace=outputs"
    finished = command(f"{FIT} {keys}", cwd=folder)
    assert "It says 'ill' from a probability of 0.2." in finished.out, finished.err
    return folder


@pytest.fixture(autouse=True)
def _in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


def test_the_saved_rule_is_scored_as_scikit_learn_scores_its_predictions(harness):
    harness("predict model test.csv --probabilities --scores --out said.csv")
    said, found = pd.read_csv("said.csv"), harness("evaluate model test.csv --format json").json()
    truth, called = ILL[200:], said["prediction"] == "ill"
    assert (called == (said["probability_ill"] >= 0.2)).all()
    assert (found["n_rows"], found["positive"]) == (200, "ill")
    for name, value in {
        "error": np.mean(truth != called),
        "cost": np.mean(4 * (truth & ~called) + (~truth & called)),
        "sensitivity": metrics.recall_score(truth, called),
        "auc": metrics.roc_auc_score(truth, said["score_ill"]),
        "brier": metrics.brier_score_loss(truth, said["probability_ill"]),
    }.items():
        assert found[name] == pytest.approx(value), name
        assert found[f"{name}_low"] < value < found[f"{name}_high"]
        assert found[f"nested_{name}_low"] < found[f"nested_{name}"]
    assert "estimated by fit" in harness("evaluate model test.csv").out

    other = harness("evaluate model test.csv dataset.positive=well --format json").json()
    assert other["sensitivity"] == found["specificity"]
    assert "nested_sensitivity" not in other


def test_labels_are_read_as_training_labels_are(harness):
    expected = harness("evaluate model test.csv --format json").json()
    rows = pd.concat([FRAME[200:].assign(state=FRAME["state"] + "."), FRAME[:1].assign(state="")])
    rows.rename(columns={"state": "truth"}).to_csv("odd.csv", sep=";", decimal=",", index=False)
    assert "lacks the label column 'state'" in harness("evaluate model odd.csv").err
    line = "evaluate model odd.csv dataset.target=truth --format json"
    refused = harness(line)
    assert refused.code == 2
    mended = harness(f"{line} {refused.err.partition('Rename them with ')[2]}")
    assert mended.json() == expected
    assert "Left out 1 row without a label" in mended.err


def test_predict_notes_values_far_outside_the_training_range(harness):
    assert harness("predict model test.csv").err == ""
    Path("far.csv").write_text("a,b\n0,1\n1,1200\n")
    assert "In 1 row, column 'b' is far outside" in harness("predict model far.csv").err


@pytest.mark.slow
def test_a_model_that_says_one_class_is_refused_with_the_key_that_mends_it(harness):
    line = f"{FIT} C=0.03 kernel.gamma=0.002 --model lazy"
    refused = harness(line)
    assert (refused.code, Path("lazy").exists()) == (1, False)
    assert "says 'well' for every row" in refused.err
    assert harness(line, *re.findall(r"\w+=\w+", refused.err.partition("again")[2])).code == 0
    assert harness("evaluate lazy test.csv --format json").json()["sensitivity"] > 0.6


@pytest.mark.parametrize(("learner", "is_refused"), [("tree cp=1", True), ("majority", False)])
def test_only_the_majority_learner_may_say_one_class(learner, is_refused):
    model, only = trained(
        f"dataset=file dataset.path=train.csv dataset.target=state learner={learner}"
    )
    assert bool(why_useless(model, only)) == is_refused


def test_a_model_never_learns_from_the_test_file(harness):
    keys = "dataset.test_path=test.csv C=[1,1000] kernel.gamma=[3,30] --model held-out"
    finished = harness(f"{FIT.removesuffix('cv.outer=3')} {keys}")
    assert "on the 200 training rows" in finished.out
    found = harness("evaluate held-out test.csv --format json").json()
    assert found["error"] == found["nested_error"]


def test_a_category_of_the_test_rows_alone_is_not_saved(tmp_path):
    rows = FRAME.assign(part=np.repeat(["train", "test"], 200), site=np.tile(["b", "c"], 200))
    rows.loc[399, "site"] = "a"
    rows.to_csv(path := tmp_path / "parts.csv", index=False)
    rows[:200].drop(columns="part").to_csv(alone := tmp_path / "alone.csv", index=False)
    keys = "dataset=file dataset.target=state C=1 kernel.gamma=1 dataset.path="
    (model, _), (plain, _) = trained(f"{keys}{path} dataset.fold=part"), trained(f"{keys}{alone}")
    assert model.columns == plain.columns
    np.testing.assert_array_equal(model.decision_function(rows), plain.decision_function(rows))


def test_the_rows_of_one_subject_count_as_one_in_the_intervals(harness):
    pd.concat([FRAME[200:260].assign(patient=range(60))] * 5).to_csv("visits.csv", index=False)
    widths = []
    for keys in ("", "dataset.group=none"):
        found = harness(f"evaluate model visits.csv {keys} --format json").json()
        widths.append(found["error_high"] - found["error_low"])
    assert widths[0] == pytest.approx(5**0.5 * widths[1], rel=0.1)
