"""What is read of a real Dask worker."""

import pytest

from harness.running.pools.dask_worker import is_cancelled
from tests.running.checks import until
from tests.running.services import HOST, dask_scheduler, dask_worker, free_port
from tests.support import ROOT


@pytest.mark.slow
def test_a_running_task_can_tell_that_it_is_cancelled(tmp_path):
    from distributed import Client, get_worker

    def watch():
        worker = get_worker()
        key = worker.get_current_task()
        (tmp_path / f"started-{is_cancelled(worker, key)}").touch()
        until(lambda: is_cancelled(worker, key))
        (tmp_path / "noticed").touch()

    address = f"tcp://{HOST}:{(port := free_port())}"
    with (
        dask_scheduler(tmp_path / "scheduler", port),
        dask_worker(address, tmp_path / "worker", [ROOT]) as process,
        Client(address) as client,
    ):
        future = client.submit(watch)
        until((tmp_path / "started-False").exists, process)
        assert not (tmp_path / "noticed").exists()
        future.cancel()
        until((tmp_path / "noticed").exists, process)
