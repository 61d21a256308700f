"""The path Search against LIBSVM, and against its own refits."""

from dataclasses import replace

import numpy as np
import pytest

from harness.tuning.selection import nothing_left
from tests.support import (
    cell,
    compute,
    dataset,
    fitted,
    from_arrays,
    inner_table,
    result,
    summary,
    untimed,
)

SMALL_SETS = ["iris", "wine", "sonar", "glass", "zoo", "ionosphere", "house-votes-84"]
SMALL_SETS += ["wdbc", "breast-w", "vehicle"]


BY_LIBSVM = {"search": "libsvm", "tol": 1e-6, "max_iter": 100_000}


def assert_same_scores(one, **oracle):
    """Within 0.01 or two rows, for each candidate that both converged on."""
    ours, plain = inner_table(one, "path"), inner_table(one, "libsvm", **oracle)
    allowed = max(0.01, 2.1 / len(one.splits.outer[0].train))  # folds differ a little in size
    compared = 0
    for k, params in enumerate(ours.candidates):
        assert (ours.statuses[k] == "infeasible") == (plain.statuses[k] == "infeasible")
        if plain.statuses[k] == "ok":
            assert ours.statuses[k] == "ok", params
            assert np.mean(ours.scores[k]) == pytest.approx(
                np.mean(plain.scores[k]), abs=allowed
            ), params
            compared += 1
    assert compared


FEW = "C=[0.03,1,32] kernel.gamma=[0.001,0.06,2] nu=[0.5,0.2,0.05]"
FREE = "C=[4,32] kernel.gamma=[0.06,0.25]"  # without free support vectors, LIBSVM's b is chance


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "line",
    [
        "dataset=iris",
        *(
            f"dataset=sonar kernel={name} {FEW}"
            for name in ("linear", "quadratic", "laplace", "laplace_l1", "sigmoid", "squares")
        ),
        "dataset=wine kernel=auto kernel.kernels=[poly,learnt] C=[8,0.1] kernel.gamma=0.1",
        "dataset=promoters kernel=spectrum kernel.k=[3,6] C=[0.5,8]",
        *(f"dataset=glass multiclass={name} {FEW}" for name in ("ovo_sum", "ova")),
        f"dataset=wine multiclass=ova_prob {FEW} kernel=linear",
        f"dataset=wine multiclass=ova_prob {FEW} kernel=linear learner=nu_svm",
        f"dataset=glass learner=nu_svm {FEW}",
        f"dataset=vehicle dataset.max_rows=500 learner=nu_svm {FEW}",
        f"dataset=vehicle dataset.max_rows=500 class_weight=balanced {FREE}",
        f"dataset=wine class_weight=balanced multiclass=ova {FREE}",
        f"dataset=sonar c_per_row=true {FEW}",
        *(f"dataset=ionosphere metric={name} {FEW}" for name in ("auc", "macro_f1")),
        f"dataset=ionosphere compute.memory=1MB compute.workers=8 {FEW}",
        f"dataset=ionosphere compute.memory=1MB compute.workers=8 learner=nu_svm {FEW}",
    ],
)
def test_each_candidate_scores_as_by_libsvm(line):
    assert_same_scores(cell(line), **BY_LIBSVM)


@pytest.mark.parametrize(
    "line",
    [
        "dataset=glass class_weight=balanced",
        "dataset=wine class_weight=balanced multiclass=ova c_per_row=true",
        "dataset=glass multiclass=ova",
        "dataset=sonar metric=auc",
        "dataset=sonar class_weight=balanced",
    ],
)
def test_where_f_is_nearly_constant_the_refit_scores_the_same(line):
    assert_same_scores(cell(f"{line} C=[0.001,0.03,1] kernel.gamma=[0.00003,0.001,0.06,8]"))


def test_a_linear_svm_whose_w_is_zero_gives_one_value_in_the_search_and_the_refit():
    rng = np.random.default_rng(0)
    y = np.arange(400) < 20
    data = from_arrays(rng.standard_normal((400, 3)) + 0.4 * y[:, None], y)
    one = cell("kernel=linear metric=auc threshold=none", data)
    assert np.unique(inner_table(one, "path").scores).tolist() == [0.5]
    model, training = fitted("kernel=linear metric=error C=512", data)
    assert np.unique(model.values(training.X)) == pytest.approx([-1])
    assert (model.converged, model.geometry(), model.mapped_weights().any()) == (True, {}, False)


