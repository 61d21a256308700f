"""What a run says, what reading leaves alone, and the few uses of MLflow's inner parts."""

import json
import sqlite3
from contextlib import closing
from datetime import datetime
from urllib.parse import urlencode

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from harness.results.record import ReadingOptions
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
    first, model = tmp_path / "first-home", tmp_path / "model"
    model.mkdir()
    (model / "MLmodel").write_text("flavors: {}\n")
    published(first, [finished])
    log = ModelLog(Workspace(first, pytest.fail), "default", None)
    log.register(log.log(model, finished, {}, {"nested_error": 0.5}), "mine")
    moved = first.rename(tmp_path / "second-home")
    local_store(Workspace(moved, pytest.fail))
    with closing(sqlite3.connect(moved / "mlflow.db")) as store:
        rows = list(store.iterdump())
    assert [row for row in rows if "first-home" in row] == []
    assert sum("second-home" in row for row in rows) >= 4


def test_an_experiments_own_folder_takes_and_gives_files(finished, workspace, tmp_path):
    tracker, home = published(workspace, [finished]), Workspace(workspace, pytest.fail)
    location = tracker.client.get_experiment(tracker.experiment_id).artifact_location
    (tmp_path / "note").write_text("kept")
    folder = repository(tracker.client, location)
    folder.log_artifact(str(tmp_path / "note"))
    assert [download(folder, name, home) for name in ("note", "absent")] == [b"kept", None]


@pytest.mark.slow
def test_mlflows_pages_show_a_studys_runs_and_compare_them(
    finished, infeasible, workspace, harness, started, page
):
    assert harness(f"dataset=wine kernel=linear,rbf {QUICK} -m").code == 0
    published(workspace, [finished, infeasible], "my study")
    port = free_port()
    address = started(f"ui --port {port}").stderr.readline().split()[3]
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
