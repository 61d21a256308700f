"""`evaluate`, and what `fit` and `predict` say of a model that needs care."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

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
def test_a_model_that_says_one_class_comes_with_the_key_that_mends_it(harness):
    line = f"{FIT} metric=auc C=0.03 kernel.gamma=0.002 --model lazy"
    said = harness(line).err
    assert "Warning: this model says 'well' to every row" in said
    assert "Warning" not in harness(line, said.partition("Fit it again with ")[2].strip()).err
    assert harness("evaluate lazy test.csv --format json").json()["sensitivity"] > 0.6


def test_with_a_test_file_the_estimate_is_held_out_and_the_model_is_not(harness):
    finished = harness(
        f"{FIT} dataset.test_path=test.csv C=[1e-3,0.01,0.3] kernel=linear --model all"
    )
    assert "A held-out test set puts its error at" in finished.out
    assert "Warning: the saved model was trained on the test rows too" in finished.err
    assert "the largest C, 0.3, was best" in finished.err
