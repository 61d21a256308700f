"""Labels, column types, columns left out, warnings, groups and folds."""

import re

import numpy as np
import pandas as pd
import pytest

from harness.data.files.source import File
from harness.data.tables.interpret import interpret
from harness.data.tables.roles import Roles
from harness.data.tables.typed import frame_table
from harness.errors import InputError

N = 40


def frame(**columns):
    base = {"size": np.random.default_rng(0).normal(size=N).round(3), "kind": ["a", "b"] * (N // 2)}
    return pd.DataFrame({name: np.resize(cells, N) for name, cells in (base | columns).items()})


def table(**columns):
    return frame(**columns).to_csv(index=False)


def names(dataset):
    return [column.name for column in dataset.columns]


def notes(dataset):
    return "\n".join(dataset.notes)


def test_labels_stay_as_typed(load):
    dataset = load(table(kind=["01", "1", "hid", "hId", "None"]), target="kind")
    assert dataset.classes == ("01", "1", "None", "hId", "hid")
    assert "'01', '1'; 'hId', 'hid'" in notes(dataset)


def test_na_as_a_label_needs_a_decision(load):
    text = table(kind=["EU", "NA", "AS", "EU"])
    with pytest.raises(InputError, match=r"'NA' in row 2 \(line 3\).*dataset.na_label"):
        load(text, target="kind")
    assert load(text, target="kind", na_label="class").classes == ("AS", "EU", "NA")
    assert load(text, target="kind", na_label="missing").classes == ("AS", "EU")


@pytest.mark.parametrize("mark", [".", "None"])
def test_a_mark_among_numbered_classes_needs_a_decision(load, mark):
    text = table(kind=["0", "1", mark])
    with pytest.raises(InputError, match=r"row 3 .*dataset.na_label"):
        load(text, target="kind")
    assert load(text, target="kind", na_label="missing").classes == ("0", "1")


def test_rows_without_a_label_are_counted_and_others_keep_their_place(load):
    dataset = load(table(kind=["a", "", "b", "?"], n=range(N)), target="kind")
    assert dataset.rows.tolist() == list(range(0, N, 2))
    assert "20 of the 40 rows" in notes(dataset)
    assert names(dataset) == ["size"]


def test_the_label_is_found_only_if_plainly_named(load):
    assert load(table(Label=[0, 1, 1])).target == "Label"
    assert load(table(y=[0, 1, 1])).target == "y"
    with pytest.raises(InputError, match=r"dataset.target=.*Likely: .*'kind' \(2 values\)"):
        load(table(x=[1, 2, 3], y=[0, 1, 1]))
    with pytest.raises(InputError, match=r"Likely: 'target' .*'label'"):
        load(table(label=[0, 1, 1], target=[0, 1]))


@pytest.mark.parametrize("values", [np.arange(N) / 7, np.arange(N) * 3 + 100])
def test_a_continuous_target_is_regression(load, values):
    assert load(table(price=values), target="price").y == pytest.approx(values)
    assert len(load(table(price=values), target="price", categorical="price").classes) == N


def test_many_numbered_classes_are_no_regression(load):
    text = "x,class\n" + "".join(f"{i / 7},{i % 26 + 1}\n" for i in range(260))
    assert len(load(text).classes) == 26


def test_a_column_is_a_name_before_it_is_a_position(load):
    text = table(**{"1": ["u", "v", "v"], "a, b (c)": [1, 5], "d": [2, 9, 4]})
    assert load(text, target="1").classes == ("u", "v")
    assert load(text, target="2").target == load(text, target="KIND").target == "kind"
    assert names(load(text, target=2, drop="a, b (c)")) == ["size", "1", "d"]
    for drop in ("size,d", "[size, d]", ["size", 5]):
        assert names(load(text, target=2, drop=drop)) == ["1", "a, b (c)"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"target": "knid"}, "Did you mean 'kind'"),
        ({"target": 3}, "from 1 to 2"),
        ({"target": 0}, "from 1 to 2"),
        ({"target": "kind", "drop": "sise"}, "dataset.drop.*Did you mean 'size'"),
        ({"target": "kind", "group": "kind"}, "both the label and the groups"),
        ({"target": "kind", "drop": "size"}, "no column left"),
    ],
)
def test_bad_roles(load, keys, message):
    with pytest.raises(InputError, match=message):
        load(table(), **keys)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("n", np.arange(N) + 1, "row numbers"),
        ("n", np.random.default_rng(0).permutation(N), "row numbers"),
        ("n", np.delete(np.arange(N + 2), [7, 20]) + 500, "row numbers"),
        ("PatientID", np.arange(N) * 17, "ids"),
        ("code", [f"s{i}" for i in range(N)], "ids or free text"),
        ("comment", [f"seen on visit {i}, fine" for i in range(30)], "ids or free text"),
        ("when", ["2024-01-31", "31.01.2024"], "dates"),
        ("blank", [""], "empty"),
    ],
)
def test_columns_left_out_and_kept_on_request(load, name, values, reason):
    dataset = load(table(**{name: values}), target="kind")
    assert (names(dataset), dataset.left_out) == (["size"], ((name, reason),))
    assert f"dataset.keep='{name}'" in notes(dataset)
    assert names(load(table(**{name: values}), target="kind", keep=name)) == ["size", name]


