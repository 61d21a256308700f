"""The way back from what a model learnt in one training fold to the Dataset's target."""

import math
from dataclasses import dataclass

import numpy as np

from harness.arrays import Ints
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


@dataclass(frozen=True)
class TargetScale:
    """In a ClassMap's place: leads from a fold's standardised target back to its own units."""

    mean: float
    deviation: float

    def names(self, classes: tuple[str, ...]) -> tuple[str, ...]:
        return ()

    def restore(self, decision: Decision) -> Decision:
        return Decision.of_numbers(decision.predicted * self.deviation + self.mean)
