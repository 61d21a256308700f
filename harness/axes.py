"""The values that one parameter takes in a search: a list as it was given, or a default Ladder."""

import math
from bisect import bisect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from harness.errors import InputError
from harness.grids import AUTO, Grid

Part = Literal["preprocessing", "kernel", "model"]

_FURTHEST = 200  # powers of four, which keeps every value finite


@dataclass(frozen=True)
class Ladder:
    """What `auto` stands for: all the values that a search may reach, and where it begins."""

    rungs: tuple[Any, ...]  # simplest first
    first: Any
    last: Any
    is_relative: bool = False  # the rungs are in a unit that the training rows give


def powers_of_two(least: int, first: int, last: int, most: int, relative: bool = False) -> Ladder:
    """In steps of four. All four are exponents."""
    rungs = tuple(2.0**exponent for exponent in range(least, most + 1, 2))
    return Ladder(rungs, 2.0**first, 2.0**last, relative)


class Anchor(NamedTuple):
    """What the training rows say of a relative Ladder."""

    unit: float
    reach: float = 0.0  # the search begins with all rungs up to this value, if those are more


@dataclass(frozen=True)
class Axis:
    name: str
    part: Part
    rungs: tuple[Any, ...]
    tried: range  # positions among the rungs
    is_relative: bool = False

    def placed(self, anchor: Anchor) -> "Axis":
        """The unit is rounded to a power of four, so that folds and datasets share their values."""
        factor = 4.0 ** max(min(round(math.log(anchor.unit, 4)), _FURTHEST), -_FURTHEST)
        rungs = tuple(rung * factor for rung in self.rungs)
        stop = max(self.tried.stop, bisect(rungs, anchor.reach))
        return Axis(self.name, self.part, rungs, range(self.tried.start, stop))

    def extended(self, direction: int) -> "Axis":
        """By one rung, if there is one: the next for +1, and the one before for −1."""
        start, stop = self.tried.start - (direction < 0), self.tried.stop + (direction > 0)
        return replace(self, tried=range(max(start, 0), min(stop, len(self.rungs))))

    def around(self, rung: int) -> list[int]:
        """It and its neighbours in size, since a list may be given in any order."""
        numbers = [k for k, value in enumerate(self.rungs) if isinstance(value, int | float)]
        if rung not in numbers:
            return [rung]
        by_size = sorted(numbers, key=self.rungs.__getitem__)
        position = by_size.index(rung)
        return sorted(by_size[max(position - 1, 0) : position + 2])


def axes_of(grid: Grid, part: Part, ladders: Mapping[str, Ladder] | None = None) -> list[Axis]:
    """Without `ladders`, `auto` is a value like any other, as it is for many estimators."""
    axes = []
    for name, values in grid.items():
        if ladders is None or values != [AUTO]:
            axes.append(Axis(name, part, tuple(values), range(len(values))))
        elif ladder := ladders.get(name):
            tried = range(ladder.rungs.index(ladder.first), ladder.rungs.index(ladder.last) + 1)
            axes.append(Axis(name, part, ladder.rungs, tried, ladder.is_relative))
        else:
            raise InputError(f"{name} has no default grid here. Give a number, or a list of them.")
    return axes
