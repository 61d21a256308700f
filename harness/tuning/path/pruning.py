"""The tree's path: it is grown once for each leaf size, and pruned for every cp."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from harness.arrays import Features, Ints, Params
from harness.learners.learner import Learner
from harness.learners.training import Training
from harness.learners.tree import Tree, leaves_of, prune
from harness.tuning.trials import Trial, plain_search


def pruning_search(
    learner: Learner, training: Training, held_out: Features, candidates: list[Params]
) -> Iterator[tuple[int, Trial]]:
    if len(training.classes) == 1 or not isinstance(learner, Tree):
        yield from plain_search(learner, training, held_out, candidates)
        return

    @cache
    def grown(min_leaf: int) -> tuple[Any, Ints]:
        tree = learner.grow(training, min_leaf)
        return tree, leaves_of(tree, held_out)

    for position, params in enumerate(candidates):
        tree, leaves = grown(params["min_leaf"])
        pruned = prune(tree, params)
        yield position, Trial("ok", pruned.decide_by(leaves), len(pruned.leaves()))
