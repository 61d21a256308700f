"""What a run says, what reading leaves alone, and the few uses of MLflow's inner parts."""

import json
import math
import sqlite3
from contextlib import closing
from datetime import datetime
from urllib.parse import urlencode

import numpy as np
import pytest
from markdown_it import MarkdownIt
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore
from msgspec.structs import replace

from harness.results.record import Importance, ReadingOptions
from harness.results.workspace import Workspace
from harness.tracking.attachments import DESCRIPTION, download, repository
from harness.tracking.models import ModelLog
from harness.tracking.sqlite import local_store
from harness.tracking.tracker import Tracker
from harness.tracking.view import as_runs
from tests.running.checks import QUICK
from tests.running.services import HOST, free_port
from tests.support import mlflow_runs, result

MARKUP = "No margin between '<b>x</b>' and '[l](u)'.\n\n```\n# *y* <div>z</div> &amp; a_b_c"


@pytest.fixture(scope="module")
def finished():
    """A Result whose three folds took 90 seconds in all."""
    one = result(f"dataset.max_rows=30 learner=majority {QUICK}")
    seconds = {"search_seconds": 27.0, "fit_seconds": 2.5, "predict_seconds": 0.5}
    return replace(one, folds=[replace(fold, **seconds) for fold in one.folds])


@pytest.fixture
def infeasible(finished):
    cell = replace(finished.cell, id="0" * 16, learner="hard_svm")
    return replace(finished, cell=cell, status="infeasible", reason=MARKUP, folds=[])


def published(folder, results, study="default"):
    home = Workspace(folder, pytest.fail)
    for each in results:
        home.save_result(each)
    home.studies.extend(study, [each.cell.id for each in results], ReadingOptions())
    tracker = Tracker(home, study, None)
    tracker.publish(as_runs(results, ReadingOptions()))
    return tracker


def test_a_runs_duration_is_its_computing_time(finished, workspace):
    tracker = published(workspace, [finished])
    info = tracker.client.get_run(tracker.run_id(finished)).info
    assert info.end_time - info.start_time == 90_000
    ended = datetime.fromisoformat(finished.finished).timestamp()
    assert info.end_time / 1000 == pytest.approx(ended, rel=0, abs=0.002)


def test_a_reason_stays_text_and_a_users_own_description_stays(infeasible, workspace):
    tracker = published(workspace, [infeasible])
    client, run_id = tracker.client, tracker.run_id(infeasible)
    written = client.get_run(run_id).data.tags[DESCRIPTION]
    (block,) = MarkdownIt().parse(written)
    assert (block.type, block.content.split()) == ("code_block", MARKUP.split())
    client.set_tag(run_id, DESCRIPTION, "My **note**")
    tracker.publish(as_runs([infeasible], ReadingOptions()))
    assert client.get_run(run_id).data.tags[DESCRIPTION] == "My **note**"


def test_each_columns_importance_has_its_own_key_and_its_true_name(finished, workspace):
    names = ["price ($)", "price (€)", "कि", "की", "x" * 300 + "a", "x" * 300 + "b", "plain"]
    losses = dict(zip(names, np.linspace(0.1, 0.7, 7), strict=True))
    found = Importance(columns=names, losses=np.array([*losses.values()]), variances=np.zeros(7))
    result = replace(finished, folds=[replace(fold, importance=found) for fold in finished.folds])
    tracker = published(workspace, [result])
    tracker.client.log_metric(tracker.run_id(result), "importance_price ___", 0.2)  # as released
    for _ in range(2):
        tracker.publish(as_runs([result], ReadingOptions()))
        data = tracker.client.get_run(tracker.run_id(result)).data
        shown = {data.tags.get(k, k): v for k, v in data.metrics.items() if "importance_" in k}
        assert math.isnan(shown.pop("importance_price ___"))
        assert shown == pytest.approx({f"importance_{name}": losses[name] for name in names})


def model_folder(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "MLmodel").write_text("flavors: {}\n")
    return tmp_path / "model"


