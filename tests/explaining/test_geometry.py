"""The hard margin, the primal and `explain`."""

import csv
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from sklearn.svm import SVC

from harness.explaining.fitting import explain
from harness.explaining.geometry import problem_geometries
from harness.explaining.separability import is_linearly_separable
from harness.running.pools.pool import ThreadPool
from tests.support import cell, cells, dataset, fitted, from_arrays, result

# The nearest rows are (0, 0) and (2, 2), so w = (½, ½), b = −1, α = ¼ and the margin is √2.
BY_HAND = from_arrays(
    np.array([[0.0, 0], [-1, -2], [-3, 0], [0, -4], [2, 2], [5, 2], [1, 6], [4, 4]]),
    [0] * 4 + [1] * 4,
)
TINY = "cv.outer=2 cv.inner=2"


@pytest.mark.parametrize("solver", ["dual", "primal"])
@pytest.mark.parametrize("learner", ["learner=hard_svm", "C=100"])
def test_a_problem_solved_by_hand(learner, solver):
    model, training = fitted(f"{learner} kernel=linear scale=none solver={solver} {TINY}", BY_HAND)
    (problem,) = problem_geometries(model, training)
    assert model.mapped_weights()[:, 0] == pytest.approx([0.5, 0.5], abs=1e-6)
    assert problem.alpha == pytest.approx([0.25, 0, 0, 0, 0.25, 0, 0, 0], abs=1e-6)
    assert list(model.support) == [0, 4]
    expected = {"b": -1, "margin": 2**0.5, "primal_objective": 0.25, "dual_objective": 0.25}
    expected |= {"n_outside": 6, "n_edge": 2, "n_inside": 0, "hinge_loss": 0}
    assert {key: problem.numbers[key] for key in expected} == pytest.approx(expected, abs=1e-4)
    assert model.geometry() == pytest.approx({"margin": 2**0.5})


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "line",
    [
        "dataset=moons C=3 kernel.gamma=1",
        "dataset=moons C=0.5 kernel=laplace class_weight=balanced dataset.n_rows=151",
        "dataset=moons learner=nu_svm nu=0.45 kernel.gamma=1",
        "dataset=gaussians C=2 kernel=linear solver=primal",
        "dataset=circles learner=hard_svm kernel=paraboloid",
    ],
)
def test_kkt_conditions_and_strong_duality(line, seed):
    (problem,) = problem_geometries(*fitted(f"{line} dataset.seed={seed} tol=1e-6"))
    margins, numbers = problem.labels * problem.values, problem.numbers
    assert (margins[problem.roles == 0] > 1 - 1e-4).all()
    assert margins[problem.roles == 1] == pytest.approx(1, abs=1e-4)
    assert (abs(margins[problem.roles == 2]) < 1 + 1e-4).all()
    assert (margins[problem.roles == 3] <= -1).all()
    assert problem.alpha @ problem.labels == pytest.approx(0, abs=1e-4)
    assert abs(numbers["duality_gap"]) < 1e-5 * numbers["primal_objective"]
    if "nu" in numbers:
        assert numbers["margin_error_fraction"] <= 0.45 <= numbers["support_fraction"]


@pytest.mark.parametrize(
    "line",
    [
        "dataset=wdbc C=0.5",
        "dataset=glass C=2 class_weight=balanced multiclass=ova",
        "dataset=vehicle dataset.max_rows=300 C=100 c_per_row=true",
        "dataset=wine learner=hard_svm",
    ],
)
def test_primal_and_dual_agree(line):
    (dual, training), (primal, _) = (
        fitted(f"{line} kernel=linear tol=1e-7 solver={solver}") for solver in ("dual", "primal")
    )
    gaps = np.linalg.norm(primal.mapped_weights() - dual.mapped_weights(), axis=0)
    assert (gaps <= 1e-3 * np.linalg.norm(dual.mapped_weights(), axis=0)).all()
    for a, b in zip(*(problem_geometries(each, training) for each in (dual, primal)), strict=True):
        for key in ("b", "primal_objective", "dual_objective"):
            assert b.numbers[key] == pytest.approx(a.numbers[key], rel=1e-3), key
        assert b.numbers["n_support"] == pytest.approx(a.numbers["n_support"], abs=1)


def test_auto_picks_the_solver_by_shape_and_only_the_linear_kernel_has_one():
    tall = "dataset=gaussians dataset.n_rows=20000 kernel=linear"
    assert cell(f"{tall} solver=auto").info.id == cell(f"{tall} solver=primal").info.id
    assert cell("dataset=sonar kernel=linear solver=auto").info.settings["solver"] == "dual"
    assert cell("kernel=rbf solver=primal").info.id == cell("kernel=rbf").info.id


