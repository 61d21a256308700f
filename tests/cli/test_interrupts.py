"""Commands that are stopped, or that run at the same time."""

import os
import random
import re
import signal
import time
from pathlib import Path

import msgspec
import psutil
import pytest

from tests.running.checks import (
    QUICK,
    assert_one_run_each,
    assert_undisturbed,
    saved,
    survivors,
    until,
)
from tests.support import as_stored

pytestmark = pytest.mark.slow

SWEEP = f"dataset=iris,wine kernel=rbf,linear {QUICK} -m"
# A stage, what shows that it has begun, about how many seconds it lasts, and the signal.
STOPS = [
    ("start-up", None, 2.0, signal.SIGTERM),
    ("store creation", "tmp/*/mlflow.db", 1.0, signal.SIGKILL),
    ("computing", "unfinished/*/*/*.json", 0.3, signal.SIGINT),
    ("publishing", "artifacts/default/*/artifacts", 0.2, signal.SIGKILL),
    ("reporting", "locks/reports", 0.5, signal.SIGINT),
]


def stop(process, number):
    """Ctrl-C reaches the whole group, and `kill` one process."""
    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
    err = process.communicate(timeout=60)[1]
    until(lambda: not survivors(process), seconds=30)
    if number != signal.SIGKILL:
        assert process.returncode == 130
        assert "Traceback" not in err


@pytest.mark.parametrize(("stage", "pattern", "seconds", "number"), STOPS)
def test_the_same_command_finishes_what_a_signal_stopped(
    stage, pattern, seconds, number, started, harness, workspace, tmp_path
):
    cold = {"HARNESS_CACHE": str(tmp_path / "cache")} if stage == "store creation" else {}
    process = started(SWEEP, env=cold)
    if pattern:
        until(lambda: list(workspace.glob(pattern)), process)
    else:  # past the interpreter's own start
        until(lambda: psutil.Process(process.pid).num_threads() > 1, process)
    time.sleep(random.Random(stage).uniform(0, seconds))
    stop(process, number)

    results = saved(workspace)
    paths = workspace.glob("unfinished/*/*/*.json")
    folds = [msgspec.json.decode(path.read_bytes()) for path in paths]
    finished = harness(SWEEP)
    assert finished.code == 0
    assert "Note" not in finished.err
    # They hold their timings, so equal ones were not computed again.
    assert as_stored(results).items() <= as_stored(saved(workspace)).items()
    for fold in folds:
        assert fold["fold"] in as_stored(saved(workspace)[fold["cell_id"]].folds)
    assert_undisturbed(workspace, SWEEP.removesuffix("-m"))
    assert_one_run_each(workspace)


@pytest.mark.parametrize(
    "way", ["", "compute=dask", "hydra/launcher=joblib", "hydra/launcher=submitit_local"]
)
def test_ctrl_c_does_not_wait_for_a_fit(way, started, own_folder, hold):
    process = started(f"learner=waits baselines=[] {QUICK} {way} --config-dir", own_folder)
    until(hold.pids, process)
    stop(process, signal.SIGINT)


MOONS = "dataset=moons baselines=[] cv.inner=3"
LONG_WORK = {
    "inner folds": ("dataset.n_rows=3000 C=[1,4] cv.test_share=0.2", "steps-*/inner-*.json"),
    "regions": (
        "dataset.n_rows=30000 tune_rows=100 region_rows=300 cv.test_share=0.2",
        "steps-*/regions-*.json",
    ),
    "permutations": ("C=[1,4] permutations=12", "shuffles/*.json"),
    "inspections": ("importance=true learning_curve=true probabilities=true", "*.json"),
}


@pytest.mark.parametrize("work", LONG_WORK)
def test_each_kind_of_work_is_killed_and_resumed(work, started, harness, workspace):
    keys, pattern = LONG_WORK[work]
    line = f"{MOONS} {keys}"
    process = started(line, "compute.workers=1")
    until(lambda: list(workspace.glob(f"unfinished/*/*/{pattern}")), process)
    stop(process, signal.SIGINT if work == "regions" else signal.SIGKILL)
    assert not saved(workspace)
    assert harness(line).code == 0
    assert_undisturbed(workspace, line)
    assert_one_run_each(workspace)


@pytest.mark.parametrize("seconds", [0.0, 0.2, 0.6])
def test_ctrl_c_in_the_first_second_gives_no_traceback(seconds, started):
    process = started(SWEEP)

    def has_our_handlers():  # before them, the interpreter itself is starting
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(re.search(r"SigCgt:\s*(\w+)", status)[1], 16) >> (signal.SIGTERM - 1) & 1

    until(has_our_handlers, process)
    time.sleep(seconds)
    stop(process, signal.SIGINT)


def test_three_commands_at_once_on_a_new_workspace(started, workspace, tmp_path):
    pairs = ("iris,wine", "wine,glass", "iris,wine,glass")
    cold = {"HARNESS_CACHE": str(tmp_path / "cache")}
    processes = [started(f"dataset={pair} {QUICK} -m", env=cold) for pair in pairs]
    for process in processes:
        err = process.communicate(timeout=600)[1]
        assert process.returncode == 0, err
        assert "Note" not in err
    assert_undisturbed(workspace, f"dataset=iris,wine,glass {QUICK}")
    assert_one_run_each(workspace)
    report = (workspace / "reports/default/report.html").read_text()
    assert all(name in report for name in ("iris", "wine", "glass"))
