"""LIBSVM's format: a label, then `index:value` for each feature that is not zero."""

import io
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from harness.data.limits import check_limit
from harness.data.tables.table import Table
from harness.errors import InputError

_MANY_INDICES = 100_000


def read_libsvm(origin: str, lines: Iterator[str]) -> Iterator[Table]:
    """The columns are `label`, then the features by their index, from 0."""
    texts = ((number, line.partition("#")[0].strip()) for number, line in enumerate(lines, 1))
    rows = ((number, *_split(text)) for number, text in texts if text)
    names, start = ["label"], 0
    while chunk := list(islice(rows, 10_000)):
        numbers, labels, pairs = zip(*chunk, strict=True)
        try:
            features = _parse(pairs)
        except (ValueError, OverflowError):
            raise _first_fault(origin, chunk) from None
        check_limit("columns", features.shape[1] - 1, origin, "Number the features without gaps.")
        if several := next((row for row in chunk if "," in (row[1] or "")), None):
            raise InputError(
                f"Line {several[0]} of {origin} has several labels. Give each row one."
            )
        names = names + [str(index) for index in range(len(names) - 1, features.shape[1])]
        matrix = sparse.csr_matrix(
            (features.data, features.indices + 1, features.indptr), (len(chunk), len(names))
        )
        arrays = {"label": pa.array(labels, pa.string())}
        places, start = np.arange(start, start + len(chunk)), start + len(chunk)
        yield Table(
            origin, names, arrays, places, matrix, np.array(numbers), numbered=True, target="label"
        )
    if not start:
        raise InputError(f"{origin} is empty.")


def uses_index_zero(table: Table) -> bool:
    return bool((table.matrix.indices == 1).any())


def without_unused_indices(table: Table) -> Table:
    """Most files count their features from 1, and some use only a few of very many indices."""
    used = np.unique(table.matrix.indices)
    if len(table.names) > max(_MANY_INDICES, 10 * len(used)):  # hashed words, say
        kept = [0, *used.tolist()]
    elif uses_index_zero(table):
        return _as_gram_matrix(table)
    else:
        kept = [0, *range(2, len(table.names))]
    return replace(table, names=[table.names[i] for i in kept], matrix=table.matrix[:, kept])


def _as_gram_matrix(table: Table) -> Table:
    """In a precomputed kernel, feature 0 numbers the rows, and each row is a feature too."""
    n_rows = table.test_start or len(table)
    serial = np.sort(table.column("0")[:n_rows])
    if len(table.names) != n_rows + 2 or (serial != np.arange(1, n_rows + 1)).any():
        return table
    note = (
        "The file is a precomputed kernel. Its columns serve as features, unless you also give it "
        "as kernel=precomputed kernel.path=FILE."
    )
    return replace(table, ignored={"0": "row numbers"}, notes=(*table.notes, note))


def _split(text: str) -> tuple[str | None, str]:
    """The label as typed, if the row has one, and the rest."""
    label, *rest = text.split(maxsplit=1)
    return (None, text) if ":" in label else (label, "".join(rest))


def _parse(pairs: tuple[str, ...]) -> Any:
    from sklearn.datasets import load_svmlight_file  # slow to load, and other files need none

    text = "".join(f"0 {row}\n" for row in pairs)
    return load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)[0]


def _first_fault(origin: str, chunk: list[tuple[int, str | None, str]]) -> InputError:
    for number, _, pairs in chunk:
        try:
            _parse((pairs,))
        except (ValueError, OverflowError) as error:
            return InputError(
                f"Line {number} of {origin} is not `label index:value ...` with ascending "
                f"indices ({error}). Correct it, or name the file's format with dataset.format."
            )
    return InputError(f"{origin} is not in LIBSVM's format. Name its format with dataset.format.")
