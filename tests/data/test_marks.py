"""Numbers that mean "no value", and real numbers that look like them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness.api.sources import InMemory, dataset_node
from harness.data.files.source import File

N = 200
RNG = np.random.default_rng(0)
NORMAL = RNG.normal(size=N).round(2)
AGES = RNG.integers(18, 91, N)
SKEWED = np.where(RNG.random(N) < 0.7, 0, RNG.lognormal(8.5, 0.8, N).round().clip(0, 35_000))


def with_cells(values, *cells, times=6):
    values = np.array(values, dtype=float)
    values[: len(cells) * times] = np.repeat(cells, times)
    return values


def text(**columns):
    return pd.DataFrame({**columns, "other": NORMAL[::-1], "y": ["a", "b"] * (N // 2)}).to_csv(
        index=False
    )


@pytest.mark.parametrize(
    ("name", "target", "mark"),
    [
        ("traps/marks.csv", "y", -999),
        ("traps/marks-in-target.csv", "y", -999),
        ("awkward/mark-200.csv", "class", -200),
        ("awkward/mark-in-target.csv", "ozone", -999),
    ],
)
def test_a_file_with_marks_is_read_as_if_they_were_declared(name, target, mark):
    def read(**keys):
        return File(path=str(Path(__file__).parent / name), target=target, **keys).load()[0]

    found, kept = read(), read(marks="none")
    assert found.hash == read(missing=mark).hash != kept.hash
    assert mark in kept.X or mark in kept.y
    (note,) = (note for note in found.notes if str(mark) in note)
    assert "dataset.marks=none" in note


@pytest.mark.parametrize(
    ("values", "marks"),
    [
        (NORMAL, [-999]),
        (NORMAL, [9999]),
        (NORMAL, [-99.9]),
        (NORMAL, [-999, 9999]),
        (NORMAL, [-1000]),
        (NORMAL, [9.96921e36]),
        (NORMAL, [-32768]),
        (np.float32(NORMAL), [np.float32(-999.9)]),
        (AGES, [999]),
        (AGES, [998, 999]),
        (AGES, [-9]),
        (AGES, [-888, -999]),
        (AGES % 5 + 1, [99]),
        (AGES % 5 + 1, [77, 88, 99]),
        (AGES % 5 + 1, [-9, -8, -7]),
        (AGES, [-999, -666]),
        (AGES, [-9, -1]),
        (AGES % 5, [-9, -8, -2, -1]),
        (NORMAL, [-999.25]),
        (AGES * 1000, [-999]),
        (AGES * 20, [-200]),
        (AGES * 1000, [9_999_999]),
        (AGES + 1930, [9999]),
        (np.append(AGES[1:], 99), [999]),
    ],
)
def test_marks_are_missing(load, values, marks):
    dataset = load(text(v=with_cells(values, *marks)), target="y")
    assert np.flatnonzero(np.isnan(dataset.X)[:, 0]).tolist() == list(range(6 * len(marks)))


@pytest.mark.parametrize(
    ("name", "values", "real"),
    [
        ("v", SKEWED, 99_999),  # a top code
        ("v", AGES * 1000, 99_999),
        ("price", AGES, 999),
        ("v", RNG.choice([199, 249, 299], N), 999),
        ("v", RNG.choice([4.99, 9.99, 19.99], N), 99.99),
        ("MonthlyCharges", AGES, 999),
        ("v", AGES, 99),
        ("v", AGES % 5, -8),
        ("v", AGES % 3, 9),
        ("v", AGES * 5, -1),
        ("v", AGES + 500, 0),
        ("v", AGES + 1900, 1999),
        ("v", NORMAL * 700, -999),
        ("v", NORMAL * 5, -100),  # a total loss, in per cent
        ("profit", AGES * 5, -200),
        ("v", RNG.choice([0, 9], N), -9),
        ("v", np.zeros(N), 999),
        ("v", RNG.choice([0.01, 0.1, 1, 10], N), 1000),
    ],
)
def test_real_values_stay_and_get_no_note(load, name, values, real):
    dataset = load(text(**{name: with_cells(values, real)}), target="y")
    assert (dataset.X[0, 0], np.isnan(dataset.X).any(), dataset.notes) == (real, False, ())


@pytest.mark.parametrize("name", ["coffee", "Discharge", "FEET"])
def test_a_word_for_money_within_another_word_says_nothing(load, name):
    assert np.isnan(load(text(**{name: with_cells(AGES, 999)}), target="y").X).sum() == 6


def test_one_cell_is_a_mark_only_where_the_table_has_more(load):
    lone = with_cells(NORMAL, -999, times=1)
    alone = load(text(v=lone), target="y")
    assert alone.X[0, 0] == -999
    assert "dataset.missing" in alone.notes[0]
    wide = with_cells(NORMAL * 700, -999)
    among = load(text(v=lone, w=with_cells(AGES, -999), wide=wide), target="y")
    assert np.isnan(among.X).sum(axis=0).tolist() == [1, 6, 0, 0]


@pytest.mark.parametrize(("label", "classes"), [(-999, "01"), (9999, "01"), (99, ["0", "1", "99"])])
def test_a_mark_is_no_class(load, label, classes):
    frame = pd.DataFrame({"v": NORMAL, "y": with_cells(AGES % 2, label).astype(int)})
    dataset = load(frame.to_csv(index=False))
    assert dataset.classes == tuple(classes)
    assert [int(dataset.classes[code]) for code in dataset.y] == frame["y"][dataset.rows].tolist()
    assert len(load(frame.to_csv(index=False), categorical="y").classes) == 3


def test_arrays_have_marks_too():
    node = dataset_node(np.column_stack([with_cells(NORMAL, -999), AGES]), AGES % 3 == 0, None)
    del node["_target_"]
    assert np.isnan(InMemory(**node).load()[0].X).sum() == 6


def test_a_negative_mark_among_words_is_no_class(load):
    frame = pd.DataFrame({"v": NORMAL, "y": np.resize(["oak", "elm", "999", "-999"], N)})
    assert load(frame.to_csv(index=False)).classes == ("999", "elm", "oak")


def test_an_outage_of_the_target_is_no_streak_in_time(load):
    days = pd.date_range("2024-01-01", periods=N)
    frame = pd.DataFrame({"date": days, "v": AGES, "y": with_cells(NORMAL, -999, times=40)})
    dataset = load(frame.to_csv(index=False))
    assert (len(dataset), dataset.time) == (N - 40, None)
