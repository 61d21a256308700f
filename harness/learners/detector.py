"""The baselines for novelty: scikit-learn's outlier detectors, and the distance to neighbours."""

from dataclasses import dataclass
from typing import Any

from sklearn.base import is_classifier, is_outlier_detector, is_regressor
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import NearestNeighbors

from harness.arrays import Features, Params
from harness.errors import foreign_code
from harness.learners.baseline import Baseline, BaselineModel, as_accepted
from harness.learners.training import Training
from harness.scoring.decision import Decision


def detects_novelty(estimator: Any) -> bool:
    can_score = hasattr(estimator, "decision_function") and is_outlier_detector(estimator)
    return bool(can_score) or isinstance(estimator, NearestNeighbors)


def can_be_baseline(estimator: Any) -> bool:
    return is_classifier(estimator) or is_regressor(estimator) or detects_novelty(estimator)


class DetectorModel(BaselineModel):
    def decide(self, X: Features) -> Decision:
        X = as_accepted(self.estimator, X)
        with foreign_code():
            if isinstance(self.estimator, NearestNeighbors):
                return Decision.of_novelty(self.estimator.kneighbors(X)[0].mean(axis=1))
            return Decision.of_novelty(-self.estimator.decision_function(X))


@dataclass(frozen=True)
class Detector(Baseline):
    def grows_trees(self) -> bool:
        return isinstance(self.estimator, IsolationForest)

    def fit(self, training: Training, params: Params) -> DetectorModel:
        return DetectorModel(**vars(super().fit(training, params)))
