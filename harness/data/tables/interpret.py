"""From a Table and the user's keys to a Dataset, with a note on all that was decided."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from harness.arrays import Features
from harness.data.dataset import (
    Column,
    Dataset,
    Kind,
    check_magnitudes,
    encode_features,
    encode_labels,
    with_words,
)
from harness.data.folds import Split
from harness.data.limits import check_limit
from harness.data.tables.class_labels import check_classes, choose_target, label_notes, read_labels
from harness.data.tables.dependence.choice import Dependence, choose_dependence
from harness.data.tables.dependence.likeness import Rows
from harness.data.tables.design import (
    among_rows,
    check_splits,
    column_splits,
    part_warnings,
)
from harness.data.tables.features import FREE_TEXT, FeatureSorter
from harness.data.tables.leaks import leak_warnings
from harness.data.tables.letter_case import case_note
from harness.data.tables.no_data_marks import with_stand_ins, without_marks
from harness.data.tables.non_numbers import non_number_error
from harness.data.tables.numeric_target import numeric_target, skew_warnings
from harness.data.tables.roles import (
    Roles,
    find_column,
    find_columns,
    group_column,
    items,
    time_columns,
    weight_column,
)
from harness.data.tables.row_weights import (
    OWN_WEIGHTS,
    checked_weights,
    with_row_weights,
)
from harness.data.tables.table import WIDE, Table, some_of
from harness.data.tables.values import as_text, flags, matches, missing_numbers
from harness.errors import InputError

_DROPPED, _GROUPS, _FOLDS = "dropped on request", "the groups", "the folds"
_TIME, _WEIGHTS = "the time", "the weights"
_PROSE = r"[\pL\pM] \pL|(\p{Lo}\pM*){5}"  # the second is for scripts without spaces
INDEX = "the index"  # of a DataFrame. It may give groups or times, and is never a feature.


def interpret(
    table: Table, roles: Roles, name: str, splits: Sequence[Split] = (), **provenance: Any
) -> Dataset:
    """`splits` index the table's rows; `provenance` holds further fields of Dataset."""
    if not len(table):
        raise InputError(f"{table.origin} has no data rows. {table.hint}")
    group, time = group_column(table, roles), time_columns(table, roles)
    fold = None if roles.fold is None else find_column(table, roles.fold, "fold")
    taken = dict.fromkeys(sorted(find_columns(table, roles.drop, "drop")), _DROPPED)
    weight = weight_column(table, roles)
    taken |= {x: why for x, why in ((group, _GROUPS), (fold, _FOLDS), (weight, _WEIGHTS)) if x}
    keep, text = (find_columns(table, getattr(roles, key), key) for key in ("keep", "text"))
    taken |= {column: _TIME for column in time if column not in keep}
    categorical = find_columns(table, roles.categorical, "categorical")

    target, target_notes = choose_target(table, roles, taken)
    if target in taken:
        raise InputError(f"Column '{target}' cannot be both the label and {taken[target]}.")
    notes, n_source_rows = [*table.notes, *target_notes], int(table.rows.max()) + 1
    table, on_zeros = with_row_weights(table, roles, weight)
    table, y, classes, more = _read_target(
        table, target, roles, target in categorical | table.categorical
    )
    notes += on_zeros + more
    row_weights = checked_weights(table, weight)

    others = [x for x in table.names if x != target and table.ignored.get(x) != INDEX]
    used = [x for x in others if x not in taken and x not in table.ignored]
    rows = Rows(table, with_stand_ins(target, y, roles), used)
    outer = _outer_splits(table, fold, splits)
    # A column that was dropped still says which rows belong together.
    searched = [x for x in table.names if x not in (target, fold, group, weight, *time, *text)]
    dependence = choose_dependence(rows, roles, searched, outer)
    if splits:  # a published task's features and inner folds are part of its protocol
        dependence = Dependence(ids_passed_over=dependence.ids_passed_over, notes=dependence.notes)
    found = dict.fromkeys(dependence.id_columns, _GROUPS)
    found |= dict.fromkeys(dependence.time_columns, _TIME)
    taken |= {x: why for x, why in found.items() if x not in keep and x not in taken}
    names = [column for column in others if column not in taken]
    if unused := sorted(text.difference(names)):
        raise InputError(f"dataset.text: '{unused[0]}' is {taken.get(unused[0], 'the label')}.")
    features = FeatureSorter(table, items(roles.missing), categorical, keep, text, roles.case)
    kind, X, columns = _sparse_features(features, names) or _dense_features(features, names)
    check_magnitudes(X, columns, table.place)
    dataset = Dataset(
        name,
        X,
        y,
        classes,
        columns,
        table.rows,
        kind,
        target,
        groups=dependence.groups,
        times=dependence.times,
        time=dependence.time,
        row_weights=row_weights,
        weight=None if row_weights is None else weight or OWN_WEIGHTS,
        tested_on=dependence.tested_on,
        splits=outer,
        has_protocol=bool(splits),
        left_out=tuple((taken | features.left_out).items()),
        n_source_rows=n_source_rows,
        is_novelty=roles.task == "novelty",
        **provenance,
    )
    dataset, table, mark_notes = without_marks(with_words(dataset, text), table, roles)
    notes += _left_out_notes(features.left_out, table) + features.notes
    notes += case_note(features.merges) + mark_notes
    for column, key in {fold: "fold", group: "group"}.items():
        notes += part_warnings(table, column, key) if column else []
    warnings = [
        *leak_warnings(dataset, {*keep, *dependence.ids_passed_over}),
        *dependence.notes,
        *skew_warnings(dataset),
    ]
    return replace(dataset, notes=(*notes, *check_splits(dataset), *warnings))


