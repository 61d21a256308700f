"""Which YAML files and keys there are, in conf/ and in the user's own folders."""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness.errors import InputError, unknown
from harness.locations import CONF, EXPERIMENTS
from harness.yaml_files import flattened, read_yaml

GROUPS = ("dataset", "learner", "kernel", "reduce", "compute", "experiment")


class Catalog:
    def __init__(self, user_folders: tuple[Path, ...] = ()) -> None:
        self.user_folders = user_folders
        self._found: dict[str, dict[str, Path]] = {}

    def paths(self, group: str) -> dict[str, Path]:
        if group not in self._found:
            built_in = EXPERIMENTS if group == "experiment" else CONF / group
            found: dict[str, Path] = {}
            for folder in (built_in, *(folder / group for folder in self.user_folders)):
                for path in sorted(folder.rglob("*.yaml")):
                    name = path.relative_to(folder).with_suffix("").as_posix()
                    if found.setdefault(name, path) != path:  # Hydra would silently take the first
                        raise InputError(f"There is already a {group} '{name}'. Rename {path}.")
            self._found[group] = found
        return self._found[group]

    def path(self, group: str, name: str) -> Path:
        if name not in (paths := self.paths(group)):
            own = f" Your own {group}/{name}.yaml needs --config-dir."
            raise InputError(f"{unknown(group, name, paths)}{own if group == 'experiment' else ''}")
        return paths[name]

    def load(self, group: str, name: str) -> dict[str, Any]:
        """The group's section of the config, as that YAML gives it."""
        return read_yaml(self.path(group, name))

    def refuse_key(self, key: str, is_typed: bool, spelt: Callable[[str], str] = str) -> None:
        """For a key that no Job has. A preset's need only exist. `spelt` shows it in messages."""
        section = key.partition(".")[0]
        by_yaml = {
            name: flattened(self.load(section, name), f"{section}.")
            for name in (self.paths(section) if section in set(GROUPS) - {"experiment"} else ())
        }
        if owners := [name for name, keys in by_yaml.items() if key in keys]:
            if is_typed:
                raise InputError(f"{spelt(key)} applies only to {section}={', '.join(owners)}.")
            return
        known = {*GROUPS, *root_defaults(), *(key for keys in by_yaml.values() for key in keys)}
        known = {each for each in known if each.startswith(f"{section}.")} or known
        shown = (each for each in known if not each.endswith(("defaults", "sweeps", "_target_")))
        raise unknown("key", spelt(key), map(spelt, shown))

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
