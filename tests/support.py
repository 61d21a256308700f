"""Short ways for tests to get Cells, Results and commands."""

import json
import os
import shlex
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import pandas as pd

from harness.analysis.comparison import comparisons
from harness.analysis.findings.summary import summarise
from harness.analysis.statistics.scorecard import Scorecard
from harness.cli.composition.sweep import compose_sweep
from harness.data.dataset import from_frame
from harness.data.folds import Split
from harness.evaluation.nested import outer_fold
from harness.evaluation.splits import draw_splits
from harness.planning.plan import plan
from harness.results.arrays import packed
from harness.results.files import decode
from harness.results.record import ReadingOptions, Result
from harness.running.execution import execute
from harness.running.observer import Observer
from harness.running.pools.pool import ThreadPool
from harness.scoring.metrics import METRICS
from harness.scoring.task import rarer_class
from harness.tuning.space import Space

ROOT = Path(__file__).resolve().parents[1]


class Finished(NamedTuple):
    code: int
    out: str
    err: str

    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def words(line, *more):
    """A command line split as a shell would, then further arguments as they are."""
    return [*shlex.split(line), *map(str, more)]


def cells(line, config_dirs=()):
    sweep = compose_sweep(words(line), True, list(config_dirs))
    return plan(sweep.jobs).cells


def cell(line, data=None, config_dirs=()):
    """The one Cell of a command line, without baselines, optionally moved to other data."""
    if data is not None:  # multiclass applies only with more than two classes
        line = f"dataset={'moons' if len(data.classes) == 2 else 'iris'} {line}"
    (only,) = cells(f"baselines=[] {line}", config_dirs)
    if data is None:
        return only
    splits = draw_splits(data, only.splits.cv, only.splits.seed)
    positive = rarer_class(np.bincount(data.y))
    task = msgspec.structs.replace(only.spec.task, n_classes=len(data.classes), positive=positive)
    tuner = replace(only.tuner, spec=replace(only.spec, task=task))
    return replace(only, dataset=data, splits=splits, tuner=tuner)


def candidates(one):
    """Those that a Cell's search begins with, before any is placed by the data."""
    return [each.params for each in Space.of(one.spec.learner).candidates()]


def first_fold(one, data=None):
    """The Cell's first outer fold, computed in this process."""
    data, splits = data or one.dataset, one.splits
    return one.tuner.run_here(data, outer_fold(one.tuner, data, splits.outer[0], splits.inner[0]))


def inner_table(one, search="path", /, **fields):
    """Of the Cell's first outer fold. `fields` replace the Learner's."""
    spec = replace(one.spec, learner=replace(one.spec.learner, **fields))
    tuner, splits = replace(one.tuner, search=search, spec=spec), one.splits
    stages = tuner.stages(one.dataset, splits.outer[0], splits.inner[0])
    return tuner.run_here(one.dataset, stages).table


def compute(todo):
    """Results in the order of `todo`."""
    with closing(ThreadPool(1)) as pool:
        done = {(r.cell.id, r.cell.search): r for r in execute(todo, pool, Observer())}
    return [done[each.info.id, each.info.search] for each in todo]


def result(line, data=None, config_dirs=()):
    return compute([cell(line, data, config_dirs)])[0]


def dataset(name):
    return cell(f"dataset={name} learner=majority").dataset


def from_arrays(X, y, **fields):
    return from_frame("test", pd.DataFrame(X), y, **fields)


def fitted(line, data=None):
    """The first candidate of a command line, fitted on all rows, and what it was fitted on."""
    only = cell(line, data)
    rows, learner = np.arange(len(only.dataset)), only.tuner.learner
    params = candidates(only)[0]
    _, training, _ = only.tuner.prepare(only.dataset, Split(rows, rows), params)
    return learner.fit(training, params), training


def untimed(fold):
    """A FoldResult as a dict, without what differs from run to run."""
    fields = {name: getattr(fold, name) for name in fold.__struct_fields__}
    return {
        name: value.tolist() if isinstance(value, np.ndarray) else value
        for name, value in fields.items()
        if not name.endswith("_seconds")
    }


def as_stored(record):
    """A Result, a fold or a list of them as JSON's types, which can be compared."""
    return msgspec.json.decode(msgspec.json.encode(record, enc_hook=packed))


def decoded(content):
    return decode(content, Result, "the test's Result")


def compared(results, **reading_options):
    """The one Comparison of these Results."""
    (only,) = comparisons(results, ReadingOptions(**reading_options))
    return only


def summary(result):
    return summarise(result, compared([result]))


def fold_scores(result, metric="error"):
    return Scorecard.of(result).per_fold(METRICS[metric]).tolist()


def mean_score(result, metric="error"):
    return Scorecard.of(result).mean(METRICS[metric])


def start(line, *more, **popen):
    """The real command, in a process group of its own."""
    return subprocess.Popen(
        [sys.executable, "-m", "harness", *words(line, *more)],
        env={**os.environ, "PYTHONPATH": str(ROOT), **popen.pop("env", {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **popen,
    )


def command(line, *more, **popen):
    process = start(line, *more, **popen)
    out, err = process.communicate(timeout=600)
    return Finished(process.returncode, out, err)


def mlflow_runs(workspace, study="default"):
    from mlflow import MlflowClient

    client = MlflowClient(f"sqlite:///{workspace}/mlflow.db")
    return client, client.search_runs([client.get_experiment_by_name(study).experiment_id])


def leaves(value, path=""):
    """Nested lists and dicts as one dict, which `approx` can compare."""
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, each in items for k, v in leaves(each, f"{path}/{key}").items()}
