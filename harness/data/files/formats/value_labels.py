"""Codes that a file gives names, such as 1 for `male`."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from harness.data.tables.class_labels import MANY


def with_value_labels(values: pd.Series, labels: Mapping[Any, str]) -> pd.Series:
    """The named categories. A measurement with a few labelled codes stays as it is."""
    present = values.dropna().unique().tolist()
    n_unlabelled = sum(value not in labels for value in present)
    if n_unlabelled == len(present) or n_unlabelled > MANY / 2:
        return values
    texts = {value: labels.get(value) or code_text(value) for value in present}
    return values.map(texts).astype("category")


def code_text(value: object) -> str:
    return str(value).removesuffix(".0")
