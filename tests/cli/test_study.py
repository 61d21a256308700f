"""Studies that are corrected, pruned, renamed and compared, with MLflow following."""

import numpy as np
import pandas as pd
import pytest
from mlflow import MlflowClient

from harness import Study, benchmark
from tests.running.checks import files, saved
from tests.support import compared, mlflow_runs

SMALL = "C=1 kernel.gamma=0.1 cp=0.01 min_leaf=3 cv.outer=3 cv.inner=2 compute.workers=1"
RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {"a": RNG.normal(size=90), "b": RNG.normal(size=90), "class": np.arange(90) % 2}
)


def listed(harness):
    return {row["name"]: row["n_cells"] for row in harness("study list --format json").json()}


def cell_rows(harness, *more):
    return harness("results --format json", *more).json()


def logged(workspace, study="default"):
    return sorted(run.data.tags["cell_id"] for run in mlflow_runs(workspace, study)[1])


def experiments(workspace):
    found = MlflowClient(f"sqlite:///{workspace}/mlflow.db").search_experiments()
    return {each.name: each for each in found if each.name != "Default"}


def page(workspace, study="default"):
    return (workspace / "reports" / study / "report.html").read_text("utf-8")


@pytest.mark.slow
def test_corrected_data_takes_over_everywhere(harness, workspace, tmp_path):
    line = f"dataset=file dataset.path={tmp_path}/plants.csv dataset.keep=b {SMALL}"
    FRAME.assign(b=FRAME["class"]).to_csv(tmp_path / "plants.csv", index=False)
    assert "has an error of 0.000" in harness(line, "kernel=linear,rbf", "-m").out
    FRAME.to_csv(tmp_path / "plants.csv", index=False)
    mended = harness(line, "kernel=linear")
    rows = cell_rows(harness)
    assert [row["superseded"] for row in rows] == [True] * 3 + [False] * 2
    (comparison,) = cell_rows(harness, "--level", "comparison")
    assert comparison["score"] == rows[3]["error"] > 0.3
    assert f"has an error of {comparison['score']:.3f}" in mended.out

    mark = f"(superseded, data={rows[0]['data'][:8]})"
    assert mark in mended.err
    assert mark in page(workspace)
    assert [mark in row["label"] for row in rows] == [row["superseded"] for row in rows]
    for run in mlflow_runs(workspace)[1]:
        is_old = run.data.tags["cell_id"] in {row["cell_id"] for row in rows[:3]}
        assert (mark in run.info.run_name, run.data.tags["superseded"] == "true") == (is_old,) * 2
    reader = f"report --study default --workspace {tmp_path}/reader --tracking-uri"
    assert harness(reader, f"sqlite:///{workspace}/mlflow.db").code == 0
    assert mark in page(tmp_path / "reader")

    assert harness("study remove default --dataset", rows[3]["data"][:8]).code == 0
    assert cell_rows(harness, "--level", "comparison")[0]["score"] == 0
    runs = mlflow_runs(workspace)[1]
    assert [(mark in r.info.run_name, r.data.tags["superseded"]) for r in runs] == [
        (0, "false")
    ] * 3


@pytest.mark.slow
def test_a_removed_cell_stays_out_until_its_sweep_runs_again(harness, workspace):
    harness(f"dataset=iris kernel=linear,rbf {SMALL} -m")
    harness(f"dataset=wine {SMALL}")
    results, ids = files(workspace / "results"), [row["cell_id"] for row in cell_rows(harness)]
    for wrong in (f"{ids[0]} 0123456789abcdef", "--dataset irs"):
        assert harness(f"study remove default {wrong}").code == 2
    assert listed(harness) == {"default": 5}

    assert harness(f"study remove default {ids[0]} --dataset wine").code == 0
    assert harness("sync").code == 0
    assert [row["cell_id"] for row in cell_rows(harness)] == ids[1:3]
    assert logged(workspace) == sorted(ids[1:3])
    assert "wine" not in page(workspace)
    assert "also give 1 Cell that the study no longer has" in page(workspace)

    assert harness("study remove default").code == 0
    assert harness("sync").code == 0
    assert (listed(harness), experiments(workspace)) == ({}, {})
    assert not (workspace / "reports/default").exists()

    assert "2 of 2 Cells were already finished" in harness(f"dataset=wine {SMALL}").err
    assert logged(workspace) == sorted(ids[3:])
    assert files(workspace / "results") == results


