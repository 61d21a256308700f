"""From a command line to the Jobs of its sweep."""

import math
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from harness.cli.overrides import choices, key_of
from harness.errors import InputError
from harness.planning.catalog import GROUPS, Catalog
from harness.planning.interpolation import resolved
from harness.planning.jobs import Job, Keys, compose
from harness.yaml_files import flattened

MAX_JOBS = 20_000

_Axes = dict[str, tuple[str, list[Any]]]  # by key: the key as it was typed, and its values


@dataclass(frozen=True)
class Sweep:
    jobs: list[Job]
    catalog: Catalog


def compose_sweep(overrides: list[str], multirun: bool, config_dirs: list[Path]) -> Sweep:
    folders = tuple(folder.expanduser().resolve() for folder in config_dirs)
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"--config-dir {folder} is not a folder.")
    catalog = Catalog(folders)
    typed = _axes(overrides, catalog)
    for key, (_, values) in typed.items():
        if len(values) > 1 and not multirun:
            raise InputError(
                f"{key} has several values. Add -m to sweep them"
                + ("." if key in GROUPS else f", or write {key}=[...] to tune over them.")
            )
    _, presets = typed.pop("experiment", ("", [None]))
    points = (keys for preset in presets for keys in _points(preset, typed, catalog))
    return Sweep(compose(points, catalog, required=typed), catalog)


def _axes(overrides: list[str], catalog: Catalog) -> _Axes:
    """A later override replaces an earlier one of the same key."""
    kept = {key_of(override): override for override in overrides}
    if kept.get("experiment") in ("experiment=none", "experiment=null"):
        del kept["experiment"]
    return {key: (each.partition("=")[0], choices(each, catalog)) for key, each in kept.items()}


def _points(preset: str | None, typed: _Axes, catalog: Catalog) -> Iterator[Keys]:
    """What the user typed replaces the same key in each of a preset's sweeps."""
    for line in _sweeps_of(preset, catalog) if preset else [[]]:
        keys, values = zip(
            ("experiment", [preset]), *(_axes(line, catalog) | typed).values(), strict=True
        )
        if math.prod(map(len, values)) > MAX_JOBS:
            raise InputError(f"The sweep has more than {MAX_JOBS:,} jobs. Split it.")
        yield from (dict(zip(keys, point, strict=True)) for point in product(*values))


def _sweeps_of(preset: str, catalog: Catalog) -> list[list[str]]:
    content = catalog.fragment("experiment", preset)
    place = ("hydra", "sweeper", "params")
    params = content.get("hydra", {}).get("sweeper", {}).get("params") or {}
    hydras = [f"{k}={v}" for k, v in flattened(resolved(params, content, *place)).items()]
    lines = resolved(content.get("sweeps"), content, "sweeps") or [""]
    folder = str(catalog.path("experiment", preset).parent)
    sweeps = [[*hydras, *shlex.split(line)] for line in lines]
    return [[word.replace("$PRESET_DIR", folder) for word in words] for words in sweeps]
