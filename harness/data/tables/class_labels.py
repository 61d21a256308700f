"""Which column is the label, and whether it holds classes."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.arrays import Ints
from harness.data.limits import check_limit
from harness.data.tables.letter_case import case_merges, case_note, declares_levels
from harness.data.tables.relabelling import merge_spellings, relabel, relabel_advice, renamed
from harness.data.tables.roles import Roles, find_column, is_none, items
from harness.data.tables.table import Table, Values, some_of
from harness.data.tables.values import (
    BLANK,
    NO_NUMBER,
    NO_VALUE,
    NOT_AVAILABLE,
    flags,
    lookalikes,
    matches,
    number_pattern,
    spelling_key,
    without,
)
from harness.errors import QUOTE, WARNING, InputError

LABEL_NAMES = ("class", "label", "target")
# More distinct values than this are a measurement or an id, unless something says otherwise.
MANY = 20
_ALL_NORMAL = "With no label, all rows count as normal. dataset.target names a label column."


def plainly_named(names: Collection[str]) -> list[str]:
    """The columns whose name says that they are the label."""
    found = [name for name in names if name.lower() in LABEL_NAMES]
    found = found or [name for name in names if name == "_class"]  # Stata reserves the word
    if found or "x" in names or "X" in names:  # beside an x, a y is a coordinate
        return found
    return [name for name in names if name in ("y", "Y")]


def has_no_label(table: Table, roles: Roles, taken: Collection[str]) -> bool:
    """Only novelty does without one: if none is named or plain to see, or dataset.target=none."""
    if roles.task != "novelty" or table.numbered:
        return False
    if roles.target is not None:
        return is_none(table, roles.target)
    return table.target is None and not set(plainly_named(table.names)).difference(taken)


def choose_target(table: Table, roles: Roles, taken: Collection[str]) -> tuple[str, list[str]]:
    """The label column and any note on the choice. Columns in `taken` have another role."""
    if has_no_label(table, roles, taken):
        return "", [_ALL_NORMAL]
    if table.numbered and str(roles.target) not in ("None", "1", "label"):
        raise InputError("A LIBSVM file has its label first. Leave dataset.target unset.")
    if roles.target is not None and not table.numbered:
        return find_column(table, roles.target, "target"), []
    if table.target is not None:
        return table.target, []
    named = [name for name in plainly_named(table.names) if name not in taken]
    if len(named) == 1:
        return named[0], [f"The label is column '{named[0]}'; dataset.target names another."]
    counts = {
        name: len(pc.unique(table.column(name).drop_null())) for name in named or table.arrays
    }
    likely = [name for name, count in counts.items() if named or 2 <= count <= MANY]
    likely.sort(key=lambda name: (name not in (table.names[0], table.names[-1]), counts[name]))
    choices = ", ".join(f"'{name}' ({counts[name]} values)" for name in likely[:8])
    raise InputError(
        f"Which column of {table.origin} is the label? Give its name or position as "
        "dataset.target=COLUMN, or set task=novelty if there is none. "
        + (
            f"Likely: {choices}."
            if likely
            else f"Its columns: {some_of(table.names)}. {table.hint}"
        )
    )


def read_labels(
    table: Table, target: str, roles: Roles, known: Collection[str] = ()
) -> tuple[Values, list[str]]:
    """The labels, with null for a row that has none, and notes on those that were renamed.

    A model's `known` classes keep their spelling.
    """
    blank = ("",) if table.is_typed(target) else BLANK
    labels = without(table.column(target).cast(pa.string()), blank)
    if table.numbered:
        labels = _one_spelling_each(labels)
    labels, notes = merge_spellings(labels)
    case = roles.case or ("keep" if declares_levels(table, target, roles) else None)
    chosen = set[str]()
    if roles.relabel:
        labels, chosen, more = relabel(labels, roles.relabel, case)
        notes += more
    labels = _without_missing(table, target, labels, roles)
    subject = f"The label column '{target}' of {table.origin}"
    if merges := case_merges(labels, case, subject, {*chosen, *known}):
        return renamed(labels, merges), notes + case_note({target: merges})
    return labels, notes


def _without_missing(table: Table, target: str, labels: Values, roles: Roles) -> Values:
    # A 0 that marks missing measurements may well be a class too.
    marks = (*items(roles.missing), *(() if table.is_typed(target) else _missing_words(labels)))
    if roles.na_label == "missing":
        return without(labels, (*marks, *NOT_AVAILABLE))
    unclear = np.flatnonzero(flags(pc.is_in(labels, pa.array(marks, pa.string()))))
    if len(unclear) and roles.na_label is None:
        raise InputError(
            f"The label column '{target}' of {table.origin} has {table.quote(target, unclear)}. "
            "That may be a class or a missing value. Set dataset.na_label=class to keep it as a "
            "class, or dataset.na_label=missing to leave these rows out."
        )
    return labels


def _missing_words(labels: Values) -> tuple[str, ...]:
    """Among numbers there are more of them, such as the `.` of SAS and Stata."""
    blanks = list(filter(NO_VALUE.fullmatch, pc.unique(labels).drop_null().to_pylist()))
    others = without(pc.unique(labels), (*NO_NUMBER, *blanks)).drop_null()
    errors = [mark for mark in blanks if mark.startswith("#")]
    if not matches(others, number_pattern(".")).all():
        return (*NOT_AVAILABLE, *errors)
    return (*NO_NUMBER, *(blanks if len(others) > 1 else errors))


def _one_spelling_each(labels: Values) -> Values:
    """To LIBSVM `+1` and `1` are one class. It keeps the spelling that comes first."""
    spellings = pc.unique(labels.drop_null()).to_pylist()
    first: dict[str | float, str] = {}
    return renamed(labels, {text: first.setdefault(spelling_key(text), text) for text in spellings})


def check_classes(table: Table, target: str, labels: Values, declared: bool) -> None:
    """Refuse an id as the label, unless it is `declared` categorical."""
    count = len(pc.unique(labels))
    subject = f"The label column '{target}' of {table.origin}, with {count:,} distinct values,"
    fix = f"Choose another dataset.target, or declare classes with dataset.categorical='{target}'."
    check_limit("classes", count, subject, "Choose another dataset.target, or use dataset.relabel.")
    if not declared and count > max(MANY, len(labels) / 2):
        raise InputError(f"{subject} looks like an id or free text. {fix}")


def label_notes(
    table: Table, target: str, y: Ints, classes: Collection[str], roles: Roles
) -> list[str]:
    notes = []
    are_settled = roles.case == "keep" or declares_levels(table, target, roles)
    if not are_settled and (alike := lookalikes(classes)):
        notes.append(
            f"{WARNING}labels that look alike are separate classes: {alike}. "
            f"If they are one class, merge them with {relabel_advice(classes)}"
        )
    alone = np.flatnonzero(np.bincount(y)[y] == 1)
    if len(alone) and len(y) > MANY:
        notes.append(
            f"{WARNING}a label that occurs once may be a slip, a heading or a footnote.{QUOTE}"
            f"{table.quote(target, alone)}."
        )
    return notes
