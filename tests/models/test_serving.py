"""A saved model under MLflow's own loader and server."""

import json
import os
import subprocess
import sys
from pathlib import Path

import mlflow.pyfunc
import numpy as np
import pandas as pd
import pytest
import requests

from harness.models.stored_form import load
from tests.models.made import FEATURES, mixed_table, read_csv
from tests.running.checks import until
from tests.running.services import HOST, free_port, healthy, running

IN_A_NEW_PROCESS = """
import json, sys, mlflow.pyfunc, pandas
model = mlflow.pyfunc.load_model(sys.argv[1])
labels = model.predict(pandas.read_csv(sys.argv[2], dtype={"zip": str}))
from harness import TunedSVC
import harness.locations
assert (harness.locations.CONF / "config.yaml").is_file()
assert list(harness.locations.EXPERIMENTS.glob("*.yaml"))
print(json.dumps([labels.tolist(), harness.__file__]))
"""


@pytest.fixture
def expected(harness, mixed_model, training_file):
    return read_csv(harness("predict", mixed_model, training_file).out)["prediction"].tolist()


@pytest.mark.slow
def test_a_new_process_predicts_with_the_folders_own_code(
    mixed_model, training_file, expected, tmp_path
):
    finished = subprocess.run(
        [sys.executable, "-c", IN_A_NEW_PROCESS, mixed_model, training_file],
        cwd=training_file.parent,
        env={**os.environ, "TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        check=True,
    )
    labels, package = json.loads(finished.stdout)
    assert labels == expected
    assert Path(package).is_relative_to(tmp_path)  # unpacked there, and not the installed one
    assert not list(tmp_path.glob("svm-harness-*"))


def test_a_model_is_a_few_files(mixed_model):
    names = [path.name for path in mixed_model.rglob("*") if path.is_file()]
    assert len([name for name in names if not name.endswith(".pyc")]) == 9


def test_pip_is_asked_only_for_the_dependencies(mixed_model):
    for name in ("requirements.txt", "conda.yaml"):
        text = (mixed_model / name).read_text()
        assert "harness" not in text
        assert f"numpy=={np.__version__}" in text


def test_the_signature_admits_what_pandas_reads(mixed_model):
    served, model = mlflow.pyfunc.load_model(str(mixed_model)), load(mixed_model, "it")
    assert served.metadata.get_input_schema().input_names() == list(FEATURES)
    whole = pd.DataFrame({"size": [5], "count": [5], "zip": ["20"], "colour": ["red"]})
    assert served.predict(whole).tolist() == model.predict(whole.astype({"size": float})).tolist()
    example = served.input_example
    assert served.predict(example).tolist() == model.predict(example).tolist()
    guessed = pd.DataFrame({"size": [None], "count": [5], "zip": [20], "colour": [np.nan]})
    meant = pd.DataFrame({"size": [np.nan], "count": [5.0], "zip": ["20"], "colour": [None]})
    assert served.predict(guessed).tolist() == model.predict(meant).tolist()
    np.testing.assert_array_equal(model.decision_function(guessed), model.decision_function(meant))


@pytest.fixture
def server(mixed_model, tmp_path):
    """Posts JSON to the served model."""
    port = free_port()
    serve = [sys.executable, "-m", "mlflow", "models", "serve", "-m", mixed_model]
    serve += ["--env-manager", "local", "--host", HOST, "--port", port]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"  # it calls uvicorn
    with running(serve, tmp_path / "server", {"PATH": path}) as process:
        until(lambda: healthy(port), process)
        yield lambda body: requests.post(
            f"http://{HOST}:{port}/invocations",
            body.encode(),
            headers={"Content-Type": "application/json"},
            timeout=120,
        )


@pytest.mark.slow
def test_the_server_gives_the_same_labels(server, mixed_model, expected):
    def as_json(frame, key="dataframe_records"):
        return f'{{"{key}": {frame.to_json(orient="records")}}}'

    table, example = mixed_table(), (mixed_model / "serving_input_example.json").read_text("utf-8")
    gaps = table["colour"].isna().to_numpy()
    for body, labels in (
        (as_json(table), expected),
        (as_json(table[gaps]), np.array(expected)[gaps].tolist()),
        (as_json(table, "instances"), expected),
    ):
        assert server(body).json() == {"predictions": labels}
    assert server(example).json()["predictions"][0] in expected
    refused = server(as_json(table.drop(columns="zip")))
    assert (refused.status_code, "missing inputs ['zip']" in refused.text) == (400, True)
