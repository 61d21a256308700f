"""Data and models for these tests."""

import io
from contextlib import closing

import numpy as np
import pandas as pd

from harness.models.saving import save
from harness.models.training import train
from harness.running.pools.pool import ThreadPool
from tests.support import cell, compute

FEATURES = ["size", "count", "zip", "colour"]


def mixed_table(n_rows=90, seed=0):
    """Fractions, whole numbers, codes and words, with gaps. Each column tells of the label."""
    rng = np.random.default_rng(seed)
    y = np.arange(n_rows) % 3

    def noisy(*values):
        return np.array(values)[np.where(rng.random(n_rows) < 0.7, y, rng.integers(3, size=n_rows))]

    frame = pd.DataFrame(
        {
            "size": rng.normal(y, 0.7).round(2),
            "count": rng.poisson(2 + 3 * y),
            "zip": noisy("01", "1", "20"),
            "colour": noisy("red", "grün", None),
            "kind": np.array(["01", "1", "a, b"])[y],
        }
    )
    frame.loc[::11, "size"] = np.nan
    return frame


def file_keys(path):
    return f"dataset=file dataset.path={path} dataset.target=kind dataset.categorical=zip"


def trained(line, data=None, probabilities=False, config_dirs=(), nested=False):
    only = cell(line, data, config_dirs)
    folds = compute([only])[0].folds if nested else ()
    with closing(ThreadPool(1)) as pool:
        return train(only, pool, probabilities, folds), only


def saved(folder, line, data=None, probabilities=False):
    model, only = trained(line, data, probabilities)
    save(model, only.dataset, {}, folder)
    return folder


def read_csv(text):
    return pd.read_csv(io.StringIO(text), dtype={"prediction": str}, keep_default_na=False)
