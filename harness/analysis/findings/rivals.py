"""Whether a baseline, or another kernel, is a better choice than the SVM that was run."""

import shlex

from harness.analysis.comparison import Comparison
from harness.phrases import assignments

# The baselines whose models can be read, the simplest first. A forest is no simpler than an SVM.
_LINEAR = ("logistic", "ridge", "pls")
_SIMPLE = ("majority", *_LINEAR, "tree")


def preferred_baseline(group: Comparison) -> str | None:
    """The best of those that beat the SVM, or else the simplest of those that score as well."""
    if not group.svm:
        return None
    losses = {name: group.metric.loss(each.score.mean) for name, each in group.baselines.items()}
    outcomes = {name: gap.outcome() for name, gap in group.gaps.items()}
    if winners := [name for name in losses if outcomes[name] == "worse"]:
        return min(winners, key=losses.__getitem__)
    # An undecided test alone does not make a baseline as good: it may be far behind on few rows.
    good_enough = group.metric.loss(group.svm.score.mean) + group.metric.equivalence
    is_linear = all(each.cell.settings.get("kernel") == "linear" for each in group.svm.winners)
    for name in _SIMPLE:
        is_simpler = name in losses and not (is_linear and name in _LINEAR)
        if is_simpler and outcomes[name] != "better" and losses[name] < good_enough:
            return name
    return None


def baseline_keys(group: Comparison, name: str) -> str:
    """As typed in a command: those of its Cell that most outer folds selected."""
    cells = [winner.cell for winner in group.baselines[name].winners]
    ids = [cell.id for cell in cells]
    usual = max(cells, key=lambda cell: ids.count(cell.id))
    kernel = {"kernel": usual.settings["kernel"]} if "kernel" in usual.settings else {}
    return shlex.join(assignments({"learner": name} | kernel | usual.overrides))


def could_gain_from_auto(group: Comparison) -> bool:
    """Whether RBF fails to beat some baseline, and kernel=auto has the means to do better."""
    if not group.svm or all(gap.outcome() == "better" for gap in group.gaps.values()):
        return False
    tried = {result.cell.settings.get("kernel") for result in group.results}
    has_rbf = any(
        each.cell.settings.get("kernel") == "rbf" and each.cell.learner in ("c_svm", "nu_svm")
        for each in group.svm.members
    )
    has_room = group.metric.loss(group.svm.score.mean) > group.metric.equivalence
    return has_rbf and has_room and not tried & {"auto", "learnt"}
