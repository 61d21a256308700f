"""Weka's ARFF, dense and sparse."""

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
from harness.data.tables.labels import plainly_named
from harness.data.tables.table import WIDE, Table, distinct_names
from harness.errors import InputError

_DECLARATION = re.compile(r"""(@attribute)\s+('.*?'|".*?"|[^\s{]+)\s*(.*)""", re.IGNORECASE)
_FAULTS = {
    arff.BadDataFormat: "has not one value for each attribute",
    arff.BadNominalValue: "has a value that its attribute does not declare",
    arff.BadNumericalValue: "has a word where its attribute declares numbers",
    arff.BadAttributeName: "repeats an attribute's name",
    arff.BadAttributeType: "declares a type other than numeric, nominal, string or date",
}


def read_arff(origin: str, lines: Iterator[str]) -> Iterator[Table]:
    last = (0, "")

    def tracked(numbered: Iterable[tuple[int, str]]) -> Iterator[str]:
        nonlocal last
        for last in numbered:
            yield _tidy(last[1])

    head = []
    for line in lines:
        head.append(line)
        if line.strip()[:1] not in ("", "%", "@"):
            break
    # liac-arff fills in the zeros of sparse rows by itself, which suits narrow data.
    n_attributes = sum(line.lstrip()[:10].lower() == "@attribute" for line in head)
    is_sparse = n_attributes > WIDE and head[-1].lstrip().startswith("{")
    try:
        content = arff.load(
            tracked(enumerate(chain(head, lines), 1)),
            return_type=arff.LOD_GEN if is_sparse else arff.DENSE_GEN,
        )
        yield from _tables(origin, content["attributes"], content["data"], is_sparse)
    except (InputError, UnicodeError):
        raise
    except (arff.ArffException, ValueError, IndexError, pa.ArrowException) as error:
        fault = _FAULTS.get(type(error), "is not valid ARFF")
        raise InputError(
            f"Line {last[0]} of {origin} {fault}: {last[1].strip()[:100]}. Correct the line."
        ) from None


def _tidy(line: str) -> str:
    """liac-arff knows no tabs, dates or ranges in a declaration, and truncates integers."""
    line = line.strip()
    if line[:9].lower() == "@relation":
        return "@relation data"
    if not (declared := _DECLARATION.match(line)):
        return line
    keyword, name, kind = declared.groups()
    kind = re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", kind)
    kind = re.sub(r"(?i)^(date|string)\b.*", "string", kind)
    return f"{keyword} {name} {kind}"


def _tables(
    origin: str, attributes: list[tuple[str, Any]], rows: Iterator[Any], is_sparse: bool
) -> Iterator[Table]:
    check_limit("columns", len(attributes), origin, "Use fewer attributes.")
    names = distinct_names(name for name, _ in attributes)
    kinds = [kind for _, kind in attributes]
    nominal = [name for name, kind in zip(names, kinds, strict=True) if isinstance(kind, list)]
    blank = Table(origin, names, {}, np.arange(0), typed=True, categorical=frozenset(nominal))
    if not plainly_named(names) and names[-1] in nominal:
        blank = replace(blank, target=names[-1])  # as in Weka
    size = 5_000 if is_sparse else chunk_rows(len(names))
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
