"""The candidates of one search: where they begin, and where they may go from there."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

from harness.arrays import Params
from harness.axes import Anchor, Axis, Part, axes_of
from harness.grids import points
from harness.learners.learner import Learner

# A candidate's grid, then its rung on each of that grid's axes. Simpler candidates sort first.
Place: TypeAlias = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Candidate:
    """Candidates that share a part share its work: the fitted Steps, or the kernel's values."""

    place: Place
    preprocessing: Params
    kernel: Params
    model: Params

    @property
    def params(self) -> Params:
        """All parts as one, in the order in which people write them."""
        name = {"kernel": self.kernel["kernel"]} if "kernel" in self.kernel else {}
        return self.preprocessing | name | self.model | self.kernel


@dataclass(frozen=True)
class Space:
    """A grid for each kernel under each preprocessing. Each is placed and grows by itself."""

    grids: tuple[tuple[Axis, ...], ...]

    @classmethod
    def of(cls, learner: Learner) -> "Space":
        """As it is before any row has been seen."""
        return cls(
            tuple(
                (*axes_of({key: [value] for key, value in shared.items()}, "preprocessing"), *own)
                for shared in points(learner.preprocessing_grid())
                for own in learner.axes()
            )
        )

    def __len__(self) -> int:
        return sum(math.prod(len(axis.tried) for axis in axes) for axes in self.grids)

    @property
    def needs_placing(self) -> bool:
        return any(map(self.is_relative, range(len(self.grids))))

    def is_relative(self, grid: int) -> bool:
        return any(axis.is_relative for axis in self.grids[grid])

    @property
    def can_grow(self) -> bool:
        return any(len(axis.tried) < len(axis.rungs) for axes in self.grids for axis in axes)

    def candidates(self) -> list[Candidate]:
        """Simplest first."""
        return [self.at(place) for grid in range(len(self.grids)) for place in self._places(grid)]

    def first_of_each_grid(self) -> list[Candidate]:
        return [self.at(next(self._places(grid))) for grid in range(len(self.grids))]

    def at(self, place: Place) -> Candidate:
        grid, *rungs = place
        parts: dict[Part, Params] = {"preprocessing": {}, "kernel": {}, "model": {}}
        for axis, rung in zip(self.grids[grid], rungs, strict=True):
            parts[axis.part][axis.name] = axis.rungs[rung]
        return Candidate(place, parts["preprocessing"], parts["kernel"], parts["model"])

    def placed(self, anchors: list[dict[str, Anchor]]) -> "Space":
        """`anchors` hold what `Learner.anchors` found for each grid."""
        return Space(
            tuple(
                tuple(axis.placed(own[axis.name]) if axis.is_relative else axis for axis in axes)
                for axes, own in zip(self.grids, anchors, strict=True)
            )
        )

    def grown(self, losses: Mapping[Place, float], tie: float, least_gain: float) -> "Space":
        """With one more rung at each edge that wins. It is unchanged once none does.

        `losses` are those of the candidates that have one. An edge wins if its best loss is lower
        than any other rung's, by more than `tie` and by more than the share `least_gain`.
        """
        grids = []
        for grid, axes in enumerate(self.grids):
            own = {place[1:]: loss for place, loss in losses.items() if place[0] == grid}
            grids.append(_grown_grid(axes, own, tie, least_gain))
        return Space(tuple(grids))

    def around(self, place: Place, names: tuple[str, ...]) -> list[Place]:
        """It and those one step away on the axes of these names, beyond what was tried too."""
        grid, *rungs = place
        near = [
            axis.around(rung) if axis.name in names else [rung]
            for axis, rung in zip(self.grids[grid], rungs, strict=True)
        ]
        return list(product([grid], *near))

    def _places(self, grid: int) -> Iterator[Place]:
        return product([grid], *(axis.tried for axis in self.grids[grid]))


def _grown_grid(
    axes: tuple[Axis, ...], losses: dict[tuple[int, ...], float], tie: float, least_gain: float
) -> tuple[Axis, ...]:
    """`losses` go by a candidate's rung on each axis."""
    best, worst = min(losses.values(), default=0), max(losses.values(), default=0)
    if len(losses) > 1 and tie < best and worst <= best + tie:
        return tuple(map(_widened, axes))
    grown = []
    for position, axis in enumerate(axes):
        by_rung = dict.fromkeys(axis.tried, math.inf)
        for rungs, loss in losses.items():
            by_rung[rungs[position]] = min(by_rung[rungs[position]], loss)
        grown.append(_grown(axis, by_rung, tie, least_gain))
    return tuple(grown)


def _widened(axis: Axis) -> Axis:
    """Candidates that all err alike have learnt nothing, and none of them shows the way."""
    if axis.name == "gamma":
        return axis.extended(-1).extended(+1)
    return axis.extended(+1) if axis.name == "C" else axis


def _grown(axis: Axis, by_rung: dict[int, float], tie: float, least_gain: float) -> Axis:
    """`by_rung` has the best loss on each rung that was tried."""
    if min(by_rung.values()) == math.inf:  # nothing is feasible yet: ν is too large or small
        return axis.extended(-1).extended(+1) if axis.name == "nu" else axis
    for edge, direction in ((axis.tried[0], -1), (axis.tried[-1], +1)):
        others = min((loss for rung, loss in by_rung.items() if rung != edge), default=math.inf)
        if by_rung[edge] + tie < others * (1 - least_gain):
            return axis.extended(direction)
    return axis
