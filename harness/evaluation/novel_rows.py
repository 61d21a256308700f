"""Where novel rows go once the normal rows have their folds: never among the training rows."""

from dataclasses import replace

import numpy as np

from harness.arrays import Ints
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.errors import InputError


def with_novel_rows(dataset: Dataset, outer: list[Split]) -> tuple[list[Split], list[str]]:
    """`outer` holds normal rows. Each fold also tests every novel row that it may. Also notes."""
    novel, folds = np.flatnonzero(dataset.y), []
    for k, split in enumerate(outer):
        rows = np.intersect1d(novel, dataset.splits[k].test) if dataset.splits else novel
        if dataset.groups is not None:
            rows = rows[~np.isin(dataset.groups[rows], dataset.groups[split.train])]
        if not dataset.splits:
            rows = _of_its_time(dataset, rows, split, outer[k + 1 :])
        folds.append(replace(split, test=np.union1d(split.test, rows)))
    n_tested = np.isin(novel, np.concatenate([fold.test for fold in folds])).sum()
    if n_tested == len(novel):
        return folds, []
    why = "lie in the time or the groups of the training rows"
    why = "are among the given training rows" if dataset.splits else why
    if not n_tested:
        raise InputError(
            f"The novel rows of '{dataset.name}' all {why}, so none can be tested. Choose other "
            "folds, or leave those rows out."
        )
    return folds, [f"{len(novel) - n_tested:,} of the novel rows {why}, and are not tested."]


def _of_its_time(dataset: Dataset, rows: Ints, split: Split, later: list[Split]) -> Ints:
    """Those of the fold's own block. Against later ones, mere drift would pass for detection."""
    if (times := dataset.times) is None:
        return rows
    start = times[split.test].min()
    end = min((t for each in later if (t := times[each.test].min()) > start), default=np.inf)
    return np.asarray(rows[(start <= times[rows]) & (times[rows] < end)])
