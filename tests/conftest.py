import gc
import os
import shutil
from unittest.mock import patch

import pytest
from threadpoolctl import threadpool_limits

from harness.tracking.importing import QUIET_DEFAULTS
from tests.running.services import kill, require
from tests.support import ROOT, Finished, cells, compute, start, words

gc.set_threshold(200_000)  # as the command does
threadpool_limits(1)  # the tests fill the cores already
os.environ.update(QUIET_DEFAULTS)
for name in ("MLFLOW_TRACKING_URI", "GITHUB_STEP_SUMMARY"):
    os.environ.pop(name, None)


@pytest.fixture(autouse=True, scope="session")
def _private_folders(tmp_path_factory):
    """No test reads or writes the user's own cache or workspace."""
    os.environ["HARNESS_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["HARNESS_WORKSPACE"] = str(tmp_path_factory.mktemp("workspace"))


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """The default workspace of commands in this test, which does not exist yet."""
    monkeypatch.setenv("HARNESS_WORKSPACE", str(tmp_path / "workspace"))
    return tmp_path / "workspace"


@pytest.fixture
def figures():
    """Ask for it, and the reports of the `harness` fixture's sweeps have their figures."""


@pytest.fixture
def harness(workspace, capsys, monkeypatch, request):
    """Runs a command line in this process. Returns its exit code, stdout and stderr."""
    from harness.cli.main import dispatch
    from harness.running import runner
    from harness.running.pools.pool import ThreadPool

    # A new process would import the plotting libraries for every report. `command` covers that.
    monkeypatch.setattr(runner, "ProcessPool", ThreadPool)
    if "figures" not in request.fixturenames:
        no_files = patch("harness.report.page.pictures", lambda blocks: [])
        no_images = patch("harness.report.blocks.Picture.uri", "")
        monkeypatch.setattr(runner, "_write_report", no_files(no_images(runner._write_report)))

    def run(*arguments):
        capsys.readouterr()
        code = dispatch(words(*arguments))
        return Finished(code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def own_folder(tmp_path_factory):
    """A --config-dir with the learners `crashes` and `waits`. One copy, as it is imported once."""
    return shutil.copytree(ROOT / "tests/running/own", tmp_path_factory.mktemp("x") / "own")


class Hold:
    """Keeps the learner `waits` inside its fit."""

    def __init__(self, folder):
        self._folder = folder
        for path in folder.glob("waiting-*"):
            path.unlink()
        (folder / "hold").touch()

    def pids(self):
        return [int(path.name.partition("-")[2]) for path in self._folder.glob("waiting-*")]

    def release(self):
        (self._folder / "hold").unlink(missing_ok=True)


@pytest.fixture
def hold(own_folder):
    held = Hold(own_folder)
    yield held
    held.release()


@pytest.fixture
def started(workspace):
    """Like `start`, and what is left of the commands ends with the test."""
    processes = []

    def begin(*arguments, **popen):
        processes.append(start(*arguments, **popen))
        return processes[-1]

    yield begin
    for process in processes:
        kill(process)


_QUIET = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
)


@pytest.fixture(scope="session")
def sweep():
    """Real Results that give every section something to say."""
    line = (
        "dataset=iris,moons learner=c_svm,nu_svm kernel=linear,rbf multiclass=ovo,ova C=[0.01,1] "
        "nu=[0.9,0.5,0.3] kernel.gamma=[0.1,1] cp=[0.1,0.01] min_leaf=7 cv.outer=3 cv.inner=2"
    )
    return compute(cells(f"{line} search=libsvm"))


@pytest.fixture
def page():
    """A page in Chromium, with its console errors in `errors` and its requests in `requests`."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require("chromium"), args=_QUIET)
        tab = browser.new_page()
        tab.errors, tab.requests = [], []
        tab.on(
            "console", lambda message: message.type == "error" and tab.errors.append(message.text)
        )
        tab.on("pageerror", lambda error: tab.errors.append(str(error)))
        tab.on("request", lambda request: tab.requests.append(request.url))
        yield tab
        browser.close()
