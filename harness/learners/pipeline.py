"""Preprocessing and a model, fitted together on some of a Dataset's rows."""

from dataclasses import dataclass

import numpy as np

from harness.arrays import Features, Floats, Ints, Params
from harness.learners.learner import Learner, Model, Training
from harness.learners.preprocessing import Preprocessor


@dataclass(frozen=True, eq=False)
class ClassMap:
    """Leads from the classes of a training fold, which may lack a tiny one, to the Dataset's."""

    present: Ints
    n_classes: int

    def restore(self, predictions: Ints, class_scores: Floats) -> tuple[Ints, Floats]:
        """A class that was never seen is never predicted, and scores the same on every row."""
        if len(self.present) == self.n_classes:
            return predictions, class_scores
        scores = np.zeros((*class_scores.shape[:-1], self.n_classes))
        scores[..., self.present] = class_scores
        return self.present[predictions], scores


@dataclass(frozen=True, eq=False)
class Pipeline:
    preprocessor: Preprocessor
    model: Model
    class_map: ClassMap

    def decide(self, X: Features) -> tuple[Ints, Floats]:
        """Predictions and class scores for raw rows, over the Dataset's classes."""
        return self.class_map.restore(*self.model.decide(self.preprocessor.transform(X)))


@dataclass
class OnlyClass:
    """The model of a training fold that holds a single class."""

    params: Params
    converged: bool = True

    def decide(self, X: Features) -> tuple[Ints, Floats]:
        return np.zeros(X.shape[0], dtype=np.int64), np.ones((X.shape[0], 1))

    def size(self) -> dict[str, float]:
        return {}


def fit_model(learner: Learner, training: Training, params: Params) -> Model:
    return learner.fit(training, params) if len(training.classes) > 1 else OnlyClass(params)
