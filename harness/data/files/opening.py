"""A path as bytes or as lines of text, gzipped or not."""

import gzip
import io
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

import charset_normalizer

from harness.data.limits import check_limit
from harness.errors import InputError, unknown

SAMPLE_BYTES = 2**20
TOO_LARGE = "Use a sample of its rows."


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
        is_gzip = file.read(2) == b"\x1f\x8b"
    return cast(IO[bytes], gzip.open(path)) if is_gzip else path.open("rb")


def check_size(path: Path, is_text: bool) -> None:
    """A quick pass before any parsing. Gzip's own record of the size wraps at 4 GB."""
    check_limit("bytes", path.stat().st_size, f"'{path}'", TOO_LARGE)
    lines = 0
    with open_bytes(path) as file:
        while block := file.read(SAMPLE_BYTES):
            lines += block.count(b"\n") if is_text else 0
            check_limit("bytes", file.tell(), f"Decompressed, '{path}'", TOO_LARGE)
            check_limit("rows", lines - 1, f"'{path}'", TOO_LARGE)


def find_encoding(path: Path) -> str:
    with open_bytes(path) as file:
        sample = file.read(SAMPLE_BYTES)
        if b"\0" not in sample:  # end on a whole character; UTF-16 already does
            sample += file.readline(SAMPLE_BYTES)
    # Other code pages cannot be told from cp1252 by the few words in a table.
    known = ["utf_8", "utf_16", "utf_32", "cp1252"]
    found = charset_normalizer.from_bytes(sample, cp_isolation=known, threshold=10)
    if not found:
        raise InputError(
            f"'{path}' is not text in UTF-8, UTF-16 or cp1252. If it is a table, name its "
            "encoding, as in dataset.encoding=shift_jis."
        )
    # Its own ranking is made for prose, and can put cp1252 above valid UTF-8.
    return min((name for match in found for name in match.could_be_from_charset), key=known.index)


def text_lines(path: Path, encoding: str) -> Iterator[str]:
    """Lines that end in a line feed, with accents composed and no byte-order mark."""
    with io.TextIOWrapper(open_bytes(path), encoding) as file:
        for line in file:
            yield unicodedata.normalize("NFC", line.removeprefix("\ufeff"))
