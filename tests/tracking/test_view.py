"""What MLflow shows of a sweep."""

import math

import pytest

from harness.results.record import ReadingOptions
from harness.tracking.view import as_runs
from tests.analysis.made import mean_error
from tests.support import cells, compute


def test_all_learners_share_their_keys(sweep):
    runs = [run for run in as_runs(sweep, ReadingOptions()) if run.params["dataset"] == "iris"]
    assert {run.params["learner"] for run in runs} == {"c_svm", "nu_svm", "tree"}
    assert len({tuple(run.params) for run in runs}) == 1
    (tree,) = (run for run in runs if run.params["learner"] == "tree")
    for run in (run for run in runs if run.result.status == "ok"):
        gap = mean_error(run.result.folds) - mean_error(tree.result.folds)
        assert run.metrics["minus_tree"] == pytest.approx(gap)
        assert {"model_size", "total_seconds", "minus_tree_p"} < set(run.metrics)


def test_chosen_values_are_numbers(sweep):
    (run,) = (
        r for r in as_runs(sweep, ReadingOptions()) if r.name.startswith("iris: c_svm rbf ovo")
    )
    for key in ("C", "gamma"):
        median = sorted(fold.params[key] for fold in run.result.folds)[1]
        assert run.metrics[f"chosen_{key}"] == median
        assert run.metrics[f"chosen_log2_{key}"] == math.log2(median)


def test_names_tell_cells_apart_one_by_one():
    line = "dataset=moons learner=majority baselines=[] dataset.noise=0.1,0.25 seed=0,1"
    results = compute(cells(f"{line} dataset.max_rows=null,50 metric=error,auc"))
    names = {as_runs([result], ReadingOptions())[0].name for result in results}
    assert len(names) == 16
    assert {"moons: majority", "moons: majority seed=1 dataset.noise=0.1"} < names
