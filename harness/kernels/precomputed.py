"""The user's own Gram matrix."""

import hashlib
import io
import re
import warnings
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from harness.arrays import Features, Floats, Params
from harness.errors import InputError
from harness.kernels.custom import Unproven


@dataclass(frozen=True, kw_only=True)
class Precomputed(Unproven):
    path: str | None
    matrix: Floats = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not self.path:
            raise InputError("kernel=precomputed needs kernel.path=FILE, which holds the matrix.")
        path = Path(self.path).expanduser()
        if not path.is_file():
            raise InputError(f"kernel.path={self.path} is not a file.")
        object.__setattr__(self, "matrix", _read_matrix(path, path.stat().st_mtime_ns))

    @property
    def takes(self) -> str:
        return "rows"

    def base(self, A: Features, B: Features, params: Params) -> Floats:
        return np.asarray(self.matrix[np.ix_(A[:, 0], B[:, 0])])

    def settings(self) -> dict[str, Any]:
        return {"kernel.matrix": Path(str(self.path)).stem}

    def identity(self) -> str:
        return hashlib.sha256(self.matrix.data).hexdigest()


@cache
def _read_matrix(path: Path, modified: int) -> Floats:
    try:
        if path.suffix == ".npy":
            matrix = np.load(path, allow_pickle=False)
        elif _is_libsvm(path):
            matrix = _read_libsvm(path)
        else:
            with path.open(encoding="utf-8-sig") as lines, warnings.catch_warnings(action="ignore"):
                matrix = np.loadtxt((_spaced(line) for line in lines), ndmin=2, quotechar='"')
        matrix = np.ascontiguousarray(matrix, dtype=float)
    except (ValueError, EOFError, OverflowError) as error:
        raise InputError(
            f"{path} must be a .npy file, LIBSVM's precomputed kernel, or text with numbers only: "
            f"no header and no row names. The reader says: {error}"
        ) from error
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"The matrix in {path} has shape {matrix.shape}, and must be square.")
    return matrix


def _is_libsvm(path: Path) -> bool:
    with path.open(encoding="utf-8-sig") as lines:
        rows = (line.split() for line in lines if not line.startswith("#"))
        return any(word.startswith("0:") for word in next(filter(None, rows), [])[:2])


def _read_libsvm(path: Path) -> Floats:
    """Each line is `label 0:i 1:k(i,1) 2:k(i,2) ...`. The lines may come in any order."""
    from sklearn.datasets import load_svmlight_file  # slow to load

    unlabelled = re.sub(r"(?m)^[ \t]*[^\s:#]+(?=[ \t])", "0", path.read_text("utf-8-sig"))
    rows = load_svmlight_file(io.BytesIO(unlabelled.encode()), zero_based=True)[0]
    n_rows, serial = rows.shape[0], rows[:, 0].toarray().ravel()
    if rows.shape[1] != n_rows + 1 or (np.sort(serial) != np.arange(1, n_rows + 1)).any():
        raise ValueError(f"its {n_rows} lines need that many values, and 0:1 to 0:{n_rows}.")
    return np.asarray(rows[:, serial.astype(int)].toarray())


def _spaced(line: str) -> str:
    """Beside semicolons or tabs, a comma is a decimal mark."""
    decimal_comma = ";" in line or "\t" in line
    return line.replace(",", "." if decimal_comma else " ").replace(";", " ")
