"""Whether a column is numeric or categorical, and whether it is a feature at all."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from harness.arrays import Bools, Floats, Ints
from harness.data.dataset import Column
from harness.data.tables.amounts import DURATION, SHORT_DURATION, Amounts, find_amounts
from harness.data.tables.class_labels import MANY
from harness.data.tables.letter_case import Case, case_merges
from harness.data.tables.relabelling import renamed
from harness.data.tables.table import Table, Values
from harness.data.tables.values import (
    DRESSED_NUMBER,
    as_numbers,
    as_text,
    is_text,
    lookalikes,
    matches,
)
from harness.errors import QUOTE, InputError

FREE_TEXT = "ids or free text"
ID_NAME = re.compile(
    r"(?i:(^|[ _.-])(id|uuid|identifier)$|^id[ _.-]|^(index|row.?(id|names?|number))$)|[a-z]I[dD]$"
)
_AMOUNT = r"^([^\pL\d]{0,4}|[A-Z]{1,3}[$ ]|Rs\.? ?|PT?)\d"
_DATE = (
    r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?"
    r"|\d\d?[ -][A-Za-z]{3,9}[ -]\d{4}|[A-Za-z]{3,9} \d\d?, \d{4})([ T]\d\d?:.*)?$"
)


@dataclass
class FeatureSorter:
    """Sorts a table's columns into those used and those left out."""

    table: Table
    missing: Collection[str]
    categorical: Collection[str]
    keep: Collection[str]
    text: Collection[str] = ()  # columns to use as words
    case: Case = None
    used: dict[str, Any] = field(default_factory=dict)  # floats, or a pandas array of text
    left_out: dict[str, str] = field(default_factory=dict)  # column: reason
    units: dict[str, str | None] = field(default_factory=dict)  # of amounts, such as `12 kg`
    merges: dict[str, dict[str, str]] = field(default_factory=dict)  # see `case_merges`
    notes: list[str] = field(default_factory=list)
    non_numbers: dict[str, Bools] = field(default_factory=dict)  # cells that spoil a numeric column

    def add(self, name: str) -> None:
        if name in self.text:
            self.table.require_usable(name)
            texts = as_text(self.table, name, self.missing)
            if not matches(texts, r"[\pL\pN_][\pL\pM\pN_]|\p{Han}|\p{Hangul}").any():
                raise InputError(f"dataset.text: column '{name}' holds no word.")
            self.used[name] = pd.array(texts, dtype="str")
            return
        if name in self.table.ignored and not self.is_kept(name):
            self.left_out[name] = self.table.ignored[name]
            return
        self.table.require_usable(name)
        numbers = self._numbers(name)
        # A test file has no say in which columns are used.
        training = slice(0, self.table.test_start or len(self.table))
        if numbers is None:
            texts = as_text(self.table, name, self.missing)
            reason = _why_not_text(
                name, texts[training].drop_null(), name in self.table.categorical
            )
        else:
            reason = _why_not_numbers(name, numbers[training], self.table.rows[training])
        if reason and not self.is_kept(name) and name not in self.categorical:
            self.left_out[name] = reason
            return
        self.used[name] = (
            self._categories(name, texts, bool(reason)) if numbers is None else numbers
        )

    def described(self, column: Column) -> Column:
        """With what a saved model needs to read new rows as these were read."""
        name = column.name
        return replace(column, unit=self.units.get(name), ignores_case=name in self.merges)

    def is_kept(self, name: str) -> bool:
        return self.table.all_features or name in self.keep

    def only_text(self) -> str | None:
        """The column to use as strings, where a sequence or free text is all that there is."""
        if len(self.used) > 1 or self.text:
            return None
        if self.used:
            (name,) = self.used
            texts = self.table.column(name).drop_null()
            kept_as_text = self.is_kept(name) and name not in self.categorical
            is_words = not isinstance(self.used[name], np.ndarray) and is_text(texts)
            return name if kept_as_text and is_words and _is_free_text(texts) else None
        names = [name for name, reason in self.left_out.items() if reason == FREE_TEXT]
        if len(names) > 1:  # a sequence beside its short name
            names = [name for name in names if _mean_length(self.table.column(name)) > MANY]
        return names[0] if len(names) == 1 else None

    def _categories(self, name: str, texts: Values, are_ids: bool) -> Any:
        table = self.table
        is_declared = name in self.categorical or table.lists_levels(name)
        case = self.case or ("keep" if is_declared or are_ids else None)
        distinct = pc.unique(texts).drop_null().to_pylist()
        if lookalikes(distinct):
            if merges := case_merges(texts, case, f"Column '{name}' of {table.origin}"):
                self.merges[name], texts = merges, renamed(texts, merges)
            alike = lookalikes(set(distinct) - merges.keys())
            if alike and case != "keep":
                self.notes.append(f"Column '{name}' has categories that look alike.{QUOTE}{alike}.")
        return pd.array(texts, dtype="str")

    def _numbers(self, name: str) -> Floats | None:
        """The column's numbers, or None if it is categorical."""
        table, array = self.table, self.table.column(name)
        if name in self.categorical or name in table.categorical or name in table.textual:
            return None
        if table.typed and is_text(array) and len(pc.unique(array)) <= min(MANY, len(array) / 2):
            return None
        amounts, is_numeric = column_numbers(table, name, self.missing)
        if not is_numeric:
            if np.isfinite(amounts.numbers).any() and not _is_free_text(array.drop_null()):
                self.notes.append(
                    f"Column '{name}' is not numeric: it holds words beside numbers.{QUOTE}"
                    f"{table.quote(name, np.flatnonzero(amounts.unreadable))}."
                )
            return None
        if amounts.unreadable.any():
            self.non_numbers[name] = amounts.unreadable
        self.units[name] = amounts.unit
        self.notes += amounts.notes
        return np.where(amounts.unreadable, np.nan, amounts.numbers)