@pytest.mark.slow
def test_a_renamed_study_keeps_its_runs_and_frees_its_name(harness, workspace):
    harness(f"{SMALL} study=draft")
    runs = {run.info.run_id for run in mlflow_runs(workspace, "draft")[1]}
    assert harness("study rename draft paper").code == 0
    assert harness("sync").code == 0
    assert (listed(harness), list(experiments(workspace))) == ({"paper": 2}, ["paper"])
    assert {run.info.run_id for run in mlflow_runs(workspace, "paper")[1]} == runs
    assert [path.name for path in workspace.glob("reports/[!.]*")] == ["paper"]

    harness(f"{SMALL} study=draft baselines=[]")
    assert len({each.artifact_location for each in experiments(workspace).values()}) == 2
    assert "already a study 'paper'" in harness("study rename draft paper").err
    harness("study remove paper")
    assert harness("study rename draft paper").code == 0
    assert (list(experiments(workspace)), len(logged(workspace, "paper"))) == (["paper"], 1)


def test_mlflow_catches_up_with_what_changed_while_it_was_down(harness, workspace, monkeypatch):
    harness(f"{SMALL} study=draft")
    first, second = (row["cell_id"] for row in cell_rows(harness))
    with monkeypatch.context() as down:
        down.setenv("MLFLOW_TRACKING_URI", "http://127.0.0.1:1")
        for line in (f"study remove draft {first}", "study rename draft paper"):
            finished = harness(line)
            assert (finished.code, "Could not publish" in finished.err) == (0, True)
    assert harness("sync").code == 0
    assert (list(experiments(workspace)), logged(workspace, "paper")) == (["paper"], [second])


@pytest.mark.slow
def test_compare_pairs_like_cells(harness, workspace):
    harness(f"dataset=wine kernel=linear,rbf {SMALL} study=a -m")
    harness(f"dataset=wine kernel=rbf {SMALL} scale=none study=b")
    harness(f"dataset=wine kernel=rbf {SMALL} seed=1 study=c")
    tree, rbf, alone = harness("study compare a b --format json").json()
    assert (tree["changed"], tree["difference"], alone["cell_id_b"]) == ({}, 0, None)
    assert (rbf["changed"], rbf["verdict"]) == ({"scale": ["standard", "none"]}, "worse")
    before, after = (saved(workspace)[rbf[key]] for key in ("cell_id_a", "cell_id_b"))
    group = compared([before, after])
    gap = group.minus(after, group.select([before]))
    assert (rbf["difference_low"], rbf["difference_high"]) == (gap.low, gap.high)
    assert rbf["difference"] == pytest.approx(rbf["score_b"] - rbf["score_a"])
    assert "scale: standard → none" in harness("study compare a b").out

    for row in harness("study compare a c --format json").json()[:2]:
        assert (row["changed"], row["same_folds"]) == ({"seed": [0, 1]}, False)
        assert row["difference_low"] < 0 < row["difference_high"]


@pytest.mark.slow
def test_a_command_that_finished_nothing_is_not_in_the_report(harness, workspace):
    harness(SMALL)
    assert harness(f"{SMALL} learner=knn learner.grid.n_neighbors=999").code == 1
    assert f"python -m harness {SMALL}" in page(workspace)
    assert "learner=knn" not in page(workspace)


@pytest.mark.slow
def test_python_saves_resumes_and_logs_as_the_command_does(harness, workspace):
    keys = {"C": 1, "gamma": 0.1, "cp": 0.01, "min_leaf": 3, "cv__outer": 3, "cv__inner": 2}
    study = benchmark("iris", workspace=workspace, study="mine", **keys)
    assert logged(workspace, "mine") == sorted(study.table()["cell_id"])
    assert "2 of 2 Cells were already finished" in harness(f"{SMALL} study=mine").err

    both = benchmark(FRAME, target="class", workspace=workspace, study="mine", **keys)
    assert both.table()["dataset"].tolist() == ["iris", "iris", "data", "data"]
    results = files(workspace / "results")
    benchmark(FRAME, target="class", workspace=workspace, study="mine", **keys)
    assert files(workspace / "results") == results
    pd.testing.assert_frame_equal(Study.load(workspace, "mine").table(), both.table())
    with pytest.raises(ValueError, match="Did you mean 'mine'"):
        Study.load(workspace, "mien")
