"""Warnings, on real Results."""

import pytest
from harness.results.metrics import METRICS
from msgspec.structs import replace

from harness.analysis import cautions as kinds
from harness.analysis.cautions import cautions, majority_score
from harness.analysis.comparison import comparisons
from harness.analysis.edges import edges
from harness.analysis.surface import surfaces
from harness.analysis.verdict import dataset_verdict, verdict
from harness.results.record import InnerScores
from tests.analysis.made import erring, made
from tests.support import cell, cells, compute, result

FAST = "cv.outer=3 cv.inner=2 search=libsvm"


def found(line):
    return {each.kind: each.text for each in cautions(*comparisons([result(f"{FAST} {line}")]))}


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
    assert len(cell(f"{line} {override}").info.candidates) > len(narrow.cell.candidates)


@pytest.mark.parametrize(
    ("line", "warned"),
    [("dataset=iris", True), ("dataset=moons", False), ("dataset=iris learner=tree", False)],
)
def test_an_svms_multiclass_auc_is_not_left_to_mislead(line, warned):
    (group,) = comparisons(compute(cells(f"{FAST} {line} kernel=linear C=1 cp=0.01 metric=auc")))
    assert any(each.kind == kinds.AUC for each in cautions(group)) == warned
    assert ("not probabilities" in " ".join(dataset_verdict(group))) == warned


def test_the_verdict_across_datasets_carries_the_caveat_on_auc():
    line = f"{FAST} dataset=iris,moons kernel=linear C=1 cp=0.01 metric=auc"
    assert "not probabilities" in " ".join(verdict(compute(cells(line))))


def test_a_leak_in_the_data_is_among_the_warnings(tmp_path):
    (tmp_path / "leak.csv").write_text("copy,class\n" + "yes,a\nno,b\n" * 15)
    line = f"{FAST} learner=majority dataset=file dataset.path={tmp_path}/leak.csv"
    doubts = [
        each.text for each in cautions(*comparisons([result(line)])) if each.kind == kinds.DATA
    ]
    assert doubts[0].startswith("the label is predicted perfectly by 'copy'")


def test_an_edge_that_wins_by_a_tie_is_none():
    separable = result(f"{FAST} dataset=blobs kernel=linear C=[100,1000,10000]")
    assert {fold.chosen for fold in separable.folds} == {0}
    assert edges(separable) == []


@pytest.mark.parametrize(
    ("line", "kind", "text"),
    [
        ("dataset=noise C=1 kernel=linear", kinds.MAJORITY, "error, 0.500"),
        ("dataset=zoo C=1 kernel=linear", kinds.TINY, "'amphibian' (4)"),
        ("C=1 kernel=linear max_iter=2", kinds.UNCONVERGED, "1 of 1 candidates unconverged"),
        ("learner=nu_svm kernel=linear multiclass=ova nu=0.9", kinds.INFEASIBLE, "ν must be below"),
        ("learner=nu_svm kernel=linear multiclass=ova nu=[0.9,0.5]", kinds.SKIPPED, "1 of 2"),
    ],
)
def test_each_kind(line, kind, text):
    assert text in found(line)[kind]


def test_a_failed_candidate_is_not_given_an_infeasible_ones_reason():
    statuses, reasons = ["infeasible", "failed"], ["ν is too large", "overflow"]
    table = InnerScores(scores=[[None]] * 2, statuses=statuses, sizes=[None] * 2, reasons=reasons)
    mixed = made("nu_svm linear", [replace(fold, inner=table) for fold in erring([])])
    mixed = replace(mixed, cell=replace(mixed.cell, candidates=[{}] * 3))
    (only,) = cautions(*comparisons([mixed]))
    assert only.text.startswith("2 of 3 candidates infeasible or failed")


def test_a_sound_cell_has_none():
    assert found("C=1 kernel=linear") == {}


def test_a_refit_that_collapses_is_named():
    folds = erring([])
    broken = made("nu_svm linear", [replace(folds[0], training_error=0.6), *folds[1:]])
    assert [each.kind for each in cautions(*comparisons([broken]))] == [kinds.UNSTABLE]


@pytest.mark.parametrize("metric", METRICS)
def test_the_majority_score_is_what_that_learner_gets(metric):
    majority = result(f"{FAST} dataset=wine learner=majority metric={metric}")
    scores = [fold.scores[metric] for fold in majority.folds]
    assert majority_score(majority) == pytest.approx(sum(scores) / 3, abs=1e-3)


def test_swept_and_tuned_values_give_the_same_surface():
    lines = ("C=0.1,1,10 kernel.gamma=0.1,1", "C=[0.1,1,10] kernel.gamma=[0.1,1]")
    (swept,), (tuned,) = (
        surfaces(*comparisons(compute(cells(f"{FAST} baselines=[] {line}")))) for line in lines
    )
    assert len(tuned.points) == 6
    assert swept.path() == tuned.path()
    assert [point.params["C"] for point in tuned.path()] == [0.1, 1, 10]
