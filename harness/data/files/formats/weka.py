"""Weka's ARFF, dense and sparse."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, takewhile
from typing import Any

import arff
import numpy as np
import pyarrow as pa
from scipy import sparse

from harness.data.files.dialect import chunk_rows
from harness.data.limits import check_limit
from harness.data.tables.class_labels import plainly_named
from harness.data.tables.table import WIDE, Table, distinct_names
from harness.errors import InputError

# A quoted value, a brace, a bare value (10% is one), an empty one, or a comment.
_WORD = re.compile(
    r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|[{}]|[^\s,{}%]++(?:(?<=\d)%(?=\s*(?:[,}]|$)))?"""
    r"|(?<=,)(?=\s*+(?:,|$))|^(?=,)|%.*"
)
_TYPES = dict.fromkeys(("numeric", "integer", "real"), "numeric")
_TYPES |= dict.fromkeys(("string", "date", "relational"), "string")
_NO_FEATURE = {"date": "dates", "relational": "a table within the table"}
_FAULTS = {
    arff.BadDataFormat: "has not one value for each attribute",
    arff.BadNominalValue: "has a value that its attribute does not declare",
    arff.BadNumericalValue: "has a word where its attribute declares numbers",
    arff.BadAttributeType: "declares a type other than numeric, nominal, string or date",
}


def read_arff(origin: str, lines: Iterator[str]) -> Iterator[Table]:
    tidy = _TidyLines(lines)
    try:
        rows = iter(tidy)
        head = [*takewhile("@data".__ne__, rows), "@data", *islice(rows, 1)]
        # liac-arff fills in the zeros of sparse rows by itself, which suits narrow data.
        is_sparse = len(tidy.names) > WIDE and head[-1].startswith("{")
        content = arff.load(
            chain(head, rows), return_type=arff.LOD_GEN if is_sparse else arff.DENSE_GEN
        )
        blank = _blank_table(origin, distinct_names(tidy.names), tidy.types)
        kinds = [kind for _, kind in content["attributes"]]
        for table in _tables(blank, kinds, content["data"], is_sparse):
            own, tidy.weights = np.array(tidy.weights[: len(table)]), tidy.weights[len(table) :]
            yield replace(table, row_weights=own if (own != 1).any() else None)
    except (InputError, UnicodeError):
        raise
    except (arff.ArffException, ValueError, LookupError, TypeError, csv.Error) as error:
        fault = _FAULTS.get(type(error), "is not valid ARFF")
        raise InputError(
            f"Line {tidy.number} of {origin} {fault}: {tidy.line.strip()[:100]}. Correct the line."
        ) from None


class _TidyLines:
    """The lines as liac-arff takes them.

    It knows no comments after values, spaces between them, weights, dates, ranges or escapes in
    names, and it truncates integers.
    """

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines, self.number, self.line = lines, 0, ""  # the last that was read
        self.names: list[str] = []
        self.types: list[str] = []
        self.weights: list[float] = []  # of the rows that no Table has yet

    def __iter__(self) -> Iterator[str]:
        depth = 0  # a relational attribute declares further ones, up to `@end`
        for line in self._lines:
            self.number, self.line = self.number + 1, line
            words = [word for word in _WORD.findall(self.line.strip()) if word[:1] != "%"]
            keyword = words[0].lower() if words else None
            if keyword == "@attribute":
                if not depth:
                    yield self._attribute(*words[1:])
                depth += words[2].lower() == "relational"
            elif keyword == "@end":
                depth -= 1
            elif keyword in ("@relation", "@data"):
                yield "@relation data" if keyword == "@relation" else keyword
            elif words:
                yield self._row(words)

    def _attribute(self, name: str, kind: str, *values: str) -> str:
        self.names.append(re.sub(r"\\(['\"\\%])", r"\1", name[1:-1]) if name[0] in "'\"" else name)
        self.types.append(kind := kind.lower().partition("[")[0])
        if kind == "{":
            return f"@attribute a{self.number} {{{','.join(filter(None, values[:-1]))}{values[-1]}"
        if kind not in _TYPES:
            raise arff.BadAttributeType
        return f"@attribute a{self.number} {_TYPES[kind]}"

    def _row(self, words: list[str]) -> str:
        has_weight = len(words) > 3 and words[-3] == "{"
        self.weights.append(float(words[-2]) if has_weight else 1.0)
        words = words[:-3] if has_weight else words
        if words[0] == "{":
            pairs = zip(words[1:-1:2], words[2:-1:2], strict=True)
            return "{" + ",".join(map(" ".join, pairs)) + words[-1]
        while len(words) > len(self.names) and not words[-1]:  # a comma at the end
            words.pop()
        return ",".join(word or "?" for word in words)


def _blank_table(origin: str, names: list[str], types: list[str]) -> Table:
    """What the header declares. `types` are as the file writes them."""
    check_limit("columns", len(names), origin, "Use fewer attributes.")
    declared = dict(zip(names, types, strict=True))
    nominal = frozenset(name for name in names if declared[name] == "{")
    textual = frozenset(name for name in names if _TYPES.get(declared[name]) == "string")
    # As in Weka the last attribute is the label, unless another that holds words is named so.
    named = plainly_named(nominal | textual)
    is_last = names[-1] in nominal and (not named or names[-1] in named)
    return Table(
        origin,
        names,
        {},
        np.arange(0),
        typed=True,
        target=names[-1] if is_last else None,
        categorical=nominal,
        textual=textual,
        ignored={name: _NO_FEATURE[kind] for name, kind in declared.items() if kind in _NO_FEATURE},
    )


def _tables(
    blank: Table, kinds: list[Any], rows: Iterator[Any], is_sparse: bool
) -> Iterator[Table]:
    size = 5_000 if is_sparse else chunk_rows(len(kinds))
    start = 0
    while (chunk := list(islice(rows, size))) or not start:
        fill = _fill_sparse if is_sparse else _fill_dense
        yield fill(replace(blank, rows=np.arange(start, start + len(chunk))), kinds, chunk)
        start += len(chunk) or 1


def _fill_dense(table: Table, kinds: list[Any], rows: list[list[Any]]) -> Table:
    arrays = {
        name: pa.array(values, pa.float64() if kind == "NUMERIC" else pa.string(), from_pandas=True)
        for name, kind, *values in zip(table.names, kinds, *rows, strict=True)
    }
    return replace(table, arrays=arrays)


def _fill_sparse(table: Table, kinds: list[Any], rows: list[dict[int, Any]]) -> Table:
    """Numbers and 0/1 flags go to the matrix. An absent nominal has its first declared value."""
    arrays = {}
    for position, kind in enumerate(kinds):
        if kind not in ("NUMERIC", ["0", "1"]):
            absent = kind[0] if isinstance(kind, list) else None
            values = [row.pop(position, absent) for row in rows]
            arrays[table.names[position]] = pa.array(values, pa.string())
    data = np.array([value for row in rows for value in row.values()], dtype=object)
    data[np.equal(data, np.array(None))] = np.nan
    indices = np.fromiter(chain.from_iterable(rows), dtype=np.int64)
    ends = np.cumsum([0, *map(len, rows)])
    matrix = sparse.csr_matrix((data.astype(float), indices, ends), (len(rows), len(kinds)))
    return replace(table, arrays=arrays, matrix=matrix)
