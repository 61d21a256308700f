"""Any supported file as Tables. Its content says what it is, since names often do not."""

import gzip
import lzma
import re
import tempfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

from harness.data.files.archives import archive_format, unpack
from harness.data.files.dialect import Dialect
from harness.data.files.formats.libsvm import read_libsvm
from harness.data.files.formats.variables import variables_table
from harness.data.files.opening import (
    check_shape,
    check_size,
    find_encoding,
    open_bytes,
    text_lines,
)
from harness.data.files.text.delimited import read_delimited
from harness.data.files.text.transposing import transposed
from harness.data.tables.table import Table, stack
from harness.errors import InputError

_SIGNATURES = {
    "parquet": rb"PAR1",
    "excel": rb"\xd0\xcf\x11\xe0",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "spss": rb"\$FL[23]",
    "stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sas": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB",
    "r": rb"RD[AXB][23]\r?\n|X\n\0\0\0[\x02\x03]|A\r?\n[23]\r?\n\d{6}\r?\n",
    "matlab": rb"MATLAB \d\.\d MAT|[\0-4]\0{3}.{8}[\0\1]\0{3}.\0{3}[A-Za-z]",  # or version 4
    "numpy": rb"\x93NUMPY",
    "pickle": rb"\x80[\x02-\x05]",
    "other": rb"\(\xb5/\xfd|7z\xbc\xaf|Rar!\x1a|%PDF|\x89|ARROW1\0|SQLite format|.{257}ustar[ \0]",
}
_TEXT_FORMATS = (None, "text", "arff", "libsvm")
_ARRAY_FORMATS = ("r", "matlab", "numpy")
_LIBSVM_ROW = re.compile(r"([^\s:]+\s+)?(qid:\d+\s+)?\d+:[^\s:,;]+(\s+\d+:[^\s:,;]+)*\s*(#.*)?")


def read_table(
    path: Path, dialect: Dialect, expected: Collection[str] = (), origin: str | None = None
) -> Table:
    """The whole file."""
    return _whole(read_tables(path, dialect, expected, origin))


def _whole(pieces: Iterator[Table]) -> Table:
    parts, n_rows = [], 0
    for part in pieces:
        parts.append(part)
        n_rows += len(part)
        check_shape(part.origin, n_rows, len(part.arrays))
    return stack(parts)


def read_tables(
    path: Path, dialect: Dialect, expected: Collection[str] = (), origin: str | None = None
) -> Iterator[Table]:
    """The file in one or more pieces. `expected` are column names that help to find a header."""
    origin = origin or f"'{path}'"
    try:
        kind = _binary_format(origin, path, dialect)
        if kind == "zip":
            yield from _read_member(origin, path, dialect, expected)
        else:
            yield from _read_upright(origin, path, kind, dialect, expected)
    except UnicodeError as error:
        raise InputError(
            f"{origin} is not all in the encoding that was found or given ({error}). Save it "
            "as UTF-8, or name the one that it was saved in as dataset.encoding."
        ) from None
    except (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{origin} is cut off or damaged ({error}). Get a new copy.") from None
    except OSError as error:
        raise InputError(f"Cannot read {origin}: {error.strerror or error}.") from None


def _binary_format(origin: str, path: Path, dialect: Dialect) -> str | None:
    """The format that the first bytes show, or else the one that was given."""
    with open_bytes(path) as file:
        start = file.read(512)
    found = (kind for kind, mark in _SIGNATURES.items() if re.match(mark, start, re.DOTALL))
    kind = next(found, None)
    check_size(origin, path, is_text=kind is None)
    if kind == "zip":
        with _library_errors(origin, "zip"):
            kind = archive_format(origin, path)
    kind = kind if kind == "zip" else dialect.format or kind
    if kind == "pickle":
        raise InputError(
            f"{origin} is a pickle, which could run any code when it is read. Save its table as "
            "Parquet or CSV."
        )
    if kind == "other":
        raise InputError(
            f"{origin} is a binary file, in a format that is not read. Unpack it or save it as CSV."
        )
    return kind


@contextmanager
def _library_errors(origin: str, kind: str) -> Iterator[None]:
    """The libraries that read binary formats raise all kinds of errors for a damaged file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        reason = str(error)[:200] or type(error).__name__
        raise InputError(f"{origin} cannot be read in the format '{kind}' ({reason}).") from None


def _read_member(
    origin: str, path: Path, dialect: Dialect, expected: Collection[str]
) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as folder:
        member = Path(folder, "member")
        with _library_errors(origin, "zip"):
            name, was_chosen = unpack(origin, path, dialect.sheet, member)
        origin = f"'{name}' in {origin}"
        dialect = replace(dialect, sheet=None) if was_chosen else dialect
        if (kind := _binary_format(origin, member, dialect)) == "zip":
            raise InputError(f"{origin} is another archive. Unpack it.")
        yield from _read_upright(origin, member, kind, dialect, expected)


def _read_upright(
    origin: str, path: Path, kind: str | None, dialect: Dialect, expected: Collection[str]
) -> Iterator[Table]:
    """With a row for each sample. Arrays are transposed before their labels join them."""
    read = _read_text if kind in _TEXT_FORMATS else _read_binary
    if not dialect.transpose or kind in _ARRAY_FORMATS:
        return read(origin, path, kind, dialect, expected)
    as_saved = _whole(read(origin, path, kind, replace(dialect, header=False), expected))
    return transposed(as_saved, dialect, expected)


def _read_binary(
    origin: str, path: Path, kind: str | None, dialect: Dialect, expected: Collection[str]
) -> Iterator[Table]:
    # Readers whose libraries are slow to load are imported when they are needed.
    with _library_errors(origin, str(kind)):
        if kind == "parquet":
            from harness.data.files.formats.parquet import read_parquet

            yield from read_parquet(origin, path)
        elif kind == "excel":
            from harness.data.files.formats.excel import read_excel

            yield from read_excel(origin, path, dialect, expected)
        elif kind == "r":
            from harness.data.files.formats.r_objects import read_r

            yield variables_table(origin, read_r(origin, path, dialect.encoding), dialect)
        elif kind in _ARRAY_FORMATS:
            from harness.data.files.formats.matrices import read_matlab, read_numpy

            read_arrays = read_matlab if kind == "matlab" else read_numpy
            yield variables_table(origin, read_arrays(origin, path), dialect)
        else:
            from harness.data.files.formats.statistical import read_statistical

            yield read_statistical(origin, path, str(kind), dialect.encoding)


def _read_text(
    origin: str, path: Path, kind: str | None, dialect: Dialect, expected: Collection[str]
) -> Iterator[Table]:
    encoding = dialect.encoding or find_encoding(origin, path)
    kind = kind or _text_format(origin, text_lines(path, encoding))
    lines = text_lines(path, encoding)
    if kind == "arff":
        from harness.data.files.formats.weka import read_arff

        tables = read_arff(origin, lines)
    elif kind == "libsvm":
        tables = read_libsvm(origin, lines)
    else:
        tables = read_delimited(origin, lines, dialect, expected)
    if dialect.encoding or encoding.startswith("utf"):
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
    has_header = bool(re.search(r"[^\W\d].*[,;]|[,;].*[^\W\d]", opening)) and ":" not in opening
    is_libsvm = with_pairs and not has_header and _LIBSVM_ROW.fullmatch(with_pairs[0])
    return "libsvm" if is_libsvm else "text"
