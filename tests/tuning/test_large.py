"""tune_rows and region_rows, against scikit-learn fitted by hand."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances_argmin, recall_score, roc_auc_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.utils.class_weight import compute_class_weight

from harness.data.dataset import TimeColumn
from harness.data.folds import Split
from harness.data.resampling import Resampling
from harness.evaluation.splits import all_rows, draw_splits
from harness.learners.svm.multiclass import Problem
from harness.learners.svm.regions import partition
from harness.tuning.grid_tuner import Explored, try_candidates
from harness.tuning.sampled.recheck import expected_loss, recheck
from harness.tuning.sampled.tuner import SampledTuner
from harness.tuning.selection import Outcome
from harness.tuning.space import Space
from tests.support import (
    candidates,
    cell,
    cells,
    compute,
    first_fold,
    from_arrays,
    mean_score,
    result,
    untimed,
)

HELD_OUT = "cv.test_share=0.25 cv.inner=3"


def test_the_sample_keeps_class_shares_and_enough_of_a_rare_class():
    y = np.repeat([0, 1, 2], [7000, 2985, 15])
    rows = Resampling(y, None, 0).sample(500)
    assert len(set(rows)) == 500
    np.testing.assert_allclose(np.bincount(y[rows]), [344, 146, 10], atol=1)


@pytest.mark.parametrize("structure", ["groups", "times"])
def test_folds_of_the_sample_keep_groups_whole_and_go_forward(structure):
    rng, labels = np.random.default_rng(0), np.arange(1200) // 20
    data = from_arrays(rng.normal(size=(1200, 2)), rng.integers(2, size=1200))
    data = replace(data, **{structure: labels if structure == "groups" else 1.0 * labels})
    splits = draw_splits(data, cell(HELD_OUT).splits.cv, 0, tune_rows=200)
    used = set()
    for inner in splits.inner[0]:
        used |= {*inner.train, *inner.test}
        assert not set(labels[inner.train]) & set(labels[inner.test])
        assert structure == "groups" or labels[inner.train].max() < labels[inner.test].min()
    assert len(used) == 200
    assert used < set(splits.outer[0].train)


def test_the_gap_of_a_sample_counts_the_time_steps_of_all_rows():
    times = np.arange(5000.0)
    rows = Resampling(np.arange(5000) % 2, None, 0, times, gap=300)
    sample = rows.sample(250)
    for fold in rows.folds_of_sample(sample, 3):
        assert 300 < times[sample[fold.test]].min() - times[sample[fold.train]].max() < 450


def test_one_vs_all_is_balanced_in_a_region_as_in_the_whole():
    one = cell("dataset=glass multiclass=ova class_weight=balanced")
    learner, data = one.tuner.learner, one.dataset
    whole = one.tuner.prepare(data, all_rows(data), {})[1]
    part, present = whole.part(np.arange(60, 160))
    for own, code in enumerate(present):
        wanted = compute_class_weight("balanced", classes=np.arange(2), y=1 * (data.y == code))
        assert learner.class_weights(part, Problem(None, own)) == pytest.approx(wanted)


def test_a_recheck_without_positives_moves_nothing():
    X = np.random.default_rng(0).normal(size=(2000, 2))
    y = (X[:, 0] > 1) & (np.arange(2000) < 1000)  # the latest rows have none
    data = from_arrays(X, y, times=np.arange(2000.0), time=TimeColumn("t", False))
    one = cell("tune_rows=100 metric=balanced_error C=[0.001,100] kernel.gamma=1", data)
    space = Space.of(one.spec.learner)
    scored = {
        (0, k, 0): Outcome([score], "ok", None, None, []) for k, score in enumerate([0.5, 0.1])
    }
    tuner = SampledTuner(one.spec, "path", one.tuner.memory, 100, None)
    checked = recheck(tuner, data, all_rows(data), Explored(space, scored, 0.0), (0, 1, 0))
    assert checked.place == (0, 1, 0)


def test_every_learner_gets_the_same_sample_and_is_refitted_on_all_rows():
    planned = cells(f"dataset=wdbc tune_rows=100 baselines=[tree,knn] C=[1,4] {HELD_OUT}")
    assert len({each.splits.info.hash for each in planned}) == 1
    (fold,), svm = compute(planned)[0].folds, planned[0]
    (outer,), X, y = svm.splits.outer, svm.dataset.X, svm.dataset.y
    scaler = StandardScaler().fit(X[outer.train])
    oracle = SVC(**fold.params).fit(scaler.transform(X[outer.train]), y[outer.train])
    wanted = oracle.decision_function(scaler.transform(X[outer.test]))
    np.testing.assert_allclose(fold.decision_values[:, 1], wanted, atol=5e-3)


def test_test_rows_have_no_say_in_the_sample_the_recheck_or_the_regions():
    one = cell(f"dataset=moons dataset.n_rows=900 tune_rows=100 region_rows=150 {HELD_OUT}")
    (outer,), data = one.splits.outer, one.dataset
    X, y = data.X.copy(), data.y.copy()
    X[outer.test[1:]], y[outer.test] = 50.0, 1 - y[outer.test]
    a, b = first_fold(one), first_fold(one, replace(data, X=X, y=y))
    assert (a.params, a.size, a.inner.scores) == (b.params, b.size, b.inner.scores)
    np.testing.assert_allclose(a.decision_values[0], b.decision_values[0], atol=1e-9)


def test_gamma_moves_up_where_more_rows_show_a_finer_pattern(tmp_path):
    X = np.random.default_rng(0).uniform(-1, 1, size=(5000, 2))
    y = (X[:, 1] > 0.8 * np.sin(30 * X[:, 0])).astype(int)  # few rows show little of the wave
    np.savetxt(tmp_path / "t.csv", np.c_[X, y], delimiter=",", header="a,b,y", comments="")
    keys = f"dataset=file dataset.path={tmp_path}/t.csv dataset.target=y {HELD_OUT} tune_rows=400"
    moved = result(f"{keys} C=1 kernel.gamma=[8,16,32,64,128]")
    (fold,) = moved.folds
    winner = fold.inner.candidates[fold.chosen]["gamma"]
    assert fold.params["gamma"] == fold.rechecked["gamma"] > winner
    assert mean_score(moved) < mean_score(result(f"{keys} C=1 kernel.gamma={winner}"))


def test_neighbours_are_one_step_away_and_share_the_other_parameters():
    one = cell("kernel=poly C=[1,8,2,4] kernel.degree=[2,3] kernel.gamma=[1,2,4]")
    space = Space.of(one.spec.learner)
    wanted = {"C": 4, "degree": 3, "gamma": 1, "coef0": 0}
    (centre,) = (each for each in space.candidates() if each.params == wanted)
    found = [space.at(place).params for place in space.around(centre.place, ("C", "gamma"))]
    assert sorted((x["C"], x["gamma"]) for x in found) == [
        (C, g) for C in (2, 4, 8) for g in (1, 2)
    ]
    assert {(x["degree"], x["coef0"]) for x in found} == {(3, 0)}


def test_of_two_equal_candidates_the_faster_improving_one_is_expected_to_win():
    sizes = (1000, 5000, 25_000)
    assert expected_loss(0.2, 0.162, sizes) == pytest.approx(0.162 * 0.9)
    assert expected_loss(0.15, 0.162, sizes) == 0.162
    assert expected_loss(0.2, 0.162, (1000, 5000, 5000)) == 0.162


def test_a_tuned_cp_shrinks_with_the_rows_and_a_fixed_one_stays():
    keys = f"dataset=moons dataset.n_rows=2000 learner=tree tune_rows=150 {HELD_OUT}"
    assert result(f"{keys} cp=[0.05,0.02]").folds[0].params["cp"] in (0.005, 0.002)
    assert result(f"{keys} cp=0.05").folds[0].params["cp"] == 0.05


def test_a_tuned_threshold_holds_for_the_refit_and_not_only_for_the_sample():
    keys = "dataset=gaussians dataset.n_rows=8000 tune_rows=60 C=0.03 kernel.gamma=0.5"
    (fold,) = result(f"{keys} min_sensitivity=0.95 dataset.positive=1 {HELD_OUT}").folds
    assert recall_score(fold.truth, fold.predictions) == pytest.approx(0.95, abs=0.02)


def test_regions_are_bounded_even_on_lumpy_data():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.normal(size=(5000, 3)), rng.normal(size=(30, 3)) * 1e4])
    found = partition(X, 200, 0)
    members = found.members(X)
    assert 10 <= min(map(len, members)) <= max(map(len, members)) <= 430  # with the outliers
    nearest = pairwise_distances_argmin(X, found.centres)
    assert all((nearest[rows] == k).all() for k, rows in enumerate(members))
    as_sparse = found.members(sparse.csr_matrix(X))
    assert all(map(np.array_equal, members, as_sparse))


@pytest.mark.filterwarnings("ignore:Number of distinct clusters")
def test_rows_that_are_all_equal_stay_one_region():
    assert len(partition(np.ones((500, 2)), 20, 0).centres) == 1


def regions_and_borders(X, centres):
    """Each region's own rows, and twice as many: those for which it is least far behind."""
    distances = cdist(X, centres, "sqeuclidean")
    for gaps in (distances - distances.min(axis=1, keepdims=True)).T:
        yield gaps == 0, np.sort(np.argsort(gaps)[: 2 * (gaps == 0).sum()])


