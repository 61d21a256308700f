"""The YAML files in conf/ and in the user's own folders, read without Hydra."""

import importlib
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.errors import InputError, unknown
from harness.locations import CONF, EXPERIMENTS
from harness.yaml_files import flattened, read_yaml

GROUPS = ("dataset", "learner", "kernel", "reduce", "compute", "experiment")
NAMED_BY_FILE = ("kernel", "learner")  # unless the YAML has a name: results then show what to type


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


def root_defaults() -> dict[str, Any]:
    """The keys of config.yaml as they are typed, with their defaults."""
    return flattened(read_yaml(CONF / "config.yaml"))
