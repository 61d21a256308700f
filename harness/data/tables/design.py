"""Groups and outer folds that a table dictates."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.arrays import Ints
from harness.data.dataset import Dataset, encode_labels, strata
from harness.data.folds import Split
from harness.data.limits import check_limit
from harness.data.tables.relabelling import relabel_advice
from harness.data.tables.table import Table, some_of
from harness.data.tables.values import BLANK, NOT_AVAILABLE, flags, lookalikes, without
from harness.errors import WARNING, InputError


def read_parts(table: Table, name: str, key: str) -> tuple[Ints, tuple[str, ...]]:
    """Each row's group or fold as a code, and their names. `key` says which they are."""
    texts = without(table.column(name).cast(pa.string()), BLANK)
    empty = np.flatnonzero(flags(texts.is_null()))
    if len(empty):
        raise InputError(
            f"dataset.{key}: column '{name}' is empty in {len(empty):,} of {len(table):,} rows, "
            f"first in {table.place(empty[0])}. Give every row a {key}."
        )
    codes, names = encode_labels(texts.to_pylist())
    if len(names) < 2:
        raise InputError(f"dataset.{key}: column '{name}' needs at least two distinct values.")
    return codes, names


def read_groups(table: Table, name: str, pattern: str | None) -> Ints:
    codes, names = read_parts(table, name, "group")
    stems = names if pattern is None else _stems(names, pattern, name)
    spellings: dict[str, str] = {}  # `p1` is `P1`
    merged, names = encode_labels(spellings.setdefault(stem.lower(), stem) for stem in stems)
    codes = merged[codes]
    if len(names) < 2:
        key = "dataset.group" if pattern is None else "dataset.group_pattern"
        raise InputError(f"{key} gives every row the group '{names[0]}'.")
    if len(names) == len(codes):
        subject = f"column '{name}'" if pattern is None else f"dataset.group_pattern in '{name}'"
        raise InputError(
            f"dataset.group: {subject} has another value in every row, such as '{names[0]}', so it "
            "keeps no rows together. If a part of it names the group, give a regular expression "
            "for that part, as in dataset.group_pattern='(.*)_'. Otherwise remove the key."
        )
    return codes


def _stems(texts: tuple[str, ...], pattern: str, column: str) -> list[str]:
    """What the pattern's parentheses capture or, if it has none, its whole match."""
    try:
        search = re.compile(pattern).search
    except re.error as error:
        raise InputError(f"dataset.group_pattern is no regular expression: {error}.") from None
    found = {text: search(text) for text in texts}
    if unmatched := [text for text, match in found.items() if not match]:
        raise InputError(
            f"dataset.group_pattern does not match {some_of(unmatched, 3)} in column '{column}'."
        )
    return [" ".join(filter(None, m.groups())) or m.group() for m in found.values() if m]


def column_splits(table: Table, name: str) -> tuple[Split, ...]:
    """One fold for each value. A column that says `train` or `test` is a single split."""
    codes, names = read_parts(table, name, "fold")
    words = np.array([text.lower().removesuffix("ing") for text in names])
    if "train" in words and set(words) & {"test", "val", "valid", "validation", "dev"}:
        if set(words) != {"train", "test"}:
            raise InputError(
                f"dataset.fold: column '{name}' holds {some_of(names)}. For a single split, every "
                "row must say train or test. Tuning draws its own folds from the training rows."
            )
        is_test = (words == "test")[codes]
        return (Split(np.flatnonzero(~is_test), np.flatnonzero(is_test)),)
    subject = f"dataset.fold: column '{name}', with {len(names):,} values,"
    check_limit("folds", len(names), subject, "To keep its rows together, use dataset.group.")
    return tuple(
        Split(np.flatnonzero(codes != fold), np.flatnonzero(codes == fold), fold=fold)
        for fold in range(len(names))
    )


def part_warnings(table: Table, name: str, key: str) -> list[str]:
    """Values that may split one group or fold in two, or join unrelated rows."""
    names = pc.unique(table.column(name).cast(pa.string())).to_pylist()
    warnings = []
    if alike := lookalikes({x.lower() for x in names if x} if key == "group" else names):
        warnings.append(f"{WARNING}in column '{name}' these are separate {key}s: {alike}.")
    if marks := [text for text in names if text in NOT_AVAILABLE]:
        warnings.append(f"{WARNING}in column '{name}', {some_of(marks)} is a {key} like any other.")
    return warnings


def among_rows(split: Split, rows: Ints) -> Split:
    """A split of a source's rows, as positions among the `rows` that were kept."""
    position = np.full(max(rows.max(), split.train.max(), split.test.max()) + 1, -1)
    position[rows] = np.arange(len(rows))
    train, test = position[split.train], position[split.test]
    return replace(split, train=train[train >= 0], test=test[test >= 0])


def check_splits(dataset: Dataset) -> list[str]:
    """Refuse outer folds that cannot be scored or that part a group; warn of unseen classes."""
    unseen: set[int] = set()
    for split in dataset.splits or ():
        where = f"Outer fold {split.fold + 1} of '{dataset.name}'"
        trained, tested = (
            set(strata(dataset.y)[side].tolist()) for side in (split.train, split.test)
        )
        if len(np.unique(dataset.y[split.train])) < (1 if dataset.is_novelty else 2) or not tested:
            raise InputError(
                f"{where} needs labelled test rows, and training rows with two labels or more. "
                "Check dataset.fold or dataset.test_path."
            )
        if not trained & tested:
            raise InputError(
                f"{where} is trained on {some_of(dataset.classes[c] for c in sorted(trained))} but "
                f"tested on {some_of(dataset.classes[c] for c in sorted(tested))}. "
                f"Give them the same names with {relabel_advice(dataset.classes)}"
            )
        groups = dataset.groups
        if groups is not None and np.isin(groups[split.test], groups[split.train]).any():
            raise InputError(
                f"{where} has a group among both its training and its test rows. Keep each "
                "group on one side, or leave dataset.group unset."
            )
        times = dataset.times
        if times is not None and times[split.test].min() <= times[split.train].max():
            raise InputError(
                f"{where} is tested on rows that are no later than its training rows. With "
                "dataset.time, every test row must come after them."
            )
        unseen |= tested - trained
    names = some_of(dataset.classes[code] for code in sorted(unseen))
    warning = f"{WARNING}some test rows are of a class that their training rows lack: {names}."
    return [warning] if unseen and not dataset.is_novelty else []
