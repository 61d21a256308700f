"""Every pair of features works, or is refused by name before anything is fitted."""

from contextlib import closing
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from harness.analysis.comparison import comparisons
from harness.analysis.rows import LEVELS, rows
from harness.errors import InputError
from harness.models.plain_data import plain, restored
from harness.models.training import train
from harness.planning import large
from harness.planning.config import Compute
from harness.report.page import render_report
from harness.results.files import encode
from harness.results.record import ReadingOptions, StudyRecord
from harness.running.execution import execute
from harness.running.observer import Observer
from harness.running.pools.opening import open_pool
from harness.running.pools.pool import ThreadPool
from harness.tracking.view import as_runs
from harness.wording.verdict import verdict
from tests.running.checks import numbers
from tests.support import cells, compute, decoded

FEATURES = {
    "time": "dataset.time=day",
    "group": "dataset.group=site",
    "text": "dataset.text=remark",
    "regression": "task=regression",
    "threshold": "min_sensitivity=0.8",
    "probabilities": "probabilities=true",
    "class_weight": "class_weight=balanced",
    "importance": "importance=true",
    "learning_curve": "learning_curve=true",
    "permutations": "permutations=2",
    "test_share": "cv.test_share=0.3",
    "tune_rows": "tune_rows=40",
    "region_rows": "region_rows=30",
    "large": "large=true",
    "weight": "dataset.weight=share",
    "learnt": "kernel=learnt",
    "steps": "scale=[rank,standard] encoding=target reduce=rfe reduce.k=2",
    "kernel_pca": "reduce=kernel_pca reduce.k=6",
    "rivals": "baselines=[tree,kernel_ridge,pls]",
    "novelty": "dataset.normal=no",
}
PAIRS = [pair for pair in combinations(FEATURES, 2) if pair != ("steps", "kernel_pca")]  # one key
REFUSED = {
    ("regression", "threshold"): "min_sensitivity",
    ("regression", "probabilities"): "probabilities",
    ("regression", "class_weight"): "class_weight",
    ("text", "learnt"): "learnt kernel cannot take words",
    ("text", "rivals"): "pls",
    ("regression", "novelty"): "dataset.normal",
    ("threshold", "novelty"): "min_sensitivity",
    ("steps", "novelty"): "encoding=target",
    ("rivals", "novelty"): "kernel_ridge",
} | {
    (name, "novelty"): f"{name} cannot work with task=novelty"
    for name in (
        *("probabilities", "class_weight", "importance"),
        *("tune_rows", "region_rows", "large", "learnt"),
    )
}
USUAL = [
    ("time", "threshold"),
    ("text", "importance"),
    ("group", "regression"),
    ("probabilities", "large"),
]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    rng, n = np.random.default_rng(0), 150
    x = rng.normal(size=(n, 2))
    amount = x[:, 0] + x[:, 1] ** 2 + rng.normal(0, 0.3, n)
    words = np.where(amount + rng.normal(0, 1, n) > 1.5, "warm bright", "cold dark")
    columns = {"a": x[:, 0], "b": x[:, 1], "remark": words, "amount": amount}
    columns |= {"day": np.arange(n) // 2, "site": rng.integers(15, size=n)}
    columns["share"] = rng.lognormal(0, 0.5, n)
    path = tmp_path_factory.mktemp("pairs") / "table.csv"
    pd.DataFrame(columns | {"label": np.where(amount > 1.5, "yes", "no")}).to_csv(path, index=False)
    return path


@pytest.fixture(autouse=True)
def _small_data_counts_as_large(monkeypatch):
    sizes = {
        "_LARGE": 100,
        "_LARGEST_EXACT": 100,
        "_REGION": 60,
        "_MOST_TUNE_ROWS": 50,
        "_RARE_ROWS": 0,
    }
    for name, size in sizes.items():
        monkeypatch.setattr(large, name, size)


def planned(pair, table):
    target, other = ("amount", "label") if "regression" in pair else ("label", "amount")
    own = {"time": "day", "group": "site", "text": "remark", "weight": "share"}
    dropped = ",".join([other, *(column for name, column in own.items() if name not in pair)])
    grids = (
        ""
        if "novelty" in pair
        else "C=[1,8] kernel.gamma=0.5 epsilon=0.1 cp=[0.05,0.01] min_leaf=3"
    )
    return cells(
        f"dataset=file dataset.path={table} dataset.target={target} dataset.drop=[{dropped}] "
        f"{grids} cv.inner=2 "
        f"{'' if 'large' in pair else 'cv.outer=2'} {' '.join(map(FEATURES.get, pair))}"
    )


@pytest.mark.parametrize(
    "pair",
    [pytest.param(p, marks=[] if p in (*USUAL, *REFUSED) else pytest.mark.slow) for p in PAIRS],
    ids="+".join,
)
def test_a_pair_works_in_a_run_and_in_fit(pair, table):
    if pair in REFUSED:
        with pytest.raises(InputError, match=REFUSED[pair]):
            planned(pair, table)
        return
    svm, *_ = todo = planned(pair, table)
    results = [decoded(encode(result)) for result in compute(todo)]
    assert {(result.status, result.reason) for result in results} == {("ok", "")}
    said = " ".join(verdict(comparisons(results, ReadingOptions())))
    assert ("isolation" if "novelty" in pair else "tree") in said
    assert ("approximation" in said) == bool({"tune_rows", "region_rows", "large"} & {*pair})
    assert len(as_runs(results, ReadingOptions())) == len(todo) > 1
    found = {level: rows(results, level, ReadingOptions()) for level in LEVELS}
    assert bool(found["feature"]) == bool({"importance", "learnt", "steps"} & {*pair})
    assert bool(found["size"]) == ("learning_curve" in pair)
    if pair in USUAL:
        assert "How to reproduce" in render_report(StudyRecord(name="pair"), results)

    with closing(ThreadPool(1)) as pool:
        model = train(svm, pool, "probabilities" in pair, results[0].folds)
    data = svm.dataset
    predicted = restored(plain(model.pipeline)).decide(data.inputs).predicted
    assert np.corrcoef(predicted, data.y)[0, 1] > (0.3 if "novelty" in pair else 0.5)
    if "probabilities" in pair:
        np.testing.assert_allclose(model.probabilities(data.inputs).sum(axis=1), 1)


@pytest.mark.slow
def test_every_feature_gives_the_same_under_dask(table):
    pairs = [pair for pair in PAIRS[::4] if pair not in REFUSED]
    assert set().union(*pairs) == set(FEATURES)
    with closing(open_pool(Compute("dask", 1, None))) as dask:
        for pair in pairs:
            svm = planned(pair, table)[:1]
            assert numbers(execute(svm, dask, Observer())) == numbers(compute(svm)) != {}, pair
