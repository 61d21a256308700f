"""Finds the part of an id or a file name that names the subject, as `S01` does in `S01_take3`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from harness.arrays import Ints
from harness.data.tables.dependence.likeness import Rows, codes_of, n_common, repeat
from harness.data.tables.table import Values
from harness.data.tables.values import blanked, flags, matches

_HEAD = 10_000  # rows that must show something before a longer column is read whole
_FEWEST, _SEVERAL = 5, 10
_LEAST_IN_FEATURES, _LEAST_IN_TARGET = 0.05, 0.2  # see `Rows.likeness`
FILE_NAME = r"[/\\_].*\.\pL\w{1,3}$|\d\)?\.\pL\w{1,3}$"
_ID_OR_FILE = rf"^\S*[\d_]\S*$|^\pL+ \d\S*( \S+){{0,2}}$|{FILE_NAME}"
_WORD, _GAP = r"[^-_./\\ :]+", r"[-_./\\ :]+"
# A name's first words, all up to its first or second number, and one word alone.
_PATTERNS = [
    *(f"^(?P<stem>(?:{_GAP})?{_WORD}(?:{_GAP}{_WORD}){{{n}}})" for n in range(10)),
    *(rf"^(?P<stem>\D*\d+(?:\D+\d+){{{n}}})" for n in range(2)),
    *(f"^(?:{_GAP})?(?:{_WORD}{_GAP}){{{n}}}(?P<stem>{_WORD})" for n in range(1, 8)),
]


def find_stems(rows: Rows, name: str, texts: Values) -> Ints | None:
    """Each row's stem as a code.

    The coarsest stem whose rows are alike wins, since it holds any finer one. But a handful of
    stems are more often sites or kinds than subjects, so those come last, unless the
    finer stem only adds the class to them, as `7_jackson` does in a table of spoken digits.
    """
    if matches(texts[:200].drop_null(), _ID_OR_FILE).sum() <= 0.9 * len(texts[:200].drop_null()):
        return None
    found = list(_repeating_stems(rows, name, texts))
    found.sort(key=lambda codes: (n_common(np.bincount(codes)) < _SEVERAL, codes.max()))
    alike = (x for x in found if rows.can_hold_out(x) and _are_alike(rows, name, x))
    best = next(alike, None)
    if best is None or rows.y.dtype.kind == "f":
        return best
    return next((x for x in alike if _is_parted_by_class(x, rows.y, best)), best)


def _is_parted_by_class(coarse: Ints, y: Ints, fine: Ints) -> bool:
    return np.array_equal(pd.factorize(coarse * (y.max() + 1) + y)[0], pd.factorize(fine)[0])


def _repeating_stems(rows: Rows, name: str, texts: Values) -> Iterator[Ints]:
    head = texts[:_HEAD]
    seen = {codes_of(head).tobytes()}
    for pattern in _PATTERNS:
        if _extracted(head[:100], pattern).null_count > len(head[:100]) / 2:
            continue
        stems = _extracted(head, pattern)
        codes = codes_of(stems)
        are_parts = flags(pc.not_equal(stems, head)).mean() > 0.9
        if not are_parts or n_common(np.bincount(codes)) < _FEWEST or codes.tobytes() in seen:
            continue
        seen.add(codes.tobytes())
        if len(head) < len(texts):
            if not _are_alike(replace(rows, y=rows.y[:_HEAD]), name, codes):
                continue
            codes = codes_of(_extracted(texts, pattern))
        if repeat(codes):
            yield codes


def _are_alike(rows: Rows, name: str, codes: Ints) -> bool:
    if rows.likeness(codes, name) > _LEAST_IN_FEATURES:
        return True
    return rows.target_likeness(codes) > _LEAST_IN_TARGET and not _only_restates_class(rows, codes)


def _only_restates_class(rows: Rows, codes: Ints) -> bool:
    """As `cat_a` and `cat_b` do: a class needs several subjects for them to be a sample."""
    return rows.y.dtype.kind != "f" and codes.max() + 1 < 4 * len(np.unique(rows.y))


def _extracted(texts: Values, pattern: str) -> Values:
    found = pc.extract_regex(texts, pattern)
    return blanked(pc.struct_field(found, "stem"), found.is_null())
