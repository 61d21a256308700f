"""The default grids: where the data places them, how they grow, and which candidate wins."""

import math

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.spatial.distance import pdist
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from harness.analysis.findings.candidates import points
from harness.analysis.findings.edges import edges
from harness.analysis.findings.recommendation import recommendation
from harness.errors import InputError
from harness.plateaus import most_central
from harness.tuning.space import Space
from tests.analysis.made import erring, made, table_of_C
from tests.support import (
    ROOT,
    candidates,
    cell,
    cells,
    compared,
    dataset,
    first_fold,
    from_arrays,
    inner_table,
    mean_score,
    result,
)


def values(table, key):
    return sorted({params[key] for params in table.candidates})


def grown(line, loss):
    """The values of each parameter once the Space has stopped growing on these losses."""
    space, before = Space.of(cell(line).spec.learner), None
    while space != before:
        losses = {each.place: loss(**each.params) for each in space.candidates()}
        known = {place: value for place, value in losses.items() if value is not None}
        space, before = space.grown(known, 1e-12, 0.01), space
    return {axis.name: [axis.rungs[k] for k in axis.tried] for axis in space.grids[0]}


@pytest.mark.parametrize(
    ("line", "first", "second"),
    [
        ("kernel=quadratic", {"C": 2**-3, "coef0": 0}, {"C": 2**-3, "coef0": 1}),
        ("learner=nu_svm kernel=linear", {"nu": 0.6}, {"nu": 0.5}),
        ("learner=tree", {"cp": 0.1, "min_leaf": 7}, {"cp": 0.1, "min_leaf": 3}),
        (
            "kernel=auto kernel.kernels=[linear,rbf]",
            {"kernel": "linear", "C": 2**-5},
            {"kernel": "linear", "C": 2**-3},
        ),
    ],
)
def test_candidates_run_simplest_first(line, first, second):
    assert candidates(cell(line))[:2] == [first, second]


@pytest.mark.parametrize("unit", [2.0**-20, 1.0, 2.0**14])
@pytest.mark.parametrize(("kernel", "distance"), [("rbf", "sqeuclidean"), ("laplace", "euclidean")])
def test_gamma_follows_the_median_distance_and_the_score_does_not(kernel, distance, unit):
    sonar = dataset("sonar")
    tables = [
        inner_table(cell(f"kernel={kernel} scale=none C=8", from_arrays(sonar.X * each, sonar.y)))
        for each in (1.0, unit)
    ]
    gammas = np.array(values(tables[1], "gamma"))
    assert (np.log2(gammas) % 2 == 1).all()
    assert 2**-8.5 < gammas[0] * np.median(pdist(sonar.X * unit, distance)) < 2**-3.5
    np.testing.assert_allclose(tables[0].scores, tables[1].scores)


def test_the_scores_of_a_grown_grid_are_scikit_learns():
    one = cell("dataset=vehicle dataset.max_rows=300 kernel.gamma=0.001")
    table = inner_table(one)
    assert len(table.candidates) > one.info.n_first_candidates
    folds = [(fold.train, fold.test) for fold in one.splits.inner[0]]
    steps = make_pipeline(StandardScaler(), SVC(gamma=0.001))
    search = GridSearchCV(steps, {"svc__C": values(table, "C")}, cv=folds, refit=False)
    wanted = 1 - search.fit(one.dataset.X, one.dataset.y).cv_results_["mean_test_score"]
    np.testing.assert_allclose(np.mean(table.scores, axis=1), wanted, atol=0.01)


def test_a_grid_grows_until_its_best_value_is_inside():
    found = grown("", lambda C, gamma: 1 + abs(math.log2(C) - 13) + abs(math.log2(gamma) + 9))
    assert (found["C"][0], found["C"][-1]) == (2**-1, 2**15)
    assert (found["gamma"][0], found["gamma"][-1]) == (2**-11, 2**3)


def test_it_stops_at_its_limit_and_never_changes_a_list():
    found = grown("kernel.gamma=[1,2]", lambda C, gamma: 1 / (C * gamma))
    assert (found["C"][-1], found["gamma"]) == (2**15, [1, 2])


@pytest.mark.parametrize(
    "loss", [lambda C: max(0.3, 0.01 / C), lambda C: 0.0, lambda C: 0.3 - 1e-4 * math.log(C)]
)
def test_a_tie_or_a_slight_gain_is_no_winning_edge(loss):
    assert grown("kernel=linear", loss)["C"] == [
        each["C"] for each in candidates(cell("kernel=linear"))
    ]


