"""What the tests of faults wait for, and compare."""

import os
import time
from contextlib import suppress

import psutil

from tests.support import as_stored, cells, compute, decoded, mlflow_runs, untimed

QUICK = "search=libsvm C=[1,10] kernel.gamma=0.1 cp=0.01 cv.outer=3 cv.inner=2"


def until(condition, process=None, seconds=240):
    """Waits for the condition. `process` must not end before it holds."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert not process or process.poll() is None or condition(), process.communicate()
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def saved(workspace):
    paths = (workspace / "results").glob("*.json")
    return {path.stem: decoded(path.read_bytes()) for path in paths}


def numbers(results):
    """All of the `ok` Results that must be the same in every run."""
    return {r.cell.id: as_stored(list(map(untimed, r.folds))) for r in results if r.status == "ok"}


def assert_undisturbed(workspace, line, config_dirs=()):
    """The workspace's good Results are those of the line, run in one thread with no fault."""
    expected = numbers(compute(cells(line, config_dirs)))
    assert expected
    assert numbers(saved(workspace).values()) == expected


def assert_one_run_each(workspace, client=None):
    """MLflow has one ended run per Result, with its record and each fold once."""
    if client:
        runs = client.search_runs([client.get_experiment_by_name("default").experiment_id])
    else:
        client, runs = mlflow_runs(workspace)
    results = saved(workspace)
    assert sorted(run.data.tags["cell_id"] for run in runs) == sorted(results)
    for run in runs:
        result = results[run.data.tags["cell_id"]]
        assert run.info.status == ("FAILED" if result.status == "failed" else "FINISHED")
        assert "result.json" in {each.path for each in client.list_artifacts(run.info.run_id)}
        series = "fold_error" if result.cell.task.has_classes else "fold_rmse"
        assert len(client.get_metric_history(run.info.run_id, series)) == len(result.folds)


def survivors(process):
    """The live processes in the session that `process` led."""
    found = []
    for other in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if os.getsid(other.pid) == process.pid and other.status() != psutil.STATUS_ZOMBIE:
                found.append(other)
    return found


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
