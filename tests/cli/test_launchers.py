"""Hydra's other launchers."""

import os
import signal
import time

import psutil
import pytest

from harness.cli.composition.sweep import compose_sweep
from harness.cli.launching.launch import chosen_launcher
from harness.planning.config import Compute
from harness.results.workspace import Workspace
from harness.running.observer import Observer
from tests.running.checks import QUICK, assert_one_run_each, assert_undisturbed, saved, until
from tests.support import cell

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "keys", ["joblib hydra.launcher.n_jobs=8", "submitit_local hydra.launcher.timeout_min=9"]
)
def test_a_launcher_gives_the_same_results_on_the_cores_given(
    keys, started, workspace, own_folder, hold, tmp_path
):
    line, here = f"dataset=iris,wine,glass learner=waits baselines=[] {QUICK}", tmp_path / "here"
    here.mkdir()
    arguments = f"{line} compute.workers=2 hydra/launcher={keys} -m --config-dir"
    process = started(arguments, own_folder, cwd=here)
    until(lambda: len(hold.pids()) >= 2, process)
    time.sleep(2)  # a third fit would have begun about when these did
    assert len(hold.pids()) == 2
    hold.release()
    out, err = process.communicate(timeout=600)
    assert process.returncode == 0, err
    assert "Report: " in out
    assert "hydra" not in err
    assert_undisturbed(workspace, line, [own_folder])
    assert_one_run_each(workspace)
    assert not list(here.iterdir())


def test_a_killed_job_fails_its_cell_and_the_report_is_written(
    started, workspace, own_folder, hold
):
    line = f"learner=waits {QUICK} compute.workers=2 hydra/launcher=submitit_local"
    process = started(f"{line} --config-dir", own_folder)
    until(lambda: hold.pids() and saved(workspace), process)
    job = psutil.Process(hold.pids()[0]).parent().parent()
    os.kill(job.pid, signal.SIGKILL)
    out, err = process.communicate(timeout=600)
    assert process.returncode == 1
    assert "Its job ended without a Result" in err
    assert "Report: " in out
    assert_undisturbed(workspace, f"learner=tree {QUICK}")


@pytest.mark.parametrize("name", ["joblib", "submitit_local"])
def test_progress_moves_while_a_job_is_within_one_fit(name, own_folder, hold, tmp_path):
    while_held, shares = [], []

    class Watcher(Observer):
        def progress(self, done, total):
            shares.append(done / total)
            if hold.pids() and len(while_held) < 16:  # it looks twice a second
                while_held.append(done / total)
            elif while_held:
                hold.release()

    one = cell("learner=waits cv.outer=2 cv.inner=2", config_dirs=[own_folder])
    launcher = chosen_launcher(compose_sweep([f"hydra/launcher={name}"], False, []).launcher())
    compute = Compute(name="local", workers=1, memory=None)
    (result,) = launcher([one], compute, Workspace(tmp_path, pytest.fail), Watcher())
    assert result.status == "ok"
    assert len(set(while_held)) >= 3
    assert while_held == sorted(while_held)
    assert while_held[-1] < 0.5
    assert shares[-1] == 1
    assert not list(tmp_path.rglob("*.progress"))
