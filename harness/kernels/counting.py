"""Kernels on strings and graphs: the cosine between two items' counts of patterns.

The preprocessing does the counting and normalising, so what is left is the linear kernel, and
other Learners can have the same counts as their features.
"""

import hashlib
import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.feature_extraction import DictVectorizer

from harness.arrays import Features, Ints, Params
from harness.axes import Axis, Ladder, axes_of
from harness.data.dataset import Column
from harness.kernels.vectors import Linear
from harness.preprocessing.step import Step, as_csr

_DENSE_COLUMNS = 1100  # up to here, products of dense counts are the faster


class Counting(Linear):
    has_step = True

    @abstractmethod
    def count(self, item: Any, params: Params) -> Counter[str]: ...

    def axes(self) -> list[Axis]:
        return axes_of(self.grid, "preprocessing", self.ladders)

    def step(self, params: Params) -> Step:
        return Counts(self, params, normalised=True)


@dataclass
class Counts(Step):
    """Strings or graphs as counts of the patterns that the training rows hold."""

    kernel: Counting
    params: Params
    normalised: bool  # to unit length, which unseen patterns count towards too
    vectorizer: Any = None

    def __post_init__(self) -> None:
        self.params = {key: self.params[key] for key in self.kernel.grid}

    def fit_transform(self, X: Features, y: Ints) -> Features:
        # The empty pattern keeps one column when every string is shorter than k.
        self.vectorizer = DictVectorizer().fit([{"": 0}, *self._counts(X)])
        return self.transform(X)

    def transform(self, X: Features) -> Features:
        counts = self._counts(X)
        matrix = as_csr(self.vectorizer.transform(counts))
        if self.normalised:
            lengths = [math.hypot(*each.values()) or 1.0 for each in counts]
            matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
        return matrix.toarray() if matrix.shape[1] <= _DENSE_COLUMNS else matrix

    def outputs(self, inputs: Sequence[Column]) -> list[Column]:
        return [Column(f"count of {pattern}") for pattern in self.vectorizer.feature_names_]

    def _counts(self, X: Features) -> list[Counter[str]]:
        return [self.kernel.count(item, self.params) for item in X[:, 0]]


class Spectrum(Counting):
    """The substrings of length k (Leslie, Eskin and Noble 2002)."""

    parameters = ("k",)
    ladders: ClassVar = {**Linear.ladders, "k": Ladder(tuple(range(1, 11)), 2, 6)}

    @property
    def takes(self) -> str:
        return "strings"

    def count(self, item: str, params: Params) -> Counter[str]:
        k = params["k"]
        return Counter(item[start : start + k] for start in range(len(item) - k + 1))


class WeisfeilerLehman(Counting):
    """The subtrees of height 0 to `depth` around each node (Shervashidze et al. 2011)."""

    parameters = ("depth",)
    ladders: ClassVar = {**Linear.ladders, "depth": Ladder(tuple(range(9)), 1, 4)}

    @property
    def takes(self) -> str:
        return "graphs"

    def count(self, item: Any, params: Params) -> Counter[str]:
        labels = [_short(label) for label in item.labels]
        counts = Counter(labels)
        for _ in range(params["depth"]):
            labels = [
                _short((label, sorted(labels[other] for other in neighbours)))
                for label, neighbours in zip(labels, item.neighbours, strict=True)
            ]
            counts.update(labels)
        return counts


def _short(subtree: object) -> str:
    """A digest needs no table of labels that would have to be shared between folds."""
    return hashlib.blake2b(repr(subtree).encode(), digest_size=12).hexdigest()