def test_a_window_of_equally_poor_candidates_is_widened_until_one_differs():
    found = grown("", lambda C, gamma: 0.1 if gamma < 2**-8 and C > 1000 else 0.33)
    assert found["gamma"][0] < 2**-8 < 1000 < found["C"][-1]


def test_nu_goes_on_until_one_is_feasible():
    found = grown("learner=nu_svm kernel=linear", lambda nu: 0.1 if nu < 0.015 else None)
    assert found["nu"][-2:] == [0.01, 0.005]
    found = grown("learner=nu_svm kernel=linear", lambda nu: 0.1 if nu > 0.65 else None)
    assert found["nu"][0] == 0.8


def test_very_wide_rows_do_not_all_get_one_label():
    X, y = np.random.default_rng(0).normal(size=(60, 20_000)), np.arange(60) % 3 == 0
    X[y, :2000] += 0.6
    assert mean_score(result("", from_arrays(X, 1 * y))) < 0.15  # one label gives 0.333


def test_one_feature_gets_a_kernel_as_narrow_as_its_waves():
    path = ROOT / "tests/data/traps/one-feature.csv"
    found = result(f"dataset=file dataset.path={path} dataset.target=y")
    assert mean_score(found, "rmse") < 0.135  # the tree has 0.301
    assert edges(found) == []


def test_c_per_row_does_as_well_as_plain_c():
    plain, per_row = (result(f"dataset=sonar {keys}") for keys in ("", "c_per_row=true"))
    assert mean_score(per_row) == pytest.approx(mean_score(plain), abs=0.03)


def test_test_rows_have_no_say_in_the_grid():
    one = cell("dataset=wine scale=none")
    X = one.dataset.X.copy()
    X[one.splits.outer[0].test] *= 1000
    other = from_arrays(X, one.dataset.y)
    assert first_fold(one).inner == first_fold(one, other).inner


def test_each_kernel_of_auto_is_searched_as_it_is_alone():
    together = inner_table(cell("dataset=glass kernel=auto kernel.kernels=[linear,rbf]"))
    alone = inner_table(cell("dataset=glass kernel=rbf"))
    assert together.scores[-len(alone.scores) :] == alone.scores


def test_of_equal_candidates_a_central_one_wins():
    grid = [{"C": C, "gamma": gamma} for C in (1, 4, 16, 64, 256) for gamma in (1, 4, 16)]
    losses = [0.5 if params["C"] == 1 else 0.1 for params in grid]
    equals = [k for k, loss in enumerate(losses) if loss == 0.1]
    assert grid[most_central(equals, grid, losses, 0.12)] == {"C": 16, "gamma": 4}


def test_the_recommendation_is_no_corner():
    found = result("dataset=iris")
    keys = dict(each.split("=") for each in recommendation(compared([found])).keys.split())
    for key, name in (("C", "C"), ("kernel.gamma", "gamma")):
        assert float(keys[key]) in values(found.folds[0].inner, name)[1:-1]


def test_a_candidate_gains_nothing_from_being_tried_only_in_an_easy_fold():
    easy, hard = erring([], n_folds=2)
    easy = replace(easy, inner=table_of_C([1, 4, 16], [0.1, 0.2, 0.15]), inner_score=0.1)
    hard = replace(hard, inner=table_of_C([1, 4], [0.3, 0.4]), inner_score=0.3)
    found = points(made("c_svm rbf", [easy, hard]))
    assert [point.score for point in found] == pytest.approx([0.2, 0.3, 0.25])


def test_an_unconverged_candidate_wins_only_if_no_other_converged():
    fold = first_fold(cell("dataset=sonar kernel=linear C=[0.00001,100] max_iter=120"))
    assert fold.inner.statuses == ["ok", "unconverged"]
    assert np.mean(fold.inner.scores[1]) < fold.inner_score
    assert fold.chosen == 0


LONG = str(list(range(1, 3001))).replace(" ", "")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"C={LONG} kernel.gamma={LONG}", "9,000,000 candidates"),
        ("learner=forest learner.grid.n_estimators=1000000000", "n_estimators=1000000000 is past"),
        ("dataset=gaussians dataset.n_rows=20 dataset.n_features=20000000", "2,000,000 columns"),
        ("kernel=poly kernel.gamma=auto", "gamma has no default grid"),
        ("reduce=pca reduce.k=auto", "must be a whole number"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_searched_is_refused(line, message):
    with pytest.raises(InputError, match=message):
        cells(line)