@pytest.mark.parametrize("has_model", [False, True])
def test_renamed_data_has_its_new_name_and_its_old_notes(has_model, finished, workspace, tmp_path):
    tracker = published(workspace, [finished])
    client, old_id = tracker.client, tracker.run_id(finished)
    client.set_tag(old_id, DESCRIPTION, "My note")
    if has_model:
        log = ModelLog(Workspace(workspace, pytest.fail), "default", None)
        log.log(model_folder(tmp_path), finished, {}, {})
    data = replace(finished.cell.dataset, name="flowers")
    for _ in range(2):
        published(workspace, [replace(finished, cell=replace(finished.cell, dataset=data))])
    runs = {run.data.tags["superseded"]: run for run in mlflow_runs(workspace)[1]}
    assert len(mlflow_runs(workspace)[1]) == len(runs) == 1 + has_model
    new = runs["false"]
    assert new.info.run_name.startswith("flowers: ")
    assert new.data.params["dataset"] == new.inputs.dataset_inputs[0].dataset.name == "flowers"
    assert new.data.tags[DESCRIPTION] == "My note"


def test_a_study_takes_its_runs_to_the_name_of_a_removed_one(finished, harness, workspace):
    tracker = published(workspace, [finished], "a")
    published(workspace, [finished], "b")
    run_id = tracker.run_id(finished)
    tracker.client.set_tag(run_id, DESCRIPTION, "My note")
    assert [harness(line).code for line in ("study remove b", "study rename a b", "sync")] == [
        0
    ] * 3
    (run,) = mlflow_runs(workspace, "b")[1]
    assert (run.info.run_id, run.data.tags[DESCRIPTION]) == (run_id, "My note")
    assert {each.name for each in tracker.client.search_experiments()} == {"Default", "b"}


def test_report_neither_restores_nor_creates_an_experiment(finished, harness, workspace, tmp_path):
    published(workspace, [finished])
    shared, empty = published(tmp_path / "shared", [finished]), tmp_path / "empty"
    shared.client.delete_experiment(shared.experiment_id)
    home = Workspace(workspace, pytest.fail)
    for uri, said in (
        (shared.client.tracking_uri, True),
        (local_store(Workspace(empty, pytest.fail)), False),
    ):
        home.studies.remember_server("default", uri)
        with closing(sqlite3.connect(uri.removeprefix("sqlite:///"))) as store:
            before = list(store.iterdump())
            done = harness("report")
            assert (done.code, "is deleted in MLflow" in done.err) == (0, said)
            assert harness("report --tracking-uri", uri).code == 2
            assert list(store.iterdump()) == before


def test_a_new_store_names_only_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    client = Tracker(Workspace(tmp_path / "new", pytest.fail), "default", None).client
    assert client.get_experiment("0").artifact_location == (tmp_path / "new/artifacts/0").as_uri()
    assert [path.name for path in tmp_path.iterdir()] == ["new"]


def test_no_table_of_a_moved_store_names_the_old_folder(finished, tmp_path):
    first, model = tmp_path / "first-home", model_folder(tmp_path)
    published(first, [finished])
    log = ModelLog(Workspace(first, pytest.fail), "default", None)
    log.register(log.log(model, finished, {}, {"nested_error": 0.5}), "mine")
    moved = first.rename(tmp_path / "second-home")
    local_store(Workspace(moved, pytest.fail))
    with closing(sqlite3.connect(moved / "mlflow.db")) as store:
        rows = list(store.iterdump())
    assert [row for row in rows if "first-home" in row] == []
    assert sum("second-home" in row for row in rows) >= 4


