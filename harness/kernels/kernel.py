"""What every kernel offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from harness.arrays import Features, Floats, Params
from harness.axes import Anchor, Axis, Ladder, axes_of, powers_of_two
from harness.grids import ONE_OVER_P, Grid
from harness.preprocessing.step import Step

# Temporaries of this many values stay in the processor's cache.
_BLOCK_VALUES = 1 << 18
_NEIGHBOURS = 3  # that the narrowest kernel of a first search should still reach


def row_blocks(n_rows: int, n_columns: int, least: int = 128) -> Iterator[slice]:
    """Slices that cut a tall matrix into pieces of bounded size."""
    step = max(least, _BLOCK_VALUES // max(n_columns, 1))
    return (slice(start, start + step) for start in range(0, n_rows, step))


@dataclass(frozen=True)
class Kernel(ABC):
    """k(x, z) = apply(base(x, z), params). `base` is the costly part, which a grid can share."""

    name: str
    grid: Grid  # its own parameters, in the order of the candidates
    C: list[float]  # the default grid of C that suits it

    parameters: ClassVar[tuple[str, ...]] = ()  # what its grid must hold
    base_depends_on_params: ClassVar[bool] = False
    base_is_a_sum: ClassVar[bool] = False  # of each feature's `terms`
    base_layers: ClassVar[int] = 1  # with more, its base is so many matrices
    has_step: ClassVar[bool] = False
    takes_sparse: ClassVar[bool] = True
    takes_l1: ClassVar[bool] = False  # distances, whose compiled loops are loaded apart
    # What `auto` stands for, in its grid and in C.
    ladders: ClassVar[Mapping[str, Ladder]] = {"C": powers_of_two(-15, -5, 5, 15)}

    @property
    def takes(self) -> str:
        """A kind of Dataset, or "rows" for the places of any Dataset's rows in their source."""
        return "vectors"

    @property
    def positive_semidefinite(self) -> bool:
        return True

    @abstractmethod
    def base(self, A: Features, B: Features, params: Params) -> Floats:
        """A new (rows of A, rows of B) matrix in C order, such as inner products or distances."""

    def axes(self) -> list[Axis]:
        ladders = self.ladders if self.parameters else None
        return axes_of(self.grid, "kernel", ladders)

    def distances(self, X: Features) -> Floats | None:
        """Between all rows, if it has a width. The default gammas are relative to their median."""
        return None

    def step(self, params: Params) -> Step:
        """Its fitted part, which becomes the last Step of the preprocessing."""
        raise NotImplementedError

    def terms(self, a: Floats, b: Floats) -> Floats:
        """What one feature adds to the base, entry by entry."""
        raise NotImplementedError

    def apply(self, base: Floats, params: Params, out: Floats) -> Floats:
        """Kernel values, entry by entry: `base` itself, or `out`, which may be the same array."""
        return base

    def reapply(self, base: Floats, params: Params, out: Floats, earlier: Params) -> Floats:
        """As `apply`, to about ten digits, where `out` holds the values for `earlier`."""
        return self.apply(base, params, out)

    def libsvm_arguments(self, params: Params) -> dict[str, Any] | None:
        """How to ask `SVC` for this kernel, or None if it needs a Gram matrix."""
        return None

    def require_representable(self, X: Features, params: Params) -> None:  # noqa: B027
        """Raises FitFailed where the values outgrow LIBSVM's single precision."""

    def settings(self) -> dict[str, Any]:
        """What tells it from others of its name, besides its grid."""
        return {}

    def identity(self) -> str:
        """A digest of any data of its own."""
        return ""

    def gram(self, A: Features, B: Features, params: Params) -> Floats:
        base = self.base(A, B, params)
        return self.apply(base, params, base)

    def expand(self, X: Features, centres: Features, weights: Any, params: Params) -> Floats:
        """gram(X, centres) @ weights, in blocks, so that memory does not grow with the rows."""
        sums = np.zeros((X.shape[0], *weights.shape[1:]))
        if centres.shape[0]:
            # On wide rows the product is the cost, and thin blocks halve its speed.
            least = 512 if isinstance(X, np.ndarray) and X.shape[1] >= 256 else 128
            for rows in row_blocks(X.shape[0], centres.shape[0], least):
                sums[rows] = self.gram(X[rows], centres, params) @ weights
        return sums


def gamma_anchor(distances: Floats) -> Anchor:
    """Its unit is one over the median distance. Equal rows do not count.

    With few features a row's neighbours are far nearer than that, and a pattern can be as fine as
    they are. Coarser kernels then all fail alike, so no edge would lead there.
    """
    apart = np.where(distances > 0, distances, np.inf)
    if not np.isfinite(apart).any():
        return Anchor(1.0)
    nearby = np.sort(apart, axis=1)[:, min(_NEIGHBOURS, len(apart)) - 1]
    return Anchor(1 / float(np.median(apart[np.isfinite(apart)])), 1 / float(np.median(nearby)))


def resolve(params: Params, X: Features) -> Params:
    """`params` with a gamma of 1/p worked out for the preprocessed rows X."""
    return {**params, "gamma": 1 / X.shape[1]} if params.get("gamma") == ONE_OVER_P else params
