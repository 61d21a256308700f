import shutil
from pathlib import Path

import pytest

from tests.running.services import kill
from tests.support import start


@pytest.fixture(scope="session")
def own_folder(tmp_path_factory):
    """A --config-dir with the learners `crashes` and `waits`. One copy, as it is imported once."""
    return shutil.copytree(Path(__file__).with_name("own"), tmp_path_factory.mktemp("x") / "own")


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
