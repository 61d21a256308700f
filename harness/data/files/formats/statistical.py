"""The files of SPSS, Stata and SAS, by ReadStat."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat

from harness.data.files.formats.value_labels import code_text, with_value_labels
from harness.data.files.opening import check_shape, open_bytes
from harness.data.tables.amounts import DURATION
from harness.data.tables.table import Table, some_of
from harness.data.tables.typed import frame_table


def read_statistical(origin: str, path: Path, kind: str, encoding: str | None) -> Table:
    """Values that the file declares missing are missing."""
    with open_bytes(path) as file:
        sas = pyreadstat.read_xport if file.read(6) == b"HEADER" else pyreadstat.read_sas7bdat
        read: Any = {"spss": pyreadstat.read_sav, "stata": pyreadstat.read_dta, "sas": sas}[kind]
        file.seek(0)
        _, about = read(file, metadataonly=True, encoding=encoding)
        check_shape(origin, about.number_rows or 0, about.number_columns)
        file.seek(0)
        frame, about = read(file, encoding=encoding)
        # ReadStat takes a duration for a time of day, and drops its days.
        clocks = [name for name in frame if pd.api.types.infer_dtype(frame[name]) == "time"]
        if clocks:
            file.seek(0)
            ticks, _ = read(
                file, encoding=encoding, usecols=clocks, disable_datetime_conversion=True
            )
    notes, units = [], {}
    for name in clocks:
        spans = pd.to_timedelta(ticks[name], unit="ms" if kind == "stata" else "s")
        if (spans.dt.days.fillna(0) != 0).any():
            frame[name], units[name] = spans.dt.total_seconds(), DURATION
    for name, labels in about.variable_value_labels.items():
        frame[name] = values = with_value_labels(frame[name], labels)
        if pd.api.types.is_numeric_dtype(values) and values.isin(labels).any():
            codes = some_of(f"{code_text(code)}: {label}" for code, label in labels.items())
            notes.append(
                f"Column '{name}' is numeric, but some of its values have labels: {codes}. If "
                "they mean that there is no value, list them in dataset.missing."
            )
    return replace(frame_table(frame, origin), notes=tuple(notes), units=units)
