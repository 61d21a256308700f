"""Any supported file as Tables. Its content says what it is, since names often do not."""

import gzip
import re
import zlib
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from harness.data.files.delimited import read_delimited
from harness.data.files.dialect import Dialect
from harness.data.files.libsvm import read_libsvm
from harness.data.files.opening import TOO_LARGE, check_size, find_encoding, open_bytes, text_lines
from harness.data.limits import check_limit
from harness.data.tables.table import Table, stack
from harness.errors import InputError

_SIGNATURES = {b"PAR1": "parquet", b"PK\x03\x04": "excel", b"\xd0\xcf\x11\xe0": "excel"}
_UNSUPPORTED = re.compile(rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|%PDF|\x89|\x93NUMPY")
_LIBSVM_ROW = re.compile(r"([^\s:]+\s+)?(qid:\d+\s+)?\d+:[^\s:,;]+(\s+\d+:[^\s:,;]+)*\s*(#.*)?")


def read_table(
    path: Path, dialect: Dialect, expected: Collection[str] = (), origin: str | None = None
) -> Table:
    """The whole file."""
    parts, n_rows = [], 0
    for part in read_tables(path, dialect, expected, origin):
        parts.append(part)
        n_rows += len(part)
        check_limit("rows", n_rows, part.origin, TOO_LARGE)
        check_limit("cells", n_rows * len(part.arrays), part.origin, TOO_LARGE)
    return stack(parts)


def read_tables(
    path: Path, dialect: Dialect, expected: Collection[str] = (), origin: str | None = None
) -> Iterator[Table]:
    """The file in one or more pieces. `expected` are column names that help to find a header."""
    origin = origin or f"'{path}'"
    try:
        yield from _read(origin, path, dialect, expected)
    except UnicodeError as error:
        raise InputError(
            f"{origin} is not all in the encoding that was found or given ({error}). Name the "
            "right one, as in dataset.encoding=utf-8 or dataset.encoding=cp1252."
        ) from None
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{origin} is cut off or damaged ({error}). Get a new copy.") from None
    except OSError as error:
        raise InputError(f"Cannot read {origin}: {error.strerror or error}.") from None


def _read(origin: str, path: Path, dialect: Dialect, expected: Collection[str]) -> Iterator[Table]:
    # Readers whose libraries are slow to load are imported when they are needed.
    with open_bytes(path) as file:
        start = file.read(8)
    if _UNSUPPORTED.match(start) and dialect.format is None:
        raise InputError(f"{origin} is in a format that is not read. Unpack it or save it as CSV.")
    kind = dialect.format or _SIGNATURES.get(start[:4])
    check_size(path, is_text=kind not in ("parquet", "excel"))
    if kind == "parquet":
        from harness.data.files.parquet import read_parquet

        return read_parquet(origin, path)
    if kind == "excel":
        from harness.data.files.excel import read_excel

        return read_excel(origin, path, dialect, expected)

    encoding = dialect.encoding or find_encoding(path)
    kind = kind or _text_format(origin, text_lines(path, encoding))
    lines = text_lines(path, encoding)
    if kind == "arff":
        from harness.data.files.weka import read_arff

        tables = read_arff(origin, lines)
    elif kind == "libsvm":
        tables = read_libsvm(origin, lines)
    else:
        tables = read_delimited(origin, lines, dialect, expected)
    if dialect.encoding or encoding.startswith(("ascii", "utf")):
        return tables
    note = f"The file is not UTF-8, and is read as {encoding} (dataset.encoding)."
    return (replace(t, notes=(note, *t.notes), hint=f"{t.hint} {note}") for t in tables)


def _text_format(origin: str, lines: Iterator[str]) -> str:
    content = (text for line in lines if (text := line.strip()) and text[0] not in "%#")
    first = list(islice(content, 10))
    opening = first[0].lower() if first else ""
    if opening.startswith("@relation"):
        return "arff"
    if opening.startswith(("<!doctype", "<html", "<?xml", '{"', "[{")) or opening in ("[", "{"):
        raise InputError(f"{origin} is a web page, XML or JSON. Save its table as CSV.")
    # A row of zeros is a bare label. A header above times of day is neither.
    with_pairs = [text for text in first if len(text.split(maxsplit=1)) > 1 or ":" in text]
    is_libsvm = with_pairs and _LIBSVM_ROW.fullmatch(with_pairs[0])
    return "libsvm" if is_libsvm else "text"
