"""Made-up tables whose rows hang together, or only seem to."""

import uuid

import numpy as np
import pandas as pd

from harness.api.keywords import jobs_for
from harness.api.sources import dataset_node
from harness.planning.config import parse_config
from harness.planning.datasets import load_datasets

N_PEOPLE, N_TAKES = 40, 5
N = N_PEOPLE * N_TAKES
WHO, TAKE = np.divmod(np.arange(N), N_TAKES)
DAYS = pd.date_range("2023-01-01", periods=N)
UUIDS = [str(uuid.uuid5(uuid.NAMESPACE_OID, str(k))) for k in range(N)]


def table(X, signal, is_number=False):
    frame = pd.DataFrame(X.round(4)).add_prefix("x")
    return frame.assign(y=signal.round(3) if is_number else np.where(signal > 0, "yes", "no"))


def independent(seed=0, is_number=False, n=N):
    X = np.random.default_rng(seed).normal(size=(n, 5))
    return table(X[:, :4], X[:, 0] + X[:, 4], is_number)


def of_people(seed=0, is_number=False, who=WHO):
    """The features tell the person, and nothing of the target."""
    rng = np.random.default_rng(seed)
    own = rng.normal(size=(who.max() + 1, 7))[who]
    return table(own[:, :6] + 0.4 * rng.normal(size=(len(who), 6)), own[:, 6], is_number)


def walks(seed=0, is_number=False, n=N):
    """The features and the target wander, each by itself."""
    steps = np.random.default_rng(seed).normal(size=(n + 14, 5))
    smooth = pd.DataFrame(steps).rolling(15).sum().dropna().to_numpy()
    return table(smooth[:, :4], smooth[:, 4], is_number)


def shuffled(frame):
    return frame.sample(frac=1, random_state=0)


def loaded(source, **keys):
    """The Dataset of a frame or a file, as a run gets it. `keys` are those of `dataset`."""
    keys = {f"dataset.{key}": value for key, value in ({"target": "y"} | keys).items()}
    if isinstance(source, pd.DataFrame):
        node = dataset_node(source, None, None)
    else:
        node, keys["dataset.path"] = "file", str(source)
    (job,) = jobs_for([{"dataset": node}], keys)
    (dataset,) = load_datasets(parse_config(job), job.catalog)
    return dataset


def features(dataset):
    return [column.name for column in dataset.columns]