@pytest.mark.parametrize("weights", ["null", "balanced"])
def test_a_local_svm_is_scikit_learns_svc_in_each_region(weights):
    one = cell(f"dataset=glass region_rows=40 C=4 kernel.gamma=0.1 tol=1e-6 class_weight={weights}")
    data = one.dataset
    pipeline = one.tuner.fit(data, all_rows(data), candidates(one)[0])
    X = StandardScaler().fit_transform(data.X)
    of_all = compute_class_weight("balanced", classes=np.arange(6), y=data.y)
    wanted, n_support = data.y.copy(), 0
    for rows, trained in regions_and_borders(X, pipeline.model.partition.centres):
        if len(present := np.unique(data.y[trained])) > 1:
            own = {c: of_all[c] for c in present} if weights == "balanced" else None
            oracle = SVC(C=4, gamma=0.1, tol=1e-6, class_weight=own)
            oracle.fit(X[trained], data.y[trained])
            wanted[rows], n_support = oracle.predict(X[rows]), n_support + len(oracle.support_)
    np.testing.assert_array_equal(pipeline.decide(data.X).predicted, wanted)
    assert pipeline.model.size()["n_support"] == n_support


def test_a_local_svr_is_scikit_learns_svr_in_each_region():
    one = cell("dataset=friedman region_rows=100 C=4 kernel.gamma=0.1 epsilon=0.1 tol=1e-6")
    data = one.dataset
    pipeline = one.tuner.fit(data, all_rows(data), candidates(one)[0])
    X, y = StandardScaler().fit_transform(data.X), (data.y - data.y.mean()) / data.y.std()
    for rows, trained in regions_and_borders(X, pipeline.model.partition.centres):
        wanted = SVR(C=4, gamma=0.1, tol=1e-6).fit(X[trained], y[trained]).predict(X[rows])
        found = pipeline.decide(data.X[rows]).predicted
        np.testing.assert_allclose(found, wanted * data.y.std() + data.y.mean(), atol=1e-3)


