"""Numbers such as -999, which instruments and surveys write where they have no value.

A mark is written like a code, lies far from its column's other values, and is repeated.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.arrays import Bools, Floats
from harness.data.dataset import Dataset
from harness.data.tables.letter_case import declares_levels
from harness.data.tables.roles import Roles
from harness.data.tables.table import Table, some_of
from harness.errors import WARNING

UNDO = "dataset.marks=none keeps such numbers."

_NINES = r"9+(\.9+)?|999\.25"  # the last is that of well logs
# Codes for "refused" and the like, and the ends of 16-bit and 32-bit numbers.
_OTHER_CODES = r"9+[678]|6{2,}|7{2,}|8{2,}|3276[678]|6553[45]|214748364[78]|4294967295"
_CODE = re.compile(rf"-?({_NINES}|{_OTHER_CODES})|-[1-9]00+")
_NEGATIVE_CODE = re.compile(rf"-({_NINES}|{_OTHER_CODES})")
_BESIDE_A_CODE = (-8, -7, -6)  # surveys count their reasons up from -9
_BESIDE_MINUS_9 = (-5, -4, -3, -2, -1)  # or down from -1
_HUGE = 1e20  # from here on any number may be a fill value, as NetCDF's 9.97e36 is
# Prices end in nines, and amounts are capped at them.
_MONEY = re.compile(
    r"(?i:price|cost|amount|profit|balance|[$€£]|usd)"
    # Only as whole words, and not within `coffee` or `discharge`.
    r"|((?<![A-Za-z])|(?=[A-Z][a-z]))"
    r"(?i:(fee|fare|charge|gain|loss)(e?s)?)((?![A-Za-z])|(?=[A-Z][a-z]))"
)
_FEW = 10  # distinct values, too few to show where a column's range ends


def without_marks(dataset: Dataset, table: Table, roles: Roles) -> tuple[Dataset, Table, list[str]]:
    """With NaN for the features' marks, without the rows whose target is one, and notes."""
    if roles.marks == "none":
        return dataset, table, []
    X, target = dataset.X, _target_numbers(dataset, table, roles)
    is_dense = dataset.kind == "vectors" and isinstance(X, np.ndarray)
    numeric = [k for k, column in enumerate(dataset.columns) if is_dense and column.is_numeric]
    ends = np.stack([np.fmin.reduce(X), np.fmax.reduce(X)]) if numeric else np.empty((2, 0))
    features = {k: _Numbers(dataset.columns[k].name, X[:, k], *ends[:, k]) for k in numeric}
    columns = [*features.values(), *([target] if target else [])]
    marks = _repeated(columns)
    warnings = _lone_warnings(columns, marks)
    if not marks:
        return dataset, table, warnings

    own = {k: numbers.marks_among(marks) for k, numbers in features.items()}
    X, found, names = X.copy(), set[float](), []
    for k in (k for k in own if own[k]):
        if (cells := is_mark(features[k].values, own[k])).any():
            found.update(np.unique(X[cells, k]).tolist())
            names.append(dataset.columns[k].name)
            X[cells, k] = np.nan
    places = [f"in {some_of(names)}"] if names else []
    marked = tuple(replace(c, marks=own.get(k, ())) for k, c in enumerate(dataset.columns))
    dataset = replace(dataset, X=X, columns=marked)
    if target:
        dataset = replace(dataset, target_marks=target.marks_among(marks))
        if (cells := is_mark(target.values, dataset.target_marks)).any():
            found.update(np.unique(target.values[cells]).tolist())
            places.append(f"in the target, which leaves out {cells.sum():,} of {len(cells):,} rows")
            kept = np.flatnonzero(~cells)
            dataset, table = _without_empty_classes(dataset.take(kept)), table.take(kept)
    note = f"Read {as_words(found)} as missing {', and '.join(places)}. {UNDO}"
    return dataset, table, [note, *warnings]


