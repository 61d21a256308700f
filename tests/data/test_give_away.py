"""Columns that give the target away, and problems that are merely easy."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris

from harness.api.sources import InMemory, dataset_node
from harness.data.files.source import File
from harness.errors import InputError

N = 600
RNG = np.random.default_rng(0)
TWO, FIVE = RNG.integers(2, size=N), RNG.integers(5, size=N)
RARE = (np.arange(N) % 30 == 0).astype(int)
NUMBER, AMOUNT = RNG.normal(50, 10, N).round(2), RNG.uniform(5, 90, N).round(2)


def read(column, y, **keys):
    """Beside noise and a feature of ordinary worth."""
    rng = np.random.default_rng(1)
    fair = y / max(y.std(), 0.5) + rng.normal(size=len(y))
    X = pd.DataFrame({"noise": rng.normal(size=len(y)), "fair": fair, "suspect": column})
    return in_memory(X, y, **keys)


def in_memory(X, y, **keys):
    node = dataset_node(X, y, None) | keys
    del node["_target_"]
    return InMemory(**node).load()[0]


def spoilt(values, n_rows):
    return np.concatenate([values[-n_rows:], values[n_rows:]])


def test_a_refund_stops_with_keys_that_work():
    keys = {"path": str(Path(__file__).with_name("traps") / "give-away.csv"), "target": "y"}
    with pytest.raises(InputError, match=r"149 of 150 .*dataset.drop=refund.*dataset.keep=refund"):
        File(**keys).load()
    (dropped,), (kept,) = File(**keys, drop="refund").load(), File(**keys, keep="refund").load()
    assert (len(dropped.columns), len(kept.columns), kept.notes) == (4, 5, ())


@pytest.mark.parametrize(
    ("column", "y"),
    [
        (spoilt(TWO, 6), TWO),
        (np.array(["open", "closed"])[TWO], TWO),
        (np.where(TWO, AMOUNT, np.nan), TWO),
        (np.where(TWO, AMOUNT - 40.001, 0), TWO),
        (np.where(RARE, AMOUNT, 0), RARE),
        (np.array([7, 2, 9, 4, 1])[FIVE], FIVE),
        (np.array([7, 2, 9, 4, 1])[FIVE] + AMOUNT / 100, FIVE),
        (np.array(list("abcdefghij"))[FIVE * 2 + TWO], FIVE),
        (spoilt(NUMBER * 1.8 + 32, 5).round(), NUMBER),
        (-np.log(NUMBER), NUMBER),
        (NUMBER + RNG.normal(0, 0.02, N), NUMBER),
    ],
)
def test_copies_and_consequences_stop(column, y):
    with pytest.raises(InputError, match="'suspect' of 'data' alone gives 'y' away"):
        read(column, y)
    assert len(read(column, y, keep="suspect").columns) == 3


@pytest.mark.parametrize(
    ("column", "y"),
    [
        (spoilt(TWO, 30), TWO),
        (TWO[:49], TWO[:49]),
        (AMOUNT, (np.arange(N) < 5).astype(int)),  # the commoner class alone is 99%
        (np.arange(N).astype(str).astype(object) + "th", TWO),  # every value has one class
        (NUMBER + RNG.normal(0, 1, N), NUMBER),
        (NUMBER > 50, NUMBER),
        (AMOUNT, np.where(np.arange(N) < 5, NUMBER, 0)),
    ],
)
def test_good_features_run(column, y):
    assert len(read(column, y, task="regression" if y.dtype == float else None).columns) == 3


def test_setosa_against_the_rest_runs():
    X, y = load_iris(return_X_y=True)
    assert len(in_memory(X, y == 0).columns) == 4


def test_a_give_away_is_found_among_sparse_columns():
    X = sparse.hstack([sparse.random(N, 2000, 0.01, random_state=0), TWO[:, None]])
    with pytest.raises(InputError, match="'x2000'"):
        in_memory(X, TWO)
