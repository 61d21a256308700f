"""A folder of stored files that several commands may use at once."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from harness.results.files import (
    Damaged,
    NewerFormat,
    Stored,
    decode,
)

K = TypeVar("K")
T = TypeVar("T")
S = TypeVar("S", bound=Stored)


@dataclass(frozen=True)
class Folder:
    root: Path
    warn: Callable[[str], None]

    def lock(self, name: str) -> FileLock:
        """Keeps other commands out. The system releases it if this process dies."""
        (self.root / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.root / "locks" / name)

    def readable(self, keys: list[K], read: Callable[[K], T | None]) -> list[T]:
        """For readers, whom one file of a newer format should not keep from the others."""
        found = []
        for key in keys:
            try:
                if item := read(key):
                    found.append(item)
            except NewerFormat as error:
                self.warn(str(error))
        return found

    def read(
        self, path: Path, kind: type[S], belongs: Callable[[S], bool] = lambda found: True
    ) -> S | None:
        try:
            found = decode(path.read_bytes(), kind, path)
            if not belongs(found):
                raise Damaged(f"{path} is incomplete or belongs to another Cell.")
        except FileNotFoundError:
            return None
        except Damaged as error:
            self.warn(f"{error} It is ignored, and running its sweep replaces it.")
            return None
        return found
