"""Turns `key=value` as people type it into the choices that Hydra will sweep."""

import csv
import os
import re
import shlex

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Quote, QuotedString
from hydra.errors import HydraException

from harness.errors import InputError
from harness.planning.catalog import GROUPS, Catalog

# Paths and names are taken as typed. Hydra would refuse their accents and brackets, expand
# ${...} and split them at commas.
TEXT_KEYS = {
    "study",
    "workspace",
    "tracking.uri",
    "kernel.path",
    "dataset.name",
    "dataset.path",
    "dataset.test_path",
    "dataset.target",
    "dataset.group",
    "dataset.fold",
    "dataset.separator",
    "dataset.decimal",
    "dataset.encoding",
    "dataset.sheet",
    "dataset.server",
}
# The same, except that [a,b] is a list of names.
TEXT_LIST_KEYS = {"dataset.drop", "dataset.keep", "dataset.categorical", "dataset.missing"}


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def choices(override: str, catalog: Catalog) -> list[str]:
    """One override in Hydra's grammar for each value that `override` sweeps."""
    written, equals, value = override.partition("=")
    key = key_of(override)
    if not equals and os.path.lexists(override):
        raise InputError(f"To read a file, write dataset=file dataset.path={shlex.quote(override)}")
    if not equals or not key:
        raise InputError(f"'{override}' is not of the form key=value. Quote a value with spaces.")
    if key in TEXT_LIST_KEYS and value.startswith("[") and value.endswith("]"):
        names = next(csv.reader([value[1:-1]], skipinitialspace=True), [])
        return [f"{written}=[{','.join(_literal(name.strip()) for name in names)}]"]
    if key in TEXT_KEYS | TEXT_LIST_KEYS and value != "null":
        return [f"{written}={_literal(value)}"]
    values = _swept_values(override, catalog)
    if key in GROUPS:
        for name in values:
            if name.startswith("["):
                tuned = ", or tune it with kernel=auto kernel.kernels=" + name
                raise InputError(
                    f"{key} takes no list. Sweep it with {key}={name[1:-1]} -m"
                    f"{tuned if key == 'kernel' else ''}"
                )
            catalog.path(key, name)
    return [f"{written}={each}" for each in values]


def _swept_values(override: str, catalog: Catalog) -> list[str]:
    try:
        parsed = OverridesParser.create().parse_overrides([override])[0]
    except HydraException as error:
        raise InputError(
            f"Cannot read '{override}'. Write a value, a list such as [1,10], or with -m a "
            "sweep such as 1,10."
        ) from error
    pattern = parsed.value()
    if isinstance(pattern, Glob):
        values = pattern.filter(list(catalog.paths(key_of(override))))
    elif parsed.is_interval_sweep():
        raise InputError(f"'{override}' has no end of values. Name them, or use range().")
    elif parsed.is_sweep_override():
        values = list(parsed.sweep_string_iterator())
    else:
        values = [parsed.get_value_element_as_str()]
    if not values:
        raise InputError(f"'{override}' matches nothing.")
    return values


def quoted(text: str) -> str:
    """`text` in Hydra's grammar, safe from interpolation."""
    escaped = re.sub(r"(\\*)\$\{", r"\1\1\\${", text)
    return QuotedString(escaped, Quote.single).with_quotes()


def _literal(text: str) -> str:
    # Someone who knows Hydra will have quoted it for Hydra already.
    in_quotes = len(text) > 2 and text[0] == text[-1] and text[0] in "'\""
    return quoted(text[1:-1] if in_quotes else text)
