"""Kernels on strings and graphs: the cosine between two items' counts of patterns.

The preprocessing does the counting and normalising, so what is left is the linear kernel, and
other Learners can have the same counts as their features.
"""

import hashlib
from abc import abstractmethod
from collections import Counter
from typing import Any

from harness.arrays import Params
from harness.kernels.vectors import Linear


class Counting(Linear):
    @abstractmethod
    def count(self, item: Any, params: Params) -> Counter[str]: ...


class Spectrum(Counting):
    """The substrings of length k (Leslie, Eskin and Noble 2002)."""

    parameters = ("k",)

    @property
    def takes(self) -> str:
        return "strings"

    def count(self, item: str, params: Params) -> Counter[str]:
        k = params["k"]
        return Counter(item[start : start + k] for start in range(len(item) - k + 1))


class WeisfeilerLehman(Counting):
    """The subtrees of height 0 to `depth` around each node (Shervashidze et al. 2011)."""

    parameters = ("depth",)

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
