"""A path as bytes or as lines of text, compressed or not."""

import bz2
import gzip
import io
import lzma
import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, cast

import chardet

from harness.data.limits import check_limit
from harness.errors import InputError, unknown

TOO_LARGE = "Use a sample of its rows."
_COMPRESSIONS: dict[bytes, Callable[[Path], object]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_SAMPLE_BYTES = 2**25  # bounded, so that `predict` reads any file in bounded memory
_ONLY_LETTERS = bytes.maketrans(bytes(range(ord("@"))), b" " * ord("@"))
_LEAST_CONFIDENCE = 0.06  # below it, Excel's cp1252 is likelier than chardet's guess


def find_file(given: str | Path, key: str) -> Path:
    path = Path(given).expanduser() if str(given).startswith("~/") else Path(given)
    if path.is_file():
        return path
    if path.exists():
        raise InputError(f"{key}: '{path}' is not a file. Name a table that is saved on disk.")
    if "," in str(given) and all(Path(part).is_file() for part in str(given).split(",")):
        raise InputError(
            f"{key} takes one file. To sweep several, give each a YAML in a --config-dir folder."
        )
    siblings = [other.name for other in path.parent.glob("*") if other.is_file()]
    if siblings:
        raise InputError(f"{key}: no such file '{path}'. {unknown('file', path.name, siblings)}")
    raise InputError(f"{key}: no such file '{path}' (the working folder is '{Path.cwd()}').")


def open_bytes(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        start = file.read(10)
    for signature, opener in _COMPRESSIONS.items():
        if re.match(signature, start):
            return cast(IO[bytes], opener(path))
    return path.open("rb")


def check_shape(origin: str, n_rows: int, n_columns: int, is_sparse: bool = False) -> None:
    check_limit("rows", n_rows, origin, TOO_LARGE)
    check_limit("columns", n_columns, origin, "Use fewer columns.")
    check_limit("cells", 0 if is_sparse else n_rows * n_columns, origin, TOO_LARGE)


def check_size(origin: str, path: Path, is_text: bool) -> None:
    """A quick pass before any parsing. Gzip's own record of the size wraps at 4 GB."""
    check_limit("bytes", path.stat().st_size, origin, TOO_LARGE)
    lines = 0
    with open_bytes(path) as file:
        while block := file.read(2**20):
            lines += block.count(b"\n") if is_text else 0
            check_limit("bytes", file.tell(), f"Decompressed, {origin}", TOO_LARGE)
            check_limit("rows", lines - 1, origin, TOO_LARGE)


def find_encoding(origin: str, path: Path) -> str:
    with open_bytes(path) as file:
        sample = file.read(_SAMPLE_BYTES)
    usual = "utf-8" if sample.isascii() else "cp1252"
    if b"\0" not in sample:  # as UTF-16 has. A table's numbers would drown its few telling words.
        words = dict.fromkeys(sample.translate(_ONLY_LETTERS).split())
        sample = b" ".join(word for word in words if len(word) > 1 and not word.isascii())
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(sample, encoding_era=era, empty_input_encoding=usual)
    if found["encoding"] is None:
        raise InputError(
            f"{origin} is a binary file of an unknown format. Save its table as CSV. If it is "
            "text after all, name its dataset.encoding."
        )
    return found["encoding"].lower() if found["confidence"] >= _LEAST_CONFIDENCE else usual


def text_lines(path: Path, encoding: str) -> Iterator[str]:
    """Lines that end in a line feed, with accents composed and no byte-order mark."""
    with io.TextIOWrapper(open_bytes(path), encoding) as file:
        for line in file:
            yield unicodedata.normalize("NFC", line.removeprefix("\ufeff"))
