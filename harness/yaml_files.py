"""Reading the package's YAML files, and naming their nested keys."""

from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from harness.errors import InputError

_parsed = cache(yaml.safe_load)  # a sweep reads the same few files for every job


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = deepcopy(_parsed(path.read_bytes()))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold keys and their values.")
    return content


def flattened(config: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested keys as they are typed, such as `cv.outer`."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        nested = isinstance(value, dict) and value
        flat |= flattened(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return flat


def at(config: Any, key: str, absent: Any = None) -> Any:
    """The value of a key such as `cv.outer` or `baselines.0`."""
    for step in key.split("."):
        if isinstance(config, list):
            config = {str(position): each for position, each in enumerate(config)}
        if not isinstance(config, dict) or step not in config:
            return absent
        config = config[step]
    return config


def merged(base: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
    """Sections are merged key by key, and any other value of `more` replaces that of `base`."""
    both = dict(base)
    for key, value in more.items():
        are_sections = isinstance(value, dict) and isinstance(base.get(key), dict)
        both[key] = merged(base[key], value) if are_sections else value
    return both
