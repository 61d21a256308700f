"""What is said of a saved model: where it came from, and how well it should generalise."""

from dataclasses import dataclass
from typing import Any

from harness.analysis.intervals import score_interval
from harness.analysis.labels import assignments, axes_label, counted, shown
from harness.analysis.scorecard import Scorecard
from harness.analysis.uncertainty.estimates import Interval
from harness.arrays import Params
from harness.results.predictions import task_of
from harness.results.record import Judging, Result
from harness.scoring.metric import Metric
from harness.scoring.metrics import METRICS, default_metric


@dataclass(frozen=True)
class Provenance:
    result: Result  # of the Cell whose tuning made the model
    chosen: Params  # on all rows
    judging: Judging

    def estimate(self) -> dict[str, float]:
        """The nested scores. The winning inner score is optimistic, and is left out."""
        numbers = {}
        for metric, interval in self._scores().items():
            for suffix, value in (
                ("", interval.mean),
                ("_low", interval.low),
                ("_high", interval.high),
            ):
                numbers[f"nested_{metric.name}{suffix}"] = float(value)
        return numbers

    def params(self) -> dict[str, str]:
        return {key: shown(value) for key, value in (self._names() | self.chosen).items()}

    def facts(self) -> dict[str, Any]:
        cell = self.result.cell
        return {
            **self._names(),
            "cell_id": cell.id,
            "dataset_hash": cell.dataset.hash,
            "target": cell.dataset.target,
            "classes": cell.dataset.classes,
            "params": self.chosen,
            **self.estimate(),
            "svm_harness_version": cell.versions["svm-harness"],
        }

    def summary(self) -> str:
        cell = self.result.cell
        chosen = f", with {' '.join(assignments(self.chosen))}" if self.chosen else ""
        rows = counted(cell.dataset.n_rows, "row")
        lines = [f"Fitted {axes_label(cell)} on all {rows} of {cell.dataset.name}{chosen}."]
        for metric, score in self._scores().items():
            lines.append(
                f"Nested cross-validation puts its {metric.title} at {score.mean:.3f} "
                f"(95% interval {score.low:.3f} to {score.high:.3f})."
            )
        return "\n".join(lines)

    def _scores(self) -> dict[Metric, Interval]:
        cell, card = self.result.cell, Scorecard.of(self.result)
        metrics = (default_metric(task_of(cell)), METRICS[cell.metric])
        return {metric: score_interval(card, metric, self.judging) for metric in metrics}

    def _names(self) -> dict[str, Any]:
        cell = self.result.cell
        axes = {k: v for k, v in cell.settings.items() if k in ("kernel", "multiclass")}
        return {"dataset": cell.dataset.name, "learner": cell.learner, **axes}
