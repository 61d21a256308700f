"""Versioned JSON files that are written whole or not at all."""

import hashlib
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, ClassVar, TypeVar

import msgspec

from harness.errors import InputError


class Stored(msgspec.Struct, frozen=True, kw_only=True):
    """The content of a file. Each kind has its own version, and `migrate.py` reads earlier ones.

    Once a version is released, any change to its fields or their values needs the next one.
    """

    KIND: ClassVar[str]
    FORMAT: ClassVar[int]


T = TypeVar("T", bound=Stored)


class Damaged(Exception):
    """A file that is truncated or is not ours."""


class NewerFormat(InputError):
    """A file from a later version. It must be left as it is."""


class _Versioned(msgspec.Struct):
    format: int


def require_readable(found: int, newest_format: int, origin: object) -> None:
    if found > newest_format:
        raise NewerFormat(
            f"{origin} has format {found}, and this version reads up to {newest_format}. "
            "It is left untouched. Upgrade svm-harness."
        )


def encode(stored: Stored) -> bytes:
    from harness.results.arrays import packed  # late, since --help loads no NumPy

    content = {"format": stored.FORMAT, **msgspec.structs.asdict(stored)}
    return msgspec.json.encode(content, enc_hook=packed)


def decode(content: bytes, kind: type[T], origin: object) -> T:
    from harness.results.arrays import unpacked

    try:
        found = msgspec.json.decode(content, type=_Versioned).format
        require_readable(found, kind.FORMAT, origin)
        if found < kind.FORMAT:
            content = _in_current_format(content, found, kind)
        return msgspec.json.decode(content, type=kind, dec_hook=unpacked)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Damaged(f"{origin} is damaged or is not a file of svm-harness ({error}).") from error


def _in_current_format(content: bytes, found: int, kind: type[Stored]) -> bytes:
    from harness.results.arrays import packed
    from harness.results.migrate import migrated

    try:
        current = migrated(kind.KIND, msgspec.json.decode(content), found, kind.FORMAT)
        return msgspec.json.encode(current, enc_hook=packed)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise msgspec.DecodeError(f"it does not follow format {found}: {error!r}") from error


@contextmanager
def open_atomically(path: Path, mode: str, **options: Any) -> Iterator[IO[Any]]:
    """A file for writing, which takes the place of `path` only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open(mode, **options) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        # A full disk names no file, and the temporary one means nothing.
        if error.filename in (None, str(temporary)):
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_atomically(path: Path, content: bytes) -> None:
    with open_atomically(path, "wb") as file:
        file.write(content)


def file_name(name: str) -> str:
    """A safe file name that no other name shares, even where case is ignored."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", name):
        return name
    readable = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-") or "x"
    return f"{readable}.{hashlib.sha256(name.encode()).hexdigest()[:8]}"
