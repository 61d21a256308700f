"""Small made-up files of the kinds that people really save, each with its right reading."""

import csv
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

from harness.data.files.new_rows import new_rows, read_pieces
from harness.data.files.source import File
from harness.errors import InputError
from tests.support import cell, mean_score, result

FOLDER = Path(__file__).with_name("awkward")


def read(name, **keys):
    keys |= {key: str(FOLDER / value) for key, value in keys.items() if key.endswith("_path")}
    (dataset,) = File(path=str(FOLDER / name), **keys).load()
    return dataset


def cells_of(name, column="v"):
    with (FOLDER / name).open(encoding="utf-8") as file:
        return [row[column] for row in csv.DictReader(file)]


def seconds(text):
    minutes, rest = text.split(":")
    return 60 * int(minutes) + int(rest)


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("plain.csv.zip", {}),
        ("plain.dta", {}),
        ("plain.mat", {}),
        ("plain.RData", {}),
        ("footnote.csv", {}),
        ("footnote.csv", {"skip_footer": 1}),
        ("label-inner-space.csv", {}),
        ("mean-sd-rows.csv", {}),
        ("X.csv", {"labels_path": "y.csv"}),
    ],
)
def test_one_table_in_many_guises(name, keys):
    dataset = read(name, **keys)
    assert np.allclose(dataset.X, pd.read_csv(FOLDER / "X.csv"))
    assert len(dataset.classes) == 2
    assert (dataset.y != dataset.y[0]).tolist() == [x != "oak" for x in cells_of("y.csv", "class")]


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("orange-words.tab", {}),
        ("survey-2-headers-words.csv", {"target": "Q3"}),
        ("word-named-target.arff", {}),
        ("merged-feature.xlsx", {}),
        ("text-bare-quote.tsv", {"target": 1}),
        ("ditto.csv", {"quote": "none"}),
    ],
)
def test_no_row_is_lost_or_made_up(name, keys):
    dataset = read(name, **keys)
    assert (len(dataset), dataset.classes) == (40, ("elm", "oak"))
    assert not pd.isna(dataset.X).any()


def test_ditto_marks_that_would_swallow_rows_are_refused():
    with pytest.raises(InputError, match=r"dataset\.quote=none"):
        read("ditto.csv")


@pytest.mark.parametrize(
    ("name", "number"),
    [
        ("percent.csv", lambda text: float(text.rstrip("%"))),
        ("currency.csv", lambda text: float(text.lstrip("$").replace(",", ""))),
        ("unit-kg.csv", lambda text: float(text.split()[0])),
        ("duration.csv", seconds),
        ("below-limit.csv", lambda text: float(text.lstrip("<"))),
        ("dash-missing.csv", lambda text: np.nan if text == "-" else float(text)),
    ],
)
def test_amounts_are_numbers_with_a_note_and_a_model_reads_them_alike(name, number):
    dataset, expected = read(name), [number(text) for text in cells_of(name)]
    np.testing.assert_array_equal(dataset.X[:, 1], expected)
    assert any("olumn 'v'" in note for note in dataset.notes)
    (piece,) = read_pieces(FOLDER / name, dataset.columns)
    np.testing.assert_array_equal(new_rows(piece, dataset.columns, [], "vectors")["v"], expected)


def test_a_model_refuses_another_unit(write):
    columns = read("unit-kg.csv").columns
    (piece,) = read_pieces(write("width,v\n1,130 lb\n2,131 lb\n"), columns)
    with pytest.raises(InputError, match="learnt this column in 'kg'"):
        new_rows(piece, columns, [], "vectors")


def test_three_or_more_is_a_category():
    assert read("three-plus.csv").columns[1].categories == ("0", "1", "2", "3+")


def test_a_mark_for_no_data_is_missing():
    gaps = np.isnan(read("minus999.csv").X[:, 1])
    assert gaps.tolist() == [text == "-999" for text in cells_of("minus999.csv")]


def test_samples_in_columns():
    with pytest.raises(InputError, match=r"dataset\.transpose=true"):
        read("genes-in-rows.csv")
    dataset = read("genes-in-rows.csv", transpose=True)
    genes = pd.read_csv(FOLDER / "genes-in-rows.csv", index_col=0, skiprows=[1])
    assert np.array_equal(dataset.X, genes.T)
    assert [column.name for column in dataset.columns] == list(genes.index)


def test_the_advice_on_test_labels_can_be_typed(harness, monkeypatch):
    monkeypatch.chdir(FOLDER)
    line = "describe dataset=file dataset.path=stop-train.csv dataset.test_path=stop-test.csv"
    refused = harness(line)
    assert refused.code == 2
    (advice,) = shlex.split("dataset.relabel=" + refused.err.partition("dataset.relabel=")[2])
    described = harness(line, advice, "--format", "json").json()
    assert (list(described["classes"]), described["n_test_rows"]) == (["elm", "oak"], 10)


@pytest.mark.parametrize(
    ("labels", "keys", "classes"),
    [
        (["1", "1.0", "2", "2.0"], {}, ("1", "2")),
        (["01", "1", "2", "2"], {}, ("01", "1", "2")),
        (["a b", "a  b", "a\xa0b", "c"], {}, ("a b", "c")),
        (["a", "b", "c", "d"], {"relabel": {"a": "b", "c": "e"}}, ("b", "d", "e")),
    ],
)
def test_which_labels_are_one_class(load, labels, keys, classes):
    rows = "".join(f"{k / 7},{label}\n" for k, label in enumerate(labels * 3))
    assert load(f"x,class\n{rows}", **keys).classes == classes


