"""The tree's path: it is grown once for each leaf size, and pruned for every cp."""

from collections.abc import Iterator
from functools import cache, partial

from harness.arrays import Features, Params
from harness.evaluation.trials import Trial, libsvm_search, tried
from harness.learners.learner import Learner, Training
from harness.learners.tree import Tree, prune


def pruning_search(
    learner: Learner, training: Training, held_out: Features, candidates: list[Params]
) -> Iterator[tuple[int, Trial]]:
    if len(training.classes) == 1 or not isinstance(learner, Tree):
        yield from libsvm_search(learner, training, held_out, candidates)
        return
    grown = cache(partial(learner.grow, training))
    for position, params in enumerate(candidates):
        yield position, tried(prune(grown(params["min_leaf"]), params), held_out)
