"""What a server has sent, kept for good. An entry is used only if it matches its checksum."""

import hashlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote, urlsplit

import msgspec

from harness.data.remote.network import with_retries
from harness.errors import InputError
from harness.locations import cache_dir

T = TypeVar("T")

VERSION = 1


@dataclass(frozen=True)
class Cache:
    """One folder for each server, since the same id means other data on another."""

    service: str
    server: str
    timeout: float

    def __post_init__(self) -> None:
        if not self.server.startswith(("http://", "https://")):
            raise InputError(
                f"dataset.server must start with http:// or https://: '{self.server}'."
            )
        if not 0 < self.timeout < 1e6:
            raise InputError(f"dataset.timeout must be a number of seconds, not {self.timeout}.")

    @property
    def folder(self) -> Path:
        host = urlsplit(self.server).netloc.rpartition("@")[2]
        return cache_dir() / f"{self.service}-v{VERSION}" / quote(host, safe="")

    def file(self, key: str, subject: str, fetch: Callable[[Path], object]) -> Path:
        """The entry's path. If it is absent or damaged, `fetch` writes it and is retried."""
        path, seal = self._paths(key)
        try:
            if self._has(key):
                return path
            self.folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder, prefix="partial-") as scratch:
                new, new_seal = Path(scratch, path.name), Path(scratch, seal.name)
                with_retries(subject, lambda: fetch(new))
                new_seal.write_bytes(_checksum(new))
                new.replace(path)
                new_seal.replace(seal)
        except OSError as error:
            raise InputError(
                f"Cannot use the cache in '{self.folder}': {error.strerror}. "
                "Set HARNESS_CACHE to a folder that you can write to."
            ) from None
        return path

    def record(self, key: str, subject: str, kind: type[T], fetch: Callable[[], T]) -> T:
        """A small entry, stored as JSON."""

        def write(path: Path) -> None:
            path.write_bytes(msgspec.json.encode(fetch()))

        return msgspec.json.decode(self.file(f"{key}.json", subject, write).read_bytes(), type=kind)

    def recall(self, key: str, kind: type[T]) -> T | None:
        """What `record` has stored under `key`, if anything."""
        path, _ = self._paths(name := f"{key}.json")
        return msgspec.json.decode(path.read_bytes(), type=kind) if self._has(name) else None

    def _paths(self, key: str) -> tuple[Path, Path]:
        """Of an entry, and of its checksum."""
        name = quote(key, safe="")[:200]
        return self.folder / name, self.folder / f"{name}.sha256"

    def _has(self, key: str) -> bool:
        path, seal = self._paths(key)
        return path.is_file() and seal.is_file() and seal.read_bytes() == _checksum(path)


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()
