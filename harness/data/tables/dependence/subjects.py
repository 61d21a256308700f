"""Finds the column that says which person or thing a row is about."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from harness.arrays import Ints
from harness.data.tables.dependence.likeness import Rows, codes_of, n_common, repeat
from harness.data.tables.dependence.names import (
    ALWAYS_NAMED,
    CATEGORIES,
    PEOPLE,
    STAFF,
    Meaning,
    meaning_of,
)
from harness.data.tables.dependence.stems import FILE_NAME, find_stems
from harness.data.tables.table import Values
from harness.data.tables.times import looks_like_clock, looks_like_dates
from harness.data.tables.values import as_numbers, as_text, flags, is_text, matches
from harness.errors import InputError

_HEAD = 2_000  # rows that tell whether a column is worth reading whole
# How many values make a column an id, and not a category.
_FEWEST, _FEW, _SEVERAL, _MANY = 3, 5, 10, 15
_LEAST_RIVAL = 8  # beside people, fewer devices or doctors are a category
_ALIKE, _VERY_ALIKE = 0.2, 0.35  # see `Rows.likeness`
_UUID, _MAC = r"\{?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\}?", r"[0-9a-f]{2}(:[0-9a-f]{2}){5}"
_OPAQUE = rf"(?i)^({_UUID}|{_MAC}|[0-9a-f]{{16,}}|\S+@\S+\.\w+)$"
_WHOLE = r"^[-+]?\d+(\.0+)?$"
_AMOUNT_OR_PROSE = r"^[-+]?\d*[.,]\d*[1-9]\d*(e[-+]?\d+)?$|( .*){6}|.{250}"
# As in S01, P-017, 03-0042 and 9f3c2a.
_CODE = r"^(\pL{1,12}|#)[-_ #]?\d[\w-]*$|^\d\d+[-_/]\d{3,}$|^[0-9a-fA-F]{6,}$|^\w*\pL\d\w{5,}$"


class _Evidence(IntEnum):
    """The weaker gives way to the stronger."""

    VISIT = 1  # named like an occasion, of which a subject may have several
    SHAPE = 2
    NAME = 3


@dataclass(frozen=True, eq=False)
class Subjects:
    column: str
    codes: Ints
    meaning: Meaning
    evidence: _Evidence
    is_stem: bool = False  # only a part of each value is the subject
    finer: list[str] = field(default_factory=list)  # other ids, each within one subject

    @property
    def count(self) -> int:
        return int(self.codes.max()) + 1


def find_subjects(rows: Rows, names: list[str]) -> Subjects | None:
    """Among the columns `names`. Raises InputError if two of them are rivals."""
    found = [
        each for name in names for each in _candidates(rows, name) if rows.can_hold_out(each.codes)
    ]
    if not found:
        return None
    strongest = max(each.evidence for each in found)
    rivals = sorted((e for e in found if e.evidence == strongest), key=lambda each: each.count)
    # People in hospitals are tested as new people, whom every hospital may have.
    people = [
        each for each in rivals if each.meaning.sort == "person" and each.meaning.noun not in STAFF
    ]
    best = (people or rivals)[0]
    for other in rivals:
        if people and other not in people and other.count < _LEAST_RIVAL:
            continue
        if not (_lies_within(other, best) or _lies_within(best, other)):
            one, two = (shlex.quote(each.column) for each in (best, other))
            raise InputError(
                f"Rows of {rows.table.origin} repeat both by '{best.column}' and by "
                f"'{other.column}'. Say which must be new in a test: dataset.group={one} or "
                f"dataset.group={two}. If the rows are independent, set dataset.group=none."
            )
    if not people:  # recordings belong to someone, though only the shape of a column may say so
        best = min((each for each in found if _lies_within(best, each)), key=lambda x: x.count)
    finer = [e.column for e in found if e is not best and not e.is_stem and _lies_within(e, best)]
    return replace(best, codes=_in_order_of_ids(rows, best), finer=finer)


def _in_order_of_ids(rows: Rows, subjects: Subjects) -> Ints:
    """As `dataset.group` numbers them, so that naming the column gives the same folds."""
    first = np.unique(subjects.codes, return_index=True)[1]
    ids = rows.table.column(subjects.column).take(first)
    with suppress(pa.ArrowInvalid):
        ids = ids.cast(pa.float64())
    return np.argsort(np.asarray(pc.sort_indices(ids)))[subjects.codes]


def _candidates(rows: Rows, name: str) -> Iterator[Subjects]:
    meaning = meaning_of(name)
    if not _may_hold_ids(meaning, rows.table.column(name)[:_HEAD].drop_null()):
        return
    array = rows.table.column(name)
    values = pc.utf8_lower(as_text(rows.table, name)) if is_text(array) else array  # p01 is P01
    if meaning.sort != "other" and _heads_blocks(rows, name, values):
        values = pc.fill_null_forward(values)
    codes = codes_of(values)
    if values.null_count >= len(values) / 2:
        return
    evidence = None
    if repeat(codes):
        column = _Column(rows, name, values, codes)
        if evidence := _by_name(column, meaning) or _by_shape(column, meaning):
            yield Subjects(name, codes, meaning, evidence)
    may_have_stems = meaning.sort != "person" if evidence else codes.max() > len(codes) / 2
    if may_have_stems and is_text(array) and not matches(values[:20], _WHOLE).all():
        # One row stands for each value, or a value's own rows would make any stem seem alike.
        first = np.flatnonzero(~pd.Series(codes).duplicated())
        if (stems := find_stems(rows.take(first), name, values.take(first))) is not None:
            by_code = stems[np.argsort(codes[first])]
            yield Subjects(name, by_code[codes], Meaning("other"), _Evidence.SHAPE, is_stem=True)


def _heads_blocks(rows: Rows, name: str, values: Values) -> bool:
    """Whether an id stands only in the first of its rows, as it often does in a spreadsheet."""
    n_written = len(values) - values.null_count
    if n_written > 0.7 * len(values) or pc.count_distinct(values).as_py() < n_written:
        return False
    return rows.likeness(codes_of(pc.fill_null_forward(values)), name) > _ALIKE


def _may_hold_ids(meaning: Meaning, head: Values) -> bool:
    """A quick look at the first rows, which spares most columns the reading."""
    if meaning.sort in ("category", "time") or not len(head) or _has_fractions(head):
        return False
    distinct = pc.unique(head).cast(pa.string())
    if meaning.sort != "person" and (looks_like_dates(distinct) or looks_like_clock(distinct)):
        return False
    if meaning.says_id:
        return True
    if matches(distinct, _AMOUNT_OR_PROSE).mean() > 0.3 or matches(distinct, r"^-\d\d").any():
        return False
    if meaning.sort != "other" or meaning.says_which:
        return True
    if matches(distinct, _WHOLE).mean() > 0.9:
        return len(distinct) >= _SEVERAL and _is_laid_out(codes_of(head))
    return bool(matches(distinct, rf"[\d_]|\.\w+$|{_OPAQUE}").mean() > 0.9)


class _Column:
    """One whose values repeat."""

    def __init__(self, rows: Rows, name: str, values: Values, codes: Ints) -> None:
        self._rows, self._name, self._codes = rows, name, codes
        self.distinct = pc.unique(values[: 10 * _HEAD]).drop_null()[:_HEAD].cast(pa.string())
        self.sizes = np.bincount(codes[flags(values.is_valid())])
        self.n_common = n_common(self.sizes)
        self.is_laid_out = _is_laid_out(codes_of(values[: 10 * _HEAD].drop_null()))
        self.is_numbered = self.is_like(_WHOLE)
        self.is_coded = not self.is_numbered and self.is_like(f"{_CODE}|{_OPAQUE}")

    def is_like(self, pattern: str) -> bool:
        return len(self.distinct) > 0 and bool(matches(self.distinct, pattern).mean() > 0.9)

    def fixes_target(self) -> bool:
        return self._rows.target_likeness(self._codes) > 0.9

    def likeness(self) -> float:
        numbers = as_numbers(self._rows.table, self._name)[0] if self.is_numbered else self._codes
        by_size = np.unique(numbers, return_inverse=True, equal_nan=False)[1]
        return self._rows.likeness(by_size, self._name, beyond_neighbours=self.is_numbered)


def _by_name(column: _Column, meaning: Meaning) -> _Evidence | None:
    count = column.n_common
    if meaning.sort == "person":
        return _Evidence.NAME if _names_people(column, meaning) else None
    if meaning.sort == "visit":
        is_id = count >= _MANY and (meaning.says_id or column.likeness() > _ALIKE)
        return _Evidence.VISIT if is_id else None
    if meaning.says_id:
        return _Evidence.NAME if count >= (_FEW if meaning.sort == "unit" else _MANY) else None
    if meaning.sort != "unit" or not (column.is_coded or column.is_numbered):
        return None
    is_plain = count >= _SEVERAL and (
        column.is_coded or meaning.says_which
    )  # `tumor` may be a size
    return _Evidence.NAME if is_plain or (count >= _FEW and column.likeness() > _ALIKE) else None


def _by_shape(column: _Column, meaning: Meaning) -> _Evidence | None:
    """Category codes have the same shapes, so most of these must also show in the features."""
    count = column.n_common
    if count < _FEW or meaning.sort == "visit":
        return None
    if column.is_numbered:
        least = _ALIKE if meaning.says_which else _VERY_ALIKE
        return _Evidence.SHAPE if count >= _SEVERAL and column.likeness() > least else None
    prefixes = {re.split(r"[\W\d_]", text)[0] for text in column.distinct.to_pylist()}
    if column.is_like(_OPAQUE):
        is_id = count >= _SEVERAL
    elif not column.is_coded:
        is_name = meaning.says_which or column.is_like(FILE_NAME)
        is_id = is_name and count >= _SEVERAL and column.likeness() > _ALIKE
    elif len(prefixes) > 3:  # as of grades from A1 to G5, unless they are long and random
        is_id = column.is_like(r"^\w{6}") and count >= _SEVERAL and column.likeness() > _ALIKE
    elif prefixes <= PEOPLE or prefixes == {"id"}:
        is_id = True
    elif prefixes in ({"s"}, {"p"}):
        is_of_other_thing = meaning.says_which and bool(meaning.noun)  # as `product_code` is
        is_id = (count >= _MANY and not is_of_other_thing) or column.likeness() > _ALIKE
    else:
        is_kind = bool(prefixes & CATEGORIES - {"n"})
        is_id = not is_kind and count >= _SEVERAL and column.likeness() > _ALIKE
    return _Evidence.SHAPE if is_id else None


def _names_people(column: _Column, meaning: Meaning) -> bool:
    """As opposed to counting them, or to sorting them into kinds such as `new` and `returning`."""
    sizes = column.sizes
    if meaning.says_id or column.is_coded:
        return len(sizes) >= _FEWEST
    if meaning.may_be_amount and column.is_numbered:
        return len(sizes) >= _FEW and (column.is_laid_out or column.likeness() > _ALIKE)
    if column.is_numbered:  # counts tail off
        is_level = len(sizes) >= _FEWEST and sizes.min() * 3 >= sizes.max()
        is_plain = column.n_common >= _SEVERAL or bool(is_level)
    elif meaning.says_which or meaning.noun in ALWAYS_NAMED or column.is_like(r"^\pL\pL?$|\d"):
        is_plain = len(sizes) >= _FEW
    else:
        is_plain = column.n_common >= _MANY
    if is_plain or meaning.may_be_amount:  # the rows of one kind of `animal` are alike too
        return is_plain
    return len(sizes) > _FEWEST and (column.likeness() > _VERY_ALIKE or column.fixes_target())


def _has_fractions(head: Values) -> bool:
    return pa.types.is_floating(head.type) and bool(
        pc.any(pc.not_equal(head, pc.floor(head))).as_py()
    )


def _is_laid_out(codes: Ints) -> bool:
    """Whether each value has one run of rows, or as many rows as any other, as subjects do."""
    sizes = np.bincount(codes)
    if not 0 < len(sizes) <= len(codes) / 2:
        return False
    return bool((np.diff(codes) >= 0).all() or np.mean(sizes == np.median(sizes)) > 0.8)


def _lies_within(inner: Subjects, outer: Subjects) -> bool:
    """Whether rows of one `inner` value share their `outer` one, but for a few slips or gaps."""
    is_shared = np.bincount(outer.codes)[outer.codes] > 1
    ours, theirs = inner.codes[is_shared], outer.codes[is_shared]
    n_values = len(pd.unique(ours))
    n_pairs = len(pd.unique(ours * outer.count + theirs))
    return n_pairs - n_values <= 0.05 * min(len(ours) - n_values, 4 * n_values)
