"""Servers that refuse for a reason that will last."""

import json

import pytest

from harness.results.record import ReadingOptions
from harness.results.workspace import Workspace
from harness.running.publisher import Publisher
from harness.tracking.attachments import repository
from harness.tracking.failures import explained, lasting_fault
from harness.tracking.store import open_client
from tests.data.loopback import Repository
from tests.running.services import HOST, free_port, mlflow_server

RELATIVE = (
    "Got an invalid experiment name 'default'. An experiment name must be an absolute path within "
    "the Databricks workspace, e.g. '/Users/<some-username>/my-experiment'."
)


@pytest.fixture
def refusing():
    """Gives the address of a server that has this one reply."""
    with Repository() as server:

        def replying(status, body):
            server.only_reply = status, body
            return server.url

        yield replying


def stated(code, message):
    return json.dumps({"error_code": code, "message": message})


def warning_from(uri, folder):
    said = []
    publisher = Publisher(Workspace(folder, said.append), uri, ["default"])
    publisher.publish("default", [], ReadingOptions())
    assert not publisher.finish()
    (warning,) = said
    return warning


@pytest.mark.parametrize(
    ("status", "body", "advice"),
    [
        (403, "Permission denied", "denies permission"),
        (403, stated("PERMISSION_DENIED", "No"), "denies permission"),
        (401, "You are not authenticated.", "needs a valid login"),
        (404, stated("RESOURCE_DOES_NOT_EXIST", RELATIVE), "study=/Users/"),
        (400, stated("INVALID_PARAMETER_VALUE", RELATIVE), "study=/Users/"),
        (400, stated("BAD_REQUEST", "Row 403 is locked"), "the next run publishes"),
    ],
)
def test_only_a_fault_that_may_pass_is_left_to_the_next_run(
    refusing, tmp_path, status, body, advice
):
    warning = warning_from(refusing(status, body), tmp_path)
    assert advice in warning
    assert ("next run" in warning) == ("next run" in advice)
    assert "No result is lost" in warning


def test_a_forbidden_upload(refusing, tmp_path):
    uri = refusing(403, "Permission denied")
    client = open_client(Workspace(tmp_path, pytest.fail), uri)
    with pytest.raises(OSError, match="403") as raised:
        repository(client, "mlflow-artifacts:/1").log_artifact(__file__)
    assert "denies permission" in lasting_fault(raised.value)


def test_a_server_without_the_route_for_models_is_too_old(refusing, tmp_path):
    uri = refusing(404, "<!doctype html>\n<title>404 Not Found</title>")
    client = open_client(Workspace(tmp_path, pytest.fail), uri)
    with pytest.raises(Exception, match="404") as raised:
        client.create_logged_model("1", "model")
    assert "too old to hold models" in explained(raised.value, uri)
    assert "too old" not in warning_from(uri, tmp_path)  # a wrong address lacks every route


@pytest.mark.slow
def test_a_server_that_expects_another_host_name(tmp_path):
    port, database = free_port(), f"sqlite:///{tmp_path}/mlflow.db"
    with mlflow_server(database, tmp_path / "server", port, "--allowed-hosts", "tracking-host"):
        assert "--allowed-hosts" in warning_from(f"http://{HOST}:{port}", tmp_path)
