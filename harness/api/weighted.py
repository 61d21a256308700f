"""A C-SVM with a weight per class, as scikit-learn's `class_weight` may give them."""

from dataclasses import dataclass
from typing import Any

from harness.arrays import Params
from harness.learners.learner import Training
from harness.learners.multiclass import Problem
from harness.learners.soft_margin import CSvm


@dataclass(frozen=True)
class WeightedSvm(CSvm):
    """One-vs-one only: "the rest" has no weight of its own."""

    by_class: dict[str, float]  # what multiplies C, by the class's name

    def estimator(self, training: Training, params: Params, **arguments: Any) -> Any:
        weights = {code: self.by_class[name] for code, name in enumerate(training.classes)}
        return super().estimator(training, params, **arguments).set_params(class_weight=weights)

    def weights(self, training: Training, problem: Problem) -> tuple[float, float]:
        assert problem.negative is not None
        negative, positive = training.classes[problem.negative], training.classes[problem.positive]
        return self.by_class[negative], self.by_class[positive]
