"""`region_rows`: searching and fitting a local SVM, region by region."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from harness.arrays import Features, Ints, Params
from harness.kernels.kernel import resolve
from harness.learners.learner import Learner, Model
from harness.learners.pipeline import OnlyClass, Pipeline
from harness.learners.svm.base import Svm
from harness.learners.svm.local import LocalModel, gathered, over_all_classes
from harness.learners.svm.machines import Solved
from harness.learners.svm.regions import Partition, partition
from harness.learners.training import Training
from harness.preprocessing.step import Preprocessor
from harness.scoring.decision import Decision
from harness.scoring.prediction import Need
from harness.scoring.targets import ClassMap, TargetScale
from harness.tuning.trials import Search, Trial


def local_search(
    learner: Learner,
    training: Training,
    held_out: Features,
    candidates: list[Params],
    *,
    search: Search,
    need: Need,
    region_rows: int,
    with_borders: bool = True,
) -> Iterator[tuple[int, Trial]]:
    """Runs `search` in each region. A candidate is scored on the held-out rows of all of them."""
    assert isinstance(learner, Svm)
    regions = partition(training.X, region_rows, training.seed)
    members = regions.with_borders(training.X) if with_borders else regions.members(training.X)
    decisions: list[list[tuple[Ints, Decision]]] = [[] for _ in candidates]
    sizes, unconverged, failed_trials = np.zeros(len(candidates)), set(), {}
    for rows, tested in zip(members, regions.members(held_out), strict=True):
        if not len(tested):
            continue
        region, present = training.part(rows)
        class_map = ClassMap(present, len(training.classes))
        for k, trial in search(learner, region, held_out[tested], candidates):
            if trial.decision is None:
                failed_trials[k] = trial
                continue
            whole = over_all_classes(trial.decision, class_map, learner.strategy_name)
            # With many classes the duels are large.
            decisions[k].append(
                (tested, whole._replace(duels=None) if need == "predicted" else whole)
            )
            sizes[k] += trial.size or 0
            if trial.status == "unconverged":
                unconverged.add(k)
    yield from failed_trials.items()
    for k in sorted(set(range(len(candidates))) - failed_trials.keys()):
        yield (
            k,
            Trial("unconverged" if k in unconverged else "ok", gathered(decisions[k]), sizes[k]),
        )


@dataclass(frozen=True, eq=False)
class Region:
    """Small enough to send to a worker, which has the Dataset already."""

    rows: Ints  # positions in the Dataset
    part: Training  # without X, where the preprocessing can make that again
    class_map: ClassMap

    def training(self, inputs: Features, preprocessor: Preprocessor) -> Training:
        if self.part.X is not None:
            return self.part
        return replace(self.part, X=preprocessor.transform(inputs[self.rows]))


@dataclass(frozen=True, eq=False)
class RegionLayout:
    """All of a local SVM's Pipeline but its regions' solutions."""

    preprocessor: Preprocessor
    class_map: ClassMap | TargetScale
    partition: Partition
    regions: list[Region]

    def pipeline(
        self, learner: Learner, inputs: Features, params: Params, solutions: list[Solved]
    ) -> Pipeline:
        assert isinstance(learner, Svm)
        params, models = resolve(params, self.partition.centres), list[Model]()
        for region, solved in zip(self.regions, solutions, strict=True):
            if solved.machines:
                training = region.training(inputs, self.preprocessor)
                models.append(learner.model_of(training, params, solved))
            else:
                models.append(OnlyClass(params))
        class_maps = [region.class_map for region in self.regions]
        converged = all(model.converged for model in models)
        local = LocalModel(
            self.partition, models, class_maps, learner.strategy_name, params, converged
        )
        return Pipeline(self.preprocessor, local, self.class_map)


def regions_of(
    training: Training, rows: Ints, region_rows: int, keeps_X: bool
) -> tuple[Partition, list[Region]]:
    """`rows` are the training rows' positions in the Dataset."""
    found, regions = partition(training.X, region_rows, training.seed), []
    for own in found.with_borders(training.X):
        part, present = training.part(own)
        class_map = ClassMap(present, len(training.classes))
        regions.append(Region(rows[own], part if keeps_X else replace(part, X=None), class_map))
    return found, regions


def solve_region(learner: Learner, training: Training, params: Params) -> Solved:
    """A region with a single class needs no machine."""
    assert isinstance(learner, Svm)
    if len(training.classes) == 1:
        return Solved()
    return learner.solve(training, resolve(params, training.X))
