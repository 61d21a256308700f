"""The mean of three kernels, each on one of the views that `LearntViews` puts side by side."""

from typing import ClassVar

import numpy as np

from harness.arrays import Features, Floats, Params
from harness.axes import powers_of_two
from harness.kernels.kernel import Kernel, row_blocks
from harness.kernels.learnt.step import LearntViews, Views
from harness.kernels.pairwise import l1_distances, squared_distances


class Learnt(Kernel):
    """The mean of exp(−gamma · d) over three distances d, each of which has the median 1."""

    parameters = ("gamma",)
    has_step = takes_l1 = True
    takes_sparse = False
    base_layers = 3
    # They do not grow, since each further round of a search would learn the views again.
    ladders: ClassVar = {"C": powers_of_two(-1, -1, 5, 5), "gamma": powers_of_two(-3, -3, 1, 1)}

    def step(self, params: Params) -> LearntViews:
        return LearntViews()

    def base(self, A: Features, B: Features, params: Params) -> Floats:
        ours = Views.of(A)
        theirs = ours if A is B else Views.of(B)
        layers = np.empty((self.base_layers, len(A), len(B)))
        layers[0] = squared_distances(ours.plain, theirs.plain)
        layers[1] = l1_distances(ours.warped, theirs.warped)
        np.sqrt(squared_distances(ours.mapped, theirs.mapped), out=layers[2])
        return layers

    def apply(self, base: Floats, params: Params, out: Floats) -> Floats:
        from harness.kernels.loops import decay

        for rows in row_blocks(len(out), 8 * out.shape[1], least=8):
            mean, other = out[rows], np.empty_like(out[rows])
            decay(base[0, rows], params["gamma"], mean)
            for layer in base[1:]:
                decay(layer[rows], params["gamma"], other)
                mean += other
            mean *= 1 / self.base_layers
        return out

    def gram(self, A: Features, B: Features, params: Params) -> Floats:
        """In blocks, so that the three distances take no more memory than the matrix does."""
        values = np.empty((len(A), len(B)))
        for rows in row_blocks(*values.shape):
            block = A if len(A[rows]) == len(A) else A[rows]
            self.apply(self.base(block, B, params), params, values[rows])
        return values