def test_measurements_are_not_taken_for_ids(load):
    dataset = load(table(income=np.arange(N) * 17, acid=np.arange(N) * 3), target="kind")
    assert names(dataset) == ["size", "income", "acid"]


@pytest.mark.parametrize("word", ["oops", "inf", "-Infinity"])
def test_words_among_numbers_are_reported_with_their_rows(load, word):
    text = table(dose=[word if i in (4, 30) else str(i % 9 / 2) for i in range(N)])
    with pytest.raises(InputError, match=r"'dose'.* row 5 \(line 6\).* row 31 \(line 32\)"):
        load(text, target="kind")
    doses = load(text, target="kind", missing=word).X[:, 1]
    assert np.flatnonzero(np.isnan(doses)).tolist() == [4, 30]
    assert word in load(text, target="kind", categorical="dose").columns[1].categories


def test_the_advice_on_words_settles_all_columns_at_once(harness, write):
    marks = {4: ("n.d.", "1"), 9: ("-", "it's <0,5"), 12: ("?!", 'a "b"')}
    rows = [marks.get(i, (i % 9 / 2, i % 7 / 2)) for i in range(N)]
    path = write("a\tb\tclass\n" + "".join(f"{a}\t{b}\t{i % 2}\n" for i, (a, b) in enumerate(rows)))
    line = f"describe dataset=file dataset.path={path} dataset.quote=none --format json"
    advice = re.search("as missing with (.*)", harness(line, "dataset.missing=?!").err)[1]
    assert harness(f"{line} {advice}").json()["n_missing"] == 5


@pytest.mark.parametrize("words", [["none", "1,5"], ["1,5", "none"]])
def test_the_advice_never_discards_a_number(load, words):
    with pytest.raises(InputError, match=r"(?s)decimal mark.*dataset.missing='\[none\]'"):
        load(table(dose=[*words, *(str(i / 2) for i in range(N - 2))]), target="kind")


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["12%", "7.5%", "3 %"], [12, 7.5, 3]),
        (["$1,200", "$5", "($3.50)"], [1200, 5, -3.5]),
        (["1.5 kg", "20 kg", "3kg"], [1.5, 20, 3]),
        ([f"1:{k:02}:03" for k in range(N)], [3603, 3663, 3723]),
        (["<0.1", *(f"{k}.5" for k in range(12))], [0.1, 0.5, 1.5]),
        (["1", "2", "3", "-", "#DIV/0!"], [1, 2, 3, np.nan, np.nan]),
    ],
)
def test_dressed_numbers_are_numbers_with_a_note(load, cells, numbers):
    dataset = load(table(a=[0.5, 1.5], share=cells), target="kind")
    np.testing.assert_array_equal(dataset.X[: len(numbers), -1], numbers)
    assert "olumn 'share'" in notes(dataset)


