"""What MLflow shows of a sweep."""

import json
import math
import os
import signal
import socket
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlencode

import pytest

from harness.results.record import Judging
from harness.tracking.view import as_runs
from tests.analysis.made import mean_error
from tests.support import cells, compute, mlflow_runs, start

SMALL = "C=[1,8] kernel.gamma=0.25 cp=0.01 min_leaf=7 cv.inner=2 search=libsvm"


def test_all_learners_share_their_keys(sweep):
    runs = [run for run in as_runs(sweep, Judging()) if run.params["dataset"] == "iris"]
    assert {run.params["learner"] for run in runs} == {"c_svm", "nu_svm", "tree"}
    assert len({tuple(run.params) for run in runs}) == 1
    (tree,) = (run for run in runs if run.params["learner"] == "tree")
    for run in (run for run in runs if run.result.status == "ok"):
        gap = mean_error(run.result.folds) - mean_error(tree.result.folds)
        assert run.metrics["minus_tree"] == pytest.approx(gap)
        assert {"model_size", "total_seconds", "minus_tree_p"} < set(run.metrics)


def test_chosen_values_are_numbers(sweep):
    (run,) = (r for r in as_runs(sweep, Judging()) if r.name.startswith("iris: c_svm rbf ovo"))
    for key in ("C", "gamma"):
        median = sorted(fold.params[key] for fold in run.result.folds)[1]
        assert run.metrics[f"chosen_{key}"] == median
        assert run.metrics[f"chosen_log2_{key}"] == math.log2(median)


def test_names_tell_cells_apart_one_by_one():
    line = "dataset=moons learner=majority baselines=[] dataset.noise=0.1,0.25 seed=0,1"
    results = compute(cells(f"{line} dataset.max_rows=null,50 metric=error,auc"))
    names = {as_runs([result], Judging())[0].name for result in results}
    assert len(names) == 16
    assert {"moons: majority", "moons: majority seed=1 dataset.noise=0.1"} < names


@contextmanager
def mlflow_ui():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = start("ui --port", port)
    try:
        for _ in range(240):
            assert server.poll() is None, server.stderr.read()
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.5)
        yield f"http://127.0.0.1:{port}"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.communicate()


@pytest.mark.slow
def test_the_compare_view_shows_the_runs(page, harness, workspace):
    assert harness(f"dataset=wine kernel=linear,rbf {SMALL} -m").code == 0
    runs = [run for run in mlflow_runs(workspace)[1] if "learner" in run.data.params]
    query = {
        "runs": json.dumps([run.info.run_id for run in runs]),
        "experiments": json.dumps([runs[0].info.experiment_id]),
    }
    with mlflow_ui() as address:
        # MLflow's assistant would look for language models.
        page.route(
            lambda url: not url.startswith(address) or "/assistant" in url, lambda r: r.abort()
        )
        page.goto(f"{address}/#/compare-runs?{urlencode(query)}", timeout=120_000)
        page.get_by_text("Comparing 3 Runs").wait_for(timeout=120_000)
        page.locator(".parcoords").wait_for()
        shown = page.locator("body").inner_text()
        page.get_by_role("tabpanel").get_by_role("combobox").nth(1).focus()
        option = page.locator('[title="minus_tree"]:visible')
        for _ in range(80):  # the list holds only the options in view
            if not option.count():
                page.keyboard.press("ArrowDown")
        option.last.click()
        page.locator(".parcoords", has_text="minus_tree").wait_for()
    assert all(run.info.run_name in shown for run in runs)
