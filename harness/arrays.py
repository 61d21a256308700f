"""Names for the array types that pass between the layers."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]

# (rows, columns): a float array, a SciPy CSR matrix, or one object column of strings or graphs.
Features: TypeAlias = Any

# One candidate: a value for each tuned or fixed parameter, such as {"C": 2.0, "gamma": 0.5}.
Params: TypeAlias = dict[str, Any]
