"""A shared `mlflow server` on PostgreSQL, and servers that are down."""

import json
import os
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import requests
from mlflow import MlflowClient
from msgspec.structs import replace

from harness.results.record import ReadingOptions
from harness.results.secrets import redact
from harness.results.workspace import Workspace
from harness.tracking.fetching import fetch_study
from harness.tracking.importing import import_mlflow
from harness.tracking.tracker import Tracker
from harness.tracking.view import as_runs
from tests.models.pages import blocks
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


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Each test keeps to a study of its own, and one that stops the server starts it again."""
    folder, port = tmp_path_factory.mktemp("server"), free_port()
    with postgres(SECRET) as database, ExitStack() as stack:

        def start():
            stack.enter_context(mlflow_server(database, folder, port))

        start()
        uri = f"http://{HOST}:{port}"
        yield SimpleNamespace(uri=uri, folder=folder, start=start, stop=stack.close)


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
def test_a_server_that_never_answers_is_given_up(harness, workspace, monkeypatch):
    import_mlflow()
    assert os.environ["MLFLOW_HTTP_REQUEST_TIMEOUT"] == "10"
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_TIMEOUT", "1")
    with socket.create_server((HOST, 0)) as silent:
        finished = harness(f"{QUICK} tracking.uri=http://{HOST}:{silent.getsockname()[1]}")
    assert finished.code == 0
    assert finished.err.count("Could not publish") == 1
    assert_undisturbed(workspace, QUICK)


@pytest.mark.slow
def test_two_workspaces_log_to_one_study_and_a_third_reports_on_both(
    server, started, harness, tmp_path
):
    uri, homes = server.uri.replace("//", f"//ann:{SECRET}@"), tmp_path / "homes"
    keys, lines = f"study=joint tracking.uri={uri}", {"a": "iris,wine", "b": "wine,glass"}
    said = []
    processes = [
        started(f"dataset={names} {QUICK} {keys} -m", f"workspace={homes / name}")
        for name, names in lines.items()
    ]
    for process in processes:
        said += process.communicate(timeout=600)
        assert process.returncode == 0, said
    assert "Could not publish" not in "".join(said)
    finished = harness(f"report --study joint --tracking-uri {uri} --workspace", homes / "c")
    assert (finished.code, finished.err) == (0, "")
    report = (homes / "c/reports/joint/report.html").read_text()
    assert all(name in report for name in ("iris", "wine", "glass"))

    both = saved(homes / "a") | saved(homes / "b")
    client = MlflowClient(uri)
    experiment = client.get_experiment_by_name("joint")
    runs = client.search_runs([experiment.experiment_id])
    assert sorted(run.data.tags["cell_id"] for run in runs) == sorted(both)
    assert {run.info.status for run in runs} == {"FINISHED"}
    link = experiment.tags["mlflow.note.content"].partition("](")[2].rstrip(")")
    assert requests.get(f"{uri}/{link}").content.decode() == report
    assert_no_secret(*said, repr(runs), repr(experiment), folder=homes)
    assert_no_secret(folder=server.folder / "artifacts")

    assert "Did you mean 'joint'" in harness(f"report --study jiont --tracking-uri {uri}").err
    lost = server.folder / f"artifacts/{experiment.experiment_id}/{runs[0].info.run_id}"
    (lost / "artifacts/result.json").unlink()
    finished = harness(f"report --study joint --tracking-uri {uri}")
    assert finished.code == 0
    assert f"{runs[0].info.run_id} ({runs[0].info.run_name}) is missing" in finished.err


@pytest.mark.slow
def test_workspaces_that_publish_the_same_cells_at_once_make_one_run_each(server, tmp_path):
    uri, runs = server.uri, as_runs(copies(15), ReadingOptions())

    def publish(name):
        tracker = Tracker(Workspace(tmp_path / name, pytest.fail), "race", uri)
        for run in runs:
            together.wait(timeout=120)
            tracker.publish([run])
        return tracker

    together = threading.Barrier(2)
    with ThreadPoolExecutor(2) as threads:
        tracker, _ = threads.map(publish, "ab")
        found = tracker.client.search_runs([tracker.experiment_id])
    ended = sorted((run.data.tags["cell_id"], run.info.status) for run in found)
    assert ended == [(run.result.cell.id, "FINISHED") for run in runs]


@pytest.mark.slow
def test_a_server_that_dies_midway_gets_the_rest_from_sync(
    server, started, harness, workspace, own_folder, hold
):
    line, log = f"learner=waits {QUICK}", server.folder / "log"
    asked = log.read_bytes().count(b"get-by-name")
    process = started(f"{line} tracking.uri={server.uri} --config-dir", own_folder)
    until(lambda: hold.pids() and log.read_bytes().count(b"get-by-name") > asked, process)
    server.stop()
    hold.release()
    err = process.communicate(timeout=300)[1]
    server.start()
    assert process.returncode == 0
    assert err.count("Could not publish") == 1
    assert_undisturbed(workspace, line, [own_folder])
    assert harness("sync").code == 0
    assert_one_run_each(workspace, MlflowClient(server.uri))


@pytest.mark.slow
def test_a_server_keeps_and_registers_the_model(server, harness, tmp_path):
    (rows := tmp_path / "flowers.csv").write_text(blocks("models.md", "csv")[0])
    line = f"fit learner=tree study=models tracking.uri={server.uri} --register t --model"
    fit = harness(line, tmp_path / "model")
    assert fit.code == 0, fit.err
    shutil.rmtree(tmp_path / "model")
    elsewhere = f"--tracking-uri {server.uri} --workspace {tmp_path}/other"
    predicted = harness(f"predict models:/t/1 {rows} --id id {elsewhere}")
    assert predicted == (0, "id,prediction\na,setosa\nb,virginica\n", "")


@pytest.mark.slow
def test_postgresql_takes_long_names_and_says_when_a_path_is_too_long(harness, tmp_path):
    names = [f"reading_of_sensor_{n:02}" for n in range(22)]
    rows = [[*(f"{row * (n + 3) % 17}.5" for n in range(22)), "ab"[row % 2]] for row in range(30)]
    (table := tmp_path / "wide.csv").write_text("\n".join(map(",".join, [[*names, "y"], *rows])))
    line = f"dataset=file dataset.path={table} learner=majority baselines=[] {QUICK}"
    with postgres(SECRET) as database:
        for dropped in ([], names[:20], [*names[:10], names[20], *names[11:20]]):
            done = harness(f"{line} dataset.drop=[{','.join(dropped)}] tracking.uri={database}")
            assert (done.code, "Could not publish" in done.err) == (0, False), done.err
        assert harness("sync --tracking-uri", database).code == 0
        client = MlflowClient(database)
        runs = client.search_runs([client.get_experiment_by_name("default").experiment_id])
        assert len({run.info.run_name for run in runs}) == 3
        deep = harness(
            f"{line} study=deep tracking.uri={database} workspace={tmp_path}/{'d' * 150}"
        )
    assert "shorter path" in deep.err
    assert "next run" not in deep.err


def test_many_pages_of_cells_all_come_back_from_mlflow(harness, workspace, tmp_path, monkeypatch):
    monkeypatch.setattr("harness.tracking.store._PAGE", 20)
    monkeypatch.setattr("harness.console._MOST_RICH_ROWS", 20)
    many = copies(50)
    home = Workspace(workspace, pytest.fail)
    for each in many:
        home.save_result(each)
    home.studies.extend("default", [each.cell.id for each in many], ReadingOptions())
    assert len(harness("results --format json").json()) == 50
    heading, *lines = harness("results").out.splitlines()
    assert [len(line) for line in lines] == [len(heading)] * 50
    assert harness("sync").code == 0
    empty = Workspace(tmp_path / "empty", pytest.fail)
    study, fetched = fetch_study(empty, None, f"sqlite:///{workspace}/mlflow.db")
    assert study == home.studies.find(None)
    assert as_stored(fetched) == as_stored(home.results(study))
