"""Workspaces that are damaged, moved, full or old."""

import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
import requests
from mlflow import MlflowClient

from harness.results.record import StudyRecord
from harness.results.workspace import Workspace
from harness.tracking.tracker import Tracker
from tests.running.checks import (
    QUICK,
    assert_one_run_each,
    assert_undisturbed,
    files,
    saved,
    survivors,
    until,
)
from tests.running.services import HOST, free_port, healthy, require
from tests.support import ROOT, command, mlflow_runs, words

AWKWARD = "où? 100%20 #1"


@pytest.fixture
def swept(harness, workspace):
    assert harness(QUICK).code == 0
    return sorted((workspace / "results").glob("*.json"))


@pytest.mark.slow
def test_damaged_and_foreign_results_are_named_and_computed_again(harness, workspace):
    line = f"dataset=iris kernel=rbf,linear,poly,laplace {QUICK}"
    assert harness(line, "-m").code == 0
    intact, *broken = sorted((workspace / "results").glob("*.json"))
    short = json.loads(broken[3].read_text())
    del short["folds"][0]
    contents = (
        broken[0].read_text()[:900],
        '{"not": "ours"}',
        intact.read_text(),
        json.dumps(short),
    )
    for path, content in zip(broken, contents, strict=True):
        path.write_text(content)
    assert len(harness("results --format json").json()) == 1

    finished = harness(line, "-m")
    assert finished.code == 0
    assert [finished.err.count(str(path)) for path in (intact, *broken)] == [0, 1, 1, 1, 1]
    assert_undisturbed(workspace, line)
    assert_one_run_each(workspace)


def test_a_newer_result_is_named_and_left_untouched(swept, harness):
    newer = '{"format": 99, "something": "new"}'
    swept[0].write_text(newer)
    for line, code in ((QUICK, 2), ("results", 0), ("sync", 0)):
        finished = harness(line)
        assert finished.code == code
        assert f"{swept[0]} has format 99" in finished.err
        assert swept[0].read_text() == newer


def test_a_deleted_experiment_run_or_artifact_comes_back(swept, harness, workspace):
    client, runs = mlflow_runs(workspace)
    client.delete_experiment(runs[0].info.experiment_id)
    assert harness("sync").code == 0
    assert_one_run_each(workspace)

    client.delete_run(runs[0].info.run_id)
    shutil.rmtree(workspace / "artifacts")
    assert harness("sync").code == 0
    assert_one_run_each(workspace)
    report = workspace / "reports/default/report.html"
    assert (workspace / "artifacts/default/report/report.html").read_text() == report.read_text()

    tracker = Tracker(Workspace(workspace, print), "default", None)
    for cell_id, result in saved(workspace).items():
        assert client.get_run(tracker.run_id(result)).data.tags["cell_id"] == cell_id


@pytest.mark.slow
def test_the_same_data_in_another_file_is_resumed_under_its_name_and_path(
    harness, workspace, tmp_path
):
    for name in ("first", "second"):
        path = tmp_path / f"{name}.csv"
        path.write_text("x,y\n" + "".join(f"{k / 7},{'ab'[k % 2]}\n" for k in range(30)))
        finished = harness(f"{QUICK} dataset=file dataset.path={path} dataset.target=y")
    assert "already finished" in finished.err
    for cell in (result.cell for result in saved(workspace).values()):
        assert (cell.dataset.name, cell.config["dataset"]["path"]) == ("second", str(path))


def test_a_copy_leaves_the_original_alone(swept, harness, workspace, tmp_path):
    copy, before = shutil.copytree(workspace, tmp_path / "copy"), files(workspace)
    assert harness(f"{QUICK} dataset=wine", f"workspace={copy}").code == 0
    assert files(workspace) == before
    runs = mlflow_runs(copy)[1]
    assert [run.info.artifact_uri.startswith(copy.as_uri()) for run in runs] == [True] * 4


@pytest.mark.slow
def test_a_deleted_or_damaged_store_is_rebuilt(workspace):
    assert command(QUICK).code == 0
    (workspace / "mlflow.db").write_text("not a database" * 100)
    refused = command("sync")
    assert refused.code == 1
    assert "mlflow.db is damaged. Delete it" in refused.err
    (workspace / "mlflow.db").unlink()
    assert command("sync").code == 0
    assert_one_run_each(workspace)


