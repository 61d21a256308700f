"""One split of a Dataset's rows."""

from dataclasses import dataclass

from harness.arrays import Ints


@dataclass(frozen=True, eq=False)
class Split:
    """Positions of training and test rows."""

    train: Ints
    test: Ints
    repeat: int = 0
    fold: int = 0
