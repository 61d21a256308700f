"""Resolves `${...}` in a config, by OmegaConf, which is imported only if there is one."""

import re
import time
from typing import Any

from harness.errors import InputError

_STARTED = time.localtime()  # so that all jobs of a command get the same ${now:...}


class Verbatim(str):
    """A path or a name in which ${...} means nothing."""


def resolved(section: Any, config: dict[str, Any], *place: Any) -> Any:
    """A copy of the part of `config` at `place`, whose references are to all of `config`."""
    if isinstance(section, dict):
        return {key: resolved(value, config, *place, key) for key, value in section.items()}
    if _refers(section):
        return _looked_up(config, place)
    if isinstance(section, list):
        return [resolved(each, config, *place, k) for k, each in enumerate(section)]
    return str(section) if isinstance(section, Verbatim) else section


def _refers(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_refers, value))
    return type(value) is str and "${" in value


def _looked_up(config: dict[str, Any], place: tuple[Any, ...]) -> Any:
    from omegaconf import OmegaConf
    from omegaconf.errors import OmegaConfBaseException

    if not OmegaConf.has_resolver("now"):  # Hydra has it
        OmegaConf.register_new_resolver("now", _now)
    try:
        value: Any = OmegaConf.create(_escaped(config), flags={"allow_objects": True})
        for key in place:
            value = value[key]
        return OmegaConf.to_container(value, resolve=True) if OmegaConf.is_config(value) else value
    except OmegaConfBaseException as error:
        problem = str(error).partition("\n")[0]
        raise InputError(f"Cannot work out {'.'.join(map(str, place))}: {problem}.") from error


def _now(pattern: str) -> str:
    return time.strftime(pattern, _STARTED)


def escaped(text: str) -> str:
    """`text` safe from interpolation."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)


def _escaped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _escaped(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_escaped(each) for each in value]
    return escaped(str(value)) if isinstance(value, Verbatim) else value
