"""Given only a path and a target, rows that hang together get an honest score."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

from harness import benchmark
from harness.evaluation.permutation import shuffled_order
from harness.models.provenance import Provenance
from harness.report.methods import _design
from harness.results.record import ReadingOptions
from harness.tracking.view import as_runs
from harness.wording.verdict import verdict
from tests.data.dependent import DAYS, WHO, independent, of_people, walks
from tests.support import ROOT, cell, compared, result, summary

GRID = "C=[1,32] kernel.gamma=[0.1,2] cv.inner=3"


def trap(name):
    return f"dataset=file dataset.path={ROOT}/tests/data/traps/{name}.csv dataset.target=y"


@pytest.mark.parametrize(
    ("name", "undo", "whom"),
    [
        ("subjects", "dataset.group=none", "new patients"),
        ("subjects-numbered", "dataset.group=none", "new patients"),
        ("streaks", "dataset.time=none", "later rows"),
        ("streaks-compact", "dataset.time=none", "later rows"),
        ("streaks-counter", "dataset.time=none", "later rows"),
        ("copies", "dataset.copies=apart", "rows unseen in training"),
    ],
)
def test_features_that_say_nothing_score_as_chance(name, undo, whom):
    honest, flattered = (result(f"{trap(name)} {GRID} {keys}") for keys in ("", undo))
    assert summary(honest)["error_low"] < 0.5 < summary(honest)["error_high"]
    assert summary(flattered)["error_high"] < 0.35
    line = honest.cell.dataset.tested_on
    assert line.startswith(f"Tested on {whom}:")
    assert line.endswith(f"{undo} undoes that.")
    assert line in verdict([compared([honest])])
    assert as_runs([honest], ReadingOptions())[0].params["tested_on"] == line
    assert Provenance(honest, {}, ReadingOptions()).facts()["tested_on"] == line
    assert "Tested on" not in " ".join(verdict([compared([flattered])]))


def test_a_number_of_new_subjects_is_no_better_known_than_by_its_mean():
    found = result(f"{trap('subjects-twice')} {GRID} epsilon=0.1")
    assert summary(found)["rmse"] > 0.95 * found.cell.task.spread


def test_leave_one_out_on_noise_is_chance():
    found = summary(result(f"{trap('noise-30')} cv.outer=loo C=0.1 kernel.gamma=0.01 cv.inner=2"))
    assert found["error_low"] < 0.5 < found["error_high"]


def test_copies_count_once_in_an_interval_and_are_not_called_groups(tmp_path):
    widths = []
    for times in (1, 4):
        pd.concat([independent()] * times).to_csv(path := tmp_path / "rows.csv", index=False)
        line = f"dataset=file dataset.path={path} dataset.target=y C=1 kernel.gamma=0.01"
        # Folds that happen to disagree widen an interval, so one seed does not tell.
        results = [result(f"{line} seed={seed}") for seed in range(5)]
        scores = map(summary, results)
        widths.append(np.median([each["error_high"] - each["error_low"] for each in scores]))
    assert widths[1] == pytest.approx(widths[0], rel=0.15)
    found = results[0]
    assert "group" not in " ".join([_design(found.cell), *verdict([compared([found])])])


def test_chance_gives_copies_one_label():
    dataset = cell(trap("copies")).dataset
    labels = dataset.y[shuffled_order(dataset, np.random.default_rng(0))]
    assert pd.Series(labels).groupby(dataset.groups).nunique().max() == 1
    assert np.mean(labels == dataset.y) < 0.7


TABLES = {
    "three people": of_people(3, who=np.arange(60) // 20).assign(
        patient=np.arange(60) // 20, y=["yes", "no"] * 30
    ),
    "six people": of_people(who=np.arange(60) // 10).assign(
        patient=np.arange(60) // 10, y=np.repeat(["yes", "no"] * 3, 10)
    ),
    "eight days": independent(n=80).assign(
        date=DAYS[:8].repeat(10),
        y=np.repeat(["no", "no", "no", "yes", "yes", "no", "yes", "yes"], 10),
    ),
    "copies": pd.concat([independent(n=30)] * 2),
    "panel": pd.concat(
        walks(k, n=40).assign(date=DAYS[:40], patient=k, y=walks(9, n=40).y) for k in range(3)
    ),
}


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize(
    "keys",
    [
        "cv.repeats=2 cv.outer=10",
        "cv.outer=loo",
        "cv.test_share=0.6 cv.repeats=2",
        "dataset.max_rows=24 threshold=tuned metric=balanced_error",
        "tune_rows=20 probabilities=true learning_curve=true",
    ],
)
def test_what_was_chosen_unasked_refuses_no_key(tmp_path, name, keys):
    TABLES[name].to_csv(path := tmp_path / "rows.csv", index=False)
    found = result(f"dataset=file dataset.path={path} dataset.target=y C=1 kernel.gamma=0.1 {keys}")
    assert found.status == "ok", found.reason
    assert found.cell.dataset.tested_on or "max_rows" in keys


def test_benchmark_chooses_too_unless_it_is_given_the_folds():
    frame = of_people().assign(patient=WHO)
    keys = {"C": 8, "gamma": 0.5, "baselines": [], "cv__inner": 2}
    X, y = frame.drop(columns="y"), frame.y
    assert "Tested on new patients" in benchmark(X, y, **keys).verdict()
    assert "Tested on" not in benchmark(X, y, cv__outer=KFold(3), **keys).verdict()
    dated = walks().assign(date=DAYS)
    assert "later rows" in benchmark(dated.drop(columns="y"), dated.y, **keys).verdict()
    twice = np.tile(independent().iloc[:, :4], (2, 1)), np.tile(independent().y, 2)
    assert "200 rows are copies" in benchmark(*twice, **keys).verdict()