@pytest.mark.parametrize("multiclass", ["ovo", "ovo_sum", "ova", "ova_prob"])
def test_the_local_search_scores_what_a_local_refit_predicts(multiclass):
    one = cell(f"dataset=wine region_rows=30 C=[1,8] kernel.gamma=0.1 multiclass={multiclass}")
    data, split, tuner = one.dataset, one.splits.inner[0][0], one.tuner
    scores = try_candidates(tuner, data, split, Space.of(tuner.learner).candidates()).scores
    for params, score in zip(candidates(one), scores, strict=True):
        said = tuner.fit(data, split, params).decide(data.X[split.test])
        assert score.value == pytest.approx((said.predicted != data.y[split.test]).mean())
        assert (said.scores.argmax(axis=1) == said.predicted).mean() > 0.9


def test_regions_with_one_class_rank_their_rows_on_the_right_side():
    keys = "dataset=gaussians dataset.n_rows=2000 dataset.distance=4 C=1 kernel.gamma=0.5"
    (fold,) = result(f"{keys} region_rows=100 {HELD_OUT}").folds
    assert fold.size["n_models"] < fold.size["n_regions"]
    assert roc_auc_score(fold.truth, fold.decision_values[:, 1]) > 0.97


def test_regions_as_tasks_give_what_one_process_gives():
    one = cell(f"dataset=moons dataset.n_rows=1200 tune_rows=100 region_rows=50 {HELD_OUT}")
    (fold,), data = compute([one])[0].folds, one.dataset
    assert fold.size["n_regions"] > 8  # more than one task
    alone = one.tuner.fit(data, one.splits.outer[0], fold.params).decide(data.X[fold.rows])
    np.testing.assert_array_equal(fold.decision_values, alone.scores)
    again = first_fold(one)
    assert untimed(again)["decision_values"] == untimed(fold)["decision_values"]


@pytest.mark.parametrize("memory", ["1MB", "1.3MB", "100MB"])  # no, some and all columns are kept
def test_an_approximate_refit_in_chunks_agrees_with_libsvm(memory, monkeypatch):
    monkeypatch.setattr("harness.learners.svm.matrices.WHOLE_MATRIX_FOR_ONE_FIT", 1_000_000)
    one = cell(
        "dataset=vehicle tune_rows=100 C=8 kernel.gamma=0.05 tol=1e-6 compute.workers=1 "
        f"compute.memory={memory}"
    )
    data, rows = one.dataset, np.arange(len(one.dataset))
    said = one.tuner.fit(data, Split(rows, rows), candidates(one)[0]).decide(data.X)
    X = StandardScaler().fit_transform(data.X)
    oracle = SVC(C=8, gamma=0.05, tol=1e-6, decision_function_shape="ovo").fit(X, data.y)
    np.testing.assert_allclose(said.duels, -oracle.decision_function(X), atol=1e-3)
