"""A model reads marks and the case of letters as its training did."""

import numpy as np
import pandas as pd
import pytest

from harness.data.tables.roles import Roles
from harness.data.tables.typed import frame_table
from harness.models.assessment import assess
from harness.models.stored_form import load
from tests.models.made import saved, trained

RNG = np.random.default_rng(0)
ROWS = pd.DataFrame(RNG.normal(size=(80, 3)) * [1, 1, 900], columns=["a", "b", "wide"]).assign(
    word=RNG.choice(["hid", "hid", "HID", "hId"], 80),
    y=RNG.choice(["yes", "yes", "Yes", "no"], 80),
)
ROWS.loc[:4, "a"] = -999


def line(folder, rows, keys=""):
    rows.to_csv(folder / "rows.csv", index=False)
    return f"dataset=file dataset.path={folder}/rows.csv C=1 kernel.gamma=0.1 {keys}"


def scores(model, **cells):
    return model.decision_function(ROWS[10:11].assign(**cells)).tolist()


def test_a_single_new_row_has_the_marks_and_spellings_of_training(tmp_path):
    model = load(saved(tmp_path / "model", line(tmp_path, ROWS)), "it")
    assert scores(model, a=-999) == scores(model, a=np.nan)
    assert scores(model, b=-999) == scores(model, b=np.nan)
    assert scores(model, wide=-999) != scores(model, wide=np.nan)
    assert scores(model, word="Hid") == scores(model, word="hid") != scores(model, word="hId")

    def assessed(labels):
        return assess(model, frame_table(ROWS.assign(y=labels)), Roles(), "y", None).scores

    assert assessed(ROWS["y"]) == assessed(ROWS["y"].str.upper())


def test_what_training_kept_is_kept(tmp_path):
    model, _ = trained(line(tmp_path, ROWS, "dataset.marks=none dataset.case=keep"))
    assert scores(model, a=-999) != scores(model, a=np.nan)
    assert scores(model, word="HID") != scores(model, word="hid")
    assert assess(model, frame_table(ROWS), Roles(), "y", None).n_rows == 80


@pytest.mark.parametrize(("in_training", "n_marked"), [(True, 1), (False, 5)])
def test_evaluate_leaves_out_rows_whose_target_is_a_mark(tmp_path, in_training, n_marked):
    rows = ROWS[["b"]].assign(y=ROWS["a"])
    model, _ = trained(line(tmp_path, rows if in_training else rows[5:]))
    table = frame_table(rows[5 - n_marked :])
    assert assess(model, table, Roles(), "y", None).n_rows == 75
    assert assess(model, table, Roles(marks="none"), "y", None).n_rows == 75 + n_marked


def test_predict_says_what_it_read_as_missing_and_can_be_told_not_to(harness, tmp_path):
    command = (
        f"predict --scores {saved(tmp_path / 'model', line(tmp_path, ROWS))} {tmp_path}/rows.csv"
    )
    read, kept = harness(command), harness(f"{command} dataset.marks=none")
    assert read.err.count("dataset.marks=none") == 1
    assert "as missing" not in kept.err
    differs = [a != b for a, b in zip(read.out.split(), kept.out.split(), strict=True)]
    assert np.flatnonzero(differs).tolist() == [1, 2, 3, 4, 5]
