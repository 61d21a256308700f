"""What the user asked for, typed and checked. It holds no data and no candidates."""

from dataclasses import dataclass
from typing import Any

from harness.learners.learner import Learner
from harness.scoring.metric import Metric
from harness.scoring.task import Task
from harness.scoring.threshold import Threshold
from harness.tuning.criterion import Criterion


@dataclass(frozen=True)
class Spec:
    learner: Learner
    task: Task
    metric: Metric
    threshold: Threshold | None
    seed: int

    @property
    def criterion(self) -> Criterion:
        return Criterion(self.task, self.metric, self.threshold)

    @property
    def settings(self) -> dict[str, Any]:
        """The Learner's keys that are in force, as a user would type them."""
        return self.learner.settings | (self.threshold.settings if self.threshold else {})

    @property
    def identity(self) -> tuple[Any, ...]:
        """What a Cell's id hashes: every key that applies, whether it is switched on or off."""
        keys = {"reduce": "none", "threshold": "none"} | self.settings
        task = (self.task.name, self.task.positive, self.task.miss_cost)
        return self.learner.name, keys, task, self.metric.name, self.seed
