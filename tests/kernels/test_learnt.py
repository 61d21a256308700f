import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from sklearn.svm import SVC, SVR

from harness.data.folds import Split
from harness.errors import InputError
from harness.kernels.learnt.descent import loss_gradient
from harness.kernels.learnt.step import LearntViews
from harness.kernels.learnt.views import Map, Warp
from tests.support import cell, cells, first_fold, from_arrays, inner_table, mean_score, result

QUICK = "kernel=learnt cv.outer=3 cv.inner=3"


def needle(n_rows=300, n_columns=12, seed=0):
    """Two of the columns decide."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    return X, np.sin(2 * X[:, 0]) * np.sign(X[:, 1]) + 0.1 * rng.normal(size=n_rows)


def noise(n_classes, n_rows=150, n_columns=200):
    X = np.random.default_rng(1).normal(size=(n_rows, n_columns))
    return from_arrays(X, np.arange(n_rows) % n_classes)


def as_file(folder, X, y):
    header = ",".join([*(f"x{k}" for k in range(X.shape[1])), "y"])
    np.savetxt(folder / "t.csv", np.c_[X, y], "%.4f", ",", header=header, comments="")
    return f"dataset=file dataset.path={folder / 't.csv'} dataset.target=y"


@pytest.mark.parametrize("kind", [Warp, Map])
def test_a_views_gradients_are_its_finite_differences(kind):
    rng = np.random.default_rng(0)
    view, pulls = kind(rng.normal(size=(25, 4))), rng.normal(size=(25, 25))
    pulls += pulls.T
    np.fill_diagonal(pulls, 0)
    for parameter in view.parameters:
        parameter.values += 0.3 * rng.normal(size=parameter.values.shape)
    view.distances(slice(None))
    for parameter, gradient in zip(view.parameters, view.gradients(pulls), strict=True):
        start = parameter.values.copy()

        def total(values, parameter=parameter):
            parameter.values.flat[:] = values
            return (pulls * view.distances(slice(None))).sum()

        expected = approx_fprime(start.ravel(), total, 1e-7)
        parameter.values[:] = start
        assert gradient.ravel() == pytest.approx(expected, rel=1e-3, abs=1e-3)


def test_the_losss_gradient_is_that_of_refitting_without_each_row():
    rng = np.random.default_rng(0)
    X, Y, weights = rng.normal(size=(8, 2)), rng.normal(size=(8, 2)), rng.uniform(0.5, 2, 8)
    K = np.exp(-cdist(X, X))

    def loss(flat):
        system = (flat.reshape(8, 8) + flat.reshape(8, 8).T) / 2 + 1 + 0.3 * np.eye(8)
        total = 0
        for row in range(8):
            rest = np.arange(8) != row
            guess = system[row, rest] @ np.linalg.solve(system[np.ix_(rest, rest)], Y[rest])
            total += weights[row] * np.sqrt(1 + (Y[row] - guess) ** 2).sum()
        return total

    expected, found = approx_fprime(K.ravel(), loss), loss_gradient(K, 0.3, Y, weights).ravel()
    unit = np.linalg.norm
    assert found / unit(found) == pytest.approx(expected / unit(expected), abs=1e-5)


@pytest.mark.parametrize("is_regression", [False, True])
def test_it_is_one_svm_which_scikit_learn_finds_too(is_regression, tmp_path):
    X, y = needle(160, 5)
    line = as_file(tmp_path, X, y if is_regression else y > 0)
    one, rows = cell(f"{line} kernel=learnt tol=1e-6"), np.arange(160)
    params = {"C": 2.0, "gamma": 0.5, "epsilon": 0.1}
    preprocessor, training, _ = one.tuner.prepare(one.dataset, Split(rows[:120], rows), params)
    new = preprocessor.transform(one.dataset.X[120:])

    def gram(A):
        views = zip(np.hsplit(A, 3), np.hsplit(training.X, 3), strict=True)
        metrics = zip(views, ["sqeuclidean", "cityblock", "euclidean"], strict=True)
        return np.mean([np.exp(-0.5 * cdist(*pair, metric)) for pair, metric in metrics], axis=0)

    oracle = (SVR if is_regression else SVC)(C=2, kernel="precomputed", tol=1e-6)
    oracle.fit(gram(training.X), training.y)
    expected = (oracle.predict if is_regression else oracle.decision_function)(gram(new))
    model = one.tuner.learner.fit(training, params)
    assert abs(model.values(new).ravel()) == pytest.approx(abs(expected), abs=1e-3)
    assert model.support.tolist() == sorted(oracle.support_)


def test_it_finds_the_two_columns_that_matter_where_rbf_cannot(tmp_path):
    line = as_file(tmp_path, *needle())
    learnt, rbf = (result(f"{line} {QUICK} kernel={name}") for name in ("learnt", "rbf"))
    assert mean_score(learnt, "rmse") < 0.7 * mean_score(rbf, "rmse")
    for fold in learnt.folds:
        assert sum(fold.kernel_shares.values()) == pytest.approx(1, abs=1e-3)
        assert fold.kernel_shares["x0"] + fold.kernel_shares["x1"] > 0.6


def test_on_noise_the_inner_and_the_outer_error_are_at_chance():
    done = result(QUICK, noise(2))
    assert 0.4 < mean_score(done) < 0.6
    assert 0.38 < np.mean([fold.inner_score for fold in done.folds]) < 0.6


@pytest.mark.parametrize("steps", ["kernel=learnt", "kernel=rbf reduce=anova reduce.k=10"])
@pytest.mark.parametrize("keys", ["multiclass=ova_prob", "probabilities=true"])
def test_on_noise_no_calibration_is_confident(steps, keys):
    """It would be, if its held-out rows' labels had shaped the features."""
    one = cell(f"{QUICK} {steps} C=8 kernel.gamma=0.125 {keys} probabilities=true", noise(3))
    split = one.splits.outer[0]
    params = {"C": 8.0, "gamma": 0.125, "reduce.k": 10}
    if keys == "multiclass=ova_prob":
        slopes = one.tuner.fit(one.dataset, split, params).model.sigmoids.slope
    else:
        slopes = one.tuner.calibrate(one.dataset, split, params).sigmoids.slope
    assert abs(slopes.mean()) < 0.6


