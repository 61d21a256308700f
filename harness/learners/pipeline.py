"""Preprocessing and a model, fitted together on some of a Dataset's rows."""

from dataclasses import dataclass

import numpy as np

from harness.arrays import Features, Params
from harness.learners.learner import Learner, Model
from harness.learners.training import Training
from harness.preprocessing.step import Preprocessor
from harness.scoring.decision import Decision
from harness.scoring.targets import ClassMap, NormalRows, TargetScale
from harness.scoring.threshold import cut_at


@dataclass(frozen=True, eq=False)
class Pipeline:
    preprocessor: Preprocessor
    model: Model
    class_map: ClassMap | TargetScale
    cut: float | None = None  # of a threshold, which replaces the model's own labels

    def decide(self, X: Features) -> Decision:
        """For raw rows, over the Dataset's classes."""
        return self.finished(self.model.decide(self.preprocessor.transform(X)))

    def finished(self, decision: Decision) -> Decision:
        """From the model's own Decision."""
        decision = self.class_map.restore(decision)
        if self.cut is None:
            return decision
        if isinstance(self.class_map, NormalRows):  # so that all models' scores have the cut at 0
            return Decision.of_novelty(decision.scores[:, 1] - self.cut)
        return cut_at(decision, self.cut)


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
