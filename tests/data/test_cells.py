"""One reading of a cell serves features and the target."""

import numpy as np
import pandas as pd
import pytest

from harness.errors import InputError
from tests.data.test_awkward import cells_of, read

RNG = np.random.default_rng(0)
STEPS = np.arange(120) % 30 + 11  # whole numbers in like shares, four rows each
NOISE = RNG.normal(size=120).round(3)


def text(sep=",", **columns):
    return pd.DataFrame({"x": NOISE, **columns}).to_csv(index=False, sep=sep)


@pytest.mark.parametrize(
    ("name", "column", "number"),
    [
        ("lakh-feature.csv", "traded", lambda cell: int(cell.replace(",", ""))),
        ("k-and-m.csv", "views", lambda cell: float(cell.replace("K", "e3").replace("M", "e6"))),
        ("trailing-minus.csv", "balance", lambda c: -float(c[:-1]) if c[-1] == "-" else float(c)),
    ],
)
def test_samples(name, column, number):
    dataset = read(name)
    found = dataset.X[:, [each.name for each in dataset.columns].index(column)]
    assert found.tolist() == list(map(number, cells_of(name, column)))


@pytest.mark.parametrize(
    ("spell", "number"),
    [
        ("{}%".format, float),
        ("${},200".format, lambda k: 1000 * k + 200),
        ("{} kg".format, float),
        ("{} K".format, float),
        ("{}m".format, float),
        ("{},34,567".format, lambda k: k * 100_000 + 34_567),
        ("₹{},00,000.50".format, lambda k: k * 100_000 + 0.5),
        ("{}.50-".format, lambda k: -k - 0.5),
        ("1:{}:00".format, lambda k: 3600 + 60 * k),
        (
            lambda k: f"${k}K" if k % 2 else f"${k}.1M",
            lambda k: k * 1000 if k % 2 else k * 1e6 + 1e5,
        ),
        (lambda k: f"{k}k" if k % 2 else f"{k}m", lambda k: k * 1000 if k % 2 else k * 1e6),
        (lambda k: f"{k}K" if k % 9 else f"9{k}", lambda k: k * 1000 if k % 9 else 900 + k),
        (lambda k: f"€{k}bn" if k % 2 else f"€{k} million", lambda k: k * 10 ** (6 + k % 2 * 3)),
        (lambda k: f"{k} lakh" if k % 2 else f"{k} Cr", lambda k: k * 10 ** (7 - k % 2 * 2)),
        (lambda k: f"{k}万" if k % 2 else f"{k}00", lambda k: k * 10 ** (2 + k % 2 * 2)),
    ],
)
def test_a_feature_and_a_target_are_read_alike(load, spell, number):
    cells, expected = list(map(spell, STEPS)), list(map(number, STEPS))
    assert load(text(v=cells, y=NOISE[::-1]), target="y").X[:, 1].tolist() == expected
    assert load(text(v=cells), target="v").y.tolist() == expected


def test_a_trailing_minus_beside_decimal_commas(load):
    cells = [f"1.2{k},50{'-' * (k % 2)}" for k in STEPS]
    dataset = load(text(";", x="0,5", v=cells, y=NOISE.round().astype(int) % 2), target="y")
    assert dataset.X[:2, 1].tolist() == [-1211.5, 1212.5]


@pytest.mark.parametrize("cells", [["1", "2", "2-", "3", "3-"], ["2-door", "4-door", "5-door"]])
def test_a_hyphen_need_not_be_a_minus(load, cells):
    dataset = load(text(v=np.resize(cells, 120), y=NOISE[::-1]), target="y")
    assert dataset.columns[1].categories == tuple(cells)


def test_a_stray_m_is_no_million(load):
    with pytest.raises(InputError, match=r"'1\.8m'"):
        load(text(v=["1.8m", *STEPS[1:] + 150], y=NOISE[::-1]), target="y")


@pytest.mark.parametrize("error", ["#¡VALOR!", "#ЗНАЧ!", "#N/D", "#NV", "#DIV/0!", "—", ".z"])
def test_a_spreadsheets_error_is_missing_in_any_language(load, error):
    dataset = load(text(v=[*STEPS[1:] / 2, error], y=NOISE[::-1]), target="y")
    assert np.flatnonzero(np.isnan(dataset.X[:, 1])).tolist() == [119]


def test_the_targets_among_the_samples():
    shares = [float(cell[:-1]) for cell in cells_of("percent-target.csv", "sprouted")]
    assert read("percent-target.csv", target="sprouted").y.tolist() == shares
    rings = read("count-target.csv", target="rings")
    assert rings.is_regression
    assert rings.y.tolist() == list(map(int, cells_of("count-target.csv", "rings")))


ARRHYTHMIA = [245, 44, 15, 15, 13, 25, 3, 2, 9, 50, 4, 5, 22]


@pytest.mark.parametrize(
    ("name", "values", "is_number"),
    [
        ("rings", RNG.poisson(10, 4000).clip(1), True),
        ("visits", RNG.geometric(0.25, 300) - 1, True),
        ("claims", RNG.poisson(9, 500) * (RNG.random(500) < 0.5), True),
        ("mark", 20 - RNG.poisson(5, 400), True),
        ("share", [f"{k % 101}%" for k in range(600)], True),
        ("quality", RNG.binomial(6, 0.5, 900) + 3, False),
        ("letter", RNG.integers(1, 27, 500), False),
        ("month", RNG.integers(1, 13, 80), False),
        ("rhythm", np.repeat(range(1, 14), ARRHYTHMIA), False),
        ("topic_id", RNG.geometric(0.2, 900), False),
        ("product code", RNG.integers(101, 131, 500), False),
        ("dose", np.resize(["5 mg", "10 mg", "20 mg"], 90), False),
    ],
)
def test_a_count_is_a_number_and_a_code_is_not(load, name, values, is_number):
    frame = pd.DataFrame({"x": np.resize(NOISE, len(values)), name: values})
    assert load(frame.to_csv(index=False), target=name).is_regression == is_number


def test_a_number_among_messages_gets_no_note():
    dataset = read("text-with-a-number.csv")
    assert (dataset.kind, len(dataset)) == ("strings", 40)
    assert not any("numeric" in note for note in dataset.notes)
