"""Rows in time: every model is trained on the past and tested on what follows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from harness import benchmark
from harness.data.files.source import File
from harness.data.resampling import Resampling
from harness.errors import InputError
from harness.evaluation.permutation import shuffled_order
from tests.support import cell, compute, fold_scores

N = 240
RNG = np.random.default_rng(0)
DAYS = pd.date_range("2019-11-20", periods=N, freq="3D")
X = RNG.normal(size=(N, 2))
Y = (X[:, 0] + np.convolve(RNG.normal(size=N + 9), np.ones(10), "valid") > 0).astype(int)
FRAME = pd.DataFrame({"day": DAYS, "a": X[:, 0], "b": X[:, 1], "class": Y})
GRID = "C=[0.1,10] kernel.gamma=0.5 cv.inner=3"


def searched(inner):
    svm = make_pipeline(StandardScaler(), SVC(gamma=0.5))
    return GridSearchCV(svm, {"svc__C": [0.1, 10]}, cv=inner)


@pytest.fixture
def saved(tmp_path):
    def save(frame):
        frame.to_csv(tmp_path / "days.csv", index=False)
        return str(tmp_path / "days.csv")

    return save


@pytest.mark.parametrize("gap", [0, 4])
def test_both_loops_are_time_series_splits_whatever_the_files_order(saved, gap):
    line = f"dataset=file dataset.path={saved(FRAME.sample(frac=1, random_state=0))}"
    (found,) = compute([cell(f"{line} dataset.time=day cv.gap={gap} {GRID}")])
    right = cross_val_score(
        searched(TimeSeriesSplit(3, gap=gap)), X, Y, cv=TimeSeriesSplit(5, gap=gap)
    )
    assert fold_scores(found) == pytest.approx(1 - right)


def test_no_fold_of_any_kind_trains_on_its_future_or_parts_a_time(saved):
    line = (
        f"dataset=file dataset.path={saved(FRAME.assign(day=np.arange(N) // 3))} dataset.time=day"
    )
    for keys in ("cv.gap=2 cv.inner=3", "cv.gap=2 cv.test_share=0.25"):
        one = cell(f"{line} {keys}")
        times, outer = one.dataset.times, one.splits.outer[-1]
        calibration = [
            replace(each, train=outer.train[each.train], test=outer.train[each.test])
            for each in Resampling.of(one.dataset, 0).within(outer).calibration_folds()
        ]
        for split in (*one.splits.outer, *one.splits.inner[0], *calibration):
            assert times[split.test].min() - times[split.train].max() == 3
            assert len(split.test) % 3 == 0


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y %H:%M",
        "%b %d, %Y",
        "%d-%b-%y",
        "%Y/%m/%dT%H:%M:%SZ",
    ],
)
def test_dates_as_people_write_them(saved, pattern):
    (dataset,) = File(path=saved(FRAME.assign(day=DAYS.strftime(pattern))), time="day").load()
    assert dataset.times.tolist() == [day.timestamp() for day in DAYS]
    assert [column.name for column in dataset.columns] == ["a", "b"]


@pytest.mark.parametrize(
    "texts",
    [
        ["2019-12", "2020-01", "2020-10"],
        ["2019Q4", "2020Q1", "2020Q2"],
        ["2019-W52", "2020-W01", "2020-W10"],
        ["Dec 2019", "Apr 2020", "Aug 2020"],
        ["9", "10", "11.5"],
    ],
)
def test_coarser_times_keep_their_order(saved, texts):
    (dataset,) = File(path=saved(FRAME.assign(day=texts * (N // 3))), time="day").load()
    assert dataset.times[0] < dataset.times[1] < dataset.times[2]


@pytest.mark.parametrize(
    ("texts", "says"),
    [
        (["01/02/2024", "03/01/2024"], "dataset.day_first"),
        (["13/01/2024", "01/14/2024"], "Write all dates alike"),
        (["2024-01-02", "soon"], "'soon' in row 2"),
        (["2024-01-02", ""], "nothing in row 2"),
        (["14:30", "15:00"], "with its year"),
    ],
)
def test_a_time_that_is_unclear_is_named(saved, texts, says):
    with pytest.raises(InputError, match=says):
        File(path=saved(FRAME.assign(day=texts * (N // 2))), time="day").load()


@pytest.mark.parametrize("day_first", [True, False])
def test_the_key_settles_day_and_month(saved, day_first):
    path = saved(FRAME.assign(day=["01/02/2024", "03/01/2024"] * (N // 2)))
    (dataset,) = File(path=path, time="day", day_first=day_first).load()
    assert (dataset.times[1] < dataset.times[0]) == day_first


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ("dataset.time=day cv.repeats=2", "cv.repeats has no place"),
        ("dataset.time=day cv.outer=loo", "cv.outer=loo has no place"),
        ("dataset.time=day cv.gap=120", "too few times"),
        ("dataset.time=none cv.gap=3", "no dataset.time"),
    ],
)
def test_what_cannot_work_with_time_is_refused(saved, harness, keys, says):
    finished = harness(f"dataset=file dataset.path={saved(FRAME)} {keys}")
    assert (finished.code, says in finished.err) == (2, True), finished.err


@pytest.mark.parametrize(("n_times", "gap"), [(900, 30), (12, 0), (8, 0), (5, 0), (240, 60)])
def test_folds_adapt_to_the_series(saved, n_times, gap):
    frame = pd.concat([FRAME] * 4)[:900].assign(day=np.arange(900) * n_times // 900)
    one = cell(f"dataset=file dataset.path={saved(frame)} dataset.time=day cv.gap={gap}")
    times, splits = one.dataset.times, one.splits
    assert splits.info.outer == (5 if n_times > 5 else 2)
    assert times[splits.outer[-1].test].max() == n_times - 1
    for split in (*splits.outer, *(inner for folds in splits.inner for inner in folds)):
        assert times[split.test].min() - times[split.train].max() == gap + 1


@pytest.mark.parametrize("who", [np.arange(N) % 12, np.arange(N) % 3, np.arange(N) // 9])
def test_a_panel_is_tested_on_later_rows_of_other_subjects(saved, who):
    path = saved(FRAME.assign(day=np.arange(N) // 6, who=who))
    one = cell(f"dataset=file dataset.path={path} dataset.time=day dataset.group=who cv.inner=2")
    times, splits = one.dataset.times, one.splits
    for split in (*splits.outer, *splits.inner[-1]):
        assert times[split.test].min() > times[split.train].max()
        assert not set(who[split.test]) & set(who[split.train])
    assert len(splits.outer) == 5


def test_chance_shifts_the_labels_in_a_circle(saved):
    (dataset,) = File(path=saved(FRAME[::-1]), time="day").load()
    order = shuffled_order(dataset, np.random.default_rng(0))
    assert len(set((order - np.arange(N)) % N)) == 1
    assert order[0] != 0


@pytest.mark.slow
@pytest.mark.usefixtures("figures")
def test_the_report_draws_the_folds_and_a_saved_model_needs_no_time(
    saved, harness, workspace, tmp_path
):
    line = f"fit dataset=file dataset.path={saved(FRAME)} dataset.time=day {GRID} threshold=0.4"
    assert harness(line, "--model", tmp_path / "model").code == 0
    assert (workspace / "reports/default/figures/days-time.svg").exists()
    assert "forward in time on 5 blocks" in (workspace / "reports/default/report.html").read_text()
    said = harness("predict", tmp_path / "model", saved(FRAME[["a", "b"]])).out
    assert len(said.splitlines()) == N + 1


@pytest.mark.parametrize(
    "splitter",
    [
        TimeSeriesSplit(3, max_train_size=100),
        model_selection.RepeatedKFold(n_splits=2, n_repeats=2, random_state=1),
        model_selection.LeaveOneGroupOut(),
    ],
    ids=lambda each: type(each).__name__,
)
def test_benchmark_takes_a_splitter_for_both_loops(splitter):
    groups = np.arange(N) % 4 if "Group" in type(splitter).__name__ else None
    study = benchmark(X, Y, groups=groups, cv=splitter, C=[0.1, 10], gamma=0.5, baselines=[])
    errors = []
    for train, test in splitter.split(X, Y, groups):
        own = {} if groups is None else {"groups": groups[train]}
        errors.append(1 - searched(splitter).fit(X[train], Y[train], **own).score(X[test], Y[test]))
    assert study.table("fold")["error"].tolist() == pytest.approx(errors)
    assert study.table()["error_low"][0] < np.mean(errors) < study.table()["error_high"][0]
