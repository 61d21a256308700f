"""The Searches by name. Each gives the Search for a Learner and what scoring needs of it."""

from collections.abc import Callable
from functools import partial

from harness.learners.learner import Learner
from harness.learners.svm.soft_margin import SoftMargin
from harness.learners.tree import Tree
from harness.scoring.prediction import Need
from harness.tuning.path.pruning import pruning_search
from harness.tuning.trials import Search, plain_search


def _path(learner: Learner, need: Need) -> Search:
    if isinstance(learner, Tree):
        return pruning_search
    from harness.solvers import paths
    from harness.tuning.path.svm import path_search

    paths.load()
    return partial(path_search, need=need)


SEARCHES: dict[str, Callable[[Learner, Need], Search]] = {
    "path": _path,
    "libsvm": lambda *_: plain_search,
}


def search_for(learner: Learner, wanted: str) -> str:
    """The Search that will run: a Learner without a path gets plain fits."""
    has_path = isinstance(learner, SoftMargin | Tree) and learner.settings.get("solver") != "primal"
    return wanted if has_path else "libsvm"
