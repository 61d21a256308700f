from dataclasses import replace

import numpy as np
import pytest

from harness.learners.tree import prune
from tests.support import dataset, fitted


def all_prunings(nodes, node=0):
    """(errors, leaves) of every subtree, by brute force."""
    counts = nodes.value[node, 0] * nodes.n_node_samples[node]
    found = {(round(counts.sum() - counts.max()), 1)}
    if nodes.children_left[node] >= 0:
        left = all_prunings(nodes, nodes.children_left[node])
        right = all_prunings(nodes, nodes.children_right[node])
        found |= {(a + b, m + n) for a, m in left for b, n in right}
    return found


@pytest.mark.parametrize("name", ["glass", "sonar"])
def test_pruning_keeps_the_smallest_subtree_of_least_cost(name):
    model, training = fitted(f"dataset={name} learner=tree min_leaf=3")
    options = all_prunings(model.grown.tree_)
    at_root = len(training.y) - np.bincount(training.y).max()
    for cp in (0.3, 0.05, 0.02, 0.01, 0.005, 0):
        pruned = prune(model.grown, {"cp": cp})
        found = ((pruned.decide(training.X)[0] != training.y).sum(), pruned.size()["n_leaves"])
        assert found == min(options, key=lambda o: (round(o[0] + cp * at_root * o[1], 9), o[1]))


def test_a_stump_has_depth_one():
    assert fitted("dataset=wdbc learner=tree cp=0.3")[0].size() == {"n_leaves": 2, "depth": 1}


@pytest.mark.parametrize("learner", ["tree", "forest learner.grid.n_estimators=10"])
@pytest.mark.parametrize(("factor", "shift"), [(2.0**-30, 0), (1, 1.7e9)])
def test_tiny_units_and_timestamps_change_no_split(learner, factor, shift):
    plain = dataset("iris")
    plain = replace(plain, X=(plain.X * 10).round())
    moved = replace(plain, X=plain.X * factor + shift)
    (a, rows_a), (b, rows_b) = (fitted(f"learner={learner} cp=0", each) for each in (plain, moved))
    assert (a.decide(rows_a.X)[0] == b.decide(rows_b.X)[0]).all()
