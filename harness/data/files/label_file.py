"""Labels in a file of their own: `dataset.labels_path`."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.data.files.dialect import Dialect
from harness.data.files.reading import read_table
from harness.data.files.text.transposing import ADVICE
from harness.data.tables.class_labels import choose_target
from harness.data.tables.roles import Roles, items, match_name
from harness.data.tables.table import Table, Values, distinct_names
from harness.errors import InputError


class _LabelDialect(Dialect):
    may_split_at_spaces = False  # `not ripe` is one label


def with_labels(
    table: Table, path: Path, dialect: Dialect, roles: Roles, expected: Collection[str]
) -> Table:
    """Rows are matched by an id that both files have, or else by their order."""
    own = _LabelDialect(
        separator=dialect.separator, header=dialect.header, encoding=dialect.encoding
    )
    labels = read_table(path, own, expected).dense()
    if not len(labels):
        raise InputError(f"{labels.origin} has no labels. {labels.hint}")
    key, labels_key = _shared_id(table, labels) or (None, None)
    candidates = [name for name in labels.names if name != labels_key]
    candidates = [name for name in candidates if name not in labels.ignored] or candidates
    if len(candidates) == 1:
        labels = replace(labels, target=candidates[0])
    target, _ = choose_target(labels, roles, [labels_key or ""])

    if key and labels_key:
        rows = pc.index_in(_ids(table, key), _ids(labels, labels_key))
        how, ignored = f"by '{key}'", {key: "ids"} | table.ignored
    elif len(labels) == len(table):
        rows, how, ignored = pa.array(np.arange(len(table))), "in order", table.ignored
    else:
        advice = ADVICE if 0 <= len(table.names) - len(labels) <= 1 else labels.hint
        raise InputError(
            f"dataset.labels_path: {labels.origin} has {len(labels):,} labels, but {table.origin} "
            f"has {len(table):,} rows. Give each row a label, or both files an id column. {advice}"
        )
    # A column of the same name among the features would be a copy of the label.
    if labels.named and (copy := match_name(table, target)) and target not in labels.ignored:
        ignored = ignored | {copy: "named like the label"}
    named = (roles.group, roles.fold, *items(roles.time, lambda text: text in labels.positions))
    parts = (match_name(labels, str(name)) for name in named if name)
    added = [name for name in parts if name and not match_name(table, name)]
    names = distinct_names([*table.names, *added, target if labels.named else "label"])
    arrays = (labels.column(name).take(rows) for name in (*added, target))
    if table.matrix is not None:
        table.matrix.resize((len(table), len(names)))
    note = f"The labels are column '{target}' of {labels.origin}, matched {how}."
    return replace(
        table,
        names=names,
        arrays=table.arrays | dict(zip(names[len(table.names) :], arrays, strict=True)),
        target=names[-1],
        untyped=frozenset(() if labels.typed else names[-1:]),
        categorical=table.categorical | set(names[-1:] if target in labels.categorical else ()),
        ignored=ignored,
        notes=(*table.notes, note),
    )


def _shared_id(table: Table, labels: Table) -> tuple[str, str] | None:
    """A column of each file: two of the same name, or else the first two if they agree."""
    if len(labels.names) < 2:
        return None
    pairs = [(match_name(table, name), name) for name in labels.names if labels.named]
    for name, labels_name in (*pairs, (table.names[0], labels.names[0])):
        if name is None or name not in table.arrays:
            continue
        ids, known = _ids(table, name), _ids(labels, labels_name)
        is_named = name == labels_name and table.named and not name.startswith("column ")
        found = pc.is_in(ids, known).to_numpy(zero_copy_only=False)
        if len(pc.unique(known)) == len(known) and (found.any() if is_named else found.all()):
            return name, labels_name
    return None


def _ids(table: Table, name: str) -> Values:
    return table.column(name).cast(pa.string())
