"""A shared `mlflow server` on PostgreSQL, and servers that are down."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from msgspec.structs import replace

from harness.results.record import Judging
from harness.results.secrets import redact
from harness.results.workspace import Workspace
from harness.tracking.fetching import fetch_study
from harness.tracking.tracker import Tracker
from harness.tracking.view import as_runs
from tests.running.checks import (
    QUICK,
    assert_one_run_each,
    assert_undisturbed,
    files,
    saved,
    until,
)
from tests.running.services import HOST, free_port, mlflow_server, postgres
from tests.support import as_stored, result

SECRET = "hunter2-secret"


@pytest.fixture
def database():
    with postgres(SECRET) as uri:
        yield uri


def client_of(uri):
    from mlflow import MlflowClient

    return MlflowClient(uri)


def copies(count):
    """One small Result under many ids."""
    one = result(f"dataset.max_rows=30 learner=majority {QUICK}")
    return [replace(one, cell=replace(one.cell, id=f"{n:016x}")) for n in range(count)]


def assert_no_secret(*texts, folder):
    assert not [text for text in texts if SECRET in text]
    assert not [path for path, content in files(folder).items() if SECRET.encode() in content]


@pytest.mark.parametrize(
    "uri",
    [
        f"https://ann:{SECRET}@host:5000/mlflow",
        f"https://{SECRET}@host",
        f"postgresql://ann:a/{SECRET}@b@host/db",
        f"postgresql://host/db?user=ann&password={SECRET}",
        f'https://host?access_token=a"{SECRET}&page=1',
    ],
)
def test_redaction_hides_the_secret_and_keeps_json_whole(uri):
    stored = json.loads(redact(json.dumps({"uri": uri, "next": "me@example.org"})))
    assert SECRET not in stored["uri"]
    assert "host" in stored["uri"]
    assert stored["next"] == "me@example.org"


@pytest.mark.parametrize("scheme", ["http", "postgresql+psycopg2"])
def test_a_refused_connection_costs_one_warning(scheme, harness, workspace):
    with socket.socket() as closed:  # bound, so that the port stays ours, and not listening
        closed.bind((HOST, 0))
        uri = f"{scheme}://ann:{SECRET}@{HOST}:{closed.getsockname()[1]}"
        finished = harness(QUICK, f"tracking.uri={uri}")
        assert finished.code == 0
        assert finished.err.count("Could not publish") == 1
        assert "does not answer" in finished.err
        forgotten, unread = harness("sync"), harness("report --tracking-uri", uri)
    assert (forgotten.code, unread.code) == (1, 2)
    assert "password is never stored" in forgotten.err
    assert_undisturbed(workspace, QUICK)
    assert_no_secret(finished.out, finished.err, forgotten.err, unread.err, folder=workspace)


@pytest.mark.slow
def test_a_server_that_never_answers_is_given_up(harness, workspace):
    with socket.create_server((HOST, 0)) as silent:
        finished = harness(f"{QUICK} tracking.uri=http://{HOST}:{silent.getsockname()[1]}")
    assert finished.code == 0
    assert finished.err.count("Could not publish") == 1
    assert_undisturbed(workspace, QUICK)


@pytest.mark.slow
def test_two_workspaces_log_to_one_study_and_a_third_reports_on_both(
    database, started, harness, tmp_path
):
    port, homes = free_port(), tmp_path / "homes"
    uri, lines = f"http://ann:{SECRET}@{HOST}:{port}", {"a": "iris,wine", "b": "wine,glass"}
    with mlflow_server(database, tmp_path / "server", port):
        said = []
        processes = [
            started(f"dataset={names} {QUICK} tracking.uri={uri} -m", f"workspace={homes / name}")
            for name, names in lines.items()
        ]
        for process in processes:
            said += process.communicate(timeout=600)
            assert process.returncode == 0, said
        assert "Could not publish" not in "".join(said)
        finished = harness(f"report --tracking-uri {uri} --workspace", homes / "c")
        assert (finished.code, finished.err) == (0, "")
        report = (homes / "c/reports/default/report.html").read_text()
        assert all(name in report for name in ("iris", "wine", "glass"))

        both = saved(homes / "a") | saved(homes / "b")
        client = client_of(uri)
        experiment = client.get_experiment_by_name("default")
        runs = client.search_runs([experiment.experiment_id])
        assert sorted(run.data.tags["cell_id"] for run in runs) == sorted(both)
        assert {run.info.status for run in runs} == {"FINISHED"}
        link = experiment.tags["mlflow.note.content"].partition("](")[2].rstrip(")")
        assert requests.get(f"{uri}/{link}").content.decode() == report
        assert_no_secret(*said, repr(runs), repr(experiment), folder=homes)
        assert_no_secret(folder=tmp_path / "server/artifacts")

        assert (
            "Did you mean 'default'" in harness(f"report --study defalt --tracking-uri {uri}").err
        )
        lost = tmp_path / f"server/artifacts/{experiment.experiment_id}/{runs[0].info.run_id}"
        (lost / "artifacts/result.json").unlink()
        finished = harness(f"report --tracking-uri {uri}")
        assert finished.code == 0
        assert f"{runs[0].info.run_id} ({runs[0].info.run_name}) is missing" in finished.err


@pytest.mark.slow
def test_workspaces_that_publish_the_same_cells_at_once_make_one_run_each(database, tmp_path):
    port, runs = free_port(), as_runs(copies(15), Judging())
    uri = f"http://{HOST}:{port}"

    def publish(name):
        tracker = Tracker(Workspace(tmp_path / name, pytest.fail), "default", uri)
        for run in runs:
            together.wait(timeout=120)
            tracker.publish([run])
        return tracker

    together = threading.Barrier(2)
    with mlflow_server(database, tmp_path / "server", port), ThreadPoolExecutor(2) as threads:
        client_of(uri)  # loads MLflow before the threads do
        tracker, _ = threads.map(publish, "ab")
        found = tracker.client.search_runs([tracker.experiment_id])
    ended = sorted((run.data.tags["cell_id"], run.info.status) for run in found)
    assert ended == [(run.result.cell.id, "FINISHED") for run in runs]


@pytest.mark.slow
def test_a_server_that_dies_midway_gets_the_rest_from_sync(
    database, started, harness, workspace, own_folder, hold, tmp_path
):
    port, line = free_port(), f"learner=waits {QUICK}"
    uri, log = f"http://{HOST}:{port}", tmp_path / "server/log"
    with mlflow_server(database, tmp_path / "server", port):
        process = started(f"{line} tracking.uri={uri} --config-dir", own_folder)
        until(lambda: hold.pids() and b"get-by-name" in log.read_bytes(), process)
    hold.release()
    err = process.communicate(timeout=300)[1]
    assert process.returncode == 0
    assert err.count("Could not publish") == 1
    assert_undisturbed(workspace, line, [own_folder])
    with mlflow_server(database, tmp_path / "server", port):
        assert harness("sync").code == 0
        assert_one_run_each(workspace, client_of(uri))


@pytest.mark.slow
def test_2000_cells_all_come_back_from_mlflow(harness, workspace, tmp_path):
    many = copies(2000)
    home = Workspace(workspace, pytest.fail)
    for each in many:
        home.save_result(each)
    home.extend_study("default", [each.cell.id for each in many], Judging())
    assert len(harness("results --format json").json()) == 2000
    heading, *lines = harness("results").out.splitlines()
    assert [len(line) for line in lines] == [len(heading)] * 2000
    assert harness("sync").code == 0
    empty = Workspace(tmp_path / "empty", pytest.fail)
    study, fetched = fetch_study(empty, None, f"sqlite:///{workspace}/mlflow.db")
    assert study == home.study(None)
    assert as_stored(fetched) == as_stored(home.results(study))
