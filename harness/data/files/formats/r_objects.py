"""The objects in R's RDS and RData files. No R code is run."""

import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import rdata

from harness.data.files.formats.value_labels import with_value_labels
from harness.data.files.opening import TOO_LARGE, open_bytes
from harness.data.limits import check_limit


def read_r(origin: str, path: Path, encoding: str | None) -> dict[str, Any]:
    with open_bytes(path) as file:
        content = file.read()
    is_workspace = content.startswith(b"RD")
    classes = rdata.conversion.DEFAULT_CLASS_MAP | {
        "Date": _times("D"),
        "POSIXct": _times("s"),
        "haven_labelled": _labelled,
    }
    with warnings.catch_warnings(action="ignore"):  # a tibble is read as the data frame it is
        parsed = rdata.parser.parse_data(
            content,
            altrep_constructor_dict=_bounded_sequences(origin),
            extension=".rda" if is_workspace else ".rds",
        )
        found = rdata.conversion.convert(parsed, classes, default_encoding=encoding or "utf-8")
    objects = found if isinstance(found, dict) else {"object": found}
    return {str(name): _plain(value) for name, value in objects.items()}


def _plain(value: Any) -> Any:
    """A matrix with names for its axes arrives as xarray's."""
    if isinstance(value, dict):
        return {str(name): _plain(each) for name, each in value.items()}
    if hasattr(value, "to_pandas"):
        return value.to_pandas() if value.ndim <= 2 else value.to_numpy()
    return value


def _times(unit: str) -> Callable[[Any, Any], Any]:
    return lambda numbers, _: pd.to_datetime(pd.Series(numbers), unit=unit).array


def _labelled(codes: Any, attributes: Mapping[str, Any]) -> Any:
    """A column that the package haven took from SPSS, Stata or SAS."""
    values = pd.Series(codes)
    values = values.mask(values.isin(attributes.get("na_values", [])))
    if "na_range" in attributes:
        values = values.mask(values.between(*attributes["na_range"]))
    labels = _plain(attributes.get("labels"))
    names = dict(zip(labels, labels.index, strict=True)) if isinstance(labels, pd.Series) else {}
    return with_value_labels(values, names).array


def _bounded_sequences(origin: str) -> dict[bytes, Any]:
    """R saves 1:n as three numbers, however large n is."""
    constructors = dict(rdata.parser.DEFAULT_ALTREP_MAP)

    def bounded(expand: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def checked(state: Any) -> Any:
            check_limit("rows", int(state.value[0]), f"A sequence in {origin}", TOO_LARGE)
            return expand(state)

        return checked

    for name in (b"compact_intseq", b"compact_realseq"):
        constructors[name] = bounded(constructors[name])
    return constructors