def test_the_hard_margin_is_the_limit_of_a_large_c():
    model, training = fitted("dataset=sonar learner=hard_svm kernel.gamma=0.01 tol=1e-6")
    limit = SVC(C=1e6, gamma=0.01, tol=1e-6).fit(training.X, training.y)
    np.testing.assert_allclose(
        model.values(training.X)[:, 0], limit.decision_function(training.X), atol=1e-4
    )


@pytest.mark.parametrize("solver", ["dual", "primal"])
def test_circles_need_the_paraboloid(solver):
    line = f"dataset=circles learner=hard_svm solver={solver}"
    flat, lifted = (result(f"{line} kernel={name}") for name in ("linear", "paraboloid"))
    assert (flat.status, lifted.status) == ("infeasible", "ok")
    assert all(words in flat.reason for words in ("'1' against '0'", "c_svm"))
    assert {fold.training_error for fold in lifted.folds} == {0}


def test_equal_rows_with_opposite_labels_defeat_every_kernel():
    twins = from_arrays(np.tile(np.arange(4.0), 10)[:, None], np.arange(40) // 4 % 2)
    assert result("learner=hard_svm kernel=rbf", twins).status == "infeasible"


@pytest.mark.parametrize(
    ("name", "overlap"),
    [("blobs", None), ("sonar", None), ("wdbc", None), ("iris", ("versicolor", "virginica"))],
)
def test_the_linear_programme_and_the_hard_margin_agree_on_separability(name, overlap):
    assert is_linearly_separable(dataset(name)) == (overlap is None, overlap)
    if overlap is None:
        (problem,) = problem_geometries(*fitted(f"dataset={name} learner=hard_svm kernel=linear"))
        assert (problem.labels * problem.values).min() > 0.99


@pytest.mark.parametrize("kernel", ["sigmoid", "poly kernel.coef0=-1"])
def test_an_indefinite_kernel_has_no_hard_margin(kernel, harness):
    assert "semi-definite" in harness(f"learner=hard_svm kernel={kernel}").err


@pytest.mark.parametrize(
    ("line", "n_pictures"),
    [("dataset=circles kernel=squares", 3), ("dataset=house-votes-84 kernel=linear C=0.1", 2)],
)
def test_explain_writes_a_page_and_a_table_that_match_its_numbers(line, n_pictures, harness):
    about = harness(f"explain {line} --format json").json()
    rows = list(csv.DictReader(Path(about["rows"]).read_text().splitlines()))
    assert sum(float(row["alpha"]) > 0 for row in rows) == about["n_support"]
    assert sum(float(row["slack"]) for row in rows) == pytest.approx(about["hinge_loss"])
    assert sum(row["role"] == "inside" for row in rows) == about["n_inside"]
    page = Path(about["page"]).read_text()
    assert page.count("<img") == n_pictures
    assert "% of " in page  # a leaf of the tree
    if "w" in about:
        assert 1 / np.linalg.norm(about["w"]) == pytest.approx(about["margin"])
        assert about["features"][np.abs(about["w"]).argmax()] in ("V4=y", "V4=n")


@pytest.mark.parametrize("reduce", ["pca", "anova"])
def test_two_reduced_columns_are_drawn_as_each_model_decides(reduce):
    line = f"dataset=wine reduce={reduce} reduce.k=2 C=1 kernel.gamma=1 cp=0.01 min_leaf=7"
    svm, tree = cells(line)
    with closing(ThreadPool(1)) as pool:
        about = explain(svm, tree, pool)
    plane, (x, y) = about.plane, about.points.T
    nearest = abs(plane.y[:, None] - y).argmin(axis=0), abs(plane.x[:, None] - x).argmin(axis=0)
    for regions, more in ((plane.svm_classes, ""), (plane.tree_classes, "learner=tree")):
        model, training = fitted(f"{line} {more}")
        assert np.mean(regions[nearest] == model.decide(training.X)[0]) > 0.98


def test_explain_covers_each_binary_problem_and_refuses_a_tree(harness):
    assert harness("explain dataset=iris multiclass=ova C=1").out.count("against the rest") == 3
    assert harness("explain learner=tree").code == 2


def test_explain_takes_a_textbook_example_and_gives_rules_in_its_units(tmp_path, harness):
    (tmp_path / "four.csv").write_text("a,b,class\n0,0,no\n-1,0,no\n2,0,yes\n3,1,yes\n")
    line = "learner=hard_svm kernel=linear scale=none min_leaf=1 --format json"
    about = harness(f"explain dataset=file dataset.path={tmp_path}/four.csv {line}").json()
    assert [*about["w"], about["b"], about["margin"]] == pytest.approx([1, 0, -1, 1], abs=1e-3)
    assert "a ≤ 1\n" in Path(about["page"]).read_text()
