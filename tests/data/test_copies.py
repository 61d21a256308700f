"""Identical rows stay in one fold, unless chance made them."""

import itertools

import numpy as np
import pandas as pd
import pytest

from harness.errors import InputError
from tests.data.dependent import DAYS, WHO, N, independent, loaded, of_people, shuffled, walks
from tests.support import dataset as bundled

RNG = np.random.default_rng(0)
ROWS = independent()


def discrete(n_columns, n_levels, n_rows=400, noise=1.0):
    """The columns are correlated, as answers to a questionnaire are."""
    rng = np.random.default_rng(n_columns)
    common = rng.normal(size=(n_rows, 1))
    cuts = np.linspace(-1.5, 1.5, n_levels + 1)[1:-1]
    X = np.digitize(common + rng.normal(size=(n_rows, n_columns)), cuts)
    y = X.mean(axis=1) + noise * rng.normal(size=n_rows) > X.mean()
    return pd.DataFrame(X).add_prefix("x").assign(y=y * 1)


@pytest.mark.parametrize(
    "frame",
    [
        pd.concat([ROWS, ROWS]),
        pd.concat([ROWS, ROWS[:20]]),
        pd.concat([ROWS[:12]] * 2),
        ROWS.sample(N, replace=True, random_state=0),
        pd.concat([ROWS[ROWS.y == "no"], *[ROWS[ROWS.y == "yes"][:8]] * 12]),
        pd.concat([independent(is_number=True)] * 3),
        pd.concat([ROWS.assign(x1=np.nan, x2=WHO.astype(str))] * 2),
        pd.concat([ROWS[["x0", "y"]]] * 2),
        pd.concat([discrete(8, 3).drop_duplicates()] * 2),
        pd.concat([ROWS, ROWS]).assign(id=np.arange(2 * N)),
    ],
    ids=[
        "twice",
        "some",
        "few",
        "bootstrap",
        "oversampled",
        "thrice",
        "gaps",
        "one",
        "codes",
        "id",
    ],
)
def test_copies_are_kept_together_and_are_no_subjects(as_file, frame):
    dataset = loaded(as_file(shuffled(frame)))
    assert dataset.n_copies == frame.filter(like="x").duplicated().sum()
    assert len(np.unique(dataset.groups)) == len(frame) - dataset.n_copies
    assert dataset.n_groups is None
    assert "dataset.copies=apart" in dataset.tested_on


@pytest.mark.parametrize(
    "frame",
    [
        *(
            discrete(*shape)
            for shape in ((3, 2), (6, 2), (12, 2), (4, 5), (6, 4), (1, 40), (2, 12))
        ),
        *(discrete(*shape, noise=0) for shape in ((3, 2), (8, 2), (5, 3), (1, 60))),
        pd.get_dummies(discrete(4, 4, noise=0), columns=["x0", "x1", "x2", "x3"], dtype=int),
        pd.DataFrame([*itertools.product((0, 1), repeat=4)] * 5, columns=["a", "b", "c", "y"]),
        pd.concat([ROWS, ROWS[:2]]),
        pd.concat([ROWS, *[ROWS[:1]] * 80]),
        of_people().assign(**{f"x{k}": np.sin(WHO + k) for k in range(6)}, y=ROWS.y),
    ],
)
def test_twins_by_chance_keep_ordinary_folds(frame):
    dataset = loaded(frame)
    assert (dataset.groups, dataset.n_copies, dataset.tested_on) == (None, 0, "")


@pytest.mark.parametrize(
    ("name", "n_copies"), [("iris", 0), ("zoo", 0), ("house-votes-84", 0), ("spambase", 394)]
)
def test_bundled_sets(name, n_copies):
    assert bundled(name).n_copies == n_copies


def test_sparse_rows_and_texts(write):
    lines = [
        f"{k % 2} " + " ".join(f"{j}:1" for j in sorted(RNG.choice(3000, 6, replace=False) + 1))
        for k in range(60)
    ]
    assert loaded(write("\n".join(lines + lines[:15])), target=None).n_copies == 15
    texts = pd.DataFrame({"review": [f"word{k} and more" for k in range(N)], "y": ROWS.y})
    assert loaded(pd.concat([texts, texts[:30]]), text="review").n_copies == 30


def test_the_key_settles_it():
    assert loaded(pd.concat([ROWS, ROWS]), copies="apart").groups is None
    assert loaded(discrete(3, 2), copies="together").n_copies == 400 - 8
    with pytest.raises(InputError, match="Did you mean 'together'"):
        loaded(ROWS, copies="togehter")
    with pytest.raises(InputError, match="has no place"):
        loaded(walks().assign(date=DAYS), copies="together")


def test_a_subject_who_was_entered_twice_is_one_group():
    frame = of_people().assign(patient=WHO)
    again = frame[:20].assign(patient=WHO[:20] + 100)
    assert loaded(pd.concat([frame, again])).n_groups == 40
