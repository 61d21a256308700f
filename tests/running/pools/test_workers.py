"""Workers that die or overstay, on the local pool."""

import os
import signal
from contextlib import closing

import psutil
import pytest

from harness.data.dataset import Dataset
from harness.running.execution import execute
from harness.running.observer import Observer
from harness.running.pools.pool import ProcessPool
from harness.running.pools.processes import WorkerDied
from tests.running.checks import (
    QUICK,
    assert_one_run_each,
    assert_undisturbed,
    numbers,
    saved,
    until,
)
from tests.support import cells, command, compute, dataset


def test_a_task_that_crashes_its_worker_fails_its_cell_alone(own_folder):
    todo = cells(f"learner=crashes,c_svm {QUICK}", [own_folder])
    with closing(ProcessPool(2)) as pool:
        results = list(execute(todo, pool, Observer()))
    (failed,) = (result for result in results if result.status == "failed")
    assert failed.cell.learner == "crashes"
    assert "worker died" in failed.reason
    assert numbers(results) == numbers(compute(cells(QUICK)))


def test_the_task_of_a_killed_worker_is_tried_again(own_folder, hold):
    class Killer(Observer):
        killed = False

        def progress(self, done, total):
            if not self.killed and (pids := hold.pids()):
                os.kill(pids[0], signal.SIGKILL)
                self.killed = True
                hold.release()

    todo = cells(f"learner=waits {QUICK}", [own_folder])
    with closing(ProcessPool(2)) as pool:
        results = list(execute(todo, pool, Killer()))
    assert numbers(results) == numbers(compute(todo))


def test_the_pool_outlives_an_idle_worker():
    with closing(ProcessPool(1)) as pool:
        first = pool.submit(os.getpid).result()
        os.kill(first, signal.SIGKILL)
        assert isinstance(pool.submit(os.getpid).exception(), WorkerDied)
        assert pool.submit(os.getpid).result() != first


@pytest.mark.slow
def test_a_cell_past_the_time_limit_fails_and_the_queue_is_not_charged(
    harness, workspace, own_folder, hold
):
    # The larger dataset goes first, so on one worker the other Cell queues for the whole limit.
    line = f"dataset=wdbc learner=waits baselines=[] {QUICK}"
    (own_folder / "experiment").mkdir(exist_ok=True)
    other = "dataset=iris learner=majority baselines=[] cv.outer=3 cv.inner=2 search=libsvm"
    (own_folder / "experiment/two.yaml").write_text(f"sweeps: ['{line}', '{other}']")
    both = "experiment=two study=default compute.workers=1"
    finished = harness(f"{both} compute.timeout=2 --config-dir", own_folder)
    assert finished.code == 1
    assert "time limit of 2 s" in finished.err
    assert "Report: " in finished.out
    assert_undisturbed(workspace, other)
    assert_one_run_each(workspace)
    until(lambda: not any(map(psutil.pid_exists, hold.pids())))

    hold.release()
    assert harness(f"{both} --config-dir", own_folder).code == 0
    assert [result.status for result in saved(workspace).values()] == ["ok", "ok"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compute.timeout=0", "compute.timeout=0 is not allowed"),
        ("compute.timeout=soon", "compute.timeout=soon is not allowed"),
        ("compute.address=tcp://127.0.0.1:1", "applies only to compute=dask"),
        ("hydra/launcher=jolib", "joblib"),
        ("hydra/launcher=joblib hydra.launcher.jobs=2", "hydra.launcher.jobs"),
        ("hydra.launcher.n_jobs=2", "needs a launcher"),
        ("hydra/launcher=joblib compute=dask", "Choose one"),
        ("tracking.uri=localhost:5000", "must look like http://"),
    ],
)
def test_bad_ways_to_run_are_refused_before_anything_is_saved(line, message, harness, workspace):
    finished = harness(line)
    assert finished.code == 2
    assert message in finished.err
    assert not workspace.exists()


def test_a_worker_is_sent_a_dataset_once(monkeypatch):
    data, pickled = dataset("iris"), []
    monkeypatch.setattr(Dataset, "__getstate__", lambda self: pickled.append(1) or vars(self))
    with closing(ProcessPool(1)) as pool:
        assert [pool.submit(len, data).result() for _ in range(3)] == [150] * 3
    assert len(pickled) == 1


def test_a_temporary_folder_too_deep_for_a_socket(workspace, tmp_path):
    (deep := tmp_path / ("ü" * 60)).mkdir()
    finished = command(f"learner=majority baselines=[] {QUICK}", env={"TMPDIR": str(deep)})
    assert finished.code == 0, finished.err
    assert [result.status for result in saved(workspace).values()] == ["ok"]