def test_labels_in_another_file_follow_their_ids(write):
    rows = "".join(f"s{k},{k / 7}\n" for k in range(12))
    labels = "".join(f"s{k},{'ab'[k < 4]}\n" for k in reversed(range(12)))
    source = File(path=write(f"id,x\n{rows}"), labels_path=write(f"id,kind\n{labels}", "y.csv"))
    (dataset,) = source.load()
    assert (dataset.y.tolist(), len(dataset.columns)) == ([1] * 4 + [0] * 8, 1)


def test_libsvms_precomputed_kernel(tmp_path):
    path = shutil.copy(FOLDER / "gram.libsvm", tmp_path)
    lines = [line.split() for line in Path(path).read_text().splitlines()]
    gram = np.array([[float(pair.split(":")[1]) for pair in line[2:]] for line in lines])
    line = f"dataset=file dataset.path={path} kernel=precomputed kernel.path={path} C=1"
    line += " cv.outer=3 cv.inner=2"
    one = cell(line)
    for split, fold in zip(one.splits.outer, result(line).folds, strict=True):
        oracle = SVC(kernel="precomputed")
        oracle.fit(gram[np.ix_(split.train, split.train)], one.dataset.y[split.train])
        assert (fold.predictions == oracle.predict(gram[np.ix_(split.test, split.train)])).all()


def test_folds_of_one_class_give_a_constant_guess_a_balanced_error_of_a_half():
    line = f"dataset=file dataset.path={FOLDER}/one-class-folds.csv dataset.fold=plot"
    found = result(f"{line} dataset.group=plot metric=balanced_error learner=majority cv.inner=2")
    assert mean_score(found, "balanced_error") == 0.5


def test_the_majority_class_is_that_of_the_training_rows(harness, monkeypatch):
    monkeypatch.chdir(FOLDER)
    line = "dataset=file dataset.path=majority-train.csv dataset.test_path=majority-test.csv"
    finished = harness(f"{line} C=0.0001 kernel=linear baselines=[]")
    assert "majority class's error, 0.900" in " ".join((finished.out + finished.err).split())


def test_leaving_one_out_of_24_rows():
    line = f"dataset=file dataset.path={FOLDER}/small24.csv cv.outer=24 C=1 kernel.gamma=0.5"
    found = result(line)
    assert (len(found.folds), mean_score(found)) == (24, pytest.approx(2 / 24))


@pytest.mark.parametrize(
    ("name", "keys", "shape"),
    [
        ("twin-names.rds", {}, (60, 2)),
        ("ts-column.rds", {}, (60, 3)),
        ("scaled-column.rds", {}, (60, 2)),
        ("matrix-column.rds", {}, (60, 6)),
        ("with-a-function.RData", {}, (60, 2)),
        ("workspace.RData", {}, (30, 1)),  # beside a compiled function, a formula and a model
        ("version-4.mat", {}, (60, 3)),
        ("trailing-comma.arff", {}, (40, 2)),
        ("far-format.xlsx", {}, (60, 2)),
        ("notes-across-cells.xlsx", {"target": "state"}, (30, 4)),
        ("year-9999.csv", {}, (60, 1)),
        ("mac-roman.csv", {"encoding": "mac_roman"}, (40, 2)),
    ],
)
def test_every_row_and_feature_is_found(name, keys, shape):
    dataset = read(name, **keys)
    assert (dataset.X.shape, len(dataset.classes)) == (shape, 2)
    assert not np.isnan(dataset.X).any()


@pytest.mark.parametrize("target", ["Renter", 10])
def test_a_survey_with_boxes_to_tick(target):
    dataset = read("survey-tick-all.csv", target=target)
    assert (dataset.X.shape, dataset.classes) == ((40, 8), ("No", "Yes"))
    assert [column.name for column in dataset.columns[2:4]] == ["Toaster", "Blender"]
    assert np.isnan(dataset.X[0, 1:]).tolist() == [False, True, True, False, False, True, True]


def test_a_quote_in_an_attributes_name():
    assert read("escaped-name.arff").columns[1].name == "Parkinson's score"


def test_durations_past_a_day_and_64_bit_integers():
    assert read("long-durations.sav").X[:, 2].max() == 694_232
    big = read("integer64.rds").X[:, 2]
    assert 1_000 <= big.min() < big.max() <= 5_000


def test_each_column_of_r_is_read_or_named():
    dataset = read("columns.rds", time="wait")
    columns = dict(zip((column.name for column in dataset.columns), dataset.X.T, strict=True))
    np.testing.assert_array_equal(columns["big"][:4], [-1, -5, np.nan, 1028])
    np.testing.assert_array_equal(columns["grade"][:3], [1, 0, np.nan])
    assert {"nested.p", "nested.q", "curve.1", "curve.2", "series"} < columns.keys()
    assert dict(dataset.left_out).keys() == {"wait", "until", "tags", "seen", "cube", "words"}


@pytest.mark.parametrize(
    ("name", "keys", "n_times"),
    [
        ("time-as-index.csv", {"target": "warmth"}, 80),
        ("compact-stamp.csv", {"target": "warmth", "time": "stamp"}, 60),
        ("year-month-columns.csv", {"target": "sold", "time": "[year,month]"}, 48),
        ("year-month-columns.csv", {"target": "sold", "time": "[month,year]"}, 48),
    ],
)
def test_times_order_the_rows(name, keys, n_times):
    times = read(name, **keys).times
    assert (len(times), (np.diff(times) > 0).all()) == (n_times, True)


def test_the_year_9999_is_the_latest_time():
    times = read("year-9999.csv", time="end").times
    assert (len(times), times.argmax(), times.max()) == (60, 59, 253_402_214_400)
