"""The real command, against a real MLflow store."""

import csv
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from harness.cli.composition.sweep import compose_sweep
from harness.cli.usage import KEYS
from harness.planning.catalog import GROUPS
from harness.yaml_files import flattened
from tests.support import (
    ROOT,
    command,
    decoded,
    mean_score,
    mlflow_runs,
    result,
    start,
    untimed,
)

SMALL = "C=[1,10] kernel.gamma=0.1 cp=0.01"


def saved(workspace):
    return {path.name: path.read_bytes() for path in (workspace / "results").glob("*.json")}


def test_the_main_job_logs_reports_and_resumes(tmp_path, workspace, harness):
    (tmp_path / "elsewhere").mkdir()
    first = command("dataset=iris kernel=rbf -m", cwd=tmp_path / "elsewhere")
    assert first.code == 0, first.err
    expected = result("dataset=iris")
    error, sizes = mean_score(expected), [fold.size["n_support"] for fold in expected.folds]
    assert f"{error:.3f} [" in first.out
    assert "python -m harness ui" in first.out
    assert "Warning" not in first.err
    report = Path(first.out.split("Report: ")[1].splitlines()[0])
    assert f"{error:.3f}" in report.read_text()
    assert not list((tmp_path / "elsewhere").iterdir())

    client, runs = mlflow_runs(workspace)
    by_learner = {run.data.params["learner"]: run for run in runs}
    svm, tree = by_learner["c_svm"], by_learner["tree"]
    assert [run.info.status for run in runs] == ["FINISHED"] * 2
    assert svm.info.run_name == "iris: c_svm rbf ovo"
    assert svm.data.metrics["error"] == pytest.approx(error)
    assert svm.data.metrics["n_support"] == pytest.approx(sum(sizes) / 5)
    assert svm.data.metrics["support_fraction"] == pytest.approx(sum(sizes) / 5 / 120)
    assert svm.data.metrics["minus_tree"] == pytest.approx(error - tree.data.metrics["error"])
    assert {"n_leaves", "depth", "auc", "optimism", "fit_seconds"} < set(tree.data.metrics)
    history = client.get_metric_history(svm.info.run_id, "fold_n_support")
    assert [m.value for m in sorted(history, key=lambda m: m.step)] == sizes
    artifacts = Path(client.download_artifacts(svm.info.run_id, "", tmp_path))
    record = decoded((artifacts / "result.json").read_bytes())
    assert svm.inputs.dataset_inputs[0].dataset.digest == record.cell.dataset.hash
    assert yaml.safe_load((artifacts / "config.yaml").read_text())["cv"]["outer"] == 5

    before = saved(workspace)
    again = harness("dataset=iris -m kernel=rbf")
    assert (again.code, again.out) == (0, first.out)
    assert saved(workspace) == before
    assert len(mlflow_runs(workspace)[1]) == 2


def test_results_prints_each_level(harness):
    harness(f"dataset=wine dataset.max_rows=100 {SMALL}")
    svm, tree = harness("results --format json").json()
    assert (svm["kernel"], svm["multiclass"], svm["status"]) == ("rbf", "ovo", "ok")
    assert (tree["kernel"], tree["n_support"]) == (None, None)
    assert svm["error_low"] <= svm["error"] < svm["error_high"]
    folds = harness("results --level fold --format json").json()
    assert set(folds[0]["params"]) == {"C", "gamma"}
    rows = list(csv.DictReader(harness("results --level prediction --format csv").out.splitlines()))
    ours = [row for row in rows if row["cell_id"] == svm["cell_id"]]
    assert sum(row["truth"] != row["prediction"] for row in ours) == round(100 * svm["error"])
    assert all((row["truth"] == "class_0") == (int(row["row"]) < 59) for row in ours)
    assert f"{svm['error']:.4f}" in harness("results").out


def test_the_worker_count_changes_nothing(harness, workspace):
    line = f"dataset=glass multiclass=ova {SMALL} baselines=[]"
    harness(f"{line} compute.workers=3")
    (content,) = saved(workspace).values()
    on_three = decoded(content)
    assert list(map(untimed, on_three.folds)) == list(map(untimed, result(line).folds))


@pytest.mark.slow
def test_a_failed_cell_is_recorded_and_the_others_finish(harness, workspace):
    line = "kernel=poly,linear kernel.degree=8 kernel.gamma=4000 scale=none C=1 cp=0.01 -m"
    for _ in range(2):
        finished = harness(line)
        assert finished.code == 1
        assert "beyond LIBSVM's range" in finished.err
        assert "Report: " in finished.out
        statuses = sorted(run.info.status for run in mlflow_runs(workspace)[1])
        assert statuses == ["FAILED", "FINISHED", "FINISHED"]


def test_an_infeasible_cell_is_a_finding(harness):
    finished = harness("dataset=glass learner=nu_svm nu=0.5 kernel=linear baselines=[]")
    assert finished.code == 0
    assert "ν must be below 0.2" in finished.out
    (row,) = harness("results --format json").json()
    assert (row["status"], row["error"]) == ("infeasible", None)


@pytest.mark.slow
def test_changed_code_recomputes_and_supersedes(harness, workspace, monkeypatch):
    harness(f"{SMALL} baselines=[]")
    monkeypatch.setattr("harness.evaluation.fingerprint.code_digest", lambda: "another version")
    assert "already finished" not in harness(f"{SMALL} baselines=[]").err
    (content,) = saved(workspace).values()
    current = decoded(content).cell.fingerprint
    tags = [run.data.tags for run in mlflow_runs(workspace)[1]]
    found = {(tag["fingerprint"] == current, tag["superseded"]) for tag in tags}
    assert found == {(True, "false"), (False, "true")}


def test_help_shows_ten_real_keys_without_loading_the_stack():
    arguments = [sys.executable, "-X", "importtime", "-m", "harness", "--help"]
    shown = subprocess.run(arguments, capture_output=True, text=True, cwd=ROOT, check=True)
    assert all(word in shown.stdout for word in ("results", "--cfg job", "Examples", *KEYS))
    assert len(KEYS) == 10
    assert set(KEYS) < {
        *GROUPS,
        *flattened(compose_sweep(["dataset=file"], False, []).jobs[0].values),
    }
    assert not any(library in shown.stderr for library in ("numpy", "hydra", "mlflow"))


def test_a_reader_that_leaves_early_is_no_failure():
    process = start("describe dataset=iris")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 0)
