"""The key `transform`: Steps that change the numeric columns, and then encode the table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from harness.arrays import Bools, Floats, Ints
from harness.data.dataset import Column
from harness.errors import FitFailed, foreign_code
from harness.preprocessing.encoder import Encoder
from harness.preprocessing.raw_columns import imputes, learns_target
from harness.preprocessing.scaling import UNSCALED
from harness.preprocessing.spectra import along_rows
from harness.preprocessing.step import Step


@dataclass
class Spectra(Step):
    name: str  # one of ALONG_ROWS
    spectra: list[Ints]  # the columns of each
    encoder: Encoder

    mixes_columns = True

    def fit_transform(self, X: Floats, y: Ints) -> Any:
        return self.encoder.fit_transform(self._transformed(X), y)

    def transform(self, X: Floats) -> Any:
        return self.encoder.transform(self._transformed(X))

    def outputs(self, inputs: Sequence[Column]) -> list[Column]:
        return self.encoder.outputs(self._renamed(inputs))

    def units(self, inputs: Sequence[Column]) -> dict[str, tuple[float, float]]:
        return self.encoder.units(self._renamed(inputs))

    def _transformed(self, X: Floats) -> Floats:
        transformed = X.astype(float)
        for columns in self.spectra:
            transformed[:, columns] = along_rows(self.name, transformed[:, columns])
        return transformed

    def _renamed(self, inputs: Sequence[Column]) -> list[Column]:
        changed = set(np.concatenate(self.spectra).tolist())
        return [
            Column(f"{self.name}({each.name})", origin=each.name) if k in changed else each
            for k, each in enumerate(inputs)
        ]


@dataclass
class Transformed(Step):
    """A scikit-learn transformer of the numeric columns. Categories pass it by."""

    name: str
    transformer: Any
    seed: int
    categorical: Bools
    scale: str
    imputer: Encoder | None = None  # unless the transformer has its own
    encoder: Encoder = field(init=False)

    mixes_columns = True

    @property
    def learns_from_labels(self) -> bool:
        return learns_target(self.transformer)

    def fit_transform(self, X: Floats, y: Ints) -> Any:
        self.transformer = clone(self.transformer)
        known = self.transformer.get_params()
        unseeded = [key for key in known if key.endswith("random_state") and known[key] is None]
        self.transformer.set_params(**dict.fromkeys(unseeded, self.seed))
        numeric = X[:, ~self.categorical]
        if not imputes(self.transformer):
            self.imputer = Encoder(np.zeros(numeric.shape[1], dtype=bool), UNSCALED)
            numeric = self.imputer.fit_transform(numeric, y)
        with foreign_code():
            joined = self._joined(self.transformer.fit_transform(numeric, y), X)
        width = joined.shape[1]
        self.encoder = Encoder(np.arange(width) >= width - self.categorical.sum(), self.scale)
        return self.encoder.fit_transform(joined, y)

    def transform(self, X: Floats) -> Any:
        numeric = X[:, ~self.categorical]
        numeric = self.imputer.transform(numeric) if self.imputer else numeric
        with foreign_code():
            joined = self._joined(self.transformer.transform(numeric), X)
        return self.encoder.transform(joined)

    def outputs(self, inputs: Sequence[Column]) -> list[Column]:
        return self.encoder.outputs(self._renamed(inputs))

    def units(self, inputs: Sequence[Column]) -> dict[str, tuple[float, float]]:
        return self.encoder.units(self._renamed(inputs))

    def _joined(self, made: Any, X: Floats) -> Floats:
        made = np.asarray(made.toarray() if sparse.issparse(made) else made, dtype=float)
        if not np.isfinite(made).all():
            raise FitFailed(f"transform={self.name} gave values that are not finite")
        return np.hstack([made, X[:, self.categorical]])

    def _renamed(self, inputs: Sequence[Column]) -> list[Column]:
        numeric = [column.name for column in inputs if column.is_numeric]
        try:
            names = list(self.transformer.get_feature_names_out(numeric))
        except (AttributeError, ValueError):  # not every transformer names its features
            names = [f"feature {k + 1}" for k in range((~self.encoder.categorical).sum())]
        made = [Column(f"{self.name}({name})") for name in names]
        return made + [column for column in inputs if not column.is_numeric]
