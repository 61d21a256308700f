"""The YAML files in conf/ and in the user's own folders, as Hydra reads them."""

import importlib
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.errors import InputError, unknown
from harness.locations import CONF, EXPERIMENTS
from harness.yaml_files import flattened, merged, read_yaml

GROUPS = ("dataset", "learner", "kernel", "reduce", "compute", "experiment")
NAMED_BY_FILE = ("kernel", "learner")  # unless the YAML has a name: results then show what to type
_GLOBAL = re.compile(rb"^#\s*@package\s+_global_", re.MULTILINE)


@dataclass(frozen=True)
class Catalog:
    user_folders: tuple[Path, ...] = ()
    _found: dict[str, dict[str, Path]] = field(default_factory=dict, compare=False)

    def paths(self, group: str) -> dict[str, Path]:
        if group not in self._found:
            self._found[group] = self._find(group)
        return self._found[group]

    def _find(self, group: str) -> dict[str, Path]:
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
            own = (
                f" Your own {group}/{name}.yaml needs --config-dir."
                if group == "experiment"
                else ""
            )
            raise InputError(f"{unknown(group, name, paths)}{own}")
        return paths[name]

    def load(self, group: str, name: str) -> dict[str, Any]:
        """The group's section of the config, as that YAML gives it."""
        section: dict[str, Any] = self.fragment(group, name).get(group, {})
        return section

    def fragment(self, group: str, name: str) -> dict[str, Any]:
        """All that choosing a YAML adds to the config."""
        fragment = self._with_defaults(group, self.path(group, name), ())
        return merged({group: {"name": name}}, fragment) if group in NAMED_BY_FILE else fragment

    def preset_choices(self, name: str) -> dict[str, str]:
        """The groups that a preset chooses, as with `override /dataset: wine`."""
        chosen: dict[str, str] = {}
        for entry in read_yaml(self.path("experiment", name)).get("defaults", []):
            if isinstance(entry, dict):
                chosen |= {key.rpartition("/")[2]: option for key, option in entry.items()}
            elif entry in self.paths("experiment") and entry != name:
                chosen |= self.preset_choices(entry)
        return chosen

    def _with_defaults(self, group: str, path: Path, users: tuple[Path, ...]) -> dict[str, Any]:
        """Hydra's `defaults` list lets a YAML build on others of its group."""
        if path in users:
            raise InputError(f"{path} builds on itself, through its defaults.")
        own = read_yaml(path)
        entries = own.pop("defaults", [])
        is_global = group == "experiment" or _GLOBAL.search(path.read_bytes())
        fragment: dict[str, Any] = {}
        for entry in entries if "_self_" in entries else [*entries, "_self_"]:
            if entry == "_self_":
                fragment = merged(fragment, own if is_global else {group: own})
            elif isinstance(entry, str):
                beside = path.parent / f"{entry.removesuffix('.yaml')}.yaml"
                other = beside if beside.is_file() else self.path(group, entry.rpartition("/")[2])
                fragment = merged(fragment, self._with_defaults(group, other, (*users, path)))
            elif group != "experiment":
                raise InputError(f"The defaults of {path} may only name other {group} files.")
        return fragment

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
