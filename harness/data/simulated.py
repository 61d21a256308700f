"""Problems whose structure is known."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.datasets import make_circles, make_friedman1, make_moons

from harness.arrays import Floats, Ints
from harness.data.dataset import Dataset, from_frame
from harness.data.limits import check_limit
from harness.errors import InputError


@dataclass(frozen=True)
class Simulated(ABC):
    """`seed` draws the rows; the root key of that name draws the folds."""

    name: str
    n_rows: int
    seed: int

    def __post_init__(self) -> None:
        if self.n_rows < 1:
            raise InputError(f"dataset.n_rows must be at least 1, not {self.n_rows}.")
        check_limit("rows", self.n_rows, f"dataset.n_rows={self.n_rows}", "Lower it.")
        n_features = vars(self).get("n_features", 2)
        subject = f"dataset.n_features={n_features} with {self.n_rows:,} rows"
        check_limit("columns", n_features, subject, "Lower it.")
        check_limit("cells", self.n_rows * n_features, subject, "Lower it.")
        for key, value in vars(self).items():
            if key != "name" and not 0 <= value < np.inf:
                raise InputError(f"dataset.{key} must be finite and not negative, but is {value}.")

    @abstractmethod
    def draw(self, y: Ints, rng: np.random.Generator) -> tuple[Floats, NDArray[Any]]:
        """Features and targets; `y` offers balanced labels to draw features for."""

    def bayes_error(self) -> float | None:
        """Of the best possible rule: its error, or for a number its RMSE."""
        return None

    def load(self) -> list[Dataset]:
        X, y = self.draw(np.arange(self.n_rows) % 2, np.random.default_rng(self.seed))
        # Rounded, since the last digit of a sine differs between builds, and the hash must not.
        frame = pd.DataFrame(X.round(6), columns=[f"x{i + 1}" for i in range(X.shape[1])])
        facts: dict[str, Any] = {"source": "simulated", "bayes_error": self.bayes_error()}
        if y.dtype.kind == "f":
            y, facts = y.round(6), facts | {"is_regression": True, "target": "y"}
        return [from_frame(self.name, frame, y, **facts)]


@dataclass(frozen=True)
class Blobs(Simulated):
    """Two unit discs with a gap between them, so a line separates any sample."""

    def draw(self, y: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
        radius, angle = np.sqrt(rng.random(len(y))), rng.uniform(0, 2 * np.pi, len(y))
        disc = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
        return disc + 2.0 * y[:, None], y

    def bayes_error(self) -> float:
        return 0.0


@dataclass(frozen=True)
class Gaussians(Simulated):
    """Unit normals whose means lie `distance` apart along the diagonal. At 0 it is pure noise."""

    distance: float
    n_features: int

    def draw(self, y: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
        if self.n_features < 1:
            raise InputError("dataset.n_features must be at least 1.")
        shift = (y[:, None] - 0.5) * self.distance / np.sqrt(self.n_features)
        return rng.standard_normal((len(y), self.n_features)) + shift, y

    def bayes_error(self) -> float:
        return NormalDist().cdf(-self.distance / 2)


@dataclass(frozen=True)
class Circles(Simulated):
    noise: float

    def draw(self, y: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
        X, y = make_circles(len(y), noise=self.noise, factor=0.4, random_state=self.seed)
        return X, y


@dataclass(frozen=True)
class Moons(Simulated):
    noise: float

    def draw(self, y: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
        X, y = make_moons(len(y), noise=self.noise, random_state=self.seed)
        return X, y


@dataclass(frozen=True)
class Xor(Simulated):
    """Normals of deviation `noise` at (±1, ±1); the class says whether the signs differ."""

    noise: float

    def draw(self, y: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
        first = rng.choice([-1.0, 1.0], len(y))
        corners = np.column_stack([first, first * (1 - 2 * y)])
        return corners + self.noise * rng.standard_normal(corners.shape), y

    def bayes_error(self) -> float:
        # The best rule reads the two signs, and errs when noise flips exactly one.
        flip = NormalDist().cdf(-1 / self.noise) if self.noise else 0.0
        return 2 * flip * (1 - flip)


@dataclass(frozen=True)
class Sinc(Simulated):
    """sin(πx)/πx on [−3, 3], with normal noise."""

    noise: float

    def draw(self, y: Ints, rng: np.random.Generator) -> tuple[Floats, Floats]:
        x = rng.uniform(-3, 3, len(y))
        return x[:, None], np.sinc(x) + self.noise * rng.standard_normal(len(y))

    def bayes_error(self) -> float:
        return self.noise


@dataclass(frozen=True)
class Friedman(Simulated):
    """The first problem of Friedman (1991). Five of the features matter."""

    noise: float
    n_features: int

    def draw(self, y: Ints, rng: np.random.Generator) -> tuple[Floats, Floats]:
        if self.n_features < 5:
            raise InputError("dataset.n_features must be at least 5.")
        X, values = make_friedman1(
            len(y), self.n_features, noise=self.noise, random_state=self.seed
        )
        return X, values

    def bayes_error(self) -> float:
        return self.noise
