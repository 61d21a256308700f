"""Labels and categories that differ only in case."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness.data.files.source import File
from harness.data.tables.interpret import interpret
from harness.data.tables.roles import Roles
from harness.data.tables.typed import frame_table
from harness.errors import InputError

N = 48


def frame(values, column):
    """The first of `values` is the commonest."""
    columns = {"size": np.random.default_rng(0).normal(size=N), "y": np.resize(list("ppqqqpq"), N)}
    return pd.DataFrame(columns | {column: np.resize([values[0], *values], N)})


def levels(dataset, column):
    return set(dataset.classes if column == "y" else dataset.columns[-1].categories)


def test_yes_and_no_in_two_cases_are_two_classes():
    path = Path(__file__).with_name("traps") / "label-case.csv"
    (dataset,) = File(path=str(path), target="y").load()
    said = [dataset.classes[code].lower() for code in dataset.y]
    assert (len(dataset.classes), said) == (2, pd.read_csv(path)["y"].str.lower().tolist())
    (note,) = dataset.notes
    assert "dataset.case=keep" in note


@pytest.mark.parametrize("column", ["y", "colour"])
@pytest.mark.parametrize(
    ("values", "read"),
    [
        (["Red", "red", "RED", "blue"], {"Red", "blue"}),
        (["New York", "new york", "NEW YORK", "New york", "Rome"], {"New York", "Rome"}),
        (["été", "ÉTÉ", "Été", "hiver"], {"été", "hiver"}),
        (["hid", "hId", "HID", "hod"], {"hid", "hId", "hod"}),
        (["mL", "ml", "cm"], None),
        (["Y", "n"], {"Y", "n"}),
    ],
)
def test_lower_upper_and_capitalised_are_one(load, column, values, read):
    text = frame(values, column).to_csv(index=False)
    assert levels(load(text, target="y"), column) == (read or set(values))
    assert levels(load(text, target="y", case="keep"), column) == set(values)


@pytest.mark.parametrize("column", ["y", "colour"])
@pytest.mark.parametrize("values", [["M", "m", "F"], ["AA", "Aa", "aa", "BB"]])
def test_letters_in_both_cases_stop_with_keys_that_work(load, column, values):
    text = frame(values, column).to_csv(index=False)
    with pytest.raises(InputError, match=f"'{column}'.*dataset.case=ignore.*dataset.case=keep"):
        load(text, target="y")
    assert levels(load(text, target="y", case="ignore"), column) == {values[0], values[-1]}
    assert levels(load(text, target="y", case="keep"), column) == set(values)


@pytest.mark.parametrize("column", ["y", "colour"])
def test_declared_levels_stay_apart(load, column):
    values = ["red", "Red", "a", "A"]
    table = frame(values, column)
    typed = interpret(frame_table(table.astype({column: "category"})), Roles(target="y"), "frame")
    named = load(table.to_csv(index=False), target="y", categorical=column)
    assert levels(typed, column) == levels(named, column) == set(values)
    assert typed.notes == named.notes == ()


@pytest.mark.parametrize(
    ("relabel", "classes"),
    [
        ({"Ill": "ill"}, {"ill", "well"}),
        ({"ill": "sick"}, {"sick", "well"}),
        ({"ILL": "sick"}, {"sick", "well"}),
        ({"Ill": "very", "ill": "slightly"}, {"very", "slightly", "well"}),
    ],
)
def test_relabel_wins_and_takes_other_cases_along(load, relabel, classes):
    text = frame(["Ill", "ill", "well"], "y").to_csv(index=False)
    assert set(load(text, target="y", relabel=relabel).classes) == classes
