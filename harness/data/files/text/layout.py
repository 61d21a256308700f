"""Where the table is among the rows of a text file or sheet: titles, the header, the data."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

from harness.data.files.dialect import Dialect
from harness.data.files.text.orange import declares_columns
from harness.data.tables.class_labels import LABEL_NAMES, MANY
from harness.data.tables.roles import name_key
from harness.data.tables.values import NO_NUMBER, NO_VALUE, is_number
from harness.errors import InputError

Row: TypeAlias = tuple[int, list[str]]  # a 1-based line number, and the cells

_MOST_TITLES = 100


@dataclass(frozen=True)
class Layout:
    header: int | None  # its index among the rows
    start: int  # the index of the first data row
    names: list[str]  # one for each column; empty where the file gives none
    numeric: Collection[int]  # the columns that mostly hold numbers
    declarations: tuple[list[str], list[str]] | None = None  # Orange's types and roles


def find_layout(
    origin: str, sample: list[Row], dialect: Dialect, expected: Collection[str]
) -> Layout:
    """`sample` holds the first rows that are not blank; `expected`, likely column names."""
    rows = [fields for _, fields in sample]
    length = Counter(map(len, rows[::-1])).most_common(1)[0][0]
    # NumPy writes a header as a comment.
    rows = [
        fields[1:] if fields[0] == "#" and len(fields) == length + 1 else fields for fields in rows
    ]
    # Separators at the end of every row make no column.
    width = max(_used(fields) for fields in rows if len(fields) == length)
    body = _Body([fields for fields in rows if len(fields) == length], width, expected)

    for top, fields in enumerate(rows[: min(_MOST_TITLES, len(rows) - 2)]):
        if dialect.header is not False and declares_columns(rows[top + 1], rows[top + 2]):
            names = (fields + [""] * width)[:width]
            return Layout(top, top + 3, names, body.numeric, (rows[top + 1], rows[top + 2]))

    top = 0
    if dialect.skip_lines is None:
        top = next((i for i, fields in enumerate(rows[:_MOST_TITLES]) if body.fits(fields)), 0)
    has_header = body.is_header(rows[top]) if dialect.header is None else dialect.header
    if has_header is None:
        raise InputError(
            f"Line {sample[top][0]} of {origin} could be column names or data: "
            f"{', '.join(rows[top][:6])}. Set dataset.header=true or dataset.header=false."
        )
    if not has_header:
        while top and body.could_be_data(rows[top - 1], length):
            top -= 1
        if dialect.header is None and top and body.n_expected(above := rows[top - 1]):
            raise _uneven_header(origin, sample[top - 1][0], len(above), width)
        return Layout(None, top, [""] * width, body.numeric)

    # Group names may stand above the column names, and units or questions below them.
    start = top + 1
    while start < min(top + 4, len(rows) - 1) and body.is_all_names(rows[start]):
        start += 1
    candidates = range(top, start if dialect.skip_lines is None else top + 1)
    header = max(candidates, key=lambda i: (body.n_expected(rows[i]), len(set(rows[i]) - {""})))
    names = rows[header][: max(width, _used(rows[header]))]
    if len(names) == width - 1 and not body.starts_with_row_names():
        raise _uneven_header(origin, sample[header][0], len(names), width)
    unnamed = [""] * (width - len(names))
    names = unnamed + names if len(unnamed) == 1 else names + unnamed
    if start > header + 1 and len(answers := rows[start - 1]) >= width:
        names = [name or answers[i] if i in body.boxes else name for i, name in enumerate(names)]
    return Layout(header, start, names, body.numeric)


def _uneven_header(origin: str, line: int, n_names: int, width: int) -> InputError:
    return InputError(
        f"The header in line {line} of {origin} has {n_names} names for {width} columns. Add the "
        "missing names, or put quotes around cells that hold the separator, such as 1,5. If the "
        "line is a title, set dataset.header=false."
    )


def _used(fields: list[str]) -> int:
    return next((i for i in range(len(fields), 0, -1) if fields[i - 1]), 0)


def is_word(text: str) -> bool:
    if text in NO_NUMBER or NO_VALUE.fullmatch(text):
        return False
    return not is_number(text) and text.lower().lstrip("+-") != "inf"


class _Body:
    """What the data rows look like, to compare the first rows with."""

    def __init__(self, rows: list[list[str]], width: int, expected: Collection[str]) -> None:
        self.rows, self.width = rows, width
        self.expected = {name_key(name) for name in expected if not is_number(name)}
        self.expected |= set(LABEL_NAMES)
        self.expected_numbers = set(filter(is_number, expected))  # such as wavelengths
        late = rows[len(rows) // 2 :][-20:]
        self.numeric = {
            column
            for column in range(width)
            if sum(is_number(row[column]) - is_word(row[column]) for row in late) > 0
        }
        # Boxes to tick: each holds its own word or nothing.
        columns = enumerate(islice(zip(*rows[1:], strict=True), width))
        self.boxes = {i for i, cells in columns if "" in cells and len(set(cells)) == 2}

    def fits(self, fields: list[str]) -> bool:
        """Whether a row spans the table, as no title or comment does."""
        filled = sum(map(bool, fields))
        if fields[0].startswith("#") and fields[0] != "#" and not self.n_expected(fields):
            return len(fields) == self.width > 2 and filled == self.width
        # A survey names a question once, above the first of its many answers.
        is_wide = filled > 2 and (_used(fields) == self.width or self.n_expected(fields) > 0)
        spans = len(fields) >= self.width - 1 and (filled > self.width / 2 or is_wide)
        return spans and (_used(fields) <= self.width or self.n_expected(fields) > 0)

    def could_be_data(self, fields: list[str], length: int) -> bool:
        """For a row above one that is data: whether it only has many empty cells."""
        words, numbers = self._in_numeric_columns(fields)
        return len(fields) == length and not words and bool(numbers or self._recurring(fields))

    def n_expected(self, fields: list[str]) -> int:
        """How many cells are expected names, and are not values further down."""
        return sum(
            name_key(text) in self.expected and not self._recurs(fields, column)
            for column, text in enumerate(fields)
        )

    def is_all_names(self, fields: list[str]) -> bool:
        words, numbers = self._in_numeric_columns(fields)
        n_ticked = sum(bool(text) for i, text in enumerate(fields) if i in self.boxes)
        if numbers or self._recurring(fields) > n_ticked or 0 < n_ticked < len(self.boxes):
            return False
        if words + self.n_expected(fields) > 0:
            return True
        # One rare category may well be data, unless it asks a question or lists all answers.
        is_of_survey = n_ticked > 1 or any("?" in text[1:] for text in fields)
        return self._new_categories(fields) > (0 if is_of_survey else 1)

    def is_header(self, fields: list[str]) -> bool | None:
        """None where the row could be either."""
        if self.n_expected(fields):
            return True
        if len(self.expected_numbers) > 1 and self.expected_numbers <= set(fields):
            return True
        words, numbers = self._in_numeric_columns(fields)
        recurring = self._recurring(fields)
        if not recurring and (words > len(numbers) or not self.numeric):
            return True
        signs = words + self._new_categories(fields)
        if not recurring and len(numbers) > 1 and numbers == list(map(str, range(len(numbers)))):
            return True if signs or len(numbers) > 3 else None  # as pandas names columns
        return None if signs > recurring else False

    def starts_with_row_names(self) -> bool:
        """Whether the first column can be the unnamed one, as it is in R's tables."""
        first = [row[0] for row in self.rows]
        are_counts = all(map(str.isdigit, first)) and len(set(first)) == len(first)
        return 0 not in self.numeric or are_counts

    def _in_numeric_columns(self, fields: list[str]) -> tuple[int, list[str]]:
        """The count of new words, and the numbers, that this row has in numeric columns."""
        shift = int(len(fields) == self.width - 1)
        texts = {i: text for i, text in enumerate(fields) if i + shift in self.numeric}
        words = sum(is_word(text) and not self._recurs(fields, i) for i, text in texts.items())
        return words, [text for text in texts.values() if is_number(text)]

    def _recurs(self, fields: list[str], column: int) -> bool:
        # Files that were joined repeat their header, and a copy of it proves nothing.
        text = fields[column]
        return column < self.width and any(
            row[column] == text and row != fields for row in self.rows
        )

    def _recurring(self, fields: list[str]) -> int:
        """How many of the row's words are also values of their column."""
        return sum(is_word(text) and self._recurs(fields, i) for i, text in enumerate(fields))

    def _new_categories(self, fields: list[str]) -> int:
        """How many of the row's words stand alone in a column that otherwise has few values."""
        few = min(MANY, len(self.rows) / 4)
        return sum(
            len({row[i] for row in self.rows}) <= few and not self._recurs(fields, i)
            for i, text in enumerate(fields[: self.width])
            if i not in self.numeric and is_word(text)
        )
