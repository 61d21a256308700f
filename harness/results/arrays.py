"""NumPy arrays inside JSON, as compact text that is quick to read and holds no pickle."""

import base64
from typing import Any

import numpy as np

_INTEGERS = ("|i1", "<i2", "<i4", "<i8")
_FLOAT = "<f8"


def packed(array: Any) -> Any:
    """Little-endian bytes in base64. Whole numbers take the fewest bytes that hold them."""
    if isinstance(array, np.generic):
        return array.item()
    if not isinstance(array, np.ndarray):
        raise NotImplementedError(f"A record cannot hold a {type(array).__name__}.")
    kind = _FLOAT
    if array.dtype.kind in "iub":
        largest = int(abs(array).max(initial=0))
        kind = next(each for each in _INTEGERS if largest <= np.iinfo(each).max)
    data = base64.b64encode(array.astype(kind).tobytes()).decode()
    return {"dtype": kind, "shape": array.shape, "data": data}


def unpacked(_: type, stored: Any) -> Any:
    """msgspec takes a ValueError for a damaged file."""
    if not (isinstance(stored, dict) and stored.keys() == {"dtype", "shape", "data"}):
        raise ValueError("expected an array")
    content = base64.b64decode(stored["data"])
    array = np.frombuffer(content, stored["dtype"]).reshape(stored["shape"])
    if array.dtype.kind not in "if":
        raise ValueError("expected an array of numbers")
    return array.astype(np.int64) if array.dtype.kind == "i" else array
