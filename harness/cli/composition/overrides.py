"""Turns `key=value` as people type it into Hydra's overrides."""

import csv
import os
import re
import shlex
from dataclasses import replace
from functools import cache
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override, Quote, QuotedString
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
    "dataset.labels_path",
    "dataset.target",
    "dataset.positive",
    "dataset.normal",
    "dataset.group",
    "dataset.group_pattern",
    "dataset.fold",
    "dataset.weight",
    "dataset.separator",
    "dataset.decimal",
    "dataset.encoding",
    "dataset.sheet",
    "dataset.server",
}
# The same, except that [a,b] is a list of names.
TEXT_LIST_KEYS = {
    "dataset.drop",
    "dataset.keep",
    "dataset.categorical",
    "dataset.missing",
    "dataset.text",
    "dataset.time",
}
# Mappings from labels, which are text too.
BY_LABEL_KEYS = {"dataset.relabel", "class_weight"}
# In the other two, ${...} tells the Jobs of a sweep apart.
AS_TYPED_KEYS = (TEXT_KEYS | TEXT_LIST_KEYS | BY_LABEL_KEYS) - {"study", "dataset.name"}


def key_of(override: str) -> str:
    """Without the sign with which Hydra adds or deletes a key."""
    return override.partition("=")[0].lstrip("+~")


def choices(override: str, catalog: Catalog, in_preset: bool = False) -> list[Override]:
    """An override for each value that `override` sweeps. A preset's paths may hold ${...}."""
    signed, equals, value = override.partition("=")
    key = key_of(override)
    if not equals and re.fullmatch(r"~[\w./@]+", override) and not override.startswith("~/"):
        return [parsed(override)]
    if not equals and os.path.lexists(override):
        raise InputError(f"To read a file, write dataset=file dataset.path={shlex.quote(override)}")
    if not equals or not key:
        raise InputError(f"'{override}' is not of the form key=value. Quote a value with spaces.")
    safe = escaped if key in AS_TYPED_KEYS and not in_preset else str
    values: list[Any]
    if key in TEXT_LIST_KEYS and value.startswith("[") and value.endswith("]"):
        names = next(csv.reader([value[1:-1]], skipinitialspace=True), [])
        values = [[safe(_unquoted(name.strip())) for name in names]]
    elif key in TEXT_KEYS | TEXT_LIST_KEYS and value != "null":
        values = [safe(_unquoted(value))]
    elif key in BY_LABEL_KEYS and value.startswith("{") and value.endswith("}"):
        mappings = (by_label(override, each) for each in re.split(r"(?<=}),(?={)", value))
        values = [{label: safe(text) for label, text in each.items()} for each in mappings]
        signed = signed if signed != key else f"++{key}"  # a preset's mapping may lack a label
    elif key in GROUPS and not value.startswith("{"):
        signed = signed.lstrip("+")  # the group is in the defaults list already
        return [parsed(f"{signed}={_name(key, n, catalog)}") for n in _swept(override, catalog)]
    else:
        return [parsed(f"{signed}={text}") for text in _swept(override, catalog)]
    return [replace(parsed(f"{signed}=0"), _value=each, input_line=override) for each in values]


def _name(group: str, text: str, catalog: Catalog) -> str:
    if text.startswith("["):
        tuned = ", or tune it with kernel=auto kernel.kernels=" + text
        raise InputError(
            f"{group} takes no list. Sweep it with {group}={text[1:-1]} -m"
            f"{tuned if group == 'kernel' else ''}"
        )
    if "${" not in text:
        catalog.path(group, _unquoted(text))
    return f"'{_unquoted(text)}'"  # a name such as 2024 stays text


def by_label(override: str, text: str) -> dict[str, str]:
    """From {a:b,'c d':e}. Hydra's grammar has no quoted keys, and would turn 01 into 1."""
    item = r"""\s*('[^']*'|"[^"]*"|[^:,'"][^:,]*?)\s*"""
    pair = re.compile(f"{item}:{item}(?:,|$)")
    if text[:1] + text[-1:] != "{}" or not re.fullmatch(f"(?:{pair.pattern})*", text[1:-1]):
        raise InputError(
            f"Cannot read '{override}'. Write {{a:b,c:d}}, with quotes around a label that holds a "
            "comma or a colon."
        )
    return {_unquoted(key): _unquoted(value) for key, value in pair.findall(text[1:-1])}


@cache
def parsed(override: str) -> Override:
    try:
        return OverridesParser.create().parse_overrides([override])[0]
    except HydraException as error:
        raise InputError(
            f"Cannot read '{override}'. Write a value, a list such as [1,10], or with -m a "
            "sweep such as 1,10."
        ) from error


def _swept(override: str, catalog: Catalog) -> list[str]:
    sweep = parsed(override)
    if isinstance(pattern := sweep.value(), Glob):
        values = pattern.filter([n for n in catalog.paths(key_of(override)) if "/" not in n])
    elif sweep.is_interval_sweep():
        raise InputError(f"'{override}' has no end of values. Name them, or use range().")
    elif sweep.is_sweep_override():
        values = list(sweep.sweep_string_iterator())
    else:
        values = [sweep.get_value_element_as_str()]
    if not values:
        raise InputError(f"'{override}' matches nothing.")
    return values


def quoted(text: str) -> str:
    """`text` in Hydra's grammar, safe from interpolation."""
    return QuotedString(escaped(text), Quote.single).with_quotes()


def escaped(text: str) -> str:
    """`text` safe from interpolation."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)


def _unquoted(text: str) -> str:
    # Someone who knows Hydra will have quoted it for Hydra already.
    in_quotes = len(text) > 2 and text[0] == text[-1] and text[0] in "'\""
    return text[1:-1] if in_quotes else text
