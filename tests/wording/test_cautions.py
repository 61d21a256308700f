"""Warnings, on real Results."""

import pytest
from msgspec.structs import replace

from harness.analysis.findings.edges import edges
from harness.analysis.findings.surface import surfaces
from harness.analysis.statistics.scorecard import Scorecard
from harness.scoring.metrics import METRICS
from harness.wording import cautions as kinds
from harness.wording.cautions import cautions
from tests.analysis.made import erring, made, table_of_C
from tests.support import cell, cells, compared, compute, mean_score, result

FAST = "cv.outer=3 cv.inner=2 search=libsvm"


def found(line):
    return {each.kind: each.text for each in cautions(compared([result(f"{FAST} {line}")]))}


@pytest.mark.parametrize(
    ("line", "override"),
    [
        ("kernel=linear C=[0.001,0.01,0.1]", "C=[0.001,0.01,0.1,1,10]"),
        ("C=1 kernel.gamma=[8,32]", "kernel.gamma=[0.5,2,8,32]"),
        ("C=1 kernel.sigma=[0.125,0.25]", "kernel.sigma=[1,0.5,0.25,0.125]"),
        ("kernel=linear C=1 reduce=pca reduce.k=[1,3]", "reduce.k=[1,3,4]"),
        ("kernel=auto kernel.kernels=[linear,rbf] C=[0.01,0.1]", "C=[0.01,0.1,1,10]"),
        ("learner=tree cp=[0.6,0.3] min_leaf=7", "cp=[0.6,0.3,0.15,0.075]"),
    ],
)
def test_an_edge_comes_with_an_override_that_works(line, override):
    narrow = result(f"{FAST} {line}")
    assert [edge.override for edge in edges(narrow)] == [override]
    assert cell(f"{line} {override}").info.n_first_candidates > narrow.cell.n_first_candidates


def test_an_auc_that_had_to_be_pooled_says_so():
    line = "dataset=moons dataset.n_rows=20 kernel=linear C=1 metric=auc"
    assert "ranks the rows of all folds together" in found(f"{line} cv.outer=loo")[kinds.POOLED]
    assert kinds.POOLED not in found(line)


def test_the_majority_class_is_that_of_the_training_rows(tmp_path):
    for name, labels in {"train": "a" * 36 + "b" * 4, "test": "a" * 2 + "b" * 18}.items():
        lines = (f"{k % 7},{label}\n" for k, label in enumerate(labels))
        (tmp_path / f"{name}.csv").write_text("x,class\n" + "".join(lines))
    files = f"dataset.path={tmp_path}/train.csv dataset.test_path={tmp_path}/test.csv"
    said = cautions(compared([result(f"dataset=file {files} kernel=linear C=1 cv.inner=2")]))
    assert next(each.text for each in said if each.kind == kinds.MAJORITY).endswith("0.900")


def test_a_leak_in_the_data_is_among_the_warnings(tmp_path):
    (tmp_path / "leak.csv").write_text("copy,class\n" + "yes,a\nno,b\n" * 15)
    line = f"{FAST} learner=majority dataset=file dataset.path={tmp_path}/leak.csv"
    doubts = [each.text for each in cautions(compared([result(line)])) if each.kind == kinds.DATA]
    assert doubts[0].startswith("the label is predicted perfectly by 'copy'")


def test_an_edge_that_wins_by_a_tie_is_none():
    separable = result(f"{FAST} dataset=blobs kernel=linear C=[100,1000,10000]")
    assert {fold.chosen for fold in separable.folds} == {0}
    assert edges(separable) == []


@pytest.mark.parametrize(
    ("line", "kind", "text"),
    [
        ("dataset=noise C=1 kernel=linear", kinds.MAJORITY, "error, 0.505"),
        ("dataset=zoo C=1 kernel=linear", kinds.TINY, "'amphibian' (4)"),
        ("C=1 kernel=linear max_iter=2", kinds.UNCONVERGED, "1 of 1 candidates unconverged"),
        ("learner=nu_svm kernel=linear multiclass=ova nu=0.9", kinds.INFEASIBLE, "ν must be below"),
        ("learner=nu_svm kernel.gamma=1 multiclass=ova nu=[0.9,0.5]", kinds.SKIPPED, "1 of 2"),
    ],
)
def test_each_kind(line, kind, text):
    assert text in found(line)[kind]


def test_a_failed_candidate_is_not_given_an_infeasible_ones_reason():
    statuses, reasons = ["infeasible", "ok", "failed"], ["ν is too large", "overflow"]
    table = replace(table_of_C([1, 2, 4], [None, 0.1, None]), statuses=statuses, reasons=reasons)
    mixed = made("nu_svm linear", [replace(fold, inner=table, chosen=1) for fold in erring([])])
    (only,) = cautions(compared([mixed]))
    assert only.text.startswith("2 of 3 candidates infeasible or failed")


def test_a_sound_cell_has_none():
    assert found("C=1 kernel=linear") == {}


def test_a_refit_that_collapses_is_named():
    folds = erring([])
    broken = made("nu_svm linear", [replace(folds[0], training_error=0.6), *folds[1:]])
    assert [each.kind for each in cautions(compared([broken]))] == [kinds.UNSTABLE]


@pytest.mark.parametrize("metric", [k for k, v in METRICS.items() if v.needs != "probabilities"])
def test_the_majority_score_is_what_that_learner_gets(metric):
    name = "ionosphere" if METRICS[metric].two_class else "wine"
    majority = result(f"{FAST} dataset={name} learner=majority")
    trivial = Scorecard.trivial(majority).mean(METRICS[metric])
    assert trivial == pytest.approx(mean_score(majority, metric))


def test_swept_and_tuned_values_give_the_same_surface():
    lines = ("C=0.1,1,10 kernel.gamma=0.1,1", "C=[0.1,1,10] kernel.gamma=[0.1,1]")
    (swept,), (tuned,) = (
        surfaces(compared(compute(cells(f"{FAST} baselines=[] {line}")))) for line in lines
    )
    assert len(tuned.points) == 6
    assert swept.path() == tuned.path()
    assert [point.params["C"] for point in tuned.path()] == [0.1, 1, 10]
