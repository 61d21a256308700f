"""A local SVM: an exact SVM in each region of feature space (Meister and Steinwart 2016)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harness.arrays import Features, Ints, Params
from harness.learners.learner import Model
from harness.learners.svm.multiclass import strategy_named
from harness.learners.svm.regions import Partition
from harness.scoring.decision import Decision
from harness.scoring.targets import ClassMap


@dataclass(eq=False)
class LocalModel:
    partition: Partition
    models: list[Model]  # one for each region
    class_maps: list[ClassMap]  # from each region's classes to those of all regions
    strategy: str
    params: Params
    converged: bool

    def decide(self, X: Features) -> Decision:
        regions = zip(self.partition.members(X), self.models, self.class_maps, strict=True)
        return gathered(
            [
                (rows, over_all_classes(model.decide(X[rows]), class_map, self.strategy))
                for rows, model, class_map in regions
                if len(rows)
            ]
        )

    def size(self) -> dict[str, float]:
        sizes = [model.size() for model in self.models]
        counts = ("n_support", "n_bounded", "n_models")
        totals = {key: sum(size.get(key, 0) for size in sizes) for key in counts}
        return totals | {"n_regions": len(sizes)}


def over_all_classes(decision: Decision, class_map: ClassMap, strategy_name: str) -> Decision:
    """A class that a region lacks is on the wrong side of every margin there, at f = −1.

    That is the SVM's own solution for a problem with an empty side, and it keeps the values of
    all regions on one scale.
    """
    n_classes, strategy = class_map.n_classes, strategy_named(strategy_name)
    if len(class_map.present) == n_classes:
        return decision
    decision = class_map.restore(decision)._replace(scores_are_probabilities=strategy.calibrated)
    is_absent = 1.0 * ~np.isin(np.arange(n_classes), class_map.present)
    if strategy.calibrated:
        return decision
    if not strategy.one_vs_one:
        return decision._replace(scores=decision.scores - is_absent)
    earlier, later = np.triu_indices(n_classes, 1)
    duels = (
        np.zeros((len(decision.scores), len(later))) if decision.duels is None else decision.duels
    )
    decided = strategy.decide(duels + is_absent[earlier] - is_absent[later], n_classes)
    return decided._replace(predicted=decision.predicted)


def gathered(parts: Sequence[tuple[Ints, Decision]]) -> Decision:
    """One Decision in the rows' order, from each region's positions and its Decision on them."""
    order = np.argsort(np.concatenate([rows for rows, _ in parts]))
    decisions = [decision for _, decision in parts]
    duels = [decision.duels for decision in decisions if decision.duels is not None]
    return Decision(
        np.concatenate([decision.predicted for decision in decisions])[order],
        np.concatenate([decision.scores for decision in decisions])[order],
        np.concatenate(duels)[order] if len(duels) == len(parts) else None,
        decisions[0].scores_are_probabilities,
    )
