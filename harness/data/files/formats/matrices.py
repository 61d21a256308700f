"""The arrays in the files of MATLAB and NumPy. Nothing is unpickled."""

import math
import struct
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np
import scipy.io
from scipy import sparse

from harness.data.files.opening import TOO_LARGE, open_bytes
from harness.data.limits import check_limit
from harness.errors import InputError

_MATLAB_HEADER = 128
_MATLAB_COMPRESSED = 15


def read_numpy(origin: str, path: Path) -> dict[str, Any]:
    with open_bytes(path) as file:
        try:
            content = np.load(file, allow_pickle=False)
            if isinstance(content, np.ndarray):
                return {"array": content}
            if "format" not in content or "shape" not in content:
                return dict(content)
        except ValueError as error:
            if "pickle" not in str(error):
                raise
            raise InputError(
                f"{origin} holds pickled objects, which could run any code when they are read. "
                "Save arrays of numbers or of text, as `astype(str)` gives."
            ) from None
        file.seek(0)
        return {"X": sparse.load_npz(file)}


def read_matlab(origin: str, path: Path) -> dict[str, Any]:
    with open_bytes(path) as file:
        if (start := file.read(10)) == b"MATLAB 7.3":
            raise InputError(f"{origin} is in MATLAB's HDF5 format. Save it with the option -v7.")
        if start.startswith(b"MATLAB"):
            _check_inflated_size(origin, file)
        file.seek(0)
        for name, shape, kind in scipy.io.whosmat(file):
            count = 0 if kind == "sparse" else math.prod(shape)
            check_limit("cells", count, f"'{name}' of {origin}", TOO_LARGE)
        file.seek(0)
        content = scipy.io.loadmat(file, simplify_cells=True)
    if "__function_workspace__" in content:
        raise InputError(
            f"{origin} holds a table, string or categorical, which only MATLAB can read. Save "
            "plain arrays, or use writetable."
        )
    return {name: value for name, value in content.items() if not name.startswith("__")}


def _check_inflated_size(origin: str, file: IO[bytes]) -> None:
    """Each variable is compressed by itself, and begins with its inflated size."""
    file.seek(_MATLAB_HEADER - 2)
    tag, total = struct.Struct("<II" if file.read(2) == b"IM" else ">II"), 0
    while len(head := file.read(tag.size)) == tag.size:
        kind, size = tag.unpack(head)
        end = file.tell() + size
        if kind == _MATLAB_COMPRESSED:
            _, size = tag.unpack(zlib.decompressobj().decompress(file.read(1024), tag.size))
        total += size
        check_limit("bytes", total, f"Decompressed, {origin}", TOO_LARGE)
        file.seek(end)
