"""Turns `key=value` as people type it into values, by Hydra's grammar. Only here is that used."""

import csv
import os
import re
import shlex
from functools import cache
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override, Quote, QuotedString
from hydra.errors import HydraException

from harness.errors import InputError
from harness.planning.catalog import GROUPS, Catalog
from harness.planning.interpolation import Verbatim, escaped
from harness.planning.jobs import plain_key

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
    "dataset.group",
    "dataset.fold",
    "dataset.time",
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
}
# Mappings from labels, which are text too.
BY_LABEL_KEYS = {"dataset.relabel", "class_weight"}


def key_of(override: str) -> str:
    return plain_key(override.partition("=")[0])


def choices(override: str, catalog: Catalog) -> list[Any]:
    """The values that `override` sweeps."""
    _, equals, value = override.partition("=")
    key = key_of(override)
    if not equals and os.path.lexists(override):
        raise InputError(f"To read a file, write dataset=file dataset.path={shlex.quote(override)}")
    if not equals or not key:
        raise InputError(f"'{override}' is not of the form key=value. Quote a value with spaces.")
    if key in TEXT_LIST_KEYS and value.startswith("[") and value.endswith("]"):
        names = next(csv.reader([value[1:-1]], skipinitialspace=True), [])
        return [[_verbatim(name.strip()) for name in names]]
    if key in TEXT_KEYS | TEXT_LIST_KEYS and value != "null":
        return [_verbatim(value)]
    if key in BY_LABEL_KEYS and value.startswith("{") and value.endswith("}"):
        return [by_label(override, each) for each in re.split(r"(?<=}),(?={)", value)]
    texts = _swept_values(override, catalog)
    if key not in GROUPS:
        return [_parsed(f"{key}={text}").value() for text in texts]
    for name in texts:
        if name.startswith("["):
            tuned = ", or tune it with kernel=auto kernel.kernels=" + name
            raise InputError(
                f"{key} takes no list. Sweep it with {key}={name[1:-1]} -m"
                f"{tuned if key == 'kernel' else ''}"
            )
        catalog.path(key, name)
    return texts


def by_label(override: str, text: str) -> dict[str, str]:
    """From {a:b,'c d':e}. Hydra's grammar has no quoted keys, and would turn 01 into 1."""
    item = r"""\s*('[^']*'|"[^"]*"|[^:,'"][^:,]*?)\s*"""
    pair = re.compile(f"{item}:{item}(?:,|$)")
    if text[:1] + text[-1:] != "{}" or not re.fullmatch(f"(?:{pair.pattern})*", text[1:-1]):
        raise InputError(
            f"Cannot read '{override}'. Write {{a:b,c:d}}, with quotes around a label that holds a "
            "comma or a colon."
        )
    return {str(_verbatim(key)): _verbatim(value) for key, value in pair.findall(text[1:-1])}


@cache
def _parsed(override: str) -> Override:
    try:
        return OverridesParser.create().parse_overrides([override])[0]
    except HydraException as error:
        raise InputError(
            f"Cannot read '{override}'. Write a value, a list such as [1,10], or with -m a "
            "sweep such as 1,10."
        ) from error


def _swept_values(override: str, catalog: Catalog) -> list[str]:
    parsed = _parsed(override)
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
    return QuotedString(escaped(text), Quote.single).with_quotes()


def _verbatim(text: str) -> Verbatim:
    # Someone who knows Hydra will have quoted it for Hydra already.
    in_quotes = len(text) > 2 and text[0] == text[-1] and text[0] in "'\""
    return Verbatim(text[1:-1] if in_quotes else text)
