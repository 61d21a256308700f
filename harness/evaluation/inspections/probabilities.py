"""`probabilities=true`: each outer fold's model is calibrated on its own training rows."""

from dataclasses import dataclass
from typing import Any, ClassVar

from scipy.special import expit

from harness.evaluation.inspection import FittedFold
from harness.learners.probabilities import PairSigmoids
from harness.scoring.task import Task
from harness.scoring.threshold import ALWAYS


@dataclass(frozen=True)
class Probabilities:
    field: ClassVar[str] = "probabilities"

    def __call__(self, fitted: FittedFold) -> dict[str, Any]:
        tuner, dataset, split = fitted.tuner, fitted.dataset, fitted.split
        calibration = fitted.calibration or tuner.calibrate(dataset, split, fitted.params)
        decision = fitted.pipeline.decide(tuner.learner.inputs(dataset)[split.test])
        return {
            "probabilities": calibration.probabilities(decision),
            "flip": flip_probability(tuner.spec.task, calibration, fitted.pipeline.cut),
        }


def flip_probability(task: Task, calibration: PairSigmoids, cut: float | None) -> float | None:
    """Of two classes: the positive one's probability above which it is the label."""
    line, cut = calibration.sigmoids, cut or 0.0
    if task.n_classes != 2 or abs(cut) == ALWAYS or not line.slope.item():
        return None
    later = float(expit(line.slope.item() * cut + line.offset.item()))
    return later if task.positive else 1 - later
