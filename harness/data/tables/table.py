"""A Table: columns as a source holds them, before any has a role or a guessed type."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from scipy import sparse

from harness.arrays import Floats, Ints
from harness.data.limits import check_limit
from harness.errors import InputError

# One column: an Arrow array of text or of numbers, with null for an empty cell.
Values: TypeAlias = Any

# Data with more columns than this may stay sparse.
WIDE = 1_000


@dataclass(frozen=True, eq=False)
class Table:
    origin: str  # what messages call it
    names: Sequence[str]  # distinct, in the source's order
    arrays: dict[str, Values]
    rows: Ints  # each row's 0-based place among the source's data rows
    matrix: Any = None  # CSR (rows, names) that holds the columns absent from `arrays`
    lines: Ints | None = None  # each row's line in a text file or sheet
    test_start: int | None = None  # the rows from here on come from a test file
    row_weights: Floats | None = None  # unchecked
    typed: bool = False  # the format has types and nulls, so the text `NA` is only text
    untyped: frozenset[str] = frozenset()  # columns of a typed table that came from a text file
    named: bool = True  # the names are the source's own, not generated
    numbered: bool = False  # LIBSVM: labels are numbers, and an absent column is zero
    decimal: str | None = None  # the decimal mark, if any cell shows one
    textual: frozenset[str] = frozenset()  # columns that the source declares to be text
    target: str | None = None  # the label column that the source declares
    categorical: frozenset[str] = frozenset()  # columns that the source declares categorical
    ignored: dict[str, str] = field(default_factory=dict)  # column: why it is no feature
    unusable: dict[str, str] = field(default_factory=dict)  # column: its type, such as a list
    units: dict[str, str] = field(default_factory=dict)  # column: the unit that the source declares
    all_features: bool = False  # it was given as X, so a column that looks like an id is used too
    notes: tuple[str, ...] = ()
    hint: str = ""  # how it was read and the keys that change that, for error messages

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def column(self, name: str) -> Values:
        if name in self.arrays:
            return self.arrays[name]
        values = self.matrix[:, [self.positions[name]]].toarray().ravel()
        return pa.array(values, from_pandas=True)

    def is_typed(self, name: str) -> bool:
        return self.typed and name not in self.untyped

    def lists_levels(self, name: str) -> bool:
        """Whether the format itself declares the column's categories, as a factor of R does."""
        return name in self.categorical and self.is_typed(name)

    def require_usable(self, name: str) -> None:
        if name in self.unusable:
            raise InputError(
                f"Column '{name}' of {self.origin} has the type {self.unusable[name]}, which is "
                "neither a number nor a category. Convert it, or leave it out."
            )

    def place(self, row: int) -> str:
        """Where a user finds this row."""
        line = "" if self.lines is None else f" (line {self.lines[row]})"
        in_test = self.test_start is not None and row >= self.test_start
        return f"row {self.rows[row] + 1}{line}{' of the test file' if in_test else ''}"

    def quote(self, name: str, rows: Ints) -> str:
        """The first few of these cells, each with its place."""
        array = self.column(name)
        shown = [f"'{str(array[row].as_py())[:40]}' in {self.place(row)}" for row in rows[:5]]
        return ", ".join(shown) + (f" and {len(rows) - 5:,} more" if len(rows) > 5 else "")

    def take(self, rows: Ints) -> "Table":
        """These rows, which must ascend."""
        taken, start = pa.array(rows), self.test_start
        return replace(
            self,
            arrays={name: array.take(taken) for name, array in self.arrays.items()},
            rows=self.rows[rows],
            matrix=None if self.matrix is None else self.matrix[rows],
            lines=None if self.lines is None else self.lines[rows],
            row_weights=None if self.row_weights is None else self.row_weights[rows],
            test_start=None if start is None else int(np.searchsorted(rows, start)),
        )

    def dense(self) -> "Table":
        if self.matrix is None:
            return self
        fix = "Sparse data stays sparse only if its features are numbers and none is missing."
        check_limit("cells", len(self) * len(self.names), self.origin, fix)
        columns = zip(self.names, self.matrix.toarray(order="F").T, strict=True)
        arrays = {name: pa.array(values, from_pandas=True) for name, values in columns}
        return replace(self, arrays=arrays | self.arrays, matrix=None)


def stack(parts: Sequence[Table]) -> Table:
    """The parts' rows in order. They share their names, but a sparse part may stop short."""
    first = parts[0]
    if len(parts) == 1:
        return first
    names = max((part.names for part in parts), key=len)
    matrix = None
    if first.matrix is not None:
        for part in parts:
            part.matrix.resize((len(part), len(names)))
        matrix = sparse.vstack([part.matrix for part in parts], format="csr")
    lines = [part.lines for part in parts if part.lines is not None]
    weights = [
        np.ones(len(part)) if part.row_weights is None else part.row_weights for part in parts
    ]
    is_weighted = any(part.row_weights is not None for part in parts)
    return replace(
        first,
        row_weights=np.concatenate(weights) if is_weighted else None,
        names=names,
        arrays={name: _join([part.column(name) for part in parts]) for name in first.arrays},
        rows=np.concatenate([part.rows for part in parts]),
        matrix=matrix,
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        lines=np.concatenate(lines) if len(lines) == len(parts) else None,
    )


def _join(pieces: list[Values]) -> Values:
    if len({piece.type for piece in pieces}) > 1:
        pieces = [piece.cast(pa.string()) for piece in pieces]
    chunks = [chunk for piece in pieces for chunk in getattr(piece, "chunks", [piece])]
    return pa.chunked_array(chunks, pieces[0].type)


def distinct_names(given: Iterable[str]) -> list[str]:
    """Column names. An empty one becomes `column 3`, and a repeated one `width (2)`."""
    names: dict[str, None] = {}
    for position, text in enumerate(given, 1):
        name = base = " ".join(text.split()) or f"column {position}"
        copy = 1
        while name in names:
            copy += 1
            name = f"{base} ({copy})"
        names[name] = None
    return list(names)


def some_of(names: Iterable[str], most: int = 8) -> str:
    quoted = [f"'{name}'" for name in names]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more