@pytest.mark.parametrize(
    "cells", [["1,5", "2,25"], [f"{k} {'kg' if k else 'lb'}" for k in range(N)]]
)
def test_numbers_that_disagree_in_their_mark_or_unit_are_refused(load, cells):
    with pytest.raises(InputError, match=r"'share' .* holds numbers"):
        load(table(a=[0.5, 1.5], share=cells), target="kind")


def test_ranks_are_categories(load):
    assert load(table(rank=["1st", "2nd", "3rd"]), target=2).columns[1].categories


def test_a_site_may_be_called_train(load):
    assert len(load(table(by=["train", "bus", "car"]), target=2, fold="by").splits) == 3


def test_a_frequent_word_among_numbers_is_reported_too(load):
    with pytest.raises(InputError, match=r"'n\.d\.' in row 4"):
        load(table(score=["1", "2", "3", "n.d."]), target="kind")


def test_a_footnote_in_the_label_column_is_skipped_with_a_note(load):
    dataset = load(table() + ",Source: a survey\n", target="kind")
    assert (len(dataset), "'42: Source: a survey'" in notes(dataset)) == (N, True)


def test_codes_mixed_with_words_are_categories_with_a_note(load):
    dataset = load(table(doors=["2", "3", "4", "5more"]), target="kind")
    assert dataset.columns[1].categories == ("2", "3", "4", "5more")
    assert "'5more' in row 4" in notes(dataset)


def test_a_number_can_mean_missing(load):
    dataset = load(table(dose=[1.5, -999.0]), target="kind", missing=-999)
    assert np.isnan(dataset.X[:, 1]).tolist() == [False, True] * 20


def test_a_mark_for_missing_does_not_silently_remove_a_class(load):
    text = table(kind=[0, 1, 2], dose=[0, 1.5])
    with pytest.raises(InputError, match=r"'0' in row 1 .*na_label"):
        load(text, target="kind", missing=0)
    assert load(text, target="kind", missing=0, na_label="class").classes == ("0", "1", "2")


def test_a_lone_sequence_is_strings(load):
    rng = np.random.default_rng(0)
    dna = ["".join(rng.choice(list("ACGT"), 30)) for _ in range(N)]
    dataset = load(table(size=[f"s{i}" for i in range(N)], dna=dna), target="kind")
    assert (dataset.kind, names(dataset), dataset.X[:, 0].tolist()) == ("strings", ["dna"], dna)


@pytest.mark.parametrize("leak", [["x", "y", "z", "y"], [0.1, 5, 0.3, 7], [1, 0]])
def test_a_column_that_gives_the_label_away(load, leak):
    assert "perfectly by 'leak' alone" in notes(load(table(leak=leak), target="kind"))


def test_a_clean_table_has_no_notes(load):
    assert load(table(colour=["r", "g", "b"]), target="kind").notes == ()


def test_groups_and_leave_one_site_out(load):
    text = table(site=["x", "x", "y", "y", "z"])
    dataset = load(text, target="kind", group="site", fold="site")
    assert names(dataset) == ["size"]
    assert dataset.groups.tolist() == [0, 0, 1, 1, 2] * 8
    for fold, split in enumerate(dataset.splits):
        assert split.fold == fold
        assert split.test.tolist() == np.flatnonzero(dataset.groups == fold).tolist()
        assert split.train.tolist() == np.flatnonzero(dataset.groups != fold).tolist()
    assert len(dataset.splits) == 3


@pytest.mark.parametrize(
    ("train", "test"),
    [(["train"], "test"), (["Training"], "Testing"), (["train", "Train"], "TEST")],
)
def test_a_train_or_test_column_is_one_split(load, train, test):
    parts = [*np.resize(train, 30), *[test] * 10]
    (split,) = load(table(part=parts), target=2, fold="part").splits
    assert (split.train.tolist(), split.test.tolist()) == (list(range(30)), list(range(30, 40)))


