"""Labels and categories that differ only as lower case, UPPER CASE and Capitalised do."""

import re
from collections.abc import Collection, Mapping
from typing import Literal, TypeAlias

import pyarrow.compute as pc

from harness.data.tables.roles import Roles, find_columns
from harness.data.tables.table import Table, Values, some_of
from harness.errors import QUOTE, InputError

Case: TypeAlias = Literal["keep", "ignore"] | None

_WORD = re.compile(r"[^\W\d_]+")
# Where case is often the whole meaning: grades, the letters of an alphabet, genotypes such as Aa.
_LETTERS = re.compile(r"[^\W\d_]|(([^\W\d_])\2)+")


def declares_levels(table: Table, name: str, roles: Roles) -> bool:
    """Whether the format lists the column's levels, or the user says that it holds codes."""
    return table.lists_levels(name) or name in find_columns(table, roles.categorical, "categorical")


def case_key(text: str, case: Case = None) -> str:
    """Equal for texts that are one. Any other mix of cases, as in `hId`, is its own key."""
    lower = text.lower()
    if case == "ignore":
        return lower
    is_plain = all(word[1:].islower() or word.isupper() or word.islower() for word in _words(text))
    return lower if is_plain and case != "keep" and not _LETTERS.fullmatch(lower) else text


def _words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text) if word.lower() != word.upper()]


def case_merges(
    texts: Values, case: Case, subject: str, chosen: Collection[str] = ()
) -> dict[str, str]:
    """For each spelling that gives way, the commonest one. Those in `chosen` never give way."""
    distinct = pc.unique(texts).drop_null()
    if case == "keep" or len(pc.unique(pc.utf8_lower(distinct))) == len(distinct):
        return {}
    counts = {each["values"]: each["counts"] for each in pc.value_counts(texts).to_pylist()}
    spellings = sorted(distinct.to_pylist(), key=lambda x: (x not in chosen, -counts[x], x))
    if case is None:
        _refuse_letters(spellings, subject, chosen)
    first: dict[str, str] = {}
    names = {text: first.setdefault(case_key(text, case), text) for text in spellings}
    return {old: new for old, new in names.items() if old != new and old not in chosen}


def _refuse_letters(spellings: list[str], subject: str, chosen: Collection[str]) -> None:
    alike: dict[str, list[str]] = {}
    for text in sorted(spellings):
        if _LETTERS.fullmatch(text.lower()):
            alike.setdefault(text.lower(), []).append(text)
    if both := [each for each in alike.values() if len(each) > 1 and set(each) - set(chosen)]:
        raise InputError(
            f"{subject} has letters in both cases: {'; '.join(map(some_of, both[:5]))}. They may "
            "mean one thing or two. Set dataset.case=ignore to read them as one, or "
            "dataset.case=keep to keep them apart."
        )


def case_note(merges: Mapping[str, Mapping[str, str]]) -> list[str]:
    """One line for all columns. `merges` holds each one's `case_merges`."""
    if not merges:
        return []
    old, new = next(iter(next(iter(merges.values())).items()))
    return [
        f"In {some_of(merges)}, spellings that differ only in case are read as one. "
        f"dataset.case=keep keeps them apart.{QUOTE}'{old}' is '{new}'."
    ]