@pytest.mark.slow
def test_the_store_of_an_earlier_mlflow_is_upgraded_and_a_later_ones_left(swept, workspace):
    from alembic.command import downgrade
    from mlflow.store.db.utils import _get_alembic_config

    store = workspace / "mlflow.db"
    client, runs = mlflow_runs(workspace)
    client.set_tag(runs[0].info.run_id, "mine", "kept")
    downgrade(_get_alembic_config(f"sqlite:///{store}"), "-1")
    finished = command("sync")
    assert finished.code == 0, finished.err
    assert client.get_run(runs[0].info.run_id).data.tags["mine"] == "kept"

    with closing(sqlite3.connect(store)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = 'later'")
    before = store.read_bytes()
    assert "a later MLflow" in command("sync").err
    assert store.read_bytes() == before


def test_a_failed_download_does_not_drop_what_others_attached(swept, workspace, monkeypatch):
    from mlflow import MlflowException
    from mlflow.store.artifact.local_artifact_repo import LocalArtifactRepository

    def fail(*_):
        raise MlflowException("busy")

    record = workspace / "artifacts/default/study.json"
    before, tracker = record.read_bytes(), Tracker(Workspace(workspace, print), "default", None)
    monkeypatch.setattr(LocalArtifactRepository, "download_artifacts", fail)
    with pytest.raises(MlflowException, match="busy"):
        tracker.attach(StudyRecord(name="default", commands=["another"]), workspace / "none")
    assert record.read_bytes() == before


@pytest.mark.slow
def test_the_ui_serves_a_moved_workspace_and_nothing_is_written_outside(
    started, harness, tmp_path, tmp_path_factory
):
    first, moved = tmp_path / f"{AWKWARD} a", tmp_path / f"{AWKWARD} b"
    outside = tmp_path_factory.mktemp("o")
    private = {"cwd": outside, "env": {"HOME": str(outside), "TMPDIR": str(outside)}}
    private["env"]["MPLCONFIGDIR"] = os.environ["HARNESS_CACHE"]
    finished = command(QUICK, f"workspace={first}", **private)
    assert (finished.code, "Note" in finished.err) == (0, False)
    assert list(outside.iterdir()) == []
    before = harness("results --format json --workspace", first).json()
    first.rename(moved)
    assert harness("results --format json --workspace", moved).json() == before

    port = free_port()
    ui = started(f"ui --port {port} --workspace", moved)
    until(lambda: healthy(port), ui)
    assert "is not free" in harness(f"ui --port {port} --workspace", moved).err

    url = f"http://{HOST}:{port}"
    experiment = MlflowClient(url).get_experiment_by_name("default")
    runs = MlflowClient(url).search_runs([experiment.experiment_id])
    shown = [
        requests.get(f"{url}/get-artifact?run_uuid={run.info.run_id}&path=result.json").json()
        for run in runs
    ]
    assert {record["cell"]["id"] for record in shown} == set(saved(moved))
    link = experiment.tags["mlflow.note.content"].partition("](")[2].rstrip(")")
    report = moved / "reports/default/report.html"
    assert requests.get(f"{url}/{link}").content == report.read_bytes()

    os.killpg(ui.pid, signal.SIGINT)
    assert "Traceback" not in ui.communicate(timeout=60)[1]
    assert ui.returncode == 130
    until(lambda: not survivors(ui), seconds=30)
    assert list(tmp_path.iterdir()) == [moved]


@pytest.mark.slow
def test_a_full_disk_gets_a_message_and_loses_nothing(swept, harness, workspace):
    def limit_file_size():  # room for a fold, and not for a Result
        resource.setrlimit(resource.RLIMIT_FSIZE, (12_000, 12_000))

    line, before = f"dataset=iris,wdbc {QUICK}", files(workspace / "results")
    finished = command(line, "-m", preexec_fn=limit_file_size)
    assert finished.code == 2
    assert f"{workspace}/results" in finished.err
    assert "Free some space" in finished.err
    assert "Traceback" not in finished.err
    assert files(workspace / "results") == before
    assert harness(line, "-m").code == 0
    assert_undisturbed(workspace, line)
    assert_one_run_each(workspace)


@pytest.mark.slow
def test_a_read_only_workspace_can_be_read_and_says_so(swept, workspace):
    def as_mere_owner(line):
        bound = [require("setpriv"), "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
        arguments = [*bound * (os.geteuid() == 0), sys.executable, "-m", "harness", *words(line)]
        return subprocess.run(arguments, cwd=ROOT, capture_output=True, text=True, timeout=300)

    before = files(workspace)
    subprocess.run(["chmod", "-R", "a-w", workspace], check=True)
    refused = as_mere_owner(f"dataset=wine {QUICK}")
    assert refused.returncode == 2
    assert f"Permission denied: {workspace}" in refused.stderr
    assert "Traceback" not in refused.stderr
    assert len(json.loads(as_mere_owner("results --format json").stdout)) == 2
    assert files(workspace) == before
    subprocess.run(["chmod", "-R", "u+w", workspace], check=True)