def repeated_marks(name: str, values: Floats) -> tuple[float, ...]:
    """The marks of a column that stands alone."""
    numbers = _Numbers(name, values, np.fmin.reduce(values), np.fmax.reduce(values))
    return numbers.marks_among(_repeated([numbers]))


def with_stand_ins(name: str, y: NDArray[Any], roles: Roles) -> NDArray[Any]:
    """A numeric target with other rows' values for its marks, so that an outage is no streak."""
    if y.dtype.kind != "f" or roles.marks == "none":
        return y
    is_missing, filled = is_mark(y, repeated_marks(name, y)), y.copy()
    filled[is_missing] = np.random.default_rng(0).choice(y[~is_missing], is_missing.sum())
    return filled


def is_mark(values: Floats, marks: Collection[float]) -> Bools:
    """A file in single precision holds -999.9 as -999.90002, which is the same mark."""
    found = np.zeros(values.shape, dtype=bool)
    for mark in marks:
        is_exact = mark.is_integer() and abs(mark) < _HUGE
        found |= values == mark if is_exact else abs(values - mark) <= 1e-7 * abs(mark)
    return found


def as_words(marks: Iterable[float]) -> str:
    return " and ".join(dict.fromkeys(map(_written, sorted(set(marks)))))


def _written(value: float) -> str:
    return f"{value:.0f}" if value.is_integer() and abs(value) < _HUGE else f"{value:.7g}"


def _is_code(value: float) -> bool:
    if value == 9 or not abs(value) >= 9:  # a lone 9 tops too many scales and counts
        return False
    return abs(value) >= _HUGE or bool(_CODE.fullmatch(_written(value)))


def _is_long(code: float) -> bool:
    """Counts and percentages reach 99 by chance, and hardly ever 999 or -99."""
    return code <= -99 or code >= 777


class _Numbers:
    """A numeric column, parted into the codes that lie far out and its other values."""

    def __init__(
        self, name: str, values: Floats, low: float, high: float, are_classes: bool = False
    ) -> None:
        self.name, self.values, self._are_classes = name, values, are_classes
        self.far_codes: dict[float, int] = {}  # with their counts
        if _is_code(float(low)) or _is_code(float(high)):
            self.values = values = np.ascontiguousarray(values)  # a column of X is slow to read
            self._part(*np.unique(values[~np.isnan(values)], return_counts=True))

    def marks_among(self, marks: Iterable[float]) -> tuple[float, ...]:
        """Those of the table's marks that are marks here too, or would be in a new row."""

        def holds(mark: float) -> bool:
            if mark in self.far_codes:
                return True
            values = np.ascontiguousarray(self.values)
            others = values[~(np.isnan(values) | is_mark(values, [mark, *self.far_codes]))]
            return self._is_far(mark, others, is_known=True) if len(others) else _is_long(mark)

        return tuple(filter(holds, sorted({*marks, *self._beside(marks)})))

    def _beside(self, marks: Iterable[float]) -> Collection[float]:
        """A lone 998 is a mark where 999 is one."""
        return self.far_codes if self.far_codes.keys() & set(marks) else ()

    def _part(self, distinct: Floats, counts: NDArray[np.intp]) -> None:
        """Of the codes at both ends, as many as lie far from all the rest."""
        ends = [(a, b) for a in _runs(distinct) for b in _runs(distinct[::-1])]
        for n_low, n_high in sorted(ends, key=sum, reverse=True):
            inner = np.arange(n_low, len(distinct) - n_high)
            if not n_low + n_high or len(inner) < 2:
                continue
            codes = np.delete(np.arange(len(distinct)), inner)
            others = np.repeat(distinct[inner], counts[inner])
            if all(self._is_far(float(code), others) for code in distinct[codes]):
                self.far_codes = {float(distinct[k]): int(counts[k]) for k in codes}
                return

    def _is_far(self, code: float, others: Floats, is_known: bool = False) -> bool:
        """`is_known` says that the code is a mark in another column."""
        low, high = others.min(), others.max()
        gap, width = max(low - code, code - high), high - low
        if gap <= 0:
            return False
        if abs(code) >= _HUGE:
            return bool(abs(code) > 1e9 * max(abs(low), abs(high)))
        is_money = bool(_MONEY.search(self.name))
        if code > 0:
            return self._is_far_above(code, others, gap, width, is_money)
        if high == -code and len(np.unique(others)) <= _FEW:
            return False  # a scale such as -9, 0, 9
        if _NEGATIVE_CODE.fullmatch(_written(code)) or -9 < code < 0 or is_known:
            return bool(low >= 0 or gap > width * (1 if _is_long(code) else 3))
        # A round number may be a stake that was lost, or the lowest of a few settings.
        if len(np.unique(others)) <= _FEW:
            return False
        if is_money or code == -100:  # all is lost, in per cent
            return bool(gap > 10 * width)
        return bool(gap > 2 * width or (code == -200 and low >= 0))

    def _is_far_above(
        self, code: float, others: Floats, gap: float, width: float, is_money: bool
    ) -> bool:
        if self._are_classes:  # 99 is often the class "other"
            return _is_long(code) and gap > 10 * width
        if not width or gap <= width * (30 if is_money else 2 if _is_long(code) else 5):
            return False
        positive = others[others > 0]
        if not len(positive):
            return True
        if (np.isin(np.round(positive % 10, 2), (9, 9.9, 9.95, 9.99))).mean() > 0.5:
            return False  # the dearest of prices such as 49, 199 and 299
        # The tail of a skewed amount is long, and a cap on it is no further out on a log scale.
        return bool(code / positive.max() > min(positive.max() / np.median(positive), 10))


