"""A model reads marks, the case of letters, units and flags as its training did."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from harness.data.files.dialect import Dialect
from harness.data.files.new_rows import read_pieces
from harness.data.files.reading import read_table
from harness.data.tables.roles import Roles
from harness.data.tables.typed import frame_table
from harness.errors import InputError
from harness.models.assessment import assess
from harness.models.stored_form import load
from tests.data.test_awkward import FOLDER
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


@pytest.fixture(scope="module")
def shop_model(tmp_path_factory):
    keys = f"dataset=file dataset.path={FOLDER}/shop-train.csv dataset.target=spend"
    return saved(tmp_path_factory.mktemp("shop") / "model", f"{keys} learner=tree cv.inner=2")


@pytest.mark.parametrize("name", ["shop-new-percent.xlsx", "shop-new-01.csv"])
def test_predictions_are_the_same_in_another_format(harness, shop_model, name):
    plain, other = (harness("predict", shop_model, FOLDER / x) for x in ("shop-new.csv", name))
    assert (other.code, other.out) == (0, plain.out)
    assert "never saw" not in other.err


def test_an_empty_column_is_named(harness, shop_model):
    assert "value in 'visits'" in harness("predict", shop_model, FOLDER / "shop-new-empty.csv").err
    assert "value in" not in harness("predict", shop_model, FOLDER / "shop-new.csv").err


class Percent(float):
    """A sheet's number that is shown in per cent."""


def write(path, cells):
    """In a sheet if the cells are percentages, in Parquet if they have a dtype, or else as text."""
    frame = pd.DataFrame({"v": cells, "y": np.arange(len(cells)) % 2})
    if isinstance(cells[0], Percent):
        with pd.ExcelWriter(path, engine="openpyxl") as book:
            frame.to_excel(book, index=False, startrow=2, startcol=1)
            for cell in book.sheets["Sheet1"]["B"]:
                cell.number_format = "0.0%"
    elif hasattr(cells, "dtype"):
        frame.to_parquet(path)
    else:
        frame.to_csv(path, index=False)
    return path


def read_by_model(folder, training, new, **changes):
    keys = f"dataset=file dataset.path={write(folder / 'old.xlsx', training)} dataset.target=y"
    model = replace(
        trained(f"{keys} dataset.keep=v learner=majority cv.outer=2 cv.inner=2")[0], **changes
    )
    (piece,) = read_pieces(write(folder / "new.xlsx", new), model.columns)
    return model.read(piece)["v"].tolist()


POINTS = [3, 16, 35, 47, 50, 8, 21, 9]
SHOWN = [Percent(0.35), Percent(1.5)]


@pytest.mark.parametrize(
    ("training", "new", "expected"),
    [
        ([f"{k}%" for k in POINTS], SHOWN, [35, 150]),
        ([f"{k}%" for k in POINTS], [35, 1], [35, 1]),
        (POINTS, SHOWN, [35, 150]),
        (POINTS, ["35%", "150%"], [35, 150]),
        ([k / 100 for k in POINTS], ["35%", "150%"], [0.35, 1.5]),
        ([Percent(k / 2) for k in POINTS], ["35%", "150%"], [0.35, 1.5]),
        ([Percent(k / 2) for k in POINTS], SHOWN, [0.35, 1.5]),
        (["10%", "35%"] * 4, SHOWN[:1], [35]),
        ([0, 1, 1, 1] * 2, ["TRUE", "false"], [1, 0]),
        ([0, 1, 1, 1] * 2, np.array([True, False]), [1, 0]),
        ([True, False] * 4, [1.0, 0.0], ["True", "False"]),
        ([True, False] * 4, ["WAHR", "FALSCH"], ["True", "False"]),
        (["yes", "no"] * 4, np.array([True, False]), ["yes", "no"]),
        (["F", "M"] * 4, [0, 1], ["0", "1"]),
        ([f"{k}.5K" for k in POINTS], ["1.2M", "5K"], [1200, 5]),
        ([*(f"{k}.5K" for k in POINTS), "1.2M"], ["5K"], [5000]),
        ([f"1:{k:02}:00" for k in POINTS], pd.to_timedelta([90, 2], "min"), [5400, 120]),
        (pd.to_timedelta(POINTS, "h").as_unit("s"), ["1:30:00", "0:02:00"], [5400, 120]),
    ],
)
def test_a_column_is_read_as_training_meant_it(tmp_path, training, new, expected):
    assert read_by_model(tmp_path, training, new) == expected


@pytest.mark.parametrize(
    ("training", "new", "message"),
    [
        ([f"{k}%" for k in POINTS], np.array([0.35, 0.5]), "0.5 may mean 50% or 0.5%"),
        ([k + 270 for k in POINTS], ["300K", "310K"], "holds numbers, but also '300K'"),
        (POINTS, ["True", "False"], "holds numbers, but also 'True'"),
    ],
)
def test_a_column_that_may_mean_something_else_is_refused(tmp_path, training, new, message):
    with pytest.raises(InputError, match=message):
        read_by_model(tmp_path, training, new)


def test_an_earlier_model_takes_a_sheets_numbers_as_they_are_stored(tmp_path):
    assert read_by_model(tmp_path, POINTS, SHOWN, method=2) == [0.35, 1.5]


def test_evaluate_reads_a_target_in_per_cent_as_training_did(tmp_path):
    points = [f"{k + 0.5}%" for k in range(20, 60)]
    keys = f"dataset=file dataset.path={write(tmp_path / 'old', points)} dataset.target=v"
    model, _ = trained(f"{keys} learner=tree cv.inner=2")
    sheet = write(tmp_path / "new.xlsx", [Percent(float(cell[:-1]) / 100) for cell in points])
    scores = [
        [each.mean for each in assess(model, table, Roles(), "v", None).scores.values()]
        for table in (read_table(path, Dialect()) for path in (sheet, tmp_path / "old"))
    ]
    assert scores[0] == pytest.approx(scores[1])
