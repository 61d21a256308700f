"""A workspace that the first release wrote: what it gains, and what is computed again."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import matthews_corrcoef

from harness.evaluation.fingerprint import library_versions
from tests.running.checks import files, saved
from tests.support import as_stored, cells, compute, untimed

LINE = (
    "dataset=iris dataset.max_rows=45 kernel=linear multiclass=ovo,ova C=[0.1,1] cp=0.01 "
    "min_leaf=3 cv.outer=3 cv.inner=2 search=libsvm -m"
)
OVO, OVA, TREE = "312de75bdace4f52", "7d350834ed2cb378", "5ba6bb32baacc817"


@pytest.fixture
def old(workspace, monkeypatch):
    """As if the libraries were still those that it was computed with."""
    shutil.copytree(Path(__file__).with_name("workspace-1-iris"), workspace)
    versions = library_versions() | saved(workspace)[TREE].cell.versions
    monkeypatch.setattr("harness.evaluation.fingerprint.library_versions", lambda: versions)
    return saved(workspace)


def by_id(harness):
    return {row["cell_id"]: row for row in harness("results --format json").json()}


def test_it_keeps_its_scores_and_gains_mcc_and_intervals_with_no_refit(old, harness, workspace):
    before, rows = files(workspace / "results"), by_id(harness)
    assert [rows[k]["error"] for k in (OVO, OVA, TREE)] == pytest.approx([3 / 45, 4 / 45, 2 / 45])
    assert (rows[OVO]["macro_f1"], rows[TREE]["auc"]) == pytest.approx((0.93310887, 0.96666667))
    assert rows[OVO]["error_high"] < 0.25  # it was 0.329
    said = pd.DataFrame(harness("results --level prediction --format json").json())
    for cell_id, own in said.groupby("cell_id"):
        folds = [matthews_corrcoef(f["truth"], f["prediction"]) for _, f in own.groupby("fold")]
        assert rows[cell_id]["mcc"] == pytest.approx(sum(folds) / 3)
    assert files(workspace / "results") == before


def test_only_the_cell_that_lacks_its_duels_is_computed_again(old, harness, workspace):
    assert by_id(harness)[OVO]["auc"] is None  # it was 0.83, which was wrong
    assert harness("report").code == 0
    assert "run its command again" in (workspace / "reports/default/report.html").read_text()

    assert "2 of 3 Cells were already finished" in harness(LINE).err
    fresh = {result.cell.id: result for result in compute(cells(LINE.removesuffix("-m")))}
    assert by_id(harness)[OVO]["auc"] > 0.98
    for cell_id, result in saved(workspace).items():
        assert (result.finished != old[cell_id].finished) == (cell_id == OVO)
        for kept, again in zip(result.folds, fresh[cell_id].folds, strict=True):
            assert untimed(kept)["predictions"] == untimed(again)["predictions"]


def test_a_further_repeat_keeps_its_folds(old, harness, workspace):
    assert harness(LINE, "cv.repeats=2").code == 0
    (tree,) = (
        r for r in saved(workspace).values() if r.cell.id not in old and r.cell.family == "tree"
    )
    assert len(tree.folds) == 6
    assert as_stored(tree.folds[:3]) == as_stored(old[TREE].folds)  # timings and all
