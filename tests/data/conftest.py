from pathlib import Path

import pytest

from harness.data.files.source import File
from harness.data.remote import network
from tests.data.loopback import Repository


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return write


@pytest.fixture
def load(write):
    def load(content, **keys):
        (dataset,) = File(path=write(content), **keys).load()
        return dataset

    return load


@pytest.fixture
def outside():
    folder = Path(__file__).resolve().parents[3] / "shared" / "data" / "outside"
    if not folder.is_dir():
        pytest.skip("needs real files that are not part of the project")
    return folder


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """OpenML and UCI on loopback, with an empty cache and no pause between retries."""
    with Repository() as server:
        monkeypatch.setenv("HARNESS_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
        monkeypatch.setenv("OPENML_CACHE_DIR", str(tmp_path / "openml"))
        monkeypatch.setenv("HARNESS_OPENML_SERVER", server.url)
        monkeypatch.setenv("HARNESS_UCI_SERVER", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(network, "PAUSES", (0, 0))
        yield server


@pytest.fixture
def as_file(tmp_path):
    def save(frame, index=False):
        frame.to_csv(tmp_path / "rows.csv", index=index)
        return tmp_path / "rows.csv"

    return save
