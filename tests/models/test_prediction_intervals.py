"""A prediction interval holds as many fresh rows as its level says."""

import numpy as np
import pytest

from tests.models.made import trained

pytestmark = pytest.mark.filterwarnings("ignore:.*is a measurement")
LEVELS, DRAWS, TRAINING_ROWS, FRESH_ROWS = (0.5, 0.8, 0.9), 30, 100, 1000
GRID = "C=[1,16] kernel.gamma=[0.25,1] epsilon=0.1 cv.inner=3"
NOISES = {
    "normal": lambda rng, x: rng.normal(size=len(x)),
    "heavy tails": lambda rng, x: rng.standard_t(2, size=len(x)),
    "growing": lambda rng, x: rng.normal(size=len(x)) * np.exp(x / 2),
}


def draw(rng, noise, n_rows):
    X = rng.uniform(-2, 2, (n_rows, 2))
    return X, 3 * np.sin(2 * X[:, 0]) + X[:, 1] + noise(rng, X[:, 0])


def model_of(X, y, path):
    np.savetxt(path, np.c_[X, y], delimiter=",", header="a,b,y", comments="")
    return trained(f"dataset=file dataset.path={path} dataset.target=y {GRID}", nested=True)[0]


def holds(model, X, y, level=0.9):
    low, high = model.interval(X, model.predict(X), level)
    return (low <= y) & (y <= high)


def coverage(rng, noise, path):
    """Of one tuned model, at each level."""
    model = model_of(*draw(rng, noise, TRAINING_ROWS), path)
    X, y = draw(rng, noise, FRESH_ROWS)
    return [np.mean(holds(model, X, y, level)) for level in LEVELS]


@pytest.mark.slow
@pytest.mark.parametrize("noise", NOISES)
def test_intervals_cover_fresh_rows_at_their_level(noise, tmp_path):
    rng = np.random.default_rng(0)
    found = [coverage(rng, NOISES[noise], tmp_path / f"{k}.csv") for k in range(DRAWS)]
    excess = np.mean(found, axis=0) - LEVELS
    # Outer folds train on fewer rows than the model, so the intervals err on the wide side.
    assert np.all((excess > -0.02) & (excess < 0.06))


def prices(rng, n_rows):
    """The dearer, the noisier."""
    X = rng.normal(size=(n_rows, 2))
    return X, np.exp(0.5 * X[:, 0] + 0.2 * X[:, 1] + rng.normal(0, 0.15, n_rows))


@pytest.mark.parametrize("noise", ["prices", "growing"])
def test_intervals_follow_uneven_noise(noise, tmp_path):
    rng = np.random.default_rng(0)
    rows = prices if noise == "prices" else lambda rng, n: draw(rng, NOISES[noise], n)
    model, (X, y) = model_of(*rows(rng, 1500), tmp_path / "rows.csv"), rows(rng, 10_000)
    for order in (model.predict(X), X[:, 0]):
        fifths = holds(model, X, y)[np.argsort(order)].reshape(5, -1).mean(axis=1)
        assert fifths == pytest.approx([0.9] * 5, abs=0.05)


def test_even_noise_keeps_one_width(tmp_path):
    rng = np.random.default_rng(0)
    model = model_of(*draw(rng, NOISES["normal"], 600), tmp_path / "rows.csv")
    X, _ = draw(rng, NOISES["normal"], 50)
    low, high = model.interval(X, model.predict(X), 0.9)
    assert high - low == pytest.approx([2 * 1.645] * 50, rel=0.12)
    assert np.ptp(high - low) < 1e-9
