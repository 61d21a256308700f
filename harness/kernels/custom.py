"""A kernel that the user wrote."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from harness.arrays import Features, Floats, Params
from harness.errors import foreign_code
from harness.kernels.kernel import Kernel


@dataclass(frozen=True)
class Unproven(Kernel):
    """Its matrices are examined on the data, which is all that can be known of them."""

    found_indefinite: bool = False

    @property
    def positive_semidefinite(self) -> bool:
        return not self.found_indefinite


@dataclass(frozen=True, kw_only=True)
class Custom(Unproven):
    """`function(A, B, **params)`, or a class used as `Class(**params)(A, B)`."""

    function: Callable[..., Any]
    kind: str

    base_depends_on_params = True

    @property
    def takes(self) -> str:
        return self.kind

    def base(self, A: Features, B: Features, params: Params) -> Floats:
        own = {key: params[key] for key in self.grid}
        # Copies, since the same rows are used again.
        items = [rows.copy() if self.kind == "vectors" else rows[:, 0].copy() for rows in (A, B)]
        with foreign_code():
            if inspect.isclass(self.function):
                instance: Any = self.function(**own)
                values = instance(*items)
            else:
                values = self.function(*items, **own)
        matrix = np.array(values.toarray() if sparse.issparse(values) else values, float, order="C")
        if matrix.shape != (A.shape[0], B.shape[0]):
            raise TypeError(
                f"it gave shape {matrix.shape} for {A.shape[0]} and {B.shape[0]} rows, and must "
                "give one value for each pair"
            )
        return matrix

    def settings(self) -> dict[str, Any]:
        return {"kernel.function": f"{self.function.__module__}.{self.function.__name__}"}
