"""Composes a config with Hydra for each job of a command."""

import math
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, cast

from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from harness.cli.overrides import choices, key_of, quoted
from harness.errors import InputError, unknown
from harness.locations import CONF
from harness.planning.catalog import GROUPS, NAMED_BY_FILE, Catalog, root_defaults
from harness.yaml_files import flattened

MAX_JOBS = 20_000


@dataclass(frozen=True)
class Sweep:
    jobs: list[dict[str, Any]]  # resolved configs
    catalog: Catalog
    typed_keys: list[str]


def compose_sweep(overrides: list[str], multirun: bool, config_dirs: list[Path]) -> Sweep:
    folders = tuple(folder.expanduser().resolve() for folder in config_dirs)
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"--config-dir {folder} is not a folder.")
    catalog = Catalog(folders)
    typed = _axes(overrides, catalog)
    for key, values in typed.items():
        if len(values) > 1 and not multirun:
            raise InputError(
                f"{key} has several values. Add -m to sweep them"
                + ("." if key in GROUPS else f", or write {key}=[...] to tune over them.")
            )
    with initialize_config_dir(str(CONF), version_base="1.3"):
        composer = _Composer(catalog)
        jobs = [
            job
            for preset in typed.pop("experiment", [None])
            for job in composer.jobs(preset, typed)
        ]
    composer.require_applied(list(typed))
    return Sweep(jobs, catalog, list(typed))


def _axes(overrides: list[str], catalog: Catalog) -> dict[str, list[str]]:
    """By key, so that a later override replaces an earlier one."""
    kept = {key_of(override): override for override in overrides}
    if kept.get("experiment") in ("experiment=none", "experiment=null"):
        del kept["experiment"]
    return {key: choices(override, catalog) for key, override in kept.items()}


class _Composer:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        folders = ",".join(quoted(f"file://{folder}") for folder in catalog.user_folders)
        self.search_path = [f"hydra.searchpath=[{folders}]"] if folders else []
        self.applied: set[str] = set()

    def jobs(self, preset: str | None, typed: dict[str, list[str]]) -> Iterator[dict[str, Any]]:
        """What the user typed replaces the same key in each of a preset's sweeps."""
        name, lines = None, list[list[str]]()
        if preset:
            name = preset.partition("=")[2]
            lines = self._register(name)
        for line in lines or [[]]:
            axes = _axes(line, self.catalog) | typed
            if math.prod(map(len, axes.values())) > MAX_JOBS:
                raise InputError(f"The sweep has more than {MAX_JOBS:,} jobs. Split it.")
            for overrides in product(*axes.values()):
                job = self._compose([*([f"experiment=_{name}"] if name else []), *overrides])
                yield job | {"study": name if job["study"] is None else job["study"]}

    def require_applied(self, keys: list[str]) -> None:
        for key in keys:
            if key not in self.applied:
                group = key.partition(".")[0]
                raise InputError(f"{key} applies only to {group}={', '.join(self._owners(key))}.")

    def _register(self, name: str) -> list[list[str]]:
        """Makes a preset known to Hydra, under a name of its own, and returns its sweeps."""
        self.catalog.load("experiment", name)  # for its message on broken YAML
        preset = OmegaConf.load(self.catalog.path("experiment", name))
        ConfigStore.instance().store(f"_{name}", preset, "experiment", package="_global_")
        params = OmegaConf.select(preset, "hydra.sweeper.params", default={})
        hydras = [f"{key}={value}" for key, value in params.items()]
        lines = OmegaConf.select(preset, "sweeps", default=None) or [""]
        folder = str(self.catalog.path("experiment", name).parent)
        sweeps = [[*hydras, *shlex.split(line)] for line in lines]
        return [[word.replace("$PRESET_DIR", folder) for word in words] for words in sweeps]

    def _compose(self, overrides: list[str]) -> dict[str, Any]:
        try:
            config = compose("config", [*self.search_path, *overrides])
            job = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
        except (HydraException, OmegaConfBaseException) as error:
            refused = re.match(r"Could not override '(.+?)'", str(error))
            if not refused or refused[1] not in map(key_of, overrides):
                raise InputError(f"Hydra cannot compose the config: {error}") from error
            if not self._owners(refused[1]):
                raise unknown("key", refused[1], self._known_keys(refused[1])) from None
            # It may yet apply to another job of the sweep.
            return self._compose([each for each in overrides if key_of(each) != refused[1]])
        self.applied.update(map(key_of, overrides))
        for override in overrides:
            if key_of(override) in NAMED_BY_FILE:
                job[key_of(override)].setdefault("name", override.partition("=")[2])
        return job

    def _group_keys(self, group: str) -> dict[str, list[str]]:
        return {
            name: list(flattened(self.catalog.load(group, name), f"{group}."))
            for name in (self.catalog.paths(group) if group in GROUPS else ())
        }

    def _owners(self, key: str) -> list[str]:
        return [name for name, keys in self._group_keys(key.split(".")[0]).items() if key in keys]

    def _known_keys(self, near: str) -> set[str]:
        group = near.split(".")[0]
        known = {*GROUPS, *root_defaults()} - {"defaults", "sweeps"}
        if group in GROUPS:
            known = {key for key in known if key.startswith(f"{group}.")}
            known.update(key for keys in self._group_keys(group).values() for key in keys)
        return {key for key in known if not key.endswith("_target_")}
