"""A candidate that another library refuses, and a fault in our own code."""

from harness.learners.tree import Tree
from tests.support import result


def test_a_programming_error_fails_the_cell_even_if_it_is_a_value_error(monkeypatch):
    def fit(self, training, params, sound=Tree.fit):
        return sound(self, training, params) if params["cp"] else int("a slip")

    monkeypatch.setattr(Tree, "fit", fit)
    found = result("learner=tree cp=[0.1,0] search=libsvm")
    assert (found.status, found.reason[:10]) == ("failed", "ValueError")


def test_an_unexpected_refusal_is_a_warning_with_a_traceback(harness, workspace):
    finished = harness("learner=logistic learner.grid.C=[1,-1] baselines=[] cv.outer=2 cv.inner=2")
    assert finished.code == 0
    assert "Warning: iris: logistic" in finished.err
    (log,) = workspace.glob("logs/*.log")
    assert log.name in finished.err
    assert "Traceback" in log.read_text()


def test_long_substrings_are_counted():
    found = result("dataset=promoters kernel=spectrum kernel.k=6 C=1 cv.outer=2 cv.inner=2")
    assert [fold.inner.statuses for fold in found.folds] == [["ok"]] * 2
