"""Leave-one-out, held-out splits and repeats, against scikit-learn."""

import numpy as np
import pytest
from sklearn import model_selection
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from tests.running.checks import QUICK, saved
from tests.support import as_stored, cells, compute, fold_scores, from_arrays, result, untimed

RNG = np.random.default_rng(0)
Y = np.arange(36) % 2
X = RNG.normal(size=(36, 2)) + Y[:, None]


@pytest.mark.parametrize(
    ("keys", "splitter", "groups"),
    [
        ("cv.outer=loo", model_selection.LeaveOneOut(), None),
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
        ("dataset.fold=site cv.outer=3", "cv.outer has no effect"),
        ("dataset.fold=site cv.repeats=2", "cv.repeats has no effect"),
        ("dataset.fold=site cv.test_share=0.2", "Remove cv.test_share"),
        ("cv.outer=loo cv.repeats=2", "Remove cv.repeats"),
        (
            "dataset.group=site cv.repeats=2 seed=0,1 -m",
            "repeat 2 of seed=0 has the folds of seed=1",
        ),
    ],
)
def test_keys_that_cannot_act_are_named(keys, says, harness, tmp_path):
    rows = (f"{x[0]},s{k // 3},{'ab'[y]}\n" for k, (x, y) in enumerate(zip(X, Y, strict=True)))
    (tmp_path / "sites.csv").write_text("x,site,class\n" + "".join(rows))
    assert says in harness(f"dataset=file dataset.path={tmp_path}/sites.csv {keys} --dry-run").err
