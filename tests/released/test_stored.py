"""What users stored with each release. `store.py` wrote the archives with that release."""

import json
import tarfile
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import matthews_corrcoef

from harness.models.stored_form import load
from harness.results.method import METHOD
from harness.results.workspace import Workspace
from tests.released.store import GATED, SWEEPS
from tests.running.checks import assert_one_run_each, files
from tests.support import leaves, mlflow_runs

METHODS = {"ebbc163": 1, "1942dbd": 2}
MODELS = [
    ("ebbc163", "classes", "--scores --probabilities"),
    ("1942dbd", "classes", "--scores --probabilities"),
    ("1942dbd", "numbers", "--interval 0.8"),
    ("1942dbd", "text", "--scores"),
    ("1942dbd", "regions", "--scores --probabilities"),
    ("1942dbd", "threshold", "--scores"),
]


RATIOS = (
    *("balanced_error", "macro_f1", "mcc"),
    *("sensitivity", "specificity", "precision", "npv", "f1"),
)


@pytest.fixture
def unpack(workspace, tmp_path, monkeypatch):
    def unpack(release):
        with tarfile.open(Path(__file__).with_name(f"{release}.tar.gz")) as archive:
            archive.extractall(tmp_path, filter="data")
        (tmp_path / "outputs").rename(workspace)
        monkeypatch.chdir(tmp_path)

    return unpack


def is_stored_fact(key, method, level):
    """Intervals, labels and a Cell's ratios of counts are worked out on reading.

    Method 1's AUC of many classes was wrong.
    """
    is_corrected = method == 1 and key in ("auc", "optimism")
    is_corrected |= level == "cell" and key in RATIOS
    return not (key == "label" or key.endswith(("_low", "_high")) or is_corrected)


@pytest.mark.parametrize(("release", "method"), METHODS.items())
def test_a_workspace_opens_reports_and_syncs_whole(release, method, unpack, harness, workspace):
    unpack(release)
    before = files(workspace / "results")
    for path in sorted(Path().glob("*.json")):
        if path.stem != "reference":
            listed = harness(f"results --level {path.stem} --format json")
            printed = json.loads(path.read_text("utf-8"))
            for old, new in zip(printed, listed.json(), strict=True):
                old = {k: value for k, value in old.items() if is_stored_fact(k, method, path.stem)}
                assert leaves({key: new[key] for key in old}) == pytest.approx(leaves(old))
            assert (listed.err, bool(printed)) == ("", True)
    cells = harness("results --format json").json()
    assert {row["method"] for row in cells} == {method}
    assert {row["status"] for row in cells} == {"ok", "infeasible", "failed"}

    run_ids = {run.info.run_id for run in mlflow_runs(workspace)[1]}
    assert harness("sync").code == 0
    assert_one_run_each(workspace)
    tags = {run.info.run_id: run.data.tags["method"] for run in mlflow_runs(workspace)[1]}
    assert tags == dict.fromkeys(run_ids, str(method))
    # From MLflow alone, whose copies of the Results are in the old format too.
    store = f"sqlite:///{workspace}/mlflow.db"
    assert harness("report --workspace elsewhere --study default --tracking-uri", store).code == 0
    page = Path("elsewhere/reports/default/report.html").read_text("utf-8")
    assert f"are of method {method}, and this version computes method {METHOD}" in page
    assert "no Result yet" not in page
    assert files(workspace / "results") == before


def test_stored_results_get_their_ratios_from_summed_counts(unpack, harness):
    unpack("1942dbd")
    said = pd.DataFrame(harness("results --level prediction --format json").json())
    cells = [row for row in harness("results --format json").json() if row["mcc"] is not None]
    assert len(cells) > 3
    for row in cells:
        repeats = said[said.cell_id == row["cell_id"]].groupby("repeat")
        pooled = [matthews_corrcoef([*own.truth], [*own.prediction]) for _, own in repeats]
        assert row["mcc"] == pytest.approx(sum(pooled) / len(pooled))


