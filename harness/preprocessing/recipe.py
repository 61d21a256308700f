"""The preprocessing keys, and the Steps that they come to for rows of a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from harness.arrays import Params
from harness.data.dataset import Column, Dataset
from harness.errors import Mismatch
from harness.grids import Grid, as_settings
from harness.phrases import counted
from harness.preprocessing.effects import Effects, has_many_levels
from harness.preprocessing.encoder import Encoder
from harness.preprocessing.raw_columns import estimator_text, learns_target
from harness.preprocessing.reduction import Reduction
from harness.preprocessing.scaling import SCALES
from harness.preprocessing.spectra import ALONG_ROWS, WINDOW, spectra_among
from harness.preprocessing.step import Preprocessor, Step
from harness.preprocessing.transforms import Spectra, Transformed
from harness.preprocessing.words import Words

TARGET_SCALES = ("linear", "log")
ENCODINGS = ("one_hot", "target")


@dataclass(frozen=True)
class Recipe:
    scale: tuple[str, ...] = ("standard",)  # of SCALES, or else a Learner's own need
    ngrams: tuple[int, ...] = ()  # empty for data without text
    reduction: Reduction | None = None
    transform: tuple[str, ...] = ("none",)
    transformers: dict[str, Any] = field(default_factory=dict)  # unfitted, for the user's own names
    # These two are empty where they do not apply.
    target_scale: tuple[str, ...] = ()
    encoding: tuple[str, ...] = ()

    @property
    def transforms(self) -> bool:
        return self.transform != ("none",)

    @property
    def grid(self) -> Grid:
        """The keys that are tuned. Candidates share their Steps where they agree on all of them."""
        lists = {
            "transform": self.transform if len(self.transform) > 1 else (),
            "scale": self.scale if len(self.scale) > 1 else (),
            "encoding": self.encoding if len(self.encoding) > 1 else (),
            "ngrams": self.ngrams,
            **(self.reduction.grid if self.reduction else {}),
        }
        return {key: list(values) for key, values in lists.items() if values}

    @property
    def settings(self) -> dict[str, Any]:
        scale = {"scale": self.scale[0]} if self.scale[0] in SCALES else {}
        reduce = self.reduction.settings if self.reduction else {}
        transform = {"transform": self.transform[0]} if self.transforms else {}
        transform |= {f"transform.{k}": _identity(v) for k, v in self.transformers.items()}
        encoding = {"encoding": self.encoding[0]} if self.encoding else {}
        return transform | scale | encoding | reduce | as_settings(self.grid)

    @property
    def target_grid(self) -> Grid:
        """Unlike the `grid`, it also holds for a Learner that takes no columns."""
        return {"target_scale": list(self.target_scale)} if len(self.target_scale) > 1 else {}

    @property
    def target_settings(self) -> dict[str, Any]:
        return as_settings({"target_scale": list(self.target_scale)}) if self.target_scale else {}

    def takes_logarithm(self, params: Params) -> bool:
        return _chosen("target_scale", self.target_scale, params) == "log"

    def require_suitable(self, dataset: Dataset) -> None:
        if "rank" in self.scale and sparse.issparse(dataset.X):
            raise Mismatch(
                f"scale=rank cannot take the sparse rows of '{dataset.name}', whose zeros it would "
                "fill. Use scale=standard or minmax."
            )
        for name in (each for each in self.transform if each != "none"):
            if obstacle := _obstacle_to_transform(name, self.transformers.get(name), dataset):
                raise Mismatch(f"transform={name} cannot work on '{dataset.name}': {obstacle}.")

    def steps(self, columns: Sequence[Column], params: Params, seed: int) -> list[Step]:
        """Unfitted. `params` hold a value for each key of the `grid`."""
        if _chosen("encoding", self.encoding, params) == "target":
            many = {k: len(c.categories or ()) for k, c in enumerate(columns) if has_many_levels(c)}
            others = [column for k, column in enumerate(columns) if k not in many]
            first: Step = Effects(many, Preprocessor([self._features(others, params, seed)]), seed)
        else:
            first = self._features(columns, params, seed)
        return [first, *(self.reduction.steps(params, seed) if self.reduction else [])]

    def _features(self, columns: Sequence[Column], params: Params, seed: int) -> Step:
        is_text = np.array([column.is_text for column in columns])
        encoder = self._encoder([column for column in columns if not column.is_text], params, seed)
        return Words(is_text, params["ngrams"], encoder) if is_text.any() else encoder

    def _encoder(self, columns: Sequence[Column], params: Params, seed: int) -> Step:
        categorical = np.array([column.categories is not None for column in columns], dtype=bool)
        name = _chosen("transform", self.transform, params)
        scale = _chosen("scale", self.scale, params)
        if name in self.transformers:
            return Transformed(name, self.transformers[name], seed, categorical, scale)
        encoder = Encoder(categorical, scale)
        return encoder if name == "none" else Spectra(name, spectra_among(columns), encoder)


def _obstacle_to_transform(name: str, transformer: Any, dataset: Dataset) -> str | None:
    if dataset.row_weights is not None and transformer is not None and learns_target(transformer):
        return "it learns from the target, and would ignore the row weights"
    if sparse.issparse(dataset.X):
        return "its rows are sparse"
    needed = WINDOW if name in ALONG_ROWS else 1
    if (found := sum(column.is_numeric for column in dataset.columns)) < needed:
        return f"it needs at least {counted(needed, 'numeric column')}, and there are {found}"
    return None


def _identity(transformer: Any) -> str:
    """Without the addresses of its functions, which change from run to run."""
    return re.sub(" at 0x[0-9a-fA-F]+>", ">", estimator_text(transformer))


def _chosen(key: str, values: tuple[str, ...], params: Params) -> str:
    """Empty if the key does not apply."""
    return str(params[key]) if len(values) > 1 else next(iter(values), "")
