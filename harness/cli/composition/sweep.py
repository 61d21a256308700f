"""From a command line to the Jobs of its sweep."""

import math
import shlex
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from hydra.core.override_parser.types import Override

from harness.cli.composition.composing import Composer, Values, resolved, set_resolvers
from harness.cli.composition.hydra_options import check_hydra_keys
from harness.cli.composition.overrides import AS_TYPED_KEYS, choices, escaped, key_of
from harness.errors import InputError
from harness.planning.catalog import GROUPS, root_defaults
from harness.planning.jobs import Job
from harness.yaml_files import at, flattened

MAX_JOBS = 20_000

_Axes = dict[str, list[Override]]  # by key
_ABSENT = object()
_built_in = cache(lambda: Composer(()))  # the user's files may change between two calls


class Point:
    """A Job's config, with its ${...} and ??? still in it."""

    def __init__(self, overrides: Collection[Override], composer: Composer) -> None:
        self._composer = composer
        hydras = [each for each in overrides if each.is_hydra_override()]
        ours = [each for each in overrides if each not in hydras]
        groups = [each for each in ours if _chooses_group(each, composer)]
        self.groups = tuple(str(each.input_line) for each in groups)
        config, self._choices, set_keys = composer.merge(self.groups)
        values = [each for each in ours if each not in groups and _fits(each, config)]
        self.keys = [key_of(str(each.input_line)) for each in (*groups, *values, *hydras)]
        self._set_keys = set_keys.union(
            self.keys, flattened({each.key_or_group: each.value() for each in values})
        )
        changes = [v for v in values if not v.is_delete() or at(config, v.key_or_group) is not None]
        self.config = composer.overridden(config, changes)
        self.hydra = flattened({"hydra": self.config.pop("hydra", {})})
        self.hydra |= {key: self._choices.get(key) for key in set_keys if key.startswith("hydra/")}
        self.hydra |= {each.key_or_group: each.value() for each in hydras}
        self.hydra.pop("hydra", None)
        check_hydra_keys(self.hydra)
        self._launcher_keys = [str(each.input_line) for each in hydras]
        if any(each.is_delete() for each in values):
            self._leave_null()
        self.config["sweeps"] = []  # each line is worked out in its own Jobs
        if self.config["study"] is None:
            self.config["study"] = self._choices.get("experiment")

    def _leave_null(self) -> None:
        """Planning reads every key of config.yaml, so ~ only takes its value away."""
        absent = [key for key in root_defaults() if at(self.config, key, _ABSENT) is _ABSENT]
        nulls = [choices(f"++{key}=null", self._composer)[0] for key in absent if key != "defaults"]
        self.config = self._composer.overridden(self.config, nulls)

    def job(self, typed: Collection[str]) -> Job:
        own = tuple(key for key in self.keys if key in typed)
        for key, value in flattened(self.config).items():
            if value == "???" and not key.startswith((*AS_TYPED_KEYS.intersection(own),)):
                raise InputError(f"{key} is ??? and needs a value. Add {key}=...")
        return Job(self.values(), self._composer, own, self._set_keys, self._section)

    def values(self) -> Values:
        return {key: resolved(self.config, key, self._choices) for key in self.config}

    def _section(self, group: str, name: str) -> Any:
        own = self._composer.load(group, name)
        if "${" not in repr(own):
            return own
        shared = [key.partition(".")[2] for key in root_defaults() if key.startswith(f"{group}.")]
        section = {key: self.config[group][key] for key in shared} | own
        section = resolved(self.config | {group: section}, group, self._choices)
        return {key: section[key] for key in own}

    def launcher(self) -> Any:
        """`hydra.launcher`. Its folder is worked out at the launch."""
        hydra = {
            "launcher": self._composer.launcher([*self.groups, *self._launcher_keys]),
            "job": {"name": "svm-harness"},
            "sweep": {"dir": escaped("${hydra.sweep.dir}")},
        }
        return resolved(self.config | {"hydra": hydra}, "hydra.launcher", self._choices)