@pytest.mark.parametrize("mlflow_makes_it_again", [False, True])
def test_a_store_without_its_default_experiment_still_follows_a_move(
    finished, harness, tmp_path, mlflow_makes_it_again
):
    first = tmp_path / "first-home"
    client = published(first, [finished]).client
    client.delete_experiment("0")
    client._tracking_client.store._hard_delete_experiment("0")  # as `mlflow gc` does
    if mlflow_makes_it_again:
        SqlAlchemyStore(client.tracking_uri, str(tmp_path / "mlruns"))
    moved = first.rename(tmp_path / "second-home")
    assert harness("sync --workspace", moved).code == 0
    (run,) = mlflow_runs(moved)[1]
    assert run.info.artifact_uri.startswith((moved / "artifacts").as_uri())
    assert not first.exists()


def test_a_file_store_is_refused_before_computing_unless_mlflow_allows_it(
    harness, workspace, tmp_path, monkeypatch
):
    line = f"learner=majority baselines=[] {QUICK}", f"tracking.uri={(tmp_path / 'runs').as_uri()}"
    refused = harness(*line)
    assert (refused.code, "sqlite:///" in refused.err) == (2, True)
    assert not (workspace / "results").exists()
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    assert harness(*line).code == 0
    assert len(list((tmp_path / "runs").glob("*/*/meta.yaml"))) >= 1


def test_an_experiments_own_folder_takes_and_gives_files(finished, workspace, tmp_path):
    tracker, home = published(workspace, [finished]), Workspace(workspace, pytest.fail)
    location = tracker.client.get_experiment(tracker.experiment_id).artifact_location
    (tmp_path / "note").write_text("kept")
    folder = repository(tracker.client, location)
    folder.log_artifact(str(tmp_path / "note"))
    assert [download(folder, name, home) for name in ("note", "absent")] == [b"kept", None]


@pytest.mark.slow
def test_mlflows_pages_show_a_studys_runs_and_compare_them(
    finished, infeasible, workspace, harness, started, page, tmp_path
):
    assert harness(f"dataset=wine kernel=linear,rbf {QUICK} -m").code == 0
    published(workspace, [finished, infeasible], "my study")
    log = ModelLog(Workspace(workspace, pytest.fail), "my study", None)
    model_id = log.log(model_folder(tmp_path), finished, {}, {})
    log.register(model_id, "my-svm")
    port = free_port()
    printed = started(f"ui --port {port}").stderr
    address, way_back = printed.readline().split()[3], printed.readline().split("'")[1]
    # MLflow's assistant would look for language models.
    server = f"http://{HOST}:{port}/"
    page.route(lambda url: not url.startswith(server) or "/assistant" in url, lambda r: r.abort())
    page.set_default_timeout(120_000)
    page.goto(address)
    page.get_by_text("1.5min").wait_for()  # the Duration
    page.get_by_role("link", name="iris: hard_svm").click()
    description = page.locator("pre", has_text="No margin between")
    assert description.inner_text().split() == MARKUP.split()
    assert description.locator("b, a, em, div").count() == 0

    page.get_by_text(way_back, exact=True).click()
    experiment = address.partition("/runs")[0]
    page.goto(f"{experiment}/models/{model_id}")
    page.reload()  # the choice outlasts the page, with no query to hold it
    page.get_by_role("link", name="Runs", exact=True).wait_for()
    page.get_by_role("link", name="my-svm").wait_for()
    assert "iris-majority" in page.locator("body").inner_text()
    assert "Not registered" not in page.locator("body").inner_text()

    runs = [run.info for run in mlflow_runs(workspace)[1]]
    ids = {"runs": [run.run_id for run in runs], "experiments": [runs[0].experiment_id]}
    page.goto(f"{server}#/compare-runs?{urlencode({k: json.dumps(v) for k, v in ids.items()})}")
    page.get_by_text("Comparing 3 Runs").wait_for()
    page.locator(".parcoords").wait_for()
    assert all(run.run_name in page.locator("body").inner_text() for run in runs)
    page.get_by_role("tabpanel").get_by_role("combobox").nth(1).focus()
    option = page.locator('[title="minus_tree"]:visible')
    for _ in range(80):  # the list holds only the options in view
        if not option.count():
            page.keyboard.press("ArrowDown")
    option.last.click()
    page.locator(".parcoords", has_text="minus_tree").wait_for()
