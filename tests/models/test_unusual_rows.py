"""A saved model tells a row that is unlike its training rows."""

import numpy as np
import pandas as pd
import pytest

from harness.models.familiarity import Familiarity
from tests.models.made import read_csv, saved
from tests.support import from_arrays

NOTE = "Unlike the training rows"


def spectra(rng, n_rows):
    """Smooth curves: every channel has the same range, and only their relations tell."""
    phase, height = rng.uniform(0, 2 * np.pi, (n_rows, 1)), rng.uniform(1, 2, (n_rows, 1))
    X = height * np.sin(np.linspace(0, 5, 30) + phase) + rng.normal(0, 0.02, (n_rows, 30))
    return pd.DataFrame(X).add_prefix("nm").assign(y=height[:, 0])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("spectra") / "train.csv"
    spectra(np.random.default_rng(0), 300).to_csv(path, index=False)
    line = f"dataset=file dataset.path={path} dataset.target=y C=4 kernel.gamma=0.03 epsilon=0.1"
    return saved(path.with_name("model"), line)


def test_one_shuffled_row_among_usual_ones_gets_a_note_and_a_mark(model, harness, tmp_path):
    rng, path = np.random.default_rng(1), tmp_path / "new.csv"
    rows = spectra(rng, 100).drop(columns="y")
    rows.to_csv(path, index=False)
    assert NOTE not in harness("predict", model, path).err

    rows.iloc[41] = rng.permutation(rows.iloc[41])
    rows.to_csv(path, index=False)
    done = harness("predict --unusual", model, path)
    assert NOTE in done.err
    assert "row 42" in done.err
    marks = read_csv(done.out)["unusual"]
    assert marks[41]
    assert marks.sum() <= 5
    assert "unusual" not in harness("predict", model, path).out


@pytest.mark.parametrize("tails", [3, 1000])
def test_fresh_rows_are_rarely_marked_and_hardly_ever_noted(tails):
    rng, shares, notes = np.random.default_rng(0), [], []
    for seed in range(25):
        X, fresh = rng.standard_t(tails, (2, 300, 6))
        known = Familiarity.of(from_arrays(X, np.arange(300) % 2), seed)
        distances = known.distances(fresh)
        shares.append(np.mean(distances > known.cut))
        notes.append(known.is_beyond_chance(300, (distances > known.cut).sum(), distances.max()))
    assert 0.003 < np.mean(shares) < 0.02
    assert sum(notes) <= 1
