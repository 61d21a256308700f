"""The keys that say what a table's columns are for, and how a user's words find a column."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from harness.data.tables.table import Table
from harness.errors import InputError, unknown

# A column is a name or a 1-based position. Several are a list, or one text with commas.
OneColumn: TypeAlias = str | int | None
SomeColumns: TypeAlias = list[str | int] | str | int | None
Marks: TypeAlias = list[str | int | float] | str | int | float | None
Renaming: TypeAlias = dict[Any, Any] | None  # old label: new label


@dataclass(frozen=True, kw_only=True)
class Roles:
    target: OneColumn = None
    drop: SomeColumns = None
    keep: SomeColumns = None  # used even though they look like ids or free text
    categorical: SomeColumns = None
    group: OneColumn = None  # like `time`, it is found from the table unless it is `none`
    group_pattern: str | None = None  # a regular expression for the group within that column
    fold: OneColumn = None
    weight: OneColumn = None  # `none` ignores those of the file's format too
    time: SomeColumns = None
    day_first: bool | None = None  # in dates such as 01/02/2024
    text: SomeColumns = None
    missing: Marks = None  # further cell values that mean "missing"
    marks: Literal["none"] | None = None  # none keeps -999 and its like as numbers
    case: Literal["keep", "ignore"] | None = None  # of labels and categories
    na_label: Literal["class", "missing"] | None = None
    relabel: Renaming = None
    task: Literal["classification", "regression", "novelty"] | None = None  # the root key


def items(value: Marks | SomeColumns, is_whole: Callable[[str], bool] = str.isspace) -> list[str]:
    """A key's values as text. `a,b` and `[a,b]` are two, unless `is_whole` knows that text."""
    if value is None:
        return []
    if not isinstance(value, str):
        return [str(item) for item in (value if isinstance(value, list) else [value])]
    if is_whole(value):
        return [value]
    inner = value[1:-1] if value.startswith("[") and value.endswith("]") else value
    return [item.strip().strip("'\"") for item in inner.split(",") if item.strip()]


def match_name(table: Table, given: str) -> str | None:
    """The column of that name. Case and spacing count only where they tell columns apart."""
    if given in table.positions:
        return given
    key = name_key(given)
    alike = [name for name in table.names if name_key(name) == key]
    return alike[0] if len(alike) == 1 else None


def match_names(table: Table, names: Sequence[str]) -> dict[str, str | None]:
    """The column for each name. One that is spelt exactly as a name stands in for no other."""
    exact = set(names)
    found = {name: match_name(table, name) for name in names}
    return {
        name: None if match != name and match in exact else match for name, match in found.items()
    }


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def find_column(table: Table, given: str | int, key: str) -> str:
    """The column that `dataset.<key>` gives by name, or else by position."""
    text = str(given)
    if (name := match_name(table, text)) is not None:
        return name
    if not text.removeprefix("-").isdecimal():
        raise InputError(f"dataset.{key}: {unknown('column', text, table.names)} {table.hint}")
    if not 1 <= int(text) <= len(table.names):
        raise InputError(
            f"dataset.{key}={text} is no column of {table.origin}: positions run from 1 to "
            f"{len(table.names)}. {table.hint}"
        )
    return table.names[int(text) - 1]


def find_columns(table: Table, given: SomeColumns, key: str) -> set[str]:
    texts = items(given, lambda text: match_name(table, text) is not None)
    return {find_column(table, text, key) for text in texts}


def group_column(table: Table, roles: Roles) -> str | None:
    """The one that the user named."""
    if roles.group is None or is_none(table, roles.group):
        if roles.group_pattern is not None:
            raise InputError("dataset.group_pattern needs its column. Name it with dataset.group.")
        return None
    return find_column(table, roles.group, "group")


def weight_column(table: Table, roles: Roles) -> str | None:
    if roles.weight is None or is_none(table, roles.weight):
        return None
    return find_column(table, roles.weight, "weight")


def time_columns(table: Table, roles: Roles) -> list[str]:
    """Those that the user named, in that order."""
    if is_none(table, roles.time):
        return []
    texts = items(roles.time, lambda text: match_name(table, text) is not None)
    return [find_column(table, text, "time") for text in texts]


def is_none(table: Table, given: SomeColumns) -> bool:
    return str(given).lower() == "none" and given not in table.positions
