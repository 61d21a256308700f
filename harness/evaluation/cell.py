"""A Cell: a Dataset, its Splits and a Tuner. Two hashes identify its Result."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from harness.data.dataset import Dataset
from harness.errors import without_quote
from harness.evaluation import fingerprint
from harness.evaluation.inspection import Inspection
from harness.evaluation.splits import Splits
from harness.results.method import METHOD
from harness.results.record import CellInfo, DatasetInfo
from harness.tuning.space import Space
from harness.tuning.spec import Spec
from harness.tuning.tuner import Tuner


@dataclass(frozen=True, eq=False)
class Cell:
    dataset: Dataset
    splits: Splits
    tuner: Tuner
    overrides: dict[str, Any]
    config: dict[str, Any]
    notes: tuple[str, ...] = ()
    # These add to a Result and change none of its scores, so they are in neither hash.
    inspections: tuple[Inspection, ...] = ()
    permutations: int = 0
    goal_notes: tuple[str, ...] = ()  # on a metric or a threshold that was chosen for the user

    @property
    def spec(self) -> Spec:
        return self.tuner.spec

    @property
    def data_notes(self) -> tuple[str, ...]:
        """Those that hold for every Learner on this data."""
        return *self.dataset.notes, *self.splits.notes, *self.goal_notes

    def id_with(self, splits_hash: str) -> str:
        """The id that this Cell would have on other Splits. It hashes every key that applies."""
        limits = self.tuner.limits
        return fingerprint.digest(
            METHOD, self.dataset.hash, splits_hash, self.spec.identity, limits
        )

    def _location(self) -> str:
        """A digest, since a Result may be published and the user's folders are private."""
        path = self.config.get("dataset", {}).get("path")
        return fingerprint.digest(str(Path(str(path)).expanduser().resolve())) if path else ""

    @cached_property
    def info(self) -> CellInfo:
        dataset, tuner, learner = self.dataset, self.tuner, self.spec.learner
        code = (fingerprint.code_digest(), tuner.search, fingerprint.named_code(learner))
        has_class_weights = dataset.weight and self.spec.task.has_classes
        return CellInfo(
            id=self.id_with(self.splits.info.hash),
            fingerprint=fingerprint.digest(*code),
            method=METHOD,
            dataset=DatasetInfo(
                name=dataset.name,
                hash=dataset.hash,
                source=dataset.source,
                location=self._location(),
                credit=dataset.credit,
                target=dataset.target,
                n_rows=len(dataset),
                n_features=len(dataset.columns),
                classes=list(dataset.classes),
                class_counts=[int(np.sum(dataset.y == k)) for k in range(len(dataset.classes))],
                labels=list(dataset.label_names),
                weight=dataset.weight,
                class_weights=dataset.class_totals.tolist() if has_class_weights else [],
                n_groups=dataset.n_groups,
                n_copies=dataset.n_copies,
                tested_on=dataset.tested_on,
                time=dataset.time.name if dataset.time else None,
                time_is_date=bool(dataset.time and dataset.time.is_date),
                has_text=dataset.documents is not None,
                bayes_error=dataset.bayes_error,
                notes=[without_quote(note) for note in self.data_notes],
            ),
            splits=self.splits.info,
            task=self.spec.task,
            metric=self.spec.metric.name,
            search=tuner.search,
            learner=learner.name,
            family=learner.family,
            settings=tuner.settings,
            overrides=self.overrides,
            n_first_candidates=len(Space.of(learner)),
            notes=list(self.notes),
            versions=fingerprint.library_versions(),
            config=self.config,
        )
