"""What is said of a saved model: where it came from, and how well it should generalise."""

from dataclasses import dataclass
from typing import Any

from harness.analysis.statistics.estimates import Interval
from harness.analysis.statistics.intervals import score_interval
from harness.analysis.statistics.scorecard import Scorecard
from harness.arrays import Params
from harness.phrases import assignments, counted, shown
from harness.results.cell_keys import is_detecting
from harness.results.cell_names import axes_label
from harness.results.predictions import positive_name
from harness.results.record import ReadingOptions, Result
from harness.scoring.metric import Metric
from harness.scoring.metrics import METRICS, SENSITIVITY, SPECIFICITY, default_metric, metrics_of


@dataclass(frozen=True)
class Provenance:
    result: Result  # of the Cell whose tuning made the model
    chosen: Params  # by the last tuning, which made the model
    reading_options: ReadingOptions
    flip: float | None = None  # see `flip_probability`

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
        params = {key: shown(value) for key, value in (self._names() | self.chosen).items()}
        tested_on = self.result.cell.dataset.tested_on
        return params | ({"tested_on": tested_on} if tested_on else {})

    def facts(self) -> dict[str, Any]:
        cell = self.result.cell
        return {
            **self._names(),
            "cell_id": cell.id,
            "method": cell.method,
            "dataset_hash": cell.dataset.hash,
            "target": cell.dataset.target,
            "weight": cell.dataset.weight,
            "classes": cell.dataset.classes,
            "positive": positive_name(cell),
            **({"normal": cell.dataset.labels[0]} if cell.dataset.labels else {}),
            "flip_probability": self.flip,
            "params": self.chosen,
            **self.estimate(),
            "tested_on": cell.dataset.tested_on or None,
            "svm_harness_version": cell.versions["svm-harness"],
        }

    def summary(self) -> str:
        cell = self.result.cell
        chosen = f", with {' '.join(assignments(self.chosen))}" if self.chosen else ""
        is_one_split = len(self.result.folds) == 1
        rows = f"all {counted(cell.dataset.n_rows, 'row')}"
        if cell.dataset.labels:
            rows = f"the {counted(cell.dataset.class_counts[0], 'normal row')}"
        if is_one_split and cell.splits.given:
            rows = f"the {counted(self.result.folds[0].n_train, 'training row')}"
        lines = [f"Fitted {axes_label(cell)} on {rows} of {cell.dataset.name}{chosen}."]
        if sizes := {k: v for k, v in self._names().items() if k.endswith("_rows")}:
            lines.append(f"It is an approximation, by {' '.join(assignments(sizes))}.")
        scores, positive = self._scores(), positive_name(cell)
        how = "A held-out test set" if is_one_split else "Nested cross-validation"
        asked = [SENSITIVITY, SPECIFICITY] if is_detecting(cell) else []
        asked = [SENSITIVITY] if cell.dataset.labels else asked
        for metric in dict.fromkeys([default_metric(cell.task), METRICS[cell.metric], *asked]):
            if score := scores.get(metric):
                title = metric.title + (f" for '{positive}'" if metric.two_class else "")
                lines.append(f"{how} puts its {title} at {score.phrase()}.")
        if cell.dataset.tested_on:
            lines.append(cell.dataset.tested_on)
        if self.flip is not None:
            lines.append(f"It says '{positive}' from a probability of {self.flip:.2g}.")
        return "\n".join(lines)

    def _scores(self) -> dict[Metric, Interval]:
        card = Scorecard.of(self.result)
        return {
            m: score_interval(card, m, self.reading_options)
            for m in metrics_of(card.task)
            if card.has(m)
        }

    def _names(self) -> dict[str, Any]:
        cell = self.result.cell
        axes = {
            k: v for k, v in cell.settings.items() if k in ("kernel", "multiclass", "region_rows")
        }
        axes |= {"tune_rows": cell.splits.tune_rows} if cell.splits.tune_rows else {}
        return {"dataset": cell.dataset.name, "learner": cell.learner, **axes}