def _read_target(
    table: Table, target: str, roles: Roles, is_categorical: bool
) -> tuple[Table, NDArray[Any], tuple[str, ...], list[str]]:
    """The rows that have one, their y, the classes if there are any, and notes."""
    if not target:
        return table, np.zeros(len(table), dtype=np.int64), ("normal",), []
    table.require_usable(target)
    if numeric := numeric_target(table, target, roles, is_categorical):
        labels, notes = pa.array(numeric[0], from_pandas=True), numeric[1]
    else:
        labels, notes = read_labels(table, target, roles)
        if notes:
            table = replace(table, arrays=table.arrays | {target: labels})
    if labels.null_count == len(table):
        raise InputError(f"The label column '{target}' of {table.origin} is empty.")
    if labels.null_count:
        notes.append(
            f"Left out {labels.null_count:,} of the {len(table):,} rows, for lack of a label."
        )
        table, labels = table.take(np.flatnonzero(flags(labels.is_valid()))), labels.drop_null()
    if numeric:
        return table, np.array(labels, dtype=float), (), notes
    check_classes(table, target, labels, declared=is_categorical or bool(roles.task))
    y, classes = encode_labels(labels.to_pylist())
    return table, y, classes, notes + label_notes(table, target, y, classes, roles)


def _outer_splits(
    table: Table, fold: str | None, given: Sequence[Split]
) -> tuple[Split, ...] | None:
    if fold and (given or table.test_start is not None):
        raise InputError("dataset.fold cannot be used with a test file or a task's own splits.")
    if fold:
        return column_splits(table, fold)
    if table.test_start is not None:
        return (Split(np.arange(table.test_start), np.arange(table.test_start, len(table))),)
    return tuple(among_rows(split, table.rows) for split in given) or None


def _sparse_features(
    features: FeatureSorter, names: list[str]
) -> tuple[Kind, Features, tuple[Column, ...]] | None:
    """None unless the data is wide, mostly zero, and all numbers."""
    table = features.table
    if table.matrix is None or len(names) <= WIDE:
        return None
    ignored = {name: why for name, why in table.ignored.items() if name not in features.keep}
    used = [name for name in names if name not in ignored]
    if any(name in table.arrays or name in features.categorical for name in used):
        return None
    X = sparse.csr_matrix(table.matrix[:, [table.positions[name] for name in used]])
    marks = missing_numbers(features.missing)
    has_gaps = 0 in marks or np.isin(X.data, marks).any() or not np.isfinite(X.data).all()
    if has_gaps or X.nnz > 0.25 * X.shape[0] * X.shape[1]:
        return None
    X.eliminate_zeros()
    X.sort_indices()
    X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
    features.left_out.update({name: ignored[name] for name in names if name in ignored})
    return "vectors", X, tuple(map(Column, used))


def _dense_features(
    features: FeatureSorter, names: list[str]
) -> tuple[Kind, Features, tuple[Column, ...]]:
    table = features.table = features.table.dense()
    for name in names:
        features.add(name)
    if features.non_numbers:
        other = "dataset.categorical reads a column as categories, and dataset.drop leaves it out."
        raise non_number_error(table, features.non_numbers, features.missing, other)
    if text := features.only_text():
        features.left_out.pop(text, None)
        strings = as_text(table, text, features.missing).fill_null("").to_pylist()
        return "strings", np.array(strings, dtype=object)[:, None], (Column(text),)
    if not features.used:
        why = " ".join(_left_out_notes(features.left_out, table)) or table.hint
        raise InputError(f"{table.origin} has no column left to use as a feature. {why}")
    X, columns = encode_features(pd.DataFrame(features.used, copy=False))
    columns = tuple(map(features.described, columns))
    widths = {
        column.name: 1 if column.name in features.text else len(column.categories or "1")
        for column in columns
    }
    widest = max(widths, key=widths.__getitem__)
    fix = "Use fewer rows or columns."
    if widths[widest] > 1:
        fix = (
            f"Column '{widest}' has {widths[widest]:,} categories; leave it out with dataset.drop."
        )
    subject = f"With a column for each category, {table.origin}"
    check_limit("columns", sum(widths.values()), subject, fix)
    check_limit("cells", sum(widths.values()) * len(table), subject, fix)
    return "vectors", X, columns


def _left_out_notes(left_out: dict[str, str], table: Table) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in left_out.items():
        by_reason.setdefault(reason, []).append(name)
    return [
        f"Left out {some_of(names)}: {reason}. dataset.keep='{names[0]}' keeps it."
        + (_words_advice(names, table) if reason == FREE_TEXT else "")
        for reason, names in by_reason.items()
    ]


def _words_advice(names: list[str], table: Table) -> str:
    prose = [name for name in names if matches(as_text(table, name), _PROSE).mean() > 0.1]
    return f" dataset.text='{prose[0]}' uses its words." if prose else ""
