"""What large=true sets, and what is said of it."""

import numpy as np
import pandas as pd
import pytest

from harness.analysis.comparison import comparisons
from harness.analysis.findings.across import learner_columns
from harness.analysis.findings.recommendation import plateau_width
from harness.cli.composition.sweep import compose_sweep
from harness.errors import InputError
from harness.planning.plan import plan
from harness.results.record import ReadingOptions
from tests.support import cell, cells, compared, compute, mean_score, mlflow_runs, result, words

MANY = "dataset=moons dataset.n_rows=21000"


def sizes(line):
    one = cell(f"large=true {line}")
    return one.splits.tune_rows, one.info.settings.get("region_rows"), one.splits.info.test_share


@pytest.mark.parametrize(
    "keys", ["large=true", "tune_rows=120", "region_rows=120", "tune_rows=all region_rows=all"]
)
def test_on_small_data_no_id_changes(keys):
    assert [each.info.id for each in cells(keys)] == [each.info.id for each in cells("")]


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("dataset=moons dataset.n_rows=10000", (None, None, None)),
        ("dataset=moons dataset.n_rows=10001", (2000, None, 0.2)),
        (MANY, (2000, 8000, 0.2)),
        ("dataset=moons dataset.n_rows=250001", (2000, 4000, 0.2)),
        ("dataset=letter", (4000, None, 0.2)),
        ("dataset=friedman dataset.n_rows=5001", (2000, None, 0.2)),
        ("dataset=friedman dataset.n_rows=10001", (2000, 4000, 0.2)),
        (f"{MANY} cv.outer=5", (2000, 8000, None)),
        (f"{MANY} cv.test_share=0.5 tune_rows=all region_rows=500", (None, 500, 0.5)),
        (f"{MANY} region_rows=all", (2000, None, 0.2)),
        (f"{MANY} learner=nu_svm", (2000, None, 0.2)),
        (f"{MANY} kernel=linear solver=primal", (2000, None, 0.2)),
        (f"{MANY} compute.memory=10MB compute.workers=1", (2000, 8000, 0.2)),
    ],
)
def test_the_rule(line, wanted):
    assert sizes(line) == wanted


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("learner=nu_svm region_rows=50", "region_rows cannot work with learner=nu_svm"),
        ("dataset=promoters kernel=spectrum region_rows=50", "cannot work with kernel=spectrum"),
        ("tune_rows=3", "tune_rows=3 is not allowed"),
        ("dataset=letter tune_rows=30", "tune_rows=30 leaves too little"),
    ],
)
def test_what_cannot_work_is_refused_by_name(line, says):
    with pytest.raises(InputError, match=says):
        cells(line)


@pytest.mark.parametrize(("n_rare", "tune_rows"), [(300, 4000), (45, 8000)])
def test_a_rare_class_gets_a_larger_sample(n_rare, tune_rows, tmp_path):
    x = np.random.default_rng(0).normal(size=12_000)
    pd.DataFrame({"x": x, "label": np.arange(12_000) < n_rare}).to_csv(
        tmp_path / "t.csv", index=False
    )
    line = f"dataset=file dataset.path={tmp_path}/t.csv"
    assert sizes(line)[0] == tune_rows
    assert "Raise tune_rows" in " ".join(
        plan(compose_sweep(words(f"{line} tune_rows=500"), False, []).jobs).notes
    )


def test_the_plateau_is_as_wide_as_the_samples_noise():
    found = result("dataset=gaussians dataset.n_rows=4000 tune_rows=100 kernel=linear C=1")
    error = mean_score(found)
    binomial = (error * (1 - error) / 100) ** 0.5
    assert plateau_width(compared([found])) == pytest.approx(binomial, rel=0.05)


def test_a_learner_keeps_one_name_across_small_and_large_data():
    keys = "large=true C=[1,2] kernel.gamma=[1,2] cv.inner=2"
    results = compute(cells(f"dataset=circles {keys}") + cells(f"{MANY} {keys}"))
    small, large = groups = comparisons(results, ReadingOptions())
    assert [list(row) for row in learner_columns(groups).values()] == [["c_svm rbf", "tree"]] * 2
    assert small.label(results[0]) == "c_svm rbf"
    assert large.label(results[2]) == "c_svm rbf region_rows=8000"


def test_a_learner_keeps_one_name_across_classes_and_numbers():
    results = compute(cells("dataset=circles,sinc C=1 kernel.gamma=1 baselines=[]"))
    groups = comparisons(results, ReadingOptions())
    labels = [each.label(one) for each, one in zip(groups, results, strict=True)]
    assert labels == ["c_svm rbf C=1 kernel.gamma=1"] * 2


def test_the_verdict_the_report_and_mlflow_say_what_was_approximated(harness, workspace):
    finished = harness(
        "dataset=moons tune_rows=60 region_rows=80 C=[1,4] kernel.gamma=1 cv.outer=2"
    )
    said = "tuned on 60 of the 100 training rows and the SVM is local, with 2 regions"
    assert said in finished.out
    page = (workspace / "reports/default/report.html").read_text("utf-8")
    assert said in page
    assert "regions of about 80 rows" in page
    runs = {run.data.params["learner"]: run for run in mlflow_runs(workspace)[1]}
    assert runs["tree"].data.params["tune_rows"] == "60"
    assert runs["c_svm"].data.params["region_rows"] == "80"
    assert "region_rows=80 cv.outer=2 tune_rows=60" in runs["c_svm"].info.run_name
    assert "Add region_rows=all" in harness("explain dataset=moons region_rows=80").err