def column_numbers(table: Table, name: str, missing: Collection[str]) -> tuple[Amounts, bool]:
    """A feature's or a target's numbers, and whether they make it a numeric column."""
    array, plain = table.column(name), Amounts(*as_numbers(table, name, missing))
    if not plain.unreadable.any() or not is_text(array):
        return plain._replace(unit=table.units.get(name)), True
    are_faults = _are_faults(array, plain.numbers, plain.unreadable)
    if are_faults or _may_be_amounts(array):
        amounts = find_amounts(table, name, missing)
        if _are_measurements(array, amounts, are_faults):
            return amounts, True
    return plain, False


def _may_be_amounts(array: Values) -> bool:
    """A quick test, which spares columns of words and dates the parsing."""
    distinct = pc.unique(array.drop_null())
    return bool((matches(distinct, _AMOUNT) & ~matches(distinct, _DATE)).mean() > 0.5)


def _are_measurements(array: Values, amounts: Amounts, are_faults: bool) -> bool:
    """As opposed to categories, such as 1, 2 and `3+` or `3-`, or `1A` and `2A`.

    `are_faults` says that the column would be numeric but for a few of its values.
    """
    values = np.unique(amounts.numbers[np.isfinite(amounts.numbers)])
    is_graded = amounts.has_bounds or matches(array, r"^\d-$").any()
    if is_graded and not (values % 1).any() and len(values) <= MANY:
        return False
    if are_faults:
        return True
    lettered = matches(pc.unique(array.drop_null()), r"^\d+[A-Za-z]$").mean() > 0.5
    if lettered and (amounts.other_units or len(values) <= MANY):
        return False
    if amounts.unreadable.any():
        # Many numbers beside a few words or other units are a fault to correct.
        words = pc.unique(array.filter(amounts.unreadable))
        n_words = int((~matches(words, _AMOUNT)).sum())
        is_varied = len(values) > MANY / 2 and len(values) >= len(words) / 3
        return is_varied and n_words <= 5 and len(amounts.other_units) <= 2
    if amounts.has_bounds or amounts.unit in (SHORT_DURATION, DURATION):
        return len(values) > MANY / 2 or (len(values) > 2 and _is_free_text(array))
    return len(values) > 2


def _are_faults(array: Values, numbers: Floats, non_numbers: Bools) -> bool:
    """Whether these are faults among numbers, rather than categories such as 2, 4 and `more`."""
    others = array.filter(non_numbers & ~np.isinf(numbers))
    words = others.filter(~matches(others, DRESSED_NUMBER) | matches(others, _DATE))
    n_numeric = int((non_numbers | np.isfinite(numbers)).sum()) - len(words)
    if len(words) <= max(n_numeric / 5, min(2, n_numeric - 1)):
        return True
    # Even a frequent word is a mark, such as `unknown`, if the numbers vary and the words do not.
    kinds, n_values = pc.unique(words), len(np.unique(numbers[np.isfinite(numbers)]))
    if len(kinds) == 1 and not matches(kinds, r"\d").any():
        return n_values > 2
    return len(kinds) <= 5 and n_values > MANY / 2


def _why_not_numbers(name: str, numbers: Floats, rows: Ints) -> str | None:
    present = numbers[~np.isnan(numbers)]
    if not len(present):
        return "empty"
    if (present != np.floor(present)).any():
        return None
    count = len(np.unique(present))
    if count == len(numbers) >= 5:
        # Some rows may have been deleted since they were numbered, or all of them shuffled.
        in_order = (np.diff(numbers) == np.diff(rows)).mean() >= 0.8
        shuffled = count > MANY and numbers.min() >= 0 and numbers.max() <= 1.1 * (rows[-1] + 1)
        if in_order or shuffled:
            return "row numbers"
    return "ids" if ID_NAME.search(name) and count > len(present) / 2 else None


def _why_not_text(name: str, texts: Values, declared: bool) -> str | None:
    if not len(texts):
        return "empty"
    distinct = pc.unique(texts)
    if declared:
        return "ids" if len(distinct) == len(texts) > MANY else None
    if ID_NAME.search(name) and len(distinct) > len(texts) / 2:
        return "ids"
    if matches(distinct, _DATE).mean() > 0.9:
        return "dates"
    return FREE_TEXT if _is_free_text(texts) else None


def holds_dates(array: Values) -> bool:
    """Whether a column has too many dates for them to be categories."""
    if not is_text(array):
        return False
    distinct = pc.unique(array.drop_null())
    return len(distinct) > MANY and bool(matches(distinct, _DATE).all())


def _is_free_text(texts: Values) -> bool:
    count = len(pc.unique(texts))
    if count <= MANY:
        return count == len(texts) >= 8
    return count > len(texts) / 2 or _mean_length(texts) > 40


def _mean_length(texts: Values) -> float:
    return float(pc.mean(pc.utf8_length(texts)).as_py())
