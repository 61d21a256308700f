"""Transforms along a row, for columns that sample one curve. They learn nothing from other rows."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from harness.arrays import Floats, Ints
from harness.data.dataset import Column, Dataset

# Whether it begins with SNV, and the order of its derivative. Simplest first.
ALONG_ROWS = {
    "snv": (True, 0),
    "d1": (False, 1),
    "d2": (False, 2),
    "snv_d1": (True, 1),
    "snv_d2": (True, 2),
}
WINDOW, _DEGREE = 11, 2  # of Savitzky and Golay's filter

_LEAST_TO_SUGGEST = 30  # columns
_SAMPLE_ROWS = 200
_NEIGHBOURS_CORRELATION = 0.98


def spectra_among(columns: Sequence[Column]) -> list[Ints]:
    """The positions of each spectrum's columns, which are named alike but for a number.

    That leaves a sample's weight or age alone. Without such names, all numeric columns are one.
    """
    alike: dict[str, list[int]] = {}
    for position, column in enumerate(columns):
        if column.is_numeric:
            alike.setdefault(re.sub(r"-?\d+([.,_]\d+)?", "0", column.name), []).append(position)
    named = [np.array(each) for each in alike.values() if len(each) >= WINDOW]
    return named or [np.flatnonzero([column.is_numeric for column in columns])]


def along_rows(name: str, spectra: Floats) -> Floats:
    """A row with no value at all stays missing."""
    has_snv, order = ALONG_ROWS[name]
    is_known, transformed = ~np.isnan(spectra).all(axis=1), np.full(spectra.shape, np.nan)
    rows = _without_gaps(spectra[is_known])
    if has_snv:
        is_flat = np.ptp(rows, axis=1, keepdims=True) == 0
        deviations = np.where(is_flat, np.inf, rows.std(axis=1, ddof=1, keepdims=True))
        rows = (rows - rows.mean(axis=1, keepdims=True)) / deviations
    if order and len(rows):
        from scipy.signal import savgol_filter  # slow to import

        rows = savgol_filter(rows, WINDOW, _DEGREE, deriv=order, axis=1)
    transformed[is_known] = rows
    return transformed


def _without_gaps(spectra: Floats) -> Floats:
    """Interpolated in place. A column's median would put a spike in the row's derivatives."""
    for position in np.flatnonzero(np.isnan(spectra).any(axis=1)):
        row = spectra[position]
        known = np.flatnonzero(~np.isnan(row))
        row[:] = np.interp(np.arange(len(row)), known, row[known])
    return spectra


def looks_like_spectra(dataset: Dataset) -> bool:
    if dataset.kind != "vectors" or sparse.issparse(dataset.X):
        return False
    sample = dataset.X[:: 1 + len(dataset) // _SAMPLE_ROWS]
    wide = (each for each in spectra_among(dataset.columns) if len(each) >= _LEAST_TO_SUGGEST)
    return any(_is_smooth(sample[:, each]) for each in wide)


def _is_smooth(X: Floats) -> bool:
    """Neighbouring columns are nearly the same, and far more alike than distant ones."""
    X = _without_gaps(X[~np.isnan(X).all(axis=1)])
    if len(X) < 10:
        return False
    X = X - X.mean(axis=0)
    X /= np.maximum(np.linalg.norm(X, axis=0), 1e-300)
    near, far = (np.median((X[:, gap:] * X[:, :-gap]).sum(axis=0)) for gap in (1, WINDOW))
    return bool(near > _NEIGHBOURS_CORRELATION and 1 - far > 3 * (1 - near) + 1e-9)
