"""The YAML files in conf/ and in the user's own folders, read without Hydra."""

import importlib
import re
import sys
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from harness.errors import InputError, unknown
from harness.locations import CONF, EXPERIMENTS

GROUPS = ("dataset", "learner", "kernel", "reduce", "compute", "experiment")
NAMED_BY_FILE = ("kernel", "learner")  # unless the YAML has a name: results then show what to type


class _Loader(yaml.SafeLoader):
    """As Hydra does, reads 1e-3 as a number and a date as text."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+$"), list("-+0123456789")
)


@dataclass(frozen=True)
class Catalog:
    user_folders: tuple[Path, ...] = ()

    def paths(self, group: str) -> dict[str, Path]:
        built_in = EXPERIMENTS if group == "experiment" else CONF / group
        found: dict[str, Path] = {}
        for folder in (built_in, *(folder / group for folder in self.user_folders)):
            for path in sorted(folder.glob("*.yaml")):
                # Hydra would silently take the first.
                if found.setdefault(path.stem, path) != path:
                    raise InputError(f"There is already a {group} '{path.stem}'. Rename {path}.")
        return found

    def path(self, group: str, name: str) -> Path:
        paths = self.paths(group)
        if name not in paths:
            own = f" Your own {group}/{name}.yaml needs --config-dir." * (group == "experiment")
            raise InputError(f"{unknown(group, name, paths)}{own}")
        return paths[name]

    def load(self, group: str, name: str) -> dict[str, Any]:
        node = read_yaml(self.path(group, name))
        return {"name": name} | node if group in NAMED_BY_FILE else node

    def locate(self, target: Any) -> Any:
        """The class or function that a YAML names, which may lie beside the user's YAML."""
        sys.path += [str(folder) for folder in self.user_folders if str(folder) not in sys.path]
        module, _, name = str(target).rpartition(".")
        try:
            return getattr(importlib.import_module(module), name)
        except (ImportError, AttributeError, ValueError, SyntaxError) as error:
            raise InputError(
                f"Cannot import '{target}' ({error}). A YAML must name it as module.name, and the "
                "module must be installed or lie in the --config-dir folder."
            ) from error


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = deepcopy(_parsed(path.read_bytes()))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold keys and their values.")
    return content


@cache
def _parsed(text: bytes) -> Any:
    """A sweep reads the same few files for every job."""
    return yaml.load(text, _Loader)


def root_defaults() -> dict[str, Any]:
    """The keys of config.yaml as they are typed, with their defaults."""
    return flattened(read_yaml(CONF / "config.yaml"))


def flattened(config: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested keys as they are typed, such as `cv.outer`."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        nested = isinstance(value, dict) and value
        flat |= flattened(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return flat