@pytest.mark.parametrize(
    "line", ["", "multiclass=ova", "metric=auc", "learner=nu_svm nu=[0.5,0.1]"]
)
def test_on_wide_rows_the_refit_scores_the_same(line):
    """Most gammas make the kernel matrix nearly the identity."""
    y = np.repeat([0, 1, 2], 15)
    X = np.random.default_rng(0).standard_normal((45, 3000))
    X[:, :150] += y[:, None]
    assert_same_scores(cell(f"C=[0.03,0.5,2,512] {line}", from_arrays(X, y)))


def test_on_a_nearly_diagonal_matrix_b_keeps_its_digits():
    """The two nearest rows are of the earlier class, so to first order b is 2 K₀₁ / n."""
    X, y = np.array([[0.0], [1], [5], [10], [15], [20]]), np.repeat([0, 1], 3)
    for gamma, b in ((50, np.exp(-50) / 3), (200, 0)):
        model, _ = fitted(
            f"scale=none C=2 kernel.gamma={gamma} cv.outer=3 cv.inner=2", from_arrays(X, y)
        )
        assert model.machines[0].b == pytest.approx(b, rel=1e-3, abs=0)


@pytest.mark.parametrize("name", ["iris", "sonar"])
def test_in_tiny_units_the_refit_scores_the_same(name):
    """Most gammas make the kernel matrix nearly constant."""
    data = dataset(name)
    assert_same_scores(cell("scale=none", replace(data, X=data.X * 1e-3)))


def test_a_nu_that_leaves_no_margin_is_infeasible_in_both_searches():
    one = cell("dataset=glass learner=nu_svm kernel=linear multiclass=ova nu=[0.07,0.02]")
    for search in ("path", "libsvm"):
        table = inner_table(one, search, search=search)
        assert table.statuses == ["infeasible"] * 2
        assert any("too small to leave a margin" in reason for reason in table.reasons)


def test_a_grid_of_nu_that_is_closed_from_both_ends_names_both_causes():
    one = cell("dataset=glass learner=nu_svm kernel=linear multiclass=ova")
    message = str(nothing_left(inner_table(one, "path"), []))
    assert message.count("ν must be below") == message.count("too small to leave a margin") == 1


def test_far_from_the_origin_the_linear_path_keeps_its_digits():
    near = dataset("wine")
    tables = [
        inner_table(cell("kernel=linear scale=none C=[0.001,0.1]", data), "path")
        for data in (near, replace(near, X=near.X + 1e6))
    ]
    assert tables[0].scores == tables[1].scores


def test_growing_the_tree_once_changes_nothing():
    ours, plain = (result(f"dataset=glass learner=tree search={s}") for s in ("path", "libsvm"))
    assert list(map(untimed, ours.folds)) == list(map(untimed, plain.folds))


def test_a_result_records_the_search_that_ran():
    path, plain, knn = (cell(line).info for line in ("", "search=libsvm", "learner=knn"))
    assert (path.search, plain.search, knn.search) == ("path", "libsvm", "libsvm")
    assert (path.id == plain.id, path.fingerprint == plain.fingerprint) == (True, False)


@pytest.mark.slow
def test_on_the_default_grid_every_small_set_agrees():
    gaps = []
    for name in SMALL_SETS:
        line = f"dataset={name} cv.test_share=0.2"
        ours, plain = compute([cell(f"{line} search={s}") for s in ("path", "libsvm")])
        gaps.append(abs(summary(ours)["error"] - summary(plain)["error"]))
        for a, b in zip(ours.folds, plain.folds, strict=True):
            apart = abs(np.mean(a.inner.scores, axis=1) - np.mean(b.inner.scores, axis=1))
            assert apart.max() <= max(0.01, 2.1 / a.n_train), name
    assert np.mean(gaps) <= 0.005