def _runs(values: Floats) -> range:
    """How many of the first values could be codes: none, one, and so on."""
    first = values[:10].tolist()
    beside = _BESIDE_A_CODE + (_BESIDE_MINUS_9 if first[0] == -9 else ())
    are_codes = [_is_code(each) or (k > 0 and each in beside) for k, each in enumerate(first)]
    return range([*are_codes, False].index(False) + 1)


def _repeated(columns: list[_Numbers]) -> set[float]:
    """A short code must repeat within one column, since a wide table has many that end in 99."""
    total: Counter[float] = Counter()
    marks = set()
    for column in columns:
        total.update(column.far_codes)
        marks |= {
            code
            for code, count in column.far_codes.items()
            if count >= 3 and code not in _BESIDE_MINUS_9
        }
    return marks | {code for code, count in total.items() if count >= 2 and _is_long(code)}


def _lone_warnings(columns: list[_Numbers], marks: set[float]) -> list[str]:
    """One cell could be a real value, so it stays."""
    lone = {
        column.name: codes
        for column in columns
        if not column.far_codes.keys() & marks
        and (codes := [code for code in column.far_codes if _is_long(code)])
    }
    if not lone:
        return []
    codes = sorted({code for each in lone.values() for code in each})
    return [
        f"{WARNING}{as_words(codes)} lies far from the other values of {some_of(lone)}, in one "
        "row. If it means that there is no value, add it to dataset.missing."
    ]


def _target_numbers(dataset: Dataset, table: Table, roles: Roles) -> _Numbers | None:
    """None for classes that the source or the user declares."""
    if dataset.is_regression:
        return _Numbers(dataset.target, dataset.y, dataset.y.min(), dataset.y.max())
    if declares_levels(table, dataset.target, roles) or len(dataset.classes) < 3:
        return None
    try:
        codes = np.array(dataset.classes, dtype=float)
    except ValueError:  # among words, only a negative code is surely no class
        named = enumerate(dataset.classes)
        codes = np.array([float(x) if _NEGATIVE_CODE.fullmatch(x) else k for k, x in named], float)
    return _Numbers(dataset.target, codes[dataset.y], codes.min(), codes.max(), are_classes=True)


def _without_empty_classes(dataset: Dataset) -> Dataset:
    if dataset.is_regression:
        return dataset
    present, y = np.unique(dataset.y, return_inverse=True)
    return replace(dataset, y=y, classes=tuple(dataset.classes[k] for k in present))
