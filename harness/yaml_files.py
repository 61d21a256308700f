"""Reading YAML as Hydra does, and naming its nested keys."""

import re
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from harness.errors import InputError


class _Loader(yaml.SafeLoader):
    """As Hydra does, reads 1e-3 as a number and a date as text."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+$"), list("-+0123456789")
)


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


def flattened(config: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested keys as they are typed, such as `cv.outer`."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        nested = isinstance(value, dict) and value
        flat |= flattened(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return flat


def merged(base: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
    """Sections are merged key by key, and any other value of `more` replaces that of `base`."""
    both = dict(base)
    for key, value in more.items():
        are_sections = isinstance(value, dict) and isinstance(base.get(key), dict)
        both[key] = merged(base[key], value) if are_sections else value
    return both
