"""The way back from what a model learnt in one training fold to the Dataset's target."""

import math
from dataclasses import dataclass

import numpy as np

from harness.arrays import Floats, Ints
from harness.scoring.decision import Decision, pair_places


@dataclass(frozen=True, eq=False)
class ClassMap:
    """Leads from the classes of a training fold, which may lack a tiny one, to the Dataset's."""

    present: Ints
    n_classes: int

    def names(self, classes: tuple[str, ...]) -> tuple[str, ...]:
        """Those of the Dataset's classes that the model learns."""
        return tuple(classes[code] for code in self.present)

    def restore(self, decision: Decision) -> Decision:
        """A class that was never seen is never predicted, and scores the same on every row."""
        if len(self.present) == self.n_classes:
            return decision
        scores, duels = np.zeros((len(decision.scores), self.n_classes)), None
        scores[:, self.present] = decision.scores
        if decision.duels is not None:
            earlier, later = self.present[np.stack(np.triu_indices(len(self.present), 1))]
            duels = np.zeros((len(scores), math.comb(self.n_classes, 2)))
            duels[:, pair_places(self.n_classes)[earlier, later]] = decision.duels
        return decision._replace(
            predicted=self.present[decision.predicted], scores=scores, duels=duels
        )


class NormalRows(ClassMap):
    """For novelty: a model learns no classes, and yet says normal or novel."""

    def names(self, classes: tuple[str, ...]) -> tuple[str, ...]:
        return ()


@dataclass(frozen=True)
class TargetScale:
    """In a ClassMap's place: leads from a fold's standardised target back to its own units."""

    mean: float
    deviation: float

    def names(self, classes: tuple[str, ...]) -> tuple[str, ...]:
        return ()

    def restore(self, decision: Decision) -> Decision:
        return Decision.of_numbers(self.in_own_units(decision.predicted))

    def in_own_units(self, standardised: Floats) -> Floats:
        return standardised * self.deviation + self.mean

    @property
    def slope(self) -> float:
        """The target's units for one of the model's, at a typical value."""
        return self.deviation


@dataclass(frozen=True)
class LogScale(TargetScale):
    """The model learnt the target's logarithm, whose `mean` and `deviation` these are."""

    # One deviation past the largest logarithm. Without it, one extrapolation would explode.
    ceiling: float
    spread: float  # the deviation of the target itself

    @classmethod
    def around(cls, of_logarithms: TargetScale, y: Floats) -> "LogScale":
        mean, deviation = of_logarithms.mean, of_logarithms.deviation
        return cls(mean, deviation, math.log(y.max()) + deviation, float(y.std()) or 1.0)

    def in_own_units(self, standardised: Floats) -> Floats:
        return np.asarray(np.exp(np.minimum(super().in_own_units(standardised), self.ceiling)))

    @property
    def slope(self) -> float:
        return self.deviation * math.exp(self.mean)
