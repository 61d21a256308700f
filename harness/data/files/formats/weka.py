"""Weka's ARFF, dense and sparse."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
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

_DECLARATION = re.compile(r"""(@attribute)\s+('.*?'|".*?"|[^\s{]+)\s*(.*)""", re.IGNORECASE)
_QUOTED = r"""('(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?)"""
_COMMENT = re.compile(_QUOTED + r"|(?<!\d)%.*|%(?!\s*([,}]|$)).*")  # but 10% is a value
_GAP = re.compile(_QUOTED + r"|(?<=[^\s,{])\s++(?=[^,}])")
_WEIGHT = re.compile(r"(?<=[\s,}])\{\s*+([-+.\deE]++)\s*+\}$")
_NO_FEATURE = {"date": "dates", "relational": "a table within the table"}
_FAULTS = {
    arff.BadDataFormat: "has not one value for each attribute",
    arff.BadNominalValue: "has a value that its attribute does not declare",
    arff.BadNumericalValue: "has a word where its attribute declares numbers",
    arff.BadAttributeName: "repeats an attribute's name",
    arff.BadAttributeType: "declares a type other than numeric, nominal, string or date",
}


def read_arff(origin: str, lines: Iterator[str]) -> Iterator[Table]:
    last = (0, "")
    weights: list[float] = []  # of the rows that no Table has yet

    def tracked(numbered: Iterable[tuple[int, str]]) -> Iterator[str]:
        nonlocal last
        is_data = False
        for last in numbered:
            line, weight = _tidy(last[1])
            if is_data and line:
                weights.append(weight)
            is_data = is_data or line.lower().startswith("@data")
            yield line

    head = []
    for line in _without_inner_attributes(lines):
        head.append(line)
        if line.strip()[:1] not in ("", "%", "@"):
            break
    # liac-arff fills in the zeros of sparse rows by itself, which suits narrow data.
    types = [found[3] for line in head if (found := _DECLARATION.match(line.strip()))]
    is_sparse = len(types) > WIDE and head[-1].lstrip().startswith("{")
    try:
        content = arff.load(
            tracked(enumerate(chain(head, lines), 1)),
            return_type=arff.LOD_GEN if is_sparse else arff.DENSE_GEN,
        )
        blank = _blank_table(origin, content["attributes"], types)
        kinds = [kind for _, kind in content["attributes"]]
        for table in _tables(blank, kinds, content["data"], is_sparse):
            own, weights[:] = np.array(weights[: len(table)]), weights[len(table) :]
            yield replace(table, row_weights=own if (own != 1).any() else None)
    except (InputError, UnicodeError):
        raise
    except (
        arff.ArffException,
        ValueError,
        LookupError,
        TypeError,
        csv.Error,
        pa.ArrowException,
    ) as error:
        fault = _FAULTS.get(type(error), "is not valid ARFF")
        raise InputError(
            f"Line {last[0]} of {origin} {fault}: {last[1].strip()[:100]}. Correct the line."
        ) from None


def _without_inner_attributes(lines: Iterator[str]) -> Iterator[str]:
    """A relational attribute declares further ones, up to `@end`. Their lines become blank."""
    depth = 0
    for line in lines:
        yield "" if depth else line
        declared = _DECLARATION.match(line.strip())
        if declared and declared[3].lower().startswith("relational"):
            depth += 1
        elif depth and line.strip().lower().startswith("@end"):
            depth -= 1


def _tidy(line: str) -> tuple[str, float]:
    """A line as liac-arff takes it, and the weight that it ends in.

    It knows no comments after values, spaces between them, weights, dates or ranges, and it
    truncates integers.
    """
    line, weight = line.strip(), 1.0
    if line[:9].lower() == "@relation":
        return "@relation data", weight
    if "%" in line:
        line = _COMMENT.sub(r"\1", line).strip()
    if not (declared := _DECLARATION.match(line)):
        if line.endswith("}") and not line.startswith("@") and (found := _WEIGHT.search(line)):
            line, weight = line[: found.start()].rstrip(", \t"), float(found[1])
        return line if line.startswith(("{", "@")) else _with_commas(line), weight
    keyword, name, kind = declared.groups()
    kind = re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", kind)
    kind = re.sub(r"(?i)^(date|string|relational)\b.*", "string", kind)
    return f"{keyword} {name} {_with_commas(kind)}", weight


def _with_commas(values: str) -> str:
    if " " not in values and "\t" not in values:
        return values
    return _GAP.sub(lambda found: found[1] or ",", values)


def _blank_table(origin: str, attributes: list[tuple[str, Any]], types: list[str]) -> Table:
    """What the header declares. `types` are as the file writes them."""
    check_limit("columns", len(attributes), origin, "Use fewer attributes.")
    names = distinct_names(name for name, _ in attributes)
    kinds = dict(zip(names, (kind for _, kind in attributes), strict=True))
    nominal = frozenset(name for name in names if isinstance(kinds[name], list))
    # As in Weka the last attribute is the label, unless another that holds words is named so.
    named = plainly_named([name for name in names if kinds[name] != "NUMERIC"])
    is_last = names[-1] in nominal and (not named or names[-1] in named)
    return Table(
        origin,
        names,
        {},
        np.arange(0),
        typed=True,
        target=names[-1] if is_last else None,
        categorical=nominal,
        textual=frozenset(name for name in names if kinds[name] == "STRING"),
        ignored={
            name: reason
            for name, written in zip(names, types, strict=True)
            for word, reason in _NO_FEATURE.items()
            if written.lower().startswith(word)
        },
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