def test_method_1_gets_the_right_auc_where_it_stored_enough(unpack, harness):
    found = {}
    for release in METHODS:
        unpack(release)
        rows = harness("results --format json").json()
        found[release] = {(row["dataset"], row["label"]): row["auc"] for row in rows}
        Path("workspace").rename(release)
    for (dataset, label), auc in found["ebbc163"].items():
        if " ovo" in label:
            assert auc is None
        elif dataset == "table":
            assert auc == pytest.approx(found["1942dbd"][dataset, label])


@pytest.mark.parametrize(("release", "method"), METHODS.items())
def test_a_new_run_supersedes_old_results_and_is_never_pooled_with_them(
    release, method, unpack, harness, workspace, monkeypatch
):
    unpack(release)
    monkeypatch.setattr("harness.running.runner._write_report", lambda *_: None)
    before = files(workspace / "results")
    finished = harness(SWEEPS[1][0])
    assert (finished.code, "already finished" in finished.err) == (0, False)
    assert before.items() <= files(workspace / "results").items()

    rows = pd.DataFrame(harness("results --format json").json())
    is_old_table = (rows["dataset"] == "table") & (rows["method"] == method)
    assert rows["superseded"].tolist() == is_old_table.tolist()
    assert is_old_table.sum() == (rows["method"] == METHOD).sum() == 5
    superseded = [run for run in mlflow_runs(workspace)[1] if run.data.tags["superseded"] == "true"]
    assert {run.data.tags["cell_id"] for run in superseded} == set(rows["cell_id"][is_old_table])

    from harness import Study

    verdict = Study.load(workspace).verdict()
    assert "datasets" not in verdict
    assert "the SVM selected among 4 Cells" in verdict
    assert f"On moons (method={method})" in verdict


@pytest.mark.parametrize("release", METHODS)
def test_an_old_study_keeps_each_command_until_its_cells_are_gone(release, unpack, workspace):
    unpack(release)
    opened = Workspace(workspace, pytest.fail)
    study = opened.studies.find(None)
    assert opened.studies.remove_cells(study.name, study.cell_ids[:1]).commands == study.commands
    assert opened.studies.remove_cells(study.name, study.cell_ids[1:]).commands == []


@pytest.mark.parametrize(("release", "name", "flags"), MODELS)
def test_a_model_predicts_as_it_did(release, name, flags, unpack, harness):
    unpack(release)
    assert harness(f"predict models/{name} table.csv {flags} --out now.csv").code == 0
    found, expected = pd.read_csv("now.csv"), pd.read_csv(f"models/{name}.csv")
    pd.testing.assert_frame_equal(found, expected, atol=1e-9)
    assert load(Path("models", name), name).method == METHODS[release]
    if name == "classes":
        scores = harness(f"evaluate models/{name} table.csv --format json").json()
        wrong = expected["prediction"] != pd.read_csv("table.csv")["kind"]
        assert scores["error"] == pytest.approx(wrong.mean())


@pytest.mark.parametrize(("release", "method"), METHODS.items())
def test_an_old_reference_shows_what_moved_and_how_to_renew_it(release, method, unpack, harness):
    unpack(release)
    stored = json.loads(Path("reference.json").read_text("utf-8"))
    next(iter(stored["cells"].values()))["score"] = 0.5
    Path("reference.json").write_text(json.dumps(stored), "utf-8")
    line = f"check {GATED} compute.workers=1 --reference reference.json"
    finished = harness(line)
    said = " ".join(finished.out.split())
    assert (finished.code, "The gate fails: 5 unchanged, 1 better." in said) == (1, True), said
    assert f"The method changed: the reference is of method {method}" in said
    assert "run this again with --update" in said
    assert harness(line, "--update").code == 0
    assert json.loads(Path("reference.json").read_text("utf-8"))["method"] == METHOD
