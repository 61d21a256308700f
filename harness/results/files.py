"""Versioned JSON files that are written whole or not at all."""

import hashlib
import os
import re
import uuid
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from harness.errors import InputError

T = TypeVar("T")


class Damaged(Exception):
    """A file that is truncated or is not ours."""


class NewerFormat(InputError):
    """A file from a later version. It must be left as it is."""


class _Versioned(msgspec.Struct):
    format: int


def decode(content: bytes, kind: type[T], newest_format: int, origin: object) -> T:
    try:
        found = msgspec.json.decode(content, type=_Versioned).format
        if found > newest_format:
            raise NewerFormat(
                f"{origin} has format {found}, and this version reads up to {newest_format}. "
                "It is left untouched. Upgrade svm-harness."
            )
        return msgspec.json.decode(content, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Damaged(f"{origin} is damaged or is not a file of svm-harness ({error}).") from error


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        error.filename = str(path)  # a full disk names no file, and the temporary one means nothing
        raise
    finally:
        with suppress(OSError):
            temporary.unlink()


def file_name(name: str) -> str:
    """A safe file name that no other name shares, even where case is ignored."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", name):
        return name
    readable = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-") or "x"
    return f"{readable}.{hashlib.sha256(name.encode()).hexdigest()[:8]}"
