"""The preprocessing keys, and the Steps that they come to for rows of a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from harness.arrays import Params
from harness.data.dataset import Column, Dataset
from harness.errors import Mismatch
from harness.grids import Grid, as_settings
from harness.preprocessing.encoder import Encoder
from harness.preprocessing.reduction import REDUCTIONS
from harness.preprocessing.scaling import SCALES
from harness.preprocessing.step import Step
from harness.preprocessing.words import Words


@dataclass(frozen=True)
class Recipe:
    scale: tuple[str, ...] = ("standard",)  # of SCALES, or else a Learner's own need
    ngrams: tuple[int, ...] = ()  # empty for data without text
    reduce: str = "none"
    reduce_k: tuple[int, ...] = ()

    @property
    def grid(self) -> Grid:
        """The keys that are tuned. Candidates share their Steps where they agree on all of them."""
        lists = {
            "scale": self.scale if len(self.scale) > 1 else (),
            "ngrams": self.ngrams,
            "reduce.k": self.reduce_k,
        }
        return {key: list(values) for key, values in lists.items() if values}

    @property
    def settings(self) -> dict[str, Any]:
        scale = {"scale": self.scale[0]} if self.scale[0] in SCALES else {}
        reduce = {"reduce": self.reduce} if self.reduce_k else {}
        return scale | reduce | as_settings(self.grid)

    def require_suitable(self, dataset: Dataset) -> None:
        if "rank" in self.scale and sparse.issparse(dataset.X):
            raise Mismatch(
                f"scale=rank cannot take the sparse rows of '{dataset.name}', whose zeros it would "
                "fill. Use scale=standard or minmax."
            )

    def steps(self, columns: Sequence[Column], params: Params, seed: int) -> list[Step]:
        """Unfitted. `params` hold a value for each key of the `grid`."""
        is_text = np.array([column.is_text for column in columns])
        categorical = np.array([column.categories is not None for column in columns])
        encoder = Encoder(categorical[~is_text], _chosen("scale", self.scale, params))
        first = Words(is_text, params["ngrams"], encoder) if is_text.any() else encoder
        if not self.reduce_k:
            return [first]
        return [first, REDUCTIONS[self.reduce](params["reduce.k"], seed)]


def _chosen(key: str, values: tuple[str, ...], params: Params) -> str:
    return str(params[key]) if len(values) > 1 else values[0]
