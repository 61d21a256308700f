"""Reading a column's cells as numbers or as text, once it is known which they are."""

import contextlib
import re
import unicodedata
from collections.abc import Collection, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.arrays import Bools, Floats
from harness.data.tables.table import Table, Values, some_of

BLANK = ("", "?")
# What R, pandas, databases and spreadsheets write for a missing value. Each could be a class too.
NOT_AVAILABLE = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "\\N")
# Among numbers these are missing as well. Among words they are categories.
NO_NUMBER = (*BLANK, *NOT_AVAILABLE, "None", "na", "NAN", ".")
# So are these, with a note: a spreadsheet's errors in any language, such as #DIV/0! and #NV,
# dashes, dots, and Stata's kinds of missing.
NO_VALUE = re.compile(r"#([^a-z\s]{2,12}[!?]|N[VB]|\w/\w)|[-–—−]{1,3}|\.{2,3}|…|\.[a-z]")
_TRUE = (1, "true", "t", "yes", "y", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "истина")
_FALSE = (0, "false", "f", "no", "n", "falsch", "faux", "falso", "ложь")
# Fixed-width exports pad with NUL, and DOS files end in Ctrl-Z.
PADDING = " \t\n\r\0\x1a\u00a0\u200b\u3000"
# Money, percentages, accountants' negatives, or the other decimal mark.
DRESSED_NUMBER = r"^[-+($€£¥ ]*[.,]?\d[\d.,' ]*[-%)$€£¥ ]*$"


def number_pattern(decimal: str | None) -> str:
    """A number, perhaps with its thousands set apart. If no mark is known, 1,234 is none."""
    mark, other = {".": (r"\.", ","), ",": (",", "."), None: (r"\.", "")}[decimal]
    indian = "|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}" if decimal == "." else ""  # 12,34,567
    whole = f"([0-9]+|[1-9][0-9]{{0,2}}([{other}' \u00a0\u202f][0-9]{{3}})+{indian})"
    return f"^[-+−]?({whole}({mark}[0-9]*)?|{mark}[0-9]+)([eE][-+]?[0-9]+)?$"


_NUMBER = re.compile(f"{number_pattern('.')}|{number_pattern(',')}")


def is_number(text: str) -> bool:
    return _NUMBER.match(text) is not None


def is_text(array: Values) -> bool:
    return bool(pa.types.is_string(array.type))


def flags(condition: Values) -> Bools:
    return np.asarray(condition.fill_null(False), dtype=bool)


def matches(texts: Values, pattern: str) -> Bools:
    return flags(pc.match_substring_regex(texts, pattern))


def without(texts: Values, missing: Collection[str]) -> Values:
    """The cells, with null for those in `missing`."""
    return blanked(texts, pc.is_in(texts, pa.array(list(missing), pa.string())))


def blanked(texts: Values, condition: Values) -> Values:
    # With a single None in place of the array, older Arrows garble a slice (apache/arrow#49410).
    return pc.if_else(condition, pa.nulls(len(texts), texts.type), texts)


def as_text(table: Table, name: str, missing: Collection[str] = ()) -> Values:
    """A column as text, with null for a missing cell."""
    marks = ("",) if table.typed else (*BLANK, *NOT_AVAILABLE)
    return without(table.column(name).cast(pa.string()), (*marks, *missing))


def as_numbers(table: Table, name: str, missing: Collection[str] = ()) -> tuple[Floats, Bools]:
    """A column's numbers (else NaN), and which cells are neither finite nor missing."""
    array = table.column(name)
    if is_text(array):
        values, words = _parse(array, table.decimal, (*NO_NUMBER, *missing))
    else:
        values, words = _floats(array), np.zeros(len(array), dtype=bool)
    if missing:
        values = np.where(np.isin(values, missing_numbers(missing)), np.nan, values)
    return values, words | np.isinf(values)


def missing_numbers(missing: Iterable[str]) -> list[float]:
    """The marks that are numbers, such as -999. `inf` stands for both infinities."""
    numbers = [key for key in map(spelling_key, missing) if isinstance(key, float)]
    return numbers + [-number for number in numbers if np.isinf(number)]


def _floats(array: Values) -> Floats:
    return np.asarray(array.cast(pa.float64(), safe=False), dtype=float)


def _parse(texts: Values, decimal: str | None, missing: Collection[str]) -> tuple[Floats, Bools]:
    mark = decimal or "."
    if mark == ".":
        # Clean columns are the rule, and a cast is several times faster than a pattern.
        with contextlib.suppress(pa.ArrowInvalid):
            texts.slice(0, 20).cast(pa.float64())
            return _floats(texts), np.zeros(len(texts), dtype=bool)
    texts = without(texts, missing)
    is_numeral = pc.match_substring_regex(
        texts, number_pattern(decimal) + "|^[-+]?(?i:inf(inity)?)$"
    )
    plain = pc.replace_substring(blanked(texts, pc.invert(is_numeral)), "−", "-")
    plain = pc.replace_substring_regex(plain, f"[^-+0-9a-zA-Z{mark}]", "")
    return _floats(pc.replace_substring(plain, mark, ".")), flags(pc.invert(is_numeral))


def spelling_key(text: str) -> str | float:
    """Equal for spellings that may mean one thing, such as `Yes` and `yes.`, or `1` and `1.0`."""
    with contextlib.suppress(ValueError):
        if not np.isnan(number := float(text)):
            return number
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def truth_value(text: str) -> float | None:
    """1 or 0 for a yes or a no, as programs and spreadsheets write them."""
    key = spelling_key(text)
    return 1.0 if key in _TRUE else 0.0 if key in _FALSE else None


def lookalikes(texts: Iterable[str]) -> str:
    """The texts that share a `spelling_key`, as a phrase. It is empty if none do."""
    spellings: dict[str | float, list[str]] = {}
    for text in sorted(texts):
        spellings.setdefault(spelling_key(text), []).append(text)
    return "; ".join([some_of(alike) for alike in spellings.values() if len(alike) > 1][:5])
