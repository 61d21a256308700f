"""CART as R's rpart grows and prunes it, on scikit-learn's tree."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from harness.arrays import Features, Floats, Ints, Params
from harness.grids import as_settings
from harness.learners.learner import Learner
from harness.learners.training import ClassWeight, Training
from harness.scoring.decision import Decision

MAX_DEPTH = 30


@dataclass(eq=False)
class PrunedTree:
    grown: Any  # a fitted DecisionTreeClassifier or DecisionTreeRegressor
    leaf_of: Ints  # each node's highest ancestor that pruning made a leaf, else the node itself
    params: Params
    converged: bool = True

    def decide(self, X: Features) -> Decision:
        return self.decide_by(leaves_of(self.grown, X))

    def decide_by(self, leaves: Ints) -> Decision:
        """From the rows' leaves in the grown tree."""
        shares = self.grown.tree_.value[self.leaf_of[leaves], 0]
        if isinstance(self.grown, DecisionTreeRegressor):
            return Decision.of_numbers(shares[:, 0])
        return Decision(shares.argmax(axis=1), shares, scores_are_probabilities=True)

    def used_features(self) -> list[int]:
        left = self.grown.tree_.children_left
        splits = (left >= 0) & (self.leaf_of[left] == left)
        return [int(each) for each in np.unique(self.grown.tree_.feature[splits])]

    def leaves(self) -> list[int]:
        return list(set(self.leaf_of[self.grown.tree_.children_left < 0].tolist()))

    def size(self) -> dict[str, float]:
        leaves, depths = self.leaves(), self.grown.tree_.compute_node_depths()
        return {"n_leaves": len(leaves), "depth": int(depths[leaves].max()) - 1}

    def rules(
        self,
        features: list[str],
        units: dict[str, tuple[float, float]],
        answer: Callable[[Floats, int], str],
        node: int = 0,
    ) -> list[str]:
        """The pruned tree as indented lines. See `Encoder.units`.

        `answer` gives a leaf's line, from its class shares or its mean, and its rows.
        """
        nodes = self.grown.tree_
        left, right = nodes.children_left[node], nodes.children_right[node]
        if left < 0 or self.leaf_of[left] != left:
            return [answer(nodes.value[node, 0], nodes.n_node_samples[node])]
        lines, name = [], features[nodes.feature[node]]
        factor, shift = units.get(name, (1.0, 0.0))
        threshold = f"{nodes.threshold[node] * factor + shift:.{12 if shift else 5}g}"
        for sign, child in (("≤", left), (">", right)):
            lines.append(f"{name} {sign} {threshold}")
            lines += [f"    {line}" for line in self.rules(features, units, answer, child)]
        return lines


def leaves_of(grown: Any, X: Features) -> Ints:
    if sparse.issparse(X):
        return np.asarray(grown.apply(X))
    return np.asarray(grown.apply(_single_precision(X, "C"), check_input=False))


def _single_precision(X: Floats, order: Literal["C", "F"]) -> Any:
    """As the trees take rows whose checks they skip. Those cost more than a small tree does."""
    largest = float(np.finfo(np.float32).max)
    return np.clip(X, -largest, largest).astype(np.float32, order=order)


def prune(grown: Any, params: Params) -> PrunedTree:
    """The smallest subtree that minimises errors + cp · (errors at the root) · leaves.

    scikit-learn's `ccp_alpha` prunes on impurity, which is a different rule.
    """
    nodes = grown.tree_
    left, right = nodes.children_left.tolist(), nodes.children_right.tolist()
    is_number = isinstance(grown, DecisionTreeRegressor)  # its errors are the sum of squares
    shares = nodes.impurity if is_number else 1 - nodes.value[:, 0].max(axis=1)
    errors = nodes.weighted_n_node_samples * shares
    cost = (errors + params["cp"] * errors[0]).tolist()
    rounding = 1e-10 * nodes.weighted_n_node_samples[0]
    splits = [False] * nodes.node_count
    for node in reversed(range(nodes.node_count)):  # children come after their parent
        if (
            left[node] >= 0
            and (below := cost[left[node]] + cost[right[node]]) < cost[node] - rounding
        ):
            cost[node], splits[node] = below, True
    leaf_of = list(range(nodes.node_count))
    for node in range(nodes.node_count):
        if left[node] >= 0 and (leaf_of[node] != node or not splits[node]):
            leaf_of[left[node]] = leaf_of[right[node]] = leaf_of[node]
    return PrunedTree(grown, np.array(leaf_of), params)


@dataclass(frozen=True)
class Tree(Learner):
    class_weight: ClassWeight
    is_regression: bool

    family = "tree"
    parameters = ("cp", "min_leaf")

    def needs_scaling(self) -> bool:
        return False

    def for_more_rows(self, params: Params, growth: float) -> Params:
        """A leaf must save as many errors as before. At the old cp, more rows would add no leaf."""
        is_tuned = len(self.grid["cp"]) > 1
        return {"cp": float(f"{params['cp'] / growth:.3g}")} if is_tuned else {}

    def model_settings(self) -> dict[str, Any]:
        weights = {} if self.is_regression else {"class_weight": self.class_weight}
        return as_settings(self.grid) | weights

    def fit(self, training: Training, params: Params) -> PrunedTree:
        return prune(self.grow(training, params["min_leaf"]), params)

    def grow(self, training: Training, min_leaf: int) -> Any:
        weights = training.class_weight(self.class_weight)
        kind = partial(DecisionTreeClassifier, class_weight=weights)
        tree = (DecisionTreeRegressor if self.is_regression else kind)(
            max_depth=MAX_DEPTH,
            min_samples_leaf=min_leaf,
            min_samples_split=3 * min_leaf - 1,
            random_state=training.seed,
        )
        if sparse.issparse(training.X):
            return tree.fit(training.X, training.y, training.row_weights)
        columns = _single_precision(training.X, "F")  # a split reads one column at a time
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return tree.fit(columns, training.y, training.row_weights, check_input=False)
