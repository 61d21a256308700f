"""The keys that the verdict tells a user to type."""

import numpy as np
import pytest
from msgspec.structs import replace

from harness.analysis.findings.candidates import points
from harness.analysis.findings.recommendation import plateau_width, recommendation
from harness.analysis.findings.surface import surfaces
from tests.analysis.made import erring, made, reasons, spread, table_of_C, with_errors
from tests.support import cells, compared, compute, dataset, result

FAST = "cv.outer=2 cv.inner=2 search=libsvm"


def inner_scores(result):
    return np.array([fold.inner.scores for fold in result.folds], dtype=float).mean(axis=(0, 2))


@pytest.mark.parametrize(
    "line",
    [
        "kernel=linear,rbf multiclass=ova C=0.01,1 kernel.gamma=[0.1,1] class_weight=balanced",
        "kernel=auto kernel.sigma=[1,2] C=[1,8] reduce=pca reduce.k=[1,2]",
        "learner=nu_svm kernel=poly multiclass=ova nu=[0.9,0.5,0.1] scale=minmax",
    ],
)
def test_the_keys_give_a_candidate_on_the_best_cells_plateau(line):
    results = compute(cells(f"{FAST} baselines=[] {line}"))
    again = result(f"{FAST} {recommendation(compared(results)).keys}")
    best = min((np.array([point.score for point in points(x)]) for x in results), key=min)
    (score,) = inner_scores(again)
    assert np.nanmin(abs(best - score)) < 1e-9
    assert score <= np.nanmin(best) + plateau_width(compared(results))


@pytest.mark.parametrize("keys", ["grid: {length_scale: [4, 1]}", "length_scale: [4, 1]"])
def test_the_keys_of_a_users_own_kernel_can_be_typed(keys, tmp_path):
    (tmp_path / "kernel").mkdir()
    (tmp_path / "kernel/mine.yaml").write_text(
        f"_target_: sklearn.gaussian_process.kernels.Matern\n{keys}"
    )
    tuned = result(f"{FAST} kernel=mine C=[1,8]", config_dirs=[tmp_path])
    again = result(f"{FAST} {recommendation(compared([tuned])).keys}", config_dirs=[tmp_path])
    assert inner_scores(again) == pytest.approx([inner_scores(tuned).min()])


def test_it_need_be_no_folds_choice_and_the_outer_score_has_no_say():
    def tuned(fold, scores):
        table = table_of_C([1.0, 2.0, 4.0], scores)
        return replace(fold, inner=table, chosen=int(np.argmin(scores)), inner_score=min(scores))

    folds = map(tuned, erring(spread(200), n_folds=2), ([0.1, 0.15, 0.4], [0.4, 0.15, 0.1]))
    rbf = made("c_svm rbf", list(folds))
    lucky = made("c_svm linear", erring([], n_folds=2, inner=0.3))
    assert reasons([rbf, lucky])[-1] == (
        "For an SVM on data, use learner=c_svm kernel=rbf C=2 "
        "(it stands out from the 3 other settings)."
    )


def test_the_plateau_holds_the_settings_within_one_standard_error():
    # An error of 0.2 on 1,000 rows has a standard error of 0.0127.
    table = table_of_C([2.0**k for k in range(5)], [0.25, 0.212, 0.2, 0.21, 0.214])
    rbf = made("c_svm rbf", [replace(fold, inner=table) for fold in erring(spread(200))])
    assert reasons([rbf])[-1] == (
        "For an SVM on data, use learner=c_svm kernel=rbf C=4 (2 of the 4 other settings do as "
        "well, such as C from 2 to 8)."
    )


def test_without_a_choice_there_is_none():
    assert recommendation(compared([with_errors("c_svm rbf", 100)])) is None


def test_two_gram_matrices_stay_apart(tmp_path):
    X = np.asarray(dataset("iris").X, dtype=float)
    np.save(tmp_path / "good.npy", X @ X.T)
    np.save(tmp_path / "poor.npy", X[:, [1]] @ X[:, [1]].T)
    line = f"{FAST} kernel=precomputed C=[1,2] kernel.path={tmp_path}"
    group = compared([result(f"{line}/{name}.npy") for name in ("good", "poor")])
    assert f"kernel.path={tmp_path}/good.npy" in recommendation(group).keys
    good, poor = surfaces(group)
    assert good.best.score < 0.1 < 0.3 < poor.best.score