@dataclass(frozen=True)
class Sweep:
    points: list[Point]
    catalog: Composer
    typed: Collection[str]

    @property
    def jobs(self) -> list[Job]:
        return [point.job(self.typed) for point in self.points]

    def launcher(self) -> Values | None:
        """Its settings, if one was chosen."""
        first, *others = (
            {key: value for key, value in point.hydra.items() if key[6:].startswith("launcher")}
            for point in self.points
        )
        if any(each != first for each in others):
            raise InputError("hydra/launcher holds for the whole command and cannot be swept.")
        if first and "hydra/launcher" not in first:
            raise InputError(f"{min(first)} needs a launcher, as in hydra/launcher=joblib.")
        return self.points[0].launcher() if first else None


def compose_sweep(overrides: list[str], multirun: bool, config_dirs: list[Path]) -> Sweep:
    """Each key is set in the Jobs that have it, and some Job must have one that was typed."""
    folders = tuple(folder.expanduser().resolve() for folder in config_dirs)
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"--config-dir {folder} is not a folder.")
    composer = Composer(folders) if folders else _built_in()
    set_resolvers()
    typed = _axes(overrides, composer)
    points, asked = list[Point](), dict[str, Any]()
    for axes in _lines(typed, composer):
        if len(points) + math.prod(map(len, axes.values())) > MAX_JOBS:
            raise InputError(f"The sweep has more than {MAX_JOBS:,} jobs. Split it.")
        for point in product(*axes.values()):
            points.append(Point(point, composer))
            if not multirun and points[-1].hydra.get("hydra.mode") != "MULTIRUN":
                _require_one_value(typed)
        asked |= axes
    fitted = {key for point in points for key in point.keys}
    for key in (key for key in asked if key not in fitted):
        composer.refuse_key(key, key in typed)
    return Sweep(points, composer, typed)


def _require_one_value(typed: _Axes) -> None:
    for key in (key for key, values in typed.items() if len(values) > 1):
        tune = "" if key in GROUPS else f", or write {key}=[...] to tune over them"
        raise InputError(f"{key} has several values. Add -m to sweep them{tune}.")


def _chooses_group(override: Override, composer: Composer) -> bool:
    return composer.is_group(override.key_or_group) and not isinstance(override.value(), dict)


def _fits(override: Override, config: Values) -> bool:
    is_added = str(override.input_line).startswith("+")
    return is_added or at(config, override.key_or_group, _ABSENT) is not _ABSENT


def _axes(overrides: list[str], composer: Composer, in_preset: bool = False) -> _Axes:
    """A later override replaces an earlier one of the same key."""
    kept = {key_of(override): override for override in overrides}
    if kept.get("experiment") in ("experiment=none", "experiment=null", "~experiment"):
        del kept["experiment"]
    for key in kept:
        if key == "sweeps" or key.startswith("hydra.sweeper.params"):
            raise InputError(f"{key} is a key of a preset's YAML. Type the sweep itself, with -m.")
    return {key: choices(each, composer, in_preset) for key, each in kept.items()}


def _lines(typed: _Axes, composer: Composer) -> Iterator[_Axes]:
    """What the user typed replaces the same key in each of a preset's sweeps."""
    if "experiment" not in typed:
        yield typed
    for preset in typed.get("experiment", ()):
        config, chosen, _ = composer.merge((str(preset.input_line),), skip_missing=True)
        params = flattened(resolved(config, "hydra.sweeper.params", chosen) or {})
        folder = escaped(str(composer.path("experiment", chosen["experiment"]).parent))
        lines = config["sweeps"] or [""]
        for line in lines if isinstance(lines, list) else [lines]:
            words = [*(f"{key}={value}" for key, value in params.items()), *_words(line)]
            words = [word.replace("$PRESET_DIR", folder) for word in words]
            yield _axes(words, composer, in_preset=True) | typed | {"experiment": [preset]}


def _words(line: Any) -> list[str]:
    """As a shell splits it, except that a backslash stays, as in a path of Windows."""
    lexer = shlex.shlex(str(line), posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        return list(lexer)
    except ValueError as error:
        raise InputError(f"Cannot read the preset's line '{line}': {error}.") from error
