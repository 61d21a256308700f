"""The objects in R's RDS and RData files. No R code is run."""

import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdata

from harness.data.files.formats.value_labels import with_value_labels
from harness.data.files.opening import TOO_LARGE, open_bytes
from harness.data.limits import check_limit
from harness.data.tables.table import distinct_names


def read_r(origin: str, path: Path, encoding: str | None) -> dict[str, Any]:
    with open_bytes(path) as file:
        content = file.read()
    classes = rdata.conversion.DEFAULT_CLASS_MAP | {
        "Date": _times(86_400),
        "POSIXct": _times(1),
        "factor": _factor,
        "ordered": _factor,
        "haven_labelled": _labelled,
        "integer64": _whole_numbers,
        "ts": lambda values, _: values,
        "Period": lambda *_: None,  # lubridate's, whose numbers are only its seconds
    }
    converter = rdata.conversion.SimpleConverter(classes, default_encoding=encoding or "utf-8")
    with warnings.catch_warnings(action="ignore"):  # of classes that are read as plain vectors
        parsed = rdata.parser.parse_data(
            content,
            altrep_constructor_dict=_bounded_sequences(origin),
            extension=".rda" if content.startswith(b"RD") else ".rds",
        )
        found = _converted(parsed.object, converter.convert)
    return found if isinstance(found, dict) else {"object": found}


def _converted(node: Any, convert: Callable[[Any], Any]) -> Any:
    """None for what holds no data, such as a function or a model.

    Lists are taken apart here: rdata stops at a part that it cannot convert, and loses namesakes.
    """
    if node.info.type.name in ("LGL", "INT", "REAL", "STR"):
        with suppress(ValueError, TypeError, LookupError):
            return _plain(convert(node))
    pairs, is_list = {}, node.info.type.name == "VEC"
    link = node.attributes if is_list else node  # attributes are chained as a workspace is
    while link and link.info.type.name == "LIST":
        pairs[convert(link.tag)], link = _converted(link.value[0], convert), link.value[1]
    if not is_list:
        return pairs or None
    names = distinct_names(map(str, pairs.get("names", [""] * len(node.value))))
    parts = {name: _converted(each, convert) for name, each in zip(names, node.value, strict=True)}
    if "data.frame" in pairs.get("class", ()):
        return _frame(parts, pairs["row.names"])
    return None if "call" in parts else parts


def _frame(columns: dict[str, Any], row_names: Any) -> pd.DataFrame:
    """A matrix gives several columns. What cannot be read becomes lists, which a note names."""
    is_counted = np.ma.is_masked(row_names)  # R writes the names 1 to n as NA and ±n
    index = pd.RangeIndex(abs(row_names[1])) if is_counted else pd.Index(row_names)
    parts = []
    for name, values in columns.items():
        is_read = hasattr(values, "shape") and values.ndim < 3 and len(values) == len(index)
        part = pd.DataFrame(values if is_read else {name: [[]] * len(index)})
        names = [f"{name}.{each + 1 if isinstance(each, int) else each}" for each in part]
        parts.append(part.set_axis(names if len(names) != 1 else [name], axis=1))
    return pd.concat([part.reset_index(drop=True) for part in parts], axis=1).set_axis(index)


def _plain(value: Any) -> Any:
    """An array with names for its axes arrives as xarray's."""
    if hasattr(value, "to_pandas"):
        return value.to_pandas() if value.ndim <= 2 else value.to_numpy()
    return value


def _times(seconds: int) -> Callable[[Any, Any], Any]:
    """In microseconds, since nanoseconds reach only from 1677 to 2262."""
    return lambda days, _: (pd.Series(days).to_numpy(float) * seconds * 1e6).astype("M8[us]")


def _factor(codes: Any, attributes: Mapping[str, Any]) -> Any:
    """NA may be among its levels."""
    return pd.Series(codes).map(dict(enumerate(attributes["levels"], 1))).astype("category")


def _whole_numbers(floats: Any, _: Any) -> Any:
    """The package bit64 stores integers in the bits of floats, and NA as the least of them."""
    numbers = np.asarray(floats).view(np.int64)
    return pd.arrays.IntegerArray(numbers, numbers == np.iinfo(np.int64).min)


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
