"""A prediction interval holds as many fresh rows as its level says."""

import numpy as np
import pytest

from tests.models.made import trained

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


def coverage(rng, noise, path):
    """Of one tuned model, at each level."""
    np.savetxt(
        path, np.c_[draw(rng, noise, TRAINING_ROWS)], delimiter=",", header="a,b,y", comments=""
    )
    model, _ = trained(f"dataset=file dataset.path={path} dataset.target=y {GRID}", nested=True)
    X, y = draw(rng, noise, FRESH_ROWS)
    misses = abs(model.predict(X) - y)
    return [np.mean(misses <= model.half_width(level)) for level in LEVELS]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*is a measurement")
@pytest.mark.parametrize("noise", NOISES)
def test_intervals_cover_fresh_rows_at_their_level(noise, tmp_path):
    rng = np.random.default_rng(0)
    found = [coverage(rng, NOISES[noise], tmp_path / f"{k}.csv") for k in range(DRAWS)]
    excess = np.mean(found, axis=0) - LEVELS
    # Outer folds train on fewer rows than the model, so the intervals err on the wide side.
    assert np.all((excess > -0.02) & (excess < 0.06))
