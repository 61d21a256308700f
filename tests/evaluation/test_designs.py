"""Leave-one-out, held-out splits and repeats, against scikit-learn."""

import numpy as np
import pytest
from sklearn import model_selection
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from harness.data.resampling import Resampling
from harness.errors import InputError
from tests.running.checks import QUICK, saved
from tests.support import as_stored, cell, cells, compute, fold_scores, from_arrays, result, untimed

RNG = np.random.default_rng(0)
Y = np.arange(36) % 2
X = RNG.normal(size=(36, 2)) + Y[:, None]


@pytest.mark.parametrize(
    ("keys", "splitter", "groups"),
    [
        ("cv.outer=loo", model_selection.LeaveOneGroupOut(), np.arange(36) // 6),
        (
            "cv.test_share=0.25 cv.repeats=3",
            model_selection.StratifiedShuffleSplit(3, test_size=0.25, random_state=0),
            None,
        ),
    ],
)
def test_each_fold_has_scikit_learns_error(keys, splitter, groups):
    ours = result(f"C=1 kernel.gamma=0.5 cv.inner=2 {keys}", from_arrays(X, Y, groups=groups))
    svm = make_pipeline(StandardScaler(), SVC(gamma=0.5))
    right = model_selection.cross_val_score(svm, X, Y, groups=groups, cv=splitter)
    assert fold_scores(ours) == pytest.approx(1 - right)


@pytest.mark.parametrize("groups", [None, np.arange(36) % 18])
def test_leaving_one_out_leaves_every_fold_the_same_classes(groups):
    splits = cell("cv.outer=loo", from_arrays(X, Y, groups=groups)).splits.outer
    size = 1 if groups is None else 2
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(36))
    for split in splits:
        assert np.bincount(Y[split.train]).tolist() == [18 - size] * 2
        assert not np.isin(split.test, split.train).any()


@pytest.mark.parametrize("sizes", [[4] * 24, range(1, 25), [1, 2] * 400])
@pytest.mark.parametrize("is_number", [False, True])
def test_no_two_seeds_or_repeats_share_their_group_folds(sizes, is_number):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    y, seen = (groups % 3 == 0).astype(float if is_number else int), set()
    for seed in range(3):
        for split in Resampling(y, groups, seed).folds(4, repeats=3):
            assert not np.isin(groups[split.test], groups[split.train]).any()
            assert is_number or abs(y[split.test].mean() - y.mean()) < 0.2
            seen.add(split.test.tobytes())
    assert len(seen) == 3 * 3 * 4


@pytest.mark.slow
def test_a_further_repeat_computes_only_its_own_folds(harness, workspace):
    harness(QUICK, "baselines=[]")
    (one,) = saved(workspace).values()
    harness(QUICK, "baselines=[]", "cv.repeats=2")
    (two,) = (each for each in saved(workspace).values() if each.cell.id != one.cell.id)
    assert as_stored(two.folds[:3]) == as_stored(one.folds)  # timings and all
    (afresh,) = compute(cells(f"{QUICK} baselines=[] cv.repeats=2"))
    assert list(map(untimed, two.folds)) == list(map(untimed, afresh.folds))


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ("dataset.fold=site cv.outer=3", "Remove cv.outer"),
        ("dataset.fold=site cv.repeats=2", "Remove cv.repeats"),
        ("dataset.fold=site cv.test_share=0.2", "Remove cv.test_share"),
        ("cv.outer=loo cv.repeats=2", "Remove cv.repeats"),
    ],
)
def test_keys_that_cannot_act_are_named(keys, says, harness, tmp_path):
    rows = (f"{x[0]},s{k // 3},{'ab'[y]}\n" for k, (x, y) in enumerate(zip(X, Y, strict=True)))
    (tmp_path / "sites.csv").write_text("x,site,class\n" + "".join(rows))
    assert says in harness(f"dataset=file dataset.path={tmp_path}/sites.csv {keys} --dry-run").err


def test_counts_that_are_too_scarce_to_be_classes_are_offered_regression(tmp_path):
    path = tmp_path / "bills.csv"
    path.write_text("size,bills\n" + "".join(f"{row * 1.5},{row % 7}\n" for row in range(14)))
    line = f"dataset=file dataset.path={path} dataset.target=bills"
    with pytest.raises(InputError, match=r"too few rows per class.*set task=regression"):
        cell(line)
    assert not cell(f"{line} task=regression").dataset.classes
