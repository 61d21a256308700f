"""Hydra composes each Job's config. Only this file knows Hydra's loader.

`hydra.compose` takes a tenth of a second, mostly to read files and to build Hydra's own settings.
So its steps are called one by one: the files are merged once for each choice of groups, and each
Job's values go into a copy. A test holds the outcome equal to `hydra.compose`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import CachingConfigRepository, ConfigRepository
from hydra._internal.defaults_list import create_defaults_list
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.types import Override
from hydra.core.utils import setup_globals
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.config_source import ConfigResult
from hydra.types import RunMode
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from harness.cli.composition.overrides import parsed
from harness.errors import InputError
from harness.locations import CONF
from harness.planning.catalog import GROUPS, Catalog, root_defaults
from harness.yaml_files import at, flattened

Values = dict[str, Any]
_NAMED_BY_FILE = ("kernel", "learner")  # unless the YAML has a name: results then show what to type


class Merged(NamedTuple):
    """The YAML files of one choice of groups."""

    config: Values  # with no more of `hydra` than these files set
    choices: Values  # by group
    set_keys: frozenset[str]  # by presets and the user's own files


class _Files(ConfigRepository):
    """Reads each file once. A preset sets root keys, unless it names another package."""

    @cache  # noqa: B019
    def _read(self, config_path: str) -> ConfigResult | None:
        try:
            loaded = super().load_config(config_path)
        except (YAMLError, UnicodeError, OSError, OmegaConfBaseException) as error:
            raise InputError(f"{config_path}.yaml is not valid YAML in UTF-8: {error}") from error
        if loaded and not OmegaConf.is_dict(loaded.config):
            raise InputError(f"{config_path}.yaml must hold keys and their values.")
        if loaded and config_path.startswith("experiment/"):
            loaded.header["package"] = loaded.header["package"] or "_global_"
        return loaded

    def load_config(self, config_path: str) -> ConfigResult | None:
        return deepcopy(self._read(config_path))  # merging changes it

    def __deepcopy__(self, _: Any) -> Self:
        return self


class Composer(Catalog):
    def __init__(self, user_folders: tuple[Path, ...]) -> None:
        super().__init__(user_folders)
        for group in GROUPS:
            self.paths(group)  # refuses a name that is taken
        _set_up_hydra()
        search_path = create_config_search_path(f"file://{CONF}")
        for folder in user_folders:
            search_path.prepend("--config-dir", f"file://{folder}", anchor="schema")
        self.loader = ConfigLoaderImpl(search_path)
        self.files = self.loader.repository = _Files(search_path)
        self._unchanged_files = CachingConfigRepository(self.files)
        self._root_keys = root_defaults().keys()
        self.merge, self.is_group = cache(self._merge), cache(self._is_group)

    def _is_group(self, key: str) -> bool:
        """A folder that is named like one of our values, such as workspace/, is none."""
        return key not in self._root_keys and self.files.group_exists(key.partition("@")[0])

    def _merge(
        self, groups: tuple[str, ...], root: str | None = "config", skip_missing: bool = False
    ) -> Merged:
        files, may_set_hydra = self._unchanged_files, bool(self.user_folders)
        with self._explained():
            found = create_defaults_list(
                files, root, [*map(parsed, groups)], may_set_hydra, skip_missing
            )
            ours = [d for d in found.defaults if not str(d.config_path).startswith("hydra/")]
            config = plain(self.loader._compose_config_from_defaults_list(ours, self.files))
        choices = found.overrides.known_choices
        for group in _NAMED_BY_FILE:
            if choices.get(group) and isinstance(config.get(group), dict):
                config[group].setdefault("name", choices[group])
        set_keys = {*found.overrides.override_choices}
        for each in found.defaults:
            loaded = files.load_config(str(each.config_path))
            if each not in ours:
                if not (each.is_self or str(each.parent).startswith("hydra/")):
                    set_keys.add(str(each.config_path))
            elif loaded and loaded.provider != "main":
                own = flattened(plain(loaded.config), f"{each.package}.".lstrip("."))
                set_keys |= {key for key, value in own.items() if value != "???"}
        return Merged(config, choices, frozenset(set_keys))

    def load(self, group: str, name: str) -> Values:
        self.path(group, name)
        section: Values = self.merge((f"+{group}='{name}'",), None).config.get(group, {})
        return deepcopy(section)

    def overridden(self, config: Values, overrides: list[Override]) -> Values:
        """A copy with these values. OmegaConf is slow, so it gets only the sections in need."""
        named = {each.key_or_group.partition(".")[0] for each in overrides}
        needed = config.keys() if "${" in repr(config) else config.keys() & named
        with self._explained():
            part = OmegaConf.create({key: config[key] for key in needed}, flags={"struct": True})
            self.loader._apply_overrides_to_config(overrides, part)
        deleted = needed - part.keys()
        return {k: v for k, v in (deepcopy(config) | plain(part)).items() if k not in deleted}

    def launcher(self, overrides: list[str]) -> Values:
        """`hydra.launcher`, for which Hydra builds all its settings."""
        with self._explained():
            config = self.loader.load_configuration("config", overrides, RunMode.RUN)
            return plain(config.hydra.launcher)

    def print_info(self, topic: str, groups: list[str]) -> None:
        Hydra("svm-harness", self.loader).show_info(topic, "config", groups)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except MissingConfigException as error:
            group, _, name = str(error.missing_cfg_file).partition("/")
            if group in GROUPS:
                self.path(group, name)
            problem = " ".join(str(error).partition("Config search path")[0].split())
            more = ". Others come with hydra-joblib-launcher or hydra-submitit-launcher."
            raise InputError(problem + (more if name.startswith("launcher/") else "")) from error
        except RecursionError:
            raise InputError("A YAML builds on itself, through its defaults.") from None
        except (HydraException, OmegaConfBaseException, ValueError) as error:
            raise InputError(" ".join(str(error).split()) or str(error.__cause__)) from error


def plain(config: Any) -> Values:
    values: Any = OmegaConf.to_container(config)
    return dict(values)


def resolved(config: Values, key: str, choices: Values) -> Any:
    """The value at `key` with each ${...} worked out. `choices` are those of the groups."""
    if "${" not in repr(value := at(config, key)):
        return value
    runtime = {"runtime": {"cwd": str(Path.cwd()), "choices": choices}}
    try:
        whole = OmegaConf.create(config | {"hydra": config.get("hydra", {}) | runtime})
        value = OmegaConf.select(whole, key)
        return OmegaConf.to_container(value, resolve=True) if OmegaConf.is_config(value) else value
    except OmegaConfBaseException as error:
        problem = str(error).partition("\n")[0]
        raise InputError(f"Cannot work out {error.full_key or key}: {problem}.") from error


def _runtime_value(key: str, _root_: Any) -> Any:
    if (value := OmegaConf.select(_root_.hydra, key)) is None:
        raise InputError(f"hydra:{key} has no value here, unlike runtime.cwd and runtime.choices")
    return value


@cache
def _set_up_hydra() -> None:
    version.setbase("1.3")
    for name, path in Catalog().paths("experiment").items():
        ConfigStore.instance().store(name, OmegaConf.load(path), "experiment", "_global_")


def set_resolvers() -> None:
    """Hydra's, except that ${now:...} is the same in all Jobs of a command."""
    setup_globals()
    OmegaConf.register_new_resolver("now", datetime.now().strftime, replace=True)
    OmegaConf.register_new_resolver("hydra", _runtime_value, replace=True)
