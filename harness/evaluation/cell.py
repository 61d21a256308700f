"""A Cell: Dataset x Learner x splits x metric, and the two hashes that identify its Result."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from harness.data.dataset import Dataset
from harness.errors import without_quote
from harness.evaluation import fingerprint
from harness.evaluation.inspection import Inspection
from harness.evaluation.splits import Splits
from harness.evaluation.tuning import Tuning
from harness.results.method import METHOD
from harness.results.record import CellInfo, DatasetInfo


@dataclass(frozen=True, eq=False)
class Cell:
    dataset: Dataset
    splits: Splits
    tuning: Tuning
    overrides: dict[str, Any]
    config: dict[str, Any]
    notes: tuple[str, ...] = ()
    # These add to a Result and change none of its scores, so they are in neither hash.
    inspections: tuple[Inspection, ...] = ()
    permutations: int = 0
    aim_notes: tuple[str, ...] = ()  # on a metric or a threshold that was chosen for the user

    @property
    def data_notes(self) -> tuple[str, ...]:
        """Those that hold for every Learner on this data."""
        return *self.dataset.notes, *self.splits.notes, *self.aim_notes

    def id_with(self, splits_hash: str) -> str:
        """The id that this Cell would have on other Splits. It hashes every key that applies."""
        tuning, learner = self.tuning, self.tuning.learner
        task = (tuning.task.name, tuning.task.positive, tuning.task.miss_cost)
        assessment = (METHOD, self.dataset.hash, splits_hash, task, tuning.metric.name, tuning.seed)
        return fingerprint.digest(assessment, learner.name, learner.identity, learner.candidates)

    @cached_property
    def info(self) -> CellInfo:
        dataset, tuning, learner = self.dataset, self.tuning, self.tuning.learner
        code = (fingerprint.code_digest(), tuning.search, fingerprint.named_code(learner))
        return CellInfo(
            id=self.id_with(self.splits.info.hash),
            fingerprint=fingerprint.digest(*code),
            method=METHOD,
            dataset=DatasetInfo(
                name=dataset.name,
                hash=dataset.hash,
                source=dataset.source,
                credit=dataset.credit,
                target=dataset.target,
                n_rows=len(dataset),
                n_features=len(dataset.columns),
                classes=list(dataset.classes),
                class_counts=np.bincount(dataset.y).tolist() if dataset.classes else [],
                spread=tuning.task.spread if dataset.is_regression else None,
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
            metric=tuning.metric.name,
            positive=tuning.task.positive if tuning.task.n_classes == 2 else None,
            miss_cost=tuning.task.miss_cost,
            pooled_tuning=any(tuning.pools(dataset, inner) for inner in self.splits.inner),
            search=tuning.search,
            learner=learner.name,
            family=learner.family,
            settings=learner.settings,
            overrides=self.overrides,
            candidates=learner.candidates,
            notes=list(self.notes),
            versions=fingerprint.library_versions(),
            config=self.config,
        )
