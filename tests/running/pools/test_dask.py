"""A real scheduler and two workers, each in a folder of its own."""

import shutil
import sys
from contextlib import ExitStack, closing, contextmanager
from types import SimpleNamespace

import psutil
import pytest

from harness.planning.config import Compute
from harness.running.execution import execute
from harness.running.observer import Observer
from harness.running.pools.opening import open_pool
from tests.running.checks import QUICK, assert_one_run_each, assert_undisturbed, saved, until
from tests.running.services import HOST, dask_scheduler, dask_worker, free_port, kill
from tests.support import ROOT, cells

pytestmark = pytest.mark.slow


@contextmanager
def new_cluster(folder, own_folder, *memories):
    address = f"tcp://{HOST}:{(port := free_port())}"
    with ExitStack() as stack:

        def join(name, code=ROOT, **options):
            worker = dask_worker(address, folder / name, [code, own_folder], **options)
            return stack.enter_context(worker)

        yield SimpleNamespace(
            address=address,
            keys=f"compute=dask compute.address={address}",
            scheduler=stack.enter_context(dask_scheduler(folder / "scheduler", port)),
            workers=[join(memory, memory=memory) for memory in memories],
            join=join,
        )


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, own_folder):
    with new_cluster(tmp_path_factory.mktemp("cluster"), own_folder, "4GB", "2GB") as shared:
        yield shared


@pytest.fixture
def doomed(tmp_path, own_folder):
    """A cluster for one test to damage."""
    with new_cluster(tmp_path, own_folder, "4GB") as own:
        yield own


def test_a_local_cluster_gives_the_local_results(harness, workspace, own_folder, monkeypatch):
    probed = set()  # Dask finds its own address by aiming a socket at another
    monkeypatch.setattr("distributed.utils._get_ip", lambda to, *_, **__: probed.add(to) or HOST)
    line = f"dataset=iris,sonar learner=c_svm,waits {QUICK}"
    assert harness(f"{line} compute=dask -m --config-dir", own_folder).code == 0
    assert_undisturbed(workspace, line, [own_folder])
    assert probed <= {HOST}


def test_datasets_are_sent_once_and_both_workers_compute(cluster):
    from distributed import Client

    with Client(cluster.address) as client:
        client.run(lambda dask_worker: dask_worker.state.log.clear())
    todo = cells(f"dataset=iris,wine kernel=rbf,linear {QUICK}")
    with closing(open_pool(Compute("dask", None, None, address=cluster.address))) as pool:
        assert (pool.workers, pool.memory) == (2, 1e9)  # half of the smaller worker's
        assert {result.status for result in execute(todo, pool, Observer())} == {"ok"}
    with Client(cluster.address) as client:
        logs = client.run(lambda dask_worker: [entry[:2] for entry in dask_worker.state.log])
    computed = [{key for key, what in log if what == "compute-task"} for log in logs.values()]
    assert sum(key.startswith("dataset") for key in set.union(*computed)) == 2
    assert all(any(key.startswith("try_candidates") for key in keys) for keys in computed)


def test_a_crash_or_the_time_limit_fails_one_cell_and_no_worker(
    cluster, harness, workspace, own_folder, hold
):
    line = f"learner=c_svm,crashes,waits {QUICK} {cluster.keys} compute.timeout=10 -m"
    assert harness(line, "--config-dir", own_folder).code == 1
    reasons = {result.cell.learner: result.reason for result in saved(workspace).values()}
    assert "worker died" in reasons["crashes"]
    assert "time limit" in reasons["waits"]
    assert_undisturbed(workspace, QUICK)
    assert_one_run_each(workspace)
    until(lambda: not any(map(psutil.pid_exists, hold.pids())))
    assert [worker.poll() for worker in cluster.workers] == [None, None]


def test_a_killed_worker_loses_no_task_or_dataset(doomed, started, workspace, own_folder, hold):
    line = f"learner=waits {QUICK}"
    process = started(f"{line} {doomed.keys} --config-dir", own_folder)
    until(hold.pids, process)
    kill(*doomed.workers)
    hold.release()
    doomed.join("three")
    err = process.communicate(timeout=300)[1]
    assert process.returncode == 0, err
    assert_undisturbed(workspace, line, [own_folder])


def test_a_lost_scheduler_ends_the_command_and_fails_no_cell(
    doomed, started, workspace, own_folder, hold
):
    process = started(f"learner=waits {QUICK} {doomed.keys} --config-dir", own_folder)
    until(hold.pids, process)
    kill(doomed.scheduler)
    err = process.communicate(timeout=300)[1]
    assert process.returncode == 2
    assert f"Cannot use the Dask cluster at {doomed.address}" in err
    assert "Traceback" not in err
    assert all(result.status == "ok" for result in saved(workspace).values())


def test_an_adaptive_cluster_without_workers_is_asked_for_one(started, workspace, tmp_path):
    from distributed import LocalCluster

    inward = {"host": HOST, "dashboard_address": f"{HOST}:0", "local_directory": tmp_path}
    with LocalCluster(n_workers=0, threads_per_worker=1, **inward) as adaptive:
        adaptive.adapt(minimum=0, maximum=1, interval="100ms", wait_count=1)
        process = started(f"{QUICK} compute=dask compute.address={adaptive.scheduler_address}")
        err = process.communicate(timeout=200)[1]
        assert process.returncode == 0, err
        until(lambda: not adaptive.workers)  # nothing of the command holds a worker
    assert_undisturbed(workspace, QUICK)


CONSTANT = """
from sklearn.dummy import DummyClassifier

class Constant(DummyClassifier):
    def predict(self, X):
        return super().predict(X) * 0 + {}
"""


def test_a_users_module_is_never_run_in_another_version(
    cluster, harness, workspace, own_folder, tmp_path, monkeypatch
):
    mine = tmp_path / "mine"
    (mine / "learner").mkdir(parents=True)
    waits = (own_folder / "learner/waits.yaml").read_text()
    text = waits.replace("faulty.Waits", "constant.Constant").replace("waits", "constant")
    (mine / "learner/constant.yaml").write_text(text)
    monkeypatch.setattr(sys, "path", [*sys.path])

    def sweep(here, there):
        for folder, label in ((mine, here), (own_folder, there)):  # the workers see `own_folder`
            (folder / "constant.py").write_text(CONSTANT.format(label) + "#" * label)
        sys.path.insert(0, str(mine))
        return harness(f"learner=constant baselines=[] {QUICK} {cluster.keys} --config-dir", mine)

    for label in (0, 1):
        assert sweep(label, label).code == 0
        (result,) = saved(workspace).values()
        assert {each for fold in result.folds for each in fold.predictions} == {label}
    refused = sweep(2, 1)
    assert (refused.code, "another version of your own" in refused.err) == (2, True)


def test_a_worker_with_other_code_is_refused(doomed, harness, workspace, tmp_path):
    shutil.copytree(ROOT / "harness", tmp_path / "old/harness")
    with (tmp_path / "old/harness/learners/svm.py").open("a") as source:
        source.write("# another version\n")
    doomed.join("three", tmp_path / "old")
    finished = harness(f"{QUICK} {doomed.keys}")
    assert finished.code == 2
    assert "is refused: it runs svm-harness" in finished.err
    assert not saved(workspace)
