"""The `fit` command against a real MLflow store, by way of the examples in docs/models.md."""

import json
import shutil

import numpy as np
import pytest
import yaml

from harness.models.saving import save
from harness.models.stored_form import load
from tests.models.made import read_csv, trained
from tests.models.pages import blocks
from tests.support import mlflow_runs


@pytest.mark.slow
def test_the_examples_run_and_log_beside_the_cells_run(harness, workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "flowers.csv").write_text(blocks("models.md", "csv")[0])
    lines = [
        line.removeprefix("python -m harness") for line in blocks("models.md", "sh")[0].splitlines()
    ]
    fit, *predicts = finished = [harness(line) for line in lines]
    assert [each.code for each in finished] == [0, 0, 0], finished
    assert predicts[0].out == "id,prediction\na,setosa\nb,virginica\n"
    table, names = read_csv((tmp_path / "labels.csv").read_text()), {}
    exec(blocks("models.md", "python")[0], names)
    assert names["labels"].tolist() == table["prediction"].tolist() == ["setosa", "virginica"]
    assert names["probabilities"] == pytest.approx(table.filter(like="probability").to_numpy())

    # A second fit resumes the Cell, replaces the folder and makes the next version.
    assert "models:/iris/2" in harness(lines[0].replace("--probabilities", "")).out
    client, runs = mlflow_runs(workspace)
    assert sorted(run.data.params["learner"] for run in runs) == ["c_svm", "tree"]
    (run,) = (run for run in runs if run.data.params["learner"] == "c_svm")
    version = client.get_model_version("iris", 2)
    logged = client.get_logged_model(version.source.removeprefix("models:/"))
    assert version.run_id == logged.source_run_id == run.info.run_id
    assert (logged.status, logged.name) == ("READY", "iris-c_svm-auto-ovo")

    error = next(row for row in json.loads(harness("results --format json").out) if row["kernel"])
    facts = yaml.safe_load((tmp_path / "iris-model" / "MLmodel").read_text())["metadata"]
    metrics = {metric.key: metric.value for metric in logged.metrics}
    for key in ("error", "error_low", "error_high"):
        assert facts[f"nested_{key}"] == metrics[f"nested_{key}"] == pytest.approx(error[key])
    assert f"{error['error']:.3f}" in fit.out

    client.set_registered_model_alias("iris", "best", 2)
    for uri in (
        "iris-model",
        "models:/iris@best",
        version.source,
        f"runs:/{run.info.run_id}/model",
    ):
        assert harness("predict --id id", uri, "flowers.csv").out == predicts[0].out
        assert "has no probabilities" in harness("predict --probabilities", uri, "flowers.csv").err
    assert harness("predict models:/iris/3 flowers.csv").code == 2
    made = {"flowers.csv", "labels.csv", "iris-model", "workspace"}
    assert {path.name for path in tmp_path.iterdir()} == made


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "required: --model"),
        ("--model new kernel=linear,rbf", "fit makes one model"),
        ("--model new learner=c_svm,tree -m", "fit makes one model"),
        ("--model new --register a/b", "would not fit in a URI"),
        ("--model notes", "holds 'kernel'"),
        ("--model notes/mine.txt", "is a file"),
        ("--model new workspace=new/outputs", "would hold the workspace"),
        ("--model new --config-dir notes kernel=own", "cannot save kernel=own"),
    ],
)
def test_bad_input_is_refused_before_any_fit(harness, tmp_path, monkeypatch, line, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "notes")
    (tmp_path / "notes" / "kernel").mkdir(parents=True)
    (tmp_path / "notes" / "mine.txt").write_text("kept")
    (tmp_path / "notes" / "own_kernel.py").write_text(
        "from harness.kernels.vectors import Linear\nclass Own(Linear): pass"
    )
    (tmp_path / "notes" / "kernel" / "own.yaml").write_text("_target_: own_kernel.Own\nname: own")
    code, _, err = harness(f"fit {line}")
    assert code == 2
    assert message in err
    assert [path.name for path in tmp_path.iterdir()] == ["notes"]


def test_what_has_no_table_of_new_rows_is_refused(harness, workspace, tmp_path):
    np.save(tmp_path / "gram.npy", np.eye(150))
    code, _, err = harness(f"fit kernel=precomputed kernel.path={tmp_path}/gram.npy --model m")
    assert (code, "no values for new rows" in err) == (2, True)
    n_graphs = 20  # each is one edge
    files = {
        "A": [f"{2 * g + 1}, {2 * g + 2}" for g in range(n_graphs)],
        "graph_indicator": np.repeat(np.arange(n_graphs) + 1, 2),
        "graph_labels": np.arange(n_graphs) % 2,
    }
    (tmp_path / "G").mkdir()
    for name, lines in files.items():
        (tmp_path / "G" / f"G_{name}.txt").write_text("\n".join(map(str, lines)))
    code, _, err = harness(f"fit dataset=file dataset.path={tmp_path}/G kernel=wl --model m")
    assert (code, "'G' holds graphs" in err, workspace.exists()) == (2, True, False)


def test_a_model_with_the_users_file_in_it_is_not_replaced(mixed_model, tmp_path):
    folder = shutil.copytree(mixed_model, tmp_path / "model")
    (folder / "labels.csv").write_text("kept")
    model, cell = trained("learner=majority")
    with pytest.raises(ValueError, match=r"holds 'labels\.csv'"):
        save(model, cell.dataset, {}, folder)
    assert load(folder, "it").classes == ("01", "1", "a, b")
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.slow
def test_an_infeasible_cell_gives_no_model(harness, tmp_path):
    code, _, err = harness("fit dataset=glass learner=nu_svm nu=0.9 --model", tmp_path / "model")
    assert (code, (tmp_path / "model").exists()) == (1, False)
    assert "No model was saved. No candidate is feasible: ν must be below" in err


@pytest.mark.slow
def test_a_store_that_cannot_be_opened_costs_no_model(harness, tmp_path):
    (tmp_path / "broken.db").write_text("no database" * 100)
    line = f"fit learner=tree tracking.uri=sqlite:///{tmp_path}/broken.db --model {tmp_path}/model"
    code, _, err = harness(line)
    assert (code, "could not be logged" in err) == (0, True)
    assert load(tmp_path / "model", "it").classes == ("setosa", "versicolor", "virginica")
    assert harness(line, "--register", "name").code == 1
