"""What users stored with the second release. The files in `released` are never written again."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from harness.evaluation.selection import InnerFold
from harness.results.workspace import Workspace
from tests.models.made import read_csv
from tests.running.checks import assert_one_run_each, saved
from tests.support import leaves

RELEASED = Path(__file__).with_name("released")


def test_a_workspace_of_format_2_opens_whole(harness, workspace):
    shutil.copytree(RELEASED / "workspace-2", workspace)
    for level, rows in json.loads((RELEASED / "workspace-2.json").read_text("utf-8")).items():
        found = harness(f"results --level {level} --format json").json()
        kept = [{key: row[key] for key in old} for row, old in zip(found, rows, strict=True)]
        assert leaves(kept) == pytest.approx(leaves(rows)), level
    assert harness("sync").code == 0
    assert_one_run_each(workspace)

    opened = Workspace(workspace, pytest.fail)
    (folder,) = workspace.glob("unfinished/*")
    cell = saved(workspace)[folder.name].cell
    assert [fold.fold for fold in opened.load_folds(cell)] == [0]
    assert list(opened.load_shuffles(cell)) == [0]
    assert len(opened.load_step(cell, (0, 1), "inner-0", InnerFold).scores) == 2


@pytest.mark.parametrize(
    ("name", "flags"),
    [("model-local", "--scores --probabilities"), ("model-svr", "--interval 0.8")],
)
def test_a_model_with_the_second_releases_parts_predicts_as_it_did(harness, name, flags):
    finished = harness("predict", RELEASED / name, RELEASED / "table.csv", *flags.split())
    expected = read_csv((RELEASED / name / "predictions.csv").read_text("utf-8"))
    found = read_csv(finished.out)
    if name == "model-svr":
        found, expected = found.astype(float), expected.astype(float)
    pd.testing.assert_frame_equal(found, expected, atol=1e-9)


def test_a_reference_with_settings_and_further_numbers_still_gates_its_study(harness, monkeypatch):
    monkeypatch.chdir(RELEASED)
    finished = harness(
        "check dataset=wdbc dataset.max_rows=150 kernel=linear C=[0.1,1] cv.outer=2 cv.inner=2 "
        "min_sensitivity=0.9 probabilities=true tune_rows=50 baselines=[] "
        "--reference reference.json"
    )
    assert (finished.code, "1 unchanged" in finished.out) == (0, True), finished.out
