"""One point of a sweep. Hydra composes it for the command, and `api/keywords.py` for Python."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from harness.planning.catalog import Catalog
from harness.yaml_files import at


@dataclass(frozen=True, eq=False)
class Job:
    values: dict[str, Any]
    catalog: Catalog
    typed: tuple[str, ...]  # those of its keys that the user typed
    set_keys: frozenset[str]  # these, and the keys of a preset and of the user's own YAML files
    section: Callable[[str, str], dict[str, Any]]  # of a group's other YAML, such as a baseline's

    def __getitem__(self, key: str) -> Any:
        return self.values[key]

    def is_given(self, key: str) -> bool:
        """Whether the user or a preset set a key such as "cv.outer". null asks for the default."""
        is_set = any(f"{each}.".startswith(f"{key}.") for each in self.set_keys)
        return is_set and at(self.values, key) is not None
