"""Warnings for rows that are not independent, on which shuffled folds flatter a model."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.arrays import Floats, Ints
from harness.data.dataset import Dataset
from harness.data.tables.features import FREE_TEXT, ID_NAME
from harness.data.tables.labels import MANY
from harness.data.tables.table import Table
from harness.data.tables.times import read_times
from harness.data.tables.values import as_text
from harness.errors import WARNING, InputError

_SOMEONE = re.compile(
    r"(?i)^(patient|subject|participant|person|speaker|user|customer|animal|donor|session|case)s?"
    r"([ _.-]?(n[or]|num(ber)?|code|name))?$"
)
_LEAST_STREAKS = 0.2  # how far neighbours' labels agree beyond chance, from 0 to 1
_SURE = 4  # standard errors
_MOST_TRIED = 2000  # cells of a column that must be dates before all are parsed


def dependence_warnings(dataset: Dataset, table: Table) -> Iterator[str]:
    """`table` has the Dataset's rows. Where the user has chosen the folds, there is none."""
    if dataset.splits or dataset.groups is not None or dataset.times is not None:
        return
    left_out, y = dict(dataset.left_out), np.unique(dataset.y, return_inverse=True)[1]
    halves = (dataset.y > np.median(dataset.y)).astype(int) if dataset.is_regression else y
    for name in (name for name, why in left_out.items() if why in ("dates", FREE_TEXT)):
        if (times := _dates(table, name)) is not None and _runs_in_streaks(halves, times):
            yield (
                f"{WARNING}the labels run in streaks along '{name}', so shuffled folds will make "
                "any model look too good. To test on later rows, set "
                f"dataset.time={shlex.quote(name)}"
            )
            return
    many = [c.name for c in dataset.columns if len(c.categories or ()) > MANY]
    named = [name for name in table.arrays if ID_NAME.search(name) or _SOMEONE.match(name)]
    unique = [name for name, why in left_out.items() if why == FREE_TEXT]
    for name in dict.fromkeys([*named, *many, *unique]):
        if name != dataset.target and _repeats_with_its_label(table, name, y):
            yield (
                f"{WARNING}rows that share their '{name}' share their label. If they belong "
                "together, keep them on one side of each split with "
                f"dataset.group={shlex.quote(name)}"
            )
            return


def _dates(table: Table, name: str) -> Floats | None:
    """NaN where a cell is empty. Either reading of an ambiguous date will do for a warning."""
    present = np.flatnonzero(as_text(table, name).is_valid())
    for day_first in (None, True):
        with suppress(InputError):
            read_times(table.take(present[:_MOST_TRIED]), name, day_first)
            times = np.full(len(table), np.nan)
            times[present] = read_times(table.take(present), name, day_first)[0]
            return times
    return None


def _runs_in_streaks(y: Ints, times: Floats) -> bool:
    """Rows of one time are shuffled, since a file may be sorted by class."""
    order = np.lexsort((np.random.default_rng(0).random(len(y)), times))
    labels = y[order[: np.isfinite(times).sum()]]
    changes, shares = np.count_nonzero(np.diff(labels)), np.bincount(labels) / len(labels)
    if changes < np.count_nonzero(shares):  # one class after another: no past holds them all
        return False
    excess = 1 - changes / (len(labels) - 1) / (1 - shares @ shares)
    return bool(excess > max(_LEAST_STREAKS, _SURE / len(labels) ** 0.5))


def _repeats_with_its_label(table: Table, name: str, y: Ints) -> bool:
    texts = as_text(table, name)
    is_present = np.asarray(texts.is_valid())
    texts, y = texts.drop_null(), y[is_present]
    if not len(texts) or pc.mean(pc.utf8_length(texts)).as_py() > 2 * MANY:  # words, and no id
        return False
    ids = np.asarray(pc.index_in(texts, pc.unique(texts)).cast(pa.int64()))
    _, first = np.unique(ids, return_index=True)
    n_repeats, n_other = len(ids) - len(first), np.count_nonzero(y != y[first][ids])
    by_chance = n_repeats * (1 - np.square(np.bincount(y) / len(y)).sum())
    is_many = len(first) >= MANY / 2 and n_repeats >= len(ids) / 10 and by_chance >= _SURE
    return bool(is_many and n_other <= by_chance / 10)
