import os

import pytest

from harness.results.mlflow_import import QUIET_DEFAULTS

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
def harness(workspace, capsys):
    """Runs a command line in this process. Returns its exit code, stdout and stderr."""
    from harness.cli.main import dispatch
    from tests.support import Finished, words

    def run(*arguments):
        capsys.readouterr()
        code = dispatch(words(*arguments))
        return Finished(code, *capsys.readouterr())

    return run