def test_both_searches_learn_anew_in_one_vs_alls_calibration():
    one = cell(f"{QUICK} multiclass=ova_prob C=[1,8] kernel.gamma=0.5", noise(3, 90, 30))
    path, plain = (inner_table(one, search) for search in ("path", "libsvm"))
    assert np.array(path.scores) == pytest.approx(np.array(plain.scores), abs=0.051)


def test_the_recheck_of_a_sampled_search_holds_rows_out_of_the_learning(monkeypatch, tmp_path):
    sizes, fit = [], LearntViews.fit_weighted
    monkeypatch.setattr(
        LearntViews, "fit_weighted", lambda *given: sizes.append(len(given[1])) or fit(*given)
    )
    first_fold(cell(f"{as_file(tmp_path, *needle(450, 3))} {QUICK} tune_rows=60"))
    assert set(sizes) == {40, 240, 300}  # inner folds of the sample, the recheck, the refit


def test_words_are_refused_by_name_and_auto_takes_the_linear_kernel(tmp_path):
    lines = [f"{word} thing {k},{word}" for k in range(20) for word in ("red", "blue")]
    (tmp_path / "t.csv").write_text("\n".join(["text,y", *lines]))
    line = f"dataset=file dataset.path={tmp_path}/t.csv dataset.target=y dataset.text=text"
    with pytest.raises(InputError, match="learnt kernel cannot take words"):
        cells(f"{line} kernel=learnt")
    assert cell(f"{line} kernel=auto").info.settings["kernel.kernels"] == ["linear", "rbf"]
    assert "learnt" in cell("dataset=iris kernel=auto").info.settings["kernel.kernels"]


@pytest.mark.parametrize("X", [np.ones((30, 2)), np.arange(30.0)[:, None] % 2, np.eye(30, 400)])
def test_constant_binary_and_wide_columns_give_finite_views(X):
    assert np.isfinite(LearntViews().fit_transform(X, np.arange(30) % 2)).all()


def test_rows_of_no_weight_teach_it_nothing():
    X, _ = needle(400, 6)
    is_first = np.arange(400) < 200
    y = np.where(is_first, X[:, 0], X[:, 1])
    for weights, column in ((is_first, 0), (~is_first, 1)):
        views = LearntViews()
        views.fit_weighted(X, y, 2.0 * weights + 1e-3)
        assert views.shares.argmax() == column
