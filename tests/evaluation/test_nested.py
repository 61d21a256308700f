"""The nested loop against scikit-learn and R, and against leaks."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import (
    GridSearchCV,
    RepeatedStratifiedKFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    cross_validate,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.svm import SVC, NuSVC

from harness.data.dataset import Column
from harness.results.record import InnerScores
from harness.scoring.metrics import METRICS
from harness.tuning.selection import best_first
from tests.support import cell, dataset, fitted, fold_scores, from_arrays, result, summary, untimed


def first_best(cv_results):
    means = cv_results["mean_test_score"]
    return np.flatnonzero(means >= means.max() - 1e-12)[0]


def assert_equals_scikit_learn(ours, data, steps, grid, seed=0, repeats=1, scoring="accuracy"):
    inner = StratifiedKFold(5, shuffle=True, random_state=seed)
    theirs = cross_validate(
        GridSearchCV(make_pipeline(*steps), grid, cv=inner, refit=first_best, scoring=scoring),
        data.X,
        data.y,
        cv=RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=seed),
        scoring="accuracy",
        return_estimator=True,
    )
    assert fold_scores(ours) == pytest.approx(1 - theirs["test_score"])
    for fold, search in zip(ours.folds, theirs["estimator"], strict=True):
        assert fold.chosen == search.best_index_
        assert set(search.best_params_.values()) <= set(fold.params.values())
        assert fold.size["n_support"] == len(search.best_estimator_[-1].support_)


@pytest.mark.parametrize(
    ("name", "line", "steps", "grid", "more"),
    [
        (
            "glass",
            "C=[1,30] kernel.gamma=[0.02,0.3] seed=3 cv.repeats=2",
            [StandardScaler(), SVC()],
            {"svc__C": [1, 30], "svc__gamma": [0.02, 0.3]},
            {"seed": 3, "repeats": 2},
        ),
        (
            "wine",
            "learner=nu_svm nu=[0.6,0.2] kernel=poly kernel.degree=2 kernel.coef0=1 scale=minmax",
            [MinMaxScaler((-1, 1)), NuSVC(kernel="poly", degree=2, coef0=1, gamma="auto")],
            {"nusvc__nu": [0.6, 0.2]},
            {},
        ),
        (
            "sonar",
            "kernel=linear C=[0.01,1] metric=auc threshold=none reduce=anova reduce.k=8",
            [StandardScaler(), SelectKBest(k=8), SVC(kernel="linear")],
            {"svc__C": [0.01, 1]},
            {"scoring": "roc_auc"},
        ),
        (
            "wine",
            "C=1 kernel.gamma=0.1 reduce=pca reduce.k=[1,3] metric=macro_f1",
            [StandardScaler(), PCA(), SVC(gamma=0.1)],
            {"pca__n_components": [1, 3]},
            {"scoring": "f1_macro"},
        ),
    ],
)
def test_errors_choices_and_support_vectors_equal_scikit_learns(name, line, steps, grid, more):
    ours = result(f"dataset={name} search=libsvm {line}")
    assert_equals_scikit_learn(ours, dataset(name), steps, grid, **more)


def mixed_table():
    """Two numeric and one categorical column, with missing cells and a category seen once."""
    rng = np.random.default_rng(0)
    y = np.arange(120) % 2
    X = np.column_stack([rng.normal(y, 1), rng.normal(0, 50, 120), rng.integers(0, 3, 120) * y])
    X[rng.random(X.shape) < 0.15], X[5, 2] = np.nan, 3
    columns = (Column("a"), Column("b"), Column("c", tuple("wxyz")))
    return replace(from_arrays(X, y), columns=columns)


def test_missing_cells_and_categories_are_handled_inside_the_folds():
    encode = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), [0, 1]),
        (OneHotEncoder(handle_unknown="ignore"), [2]),
    )
    ours = result("C=[0.1,10] kernel.gamma=0.2 search=libsvm", mixed_table())
    assert_equals_scikit_learn(ours, mixed_table(), [encode, SVC(gamma=0.2)], {"svc__C": [0.1, 10]})


@pytest.mark.parametrize(
    ("name", "error", "n_support"),
    [("iris", 0.04667, [59, 14, 28, 15, 39]), ("wdbc", 0.01759, [45, 60, 57, 51, 85])],
)
def test_libsvms_usual_grid_gives_scikit_learns_published_numbers(name, error, n_support):
    C, gamma = ([2.0**k for k in range(*ends, 2)] for ends in ((-5, 16), (-15, 4)))
    ours = result(f"dataset={name} 'C={C}' 'kernel.gamma={gamma}'")
    assert summary(ours)["error"] == pytest.approx(error, abs=5e-6)
    assert [fold.size["n_support"] for fold in ours.folds] == n_support


# Total test errors and mean support vectors from e1071 1.7-13 and kernlab 0.9-32 on our folds.
R_DATASETS = ("sonar", "glass", "wdbc", "vehicle")
R_TABLE = {
    "C=4 kernel.gamma=0.03": [(27, 138.4), (68, 140.2), (13, 83.0), (164, 430.2)],
    # On glass this ν has narrow margins, so its figures are scikit-learn's at a tolerance of 1e-7.
    "learner=nu_svm nu=0.1 kernel.gamma=0.03": [(27, 138.4), (73, 102.6), (14, 85.6)],
    "kernel=poly C=1 kernel.degree=3 kernel.gamma=0.05 kernel.coef0=1": [
        *[(22, 111.0), (72, 139.4), (13, 59.8), (149, 389.0)]
    ],
    "kernel=sigmoid C=8 kernel.gamma=0.005 kernel.coef0=-0.5": [
        *[(46, 96.6), (94, 160.0), (15, 72.8), (221, 537.6)]
    ],
    "kernel=laplace C=10 kernel.gamma=0.1": [(30, 144.0), (64, 148.8), (12, 112.4), (164, 525.0)],
}


def total_errors(ours):
    return sum(np.not_equal(fold.truth, fold.predictions).sum() for fold in ours.folds)


@pytest.mark.parametrize("line", R_TABLE)
def test_fixed_svms_agree_with_r(line):
    for name, (errors, n_support) in zip(R_DATASETS, R_TABLE[line], strict=False):
        ours = result(f"dataset={name} cv.inner=2 {line}")
        assert total_errors(ours) == pytest.approx(errors, abs=1), name
        assert summary(ours)["n_support"] == pytest.approx(n_support, rel=0.01), name


@pytest.mark.parametrize(
    ("name", "errors", "within"),
    [("sonar", 44, 6), ("glass", 67, 2), ("wdbc", 43, 2), ("vehicle", 272, 2)],
)
def test_the_default_tree_agrees_with_rpart(name, errors, within):
    ours = result(f"dataset={name} learner=tree cp=0.01 min_leaf=7")
    assert total_errors(ours) == pytest.approx(errors, abs=within)


@pytest.mark.parametrize(
    "line",
    [
        "C=[1,10] kernel.gamma=[0.1,1]",
        "C=[1,10] kernel=poly kernel.degree=2 scale=minmax",
        "C=1 kernel=laplace kernel.gamma=0.5 reduce=pca reduce.k=2",
        "C=1 kernel=linear reduce=anova reduce.k=2",
        "learner=tree cp=[0.1,0] min_leaf=3",
    ],
)
def test_test_rows_change_nothing_that_is_fitted_in_their_fold(line):
    data = mixed_table()
    changed = data.X.copy()
    changed[cell(line, data).splits.outer[0].test[:8]] = [1e4, -1e4, 3]
    before, after = (result(line, each).folds for each in (data, replace(data, X=changed)))

    for key in ("inner", "params", "size", "training_error"):
        assert untimed(before[0])[key] == untimed(after[0])[key]
    assert (before[0].decision_values[8:] == after[0].decision_values[8:]).all()
    assert list(map(untimed, before[1:])) != list(map(untimed, after[1:]))  # there it is trained on


def test_on_noise_the_nested_error_is_chance_and_the_inner_winners_is_not():
    line = "dataset=noise dataset.n_rows=60 C=[0.5,8,128] kernel.gamma=[0.1,0.5,2,8,32]"
    summaries = [summary(result(f"{line} dataset.seed={seed}")) for seed in range(10)]
    assert np.mean([each["error"] for each in summaries]) == pytest.approx(0.5, abs=0.05)
    assert np.mean([each["optimism"] for each in summaries]) > 0.06


def test_groups_stay_on_one_side_in_both_loops():
    data = replace(dataset("wine"), groups=np.arange(178) // 4)
    splits = cell("cv.repeats=2 seed=4", data).splits
    for split in (*splits.outer, *(inner for folds in splits.inner for inner in folds)):
        assert not set(data.groups[split.train]) & set(data.groups[split.test])
    right = StratifiedGroupKFold(5, shuffle=True, random_state=4)
    assert (splits.outer[0].test == next(right.split(data.X, data.y, data.groups))[1]).all()


@pytest.mark.parametrize("line", ["multiclass=ovo", "multiclass=ova_prob", "learner=tree"])
@pytest.mark.parametrize("counts", [(20, 1, 20), (20, 1)])
def test_a_class_of_one_row_gives_a_note_and_is_missed(line, counts):
    y = np.repeat(range(len(counts)), counts)
    X = y[:, None] * 5 + np.random.default_rng(0).standard_normal((len(y), 2))
    ours = result(f"C=10 kernel.gamma=1 min_leaf=3 cp=0.1 {line}", from_arrays(X, y))
    assert "'1' (1)" in ours.cell.dataset.notes[0]
    assert total_errors(ours) == 1


def test_an_infeasible_nu_is_skipped_with_its_limit():
    ours = result("learner=nu_svm nu=[0.8,0.3] multiclass=ova kernel.gamma=1")
    assert ours.folds[0].inner.statuses == ["infeasible", "ok"]
    assert "below 0.667" in ours.folds[0].inner.reasons[0]
    assert {fold.params["nu"] for fold in ours.folds} == {0.3}


def test_rounding_breaks_no_tie_and_a_candidate_needs_every_fold():
    scores = [[0.1 + 0.2, 0.3], [0.3, 0.3 - 1e-15], [0.0, None], [0.2, 0.39]]
    table = InnerScores(
        candidates=[], scores=scores, statuses=["ok", "ok", "failed", "ok"], sizes=[]
    )
    assert [position for position, _ in best_first(table, METRICS["error"])] == [3, 0, 1]
    assert [position for position, _ in best_first(table, METRICS["auc"])] == [0, 1, 3]


def test_platts_folds_keep_groups_together():
    data = replace(dataset("wine"), groups=np.arange(178) % 23)
    training = fitted("multiclass=ova_prob", data)[1]
    splits = training.resampling.calibration_folds()
    assert len(splits) == 5
    for split in splits:
        assert not set(data.groups[split.train]) & set(data.groups[split.test])


def test_a_fit_that_reaches_the_cap_is_counted():
    numbers = summary(result("dataset=sonar C=[100,1000] kernel=linear max_iter=3"))
    assert (numbers["unconverged_candidates"], numbers["unconverged_refits"]) == (2, 5)


def test_a_sample_is_stratified_seeded_and_knows_its_rows():
    whole, sample = dataset("glass"), cell("dataset=glass dataset.max_rows=100").dataset
    assert np.bincount(sample.y) == pytest.approx(np.bincount(whole.y) * 100 / 214, abs=1)
    assert len(sample) == 100
    assert (whole.X[sample.rows] == sample.X).all()
    assert sample.hash == whole.sample(100, 0).hash != whole.sample(100, 1).hash


@pytest.mark.parametrize(
    "line", ["kernel=linear C=1", "kernel.gamma=0.5 C=1", "learner=nu_svm nu=0.3 kernel=linear"]
)
def test_an_offset_changes_no_prediction_of_unscaled_rows(line):
    near = dataset("iris")
    a, b = (result(f"{line} scale=none", each) for each in (near, replace(near, X=near.X + 1e8)))
    assert [[*fold.predictions] for fold in a.folds] == [[*fold.predictions] for fold in b.folds]


@pytest.mark.parametrize("search", ["path", "libsvm"])
def test_platt_copes_with_a_class_that_is_one_group(search):
    data = replace(dataset("iris"), groups=np.arange(150) // 10)
    found = result(
        f"multiclass=ova_prob C=1 kernel.gamma=1 cv.outer=2 cv.inner=2 search={search}", data
    )
    assert max(*(fold.inner_score for fold in found.folds), *fold_scores(found)) < 0.2
