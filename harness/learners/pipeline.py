"""Preprocessing and a model, fitted together on some of a Dataset's rows."""

import math
from dataclasses import dataclass

import numpy as np

from harness.arrays import Features, Ints, Params
from harness.learners.learner import Learner, Model, Training
from harness.learners.preprocessing import Preprocessor
from harness.scoring.decision import Decision, pair_places
from harness.scoring.threshold import cut_at


@dataclass(frozen=True, eq=False)
class ClassMap:
    """Leads from the classes of a training fold, which may lack a tiny one, to the Dataset's."""

    present: Ints
    n_classes: int

    def restore(self, said: Decision) -> Decision:
        """A class that was never seen is never predicted, and scores the same on every row."""
        if len(self.present) == self.n_classes:
            return said
        scores, duels = np.zeros((len(said.scores), self.n_classes)), None
        scores[:, self.present] = said.scores
        if said.duels is not None:
            earlier, later = self.present[np.stack(np.triu_indices(len(self.present), 1))]
            duels = np.zeros((len(scores), math.comb(self.n_classes, 2)))
            duels[:, pair_places(self.n_classes)[earlier, later]] = said.duels
        return said._replace(predicted=self.present[said.predicted], scores=scores, duels=duels)


@dataclass(frozen=True)
class TargetScale:
    """In a ClassMap's place: leads from a fold's standardised target back to its own units."""

    mean: float
    deviation: float

    def restore(self, said: Decision) -> Decision:
        return Decision.of_numbers(said.predicted * self.deviation + self.mean)


@dataclass(frozen=True, eq=False)
class Pipeline:
    preprocessor: Preprocessor
    model: Model
    class_map: ClassMap | TargetScale
    cut: float | None = None  # of a threshold, which replaces the model's own labels

    def decide(self, X: Features) -> Decision:
        """For raw rows, over the Dataset's classes."""
        return self.finished(self.model.decide(self.preprocessor.transform(X)))

    def finished(self, said: Decision) -> Decision:
        """From the model's own Decision."""
        said = self.class_map.restore(said)
        return said if self.cut is None else cut_at(said, self.cut)


@dataclass
class OnlyClass:
    """The model of a training fold that holds a single class."""

    params: Params
    converged: bool = True

    def decide(self, X: Features) -> Decision:
        predicted = np.zeros(X.shape[0], dtype=np.int64)
        return Decision(predicted, np.ones((X.shape[0], 1)), scores_are_probabilities=True)

    def size(self) -> dict[str, float]:
        return {}


def fit_model(learner: Learner, training: Training, params: Params) -> Model:
    return learner.fit(training, params) if len(training.classes) != 1 else OnlyClass(params)
