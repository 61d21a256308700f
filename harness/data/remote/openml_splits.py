"""A task's own outer folds."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from harness.data.files.dialect import Dialect
from harness.data.files.reading import read_table
from harness.data.folds import Split
from harness.data.remote.network import Faulty, Transient
from harness.data.remote.openml_server import Server, Task
from harness.errors import InputError

_PATIENCE = 15  # the server makes the splits when they are first asked for, before it sends a byte


def task_splits(server: Server, number: int, task: Task, n_rows: int) -> list[Split]:
    subject = f"the splits of OpenML task {number}"
    if not (url := task.splits_url):
        raise InputError(f"OpenML task {number} has no splits. Use dataset=openml on its data.")

    def fetch(path: Path) -> None:
        replace(server, timeout=server.timeout * _PATIENCE).download(subject, url, path)
        try:
            splits = _read(path)
        except (InputError, KeyError):
            raise Transient("the download is not a table of splits") from None
        if not _are_whole(splits, task, n_rows):
            raise Faulty("the splits are incomplete, or do not fit the dataset")

    splits = _read(server.file(f"splits-{number}.arff", subject, fetch))
    if any(len(np.union1d(s.train, s.test)) < len(s.train) + len(s.test) for s in splits):
        raise InputError(
            f"OpenML task {number} uses a row twice in one split, as when it tests on its training "
            "rows. Use dataset=openml on its data."
        )
    return splits


def _read(path: Path) -> list[Split]:
    table = read_table(path, Dialect(format="arff"))
    frame = pd.DataFrame({name: table.column(name).to_pandas() for name in table.names})
    splits = []
    for (repeat, fold), part in frame.groupby(["repeat", "fold"]):
        rows = part["rowid"].to_numpy(dtype=np.int64)
        train, test = (np.sort(rows[part["type"] == side]) for side in ("TRAIN", "TEST"))
        splits.append(Split(train, test, int(repeat), int(fold)))
    return splits


def _are_whole(splits: list[Split], task: Task, n_rows: int) -> bool:
    """OpenML publishes no checksum for splits, so their structure is checked instead."""
    for split in splits:
        rows = np.concatenate([split.train, split.test])
        if not len(split.train) or not len(split.test):
            return False
        if rows.min() < 0 or rows.max() >= n_rows or (task.n_splits and len(rows) < n_rows):
            return False
    return len(splits) == task.n_splits if task.n_splits else bool(splits)