@pytest.mark.parametrize("key", ["group", "fold"])
def test_doubtful_groups_and_folds_are_pointed_out(load, key):
    said = notes(load(table(site=["P1", "p1", "NA"]), target="kind", **{key: "site"}))
    assert (f"separate {key}s: 'P1', 'p1'" in said) == (key == "fold")
    assert f"'NA' is a {key}" in said


def test_a_column_of_the_test_file_stands_in_for_one_column_only(load, write):
    with pytest.raises(InputError, match="lacks 'SIZE'"):
        load(table(SIZE=[1, 5, 2]), target="kind", test_path=write(table(), "test"))


@pytest.mark.parametrize(
    ("columns", "keys", "message"),
    [
        ({"g": ["u", "", "v"]}, {"group": "g"}, "empty in 13 of 40 rows, first in row 2"),
        ({"f": [1]}, {"fold": "f"}, "at least two"),
        ({"f": ["train", "val", "test"]}, {"fold": "f"}, "must say train or test"),
        ({"f": [1, 2]}, {"fold": "f"}, "two labels or more"),
        ({"f": [1, 2, 3], "g": list("uuvv")}, {"fold": "f", "group": "g"}, "group among both"),
    ],
)
def test_bad_groups_and_folds(load, columns, keys, message):
    with pytest.raises(InputError, match=message):
        load(table(**columns), target="kind", **keys)


@pytest.mark.parametrize(
    "test",
    [
        "kind;extra;colour;size\nb;1;green;2.5\n;1;red;0\na;1;red;7\n",
        "2.5,b,green\n0,,red\n7,a,red\n",
    ],
)
def test_a_test_file_is_the_single_split_with_the_same_codes(load, write, test):
    dataset = load(table(colour=["red", "blue", "red"]), target=2, test_path=write(test, "test"))
    (split,) = dataset.splits
    assert (split.train.tolist(), split.test.tolist()) == (list(range(N)), [N, N + 1])
    assert dataset.columns[1].categories == ("blue", "green", "red")
    assert dataset.X[split.test].tolist() == [[2.5, 1], [7, 2]]
    assert (dataset.y[split.test].tolist(), dataset.rows[split.test].tolist()) == ([1, 0], [0, 2])


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("weight,kind\n1,a\n2,b\n", "lacks 'size'"),
        ("size,kind\n1,a.\n2,b.\n", "tested on 'a.', 'b.'"),
        ("size,kind\n1,a\n2,b\n3,a\nx,b\n", r"row 4 \(line 5\) of the test file"),
        ("size;kind\n1,5;a\n2;b\n", "decimal mark"),
    ],
)
def test_a_test_file_that_does_not_fit(load, write, test, message):
    with pytest.raises(InputError, match=message):
        load(table(), target="kind", test_path=write(test, "test"))


def test_the_name_is_the_stem(write):
    path = write(table(), "Größe (v2), final.csv.gz")
    assert File(path=path, target="kind").load()[0].name == "Größe (v2), final"


def test_a_dataframe_means_what_its_file_means(load):
    data = frame(id=range(N), colour=["r", None, "b"], site=list("uuvvw"), n=[1, 5, np.nan])
    from_file = load(data.to_csv(index=False), target="kind", group="site")
    direct = interpret(frame_table(data), Roles(target="kind", group="site"), "mine")
    assert (direct.hash, direct.notes) == (from_file.hash, from_file.notes)


def test_padding_in_a_dataframe_makes_no_class_or_category():
    padded = pd.DataFrame({"colour": ["red", " red", "blue "] * 4, "kind": ["a", "a ", "b"] * 4})
    dataset = interpret(frame_table(padded), Roles(target="kind"), "padded")
    assert (dataset.classes, dataset.columns[0].categories) == (("a", "b"), ("blue", "red"))


@pytest.mark.parametrize("fault", [np.inf, "oops"])
def test_a_dataframe_with_a_non_number(fault):
    data = frame().astype({"size": type(fault) if fault == np.inf else object})
    data.loc[6, "size"] = fault
    with pytest.raises(InputError, match=f"'{fault}' in row 7"):
        interpret(frame_table(data), Roles(target="kind"), "mine")
