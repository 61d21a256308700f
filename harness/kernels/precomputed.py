"""The user's own Gram matrix."""

import hashlib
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
        else:
            with path.open(encoding="utf-8-sig") as lines, warnings.catch_warnings(action="ignore"):
                matrix = np.loadtxt((_spaced(line) for line in lines), ndmin=2, quotechar='"')
        matrix = np.ascontiguousarray(matrix, dtype=float)
    except (ValueError, EOFError) as error:
        raise InputError(
            f"{path} must be a .npy file, or text with numbers only: no header and no row names. "
            f"NumPy says: {error}"
        ) from error
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"The matrix in {path} has shape {matrix.shape}, and must be square.")
    return matrix


def _spaced(line: str) -> str:
    """Beside semicolons or tabs, a comma is a decimal mark."""
    decimal_comma = ";" in line or "\t" in line
    return line.replace(",", "." if decimal_comma else " ").replace(";", " ")
