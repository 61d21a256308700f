"""Streaks along a time make the folds go forward, and a mere date column does not."""

import numpy as np
import pandas as pd
import pytest

from harness.data.tables.dependence.likeness import target_scores
from harness.data.tables.dependence.streaks import streakiness
from tests.data.dependent import (
    DAYS,
    WHO,
    N,
    features,
    independent,
    loaded,
    of_people,
    shuffled,
    walks,
)

RNG = np.random.default_rng(0)
HOURS = pd.date_range("2023-03-01", periods=N, freq="h")
MONTHS = pd.date_range("2001-01-01", periods=N, freq="MS")
STEPS = np.arange(N)


def assert_in_order(dataset, order):
    assert "dataset.time=none" in dataset.tested_on
    assert np.argsort(dataset.times).tolist() == np.argsort(order).tolist()
    assert features(dataset) == ["x0", "x1", "x2", "x3"]


@pytest.mark.parametrize(
    "columns",
    [
        *(
            {"when": DAYS.strftime(pattern)}
            for pattern in ("%Y-%m-%d", "%Y%m%d", "%d.%m.%Y", "%m/%d/%y", "%b %d, %Y", "%d%b%Y")
        ),
        *(
            {"seen": HOURS.strftime(pattern)}
            for pattern in ("%Y%m%d%H%M", "%Y%m%d:%H%M", "%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M")
        ),
        *({"of": MONTHS.strftime(pattern)} for pattern in ("%Y-%m", "%b %Y", "%d/%m/%Y", "%YM%m")),
        *({name: STEPS + 1} for name in ("day", "t", "Week No", "time_step", "Tag", "day_index")),
        {"yyyymm": MONTHS.strftime("%Y%m")},
        {"created_at": 1.6e12 + STEPS * 6e4},
        {"year": 1800 + STEPS},
        {"Time (s)": STEPS * 0.25},
        {"timestamp": 1_700_000_000 + STEPS**2},
        {"Date": HOURS.strftime("%d/%m/%Y"), "Time": HOURS.strftime("%H.%M.%S")},
        {"date": HOURS.strftime("%Y-%m-%d"), "clock": HOURS.strftime("%I:%M %p")},
        {"year": MONTHS.year, "month": MONTHS.month},
        {"Year": MONTHS.year, "Month": MONTHS.strftime("%B")},
        {"year": DAYS.year, "month": DAYS.month, "day": DAYS.day},
    ],
    ids=lambda columns: " ".join(f"{name}={values[1]}" for name, values in columns.items()),
)
@pytest.mark.parametrize("is_number", [False, True])
def test_times_as_people_write_them_in_any_order(as_file, columns, is_number):
    frame = shuffled(walks(1, is_number).assign(**columns))
    assert_in_order(loaded(as_file(frame)), frame.index)


@pytest.mark.parametrize("index", [DAYS, HOURS.tz_localize("UTC"), MONTHS.to_period("M")])
def test_an_index_of_times(as_file, index):
    frame = walks().set_axis(index)
    assert_in_order(loaded(frame), STEPS)
    assert_in_order(loaded(as_file(frame, index=True)), STEPS)
    assert loaded(independent().set_axis(index)).notes == ()


@pytest.mark.parametrize(
    "columns", [{"days_since_start": STEPS}, {"at": [f"9:{k // 60:02}:{k % 60:02}" for k in STEPS]}]
)
def test_a_counter_or_a_clock_in_the_files_order(columns):
    assert_in_order(loaded(walks().assign(**columns)), STEPS)


def test_a_few_undated_rows_do_not_hide_the_streaks(as_file):
    dataset = loaded(as_file(walks().assign(date=DAYS.where(STEPS % 20 != 7))))
    assert dataset.times[7] == dataset.times[6] < dataset.times[8]


def test_a_long_table_is_judged_by_stretches():
    frame = walks(n=25_000).assign(day=np.arange(25_000))
    assert_in_order(loaded(frame), frame.day)


def test_each_of_a_few_series_may_have_streaks_of_its_own():
    cities = [walks(k).assign(date=DAYS, city=name) for k, name in enumerate("abcdefghijkl")]
    dataset = loaded(pd.concat(cities))
    assert (dataset.time.name, dataset.groups, features(dataset)[-1]) == ("date", None, "city")
    assert loaded(pd.concat(cities).set_index(["city", "date"])).time.name == "date"


def test_a_panel_is_tested_on_new_subjects_and_later_too_if_they_share_their_streaks():
    people = [walks(k, True, 60).assign(date=DAYS[:60], patient=k) for k in range(20)]
    frame = pd.concat(people, ignore_index=True)
    alone = loaded(frame)
    assert (alone.n_groups, alone.time) == (20, None)
    shared = loaded(frame.assign(y=frame.y + 2 * np.tile(walks(99, True, 60).y, 20)))
    assert (shared.n_groups, shared.time.name) == (20, "date")
    assert shared.tested_on.startswith("Tested on later rows of new patients")


def test_naming_the_time_does_not_hide_subjects_who_keep_their_label():
    panel = {"date": DAYS[np.arange(N) % 5 * 7 + WHO % 7], "patient": WHO}
    assert loaded(of_people().assign(**panel), time="date").n_groups == 40
    assert loaded(independent().assign(**panel), time="date").n_groups is None


def test_a_course_that_every_subject_runs_is_no_calendar():
    frame = independent(is_number=True, n=1200)
    engine, cycle = np.divmod(np.arange(1200), 60)
    dataset = loaded(frame.assign(y=frame.y + 60 - cycle, engine_id=engine, cycle=cycle))
    assert (dataset.n_groups, dataset.time, features(dataset)[-1]) == (20, None, "cycle")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", 20 + STEPS),
        ("year", np.sort(RNG.integers(1990, 2020, N))),
        ("year_built", np.sort(RNG.integers(1900, 2020, N))),
        ("days", np.sort(RNG.integers(400, size=N))),
        ("time", RNG.exponential(30, N).round(2)),
        ("time", RNG.poisson(40, N)),
        ("day", RNG.integers(1, 32, N)),
        ("hour", STEPS % 24),
        ("month", STEPS % 12 + 1),
        ("date_of_birth", DAYS),
        ("row", STEPS),
    ],
)
def test_a_quantity_that_the_target_follows_is_no_time(as_file, name, values):
    frame = independent(is_number=True).assign(**{name: values})
    frame["y"] += 8 * frame[name].rank() / N
    assert not loaded(as_file(frame)).tested_on


def test_a_sorted_measurement_that_is_named_like_a_time_is_no_clock():
    assert not loaded(walks().assign(reaction_time=np.sort(RNG.lognormal(3, 1, N)))).tested_on


def test_a_file_that_is_sorted_by_class_has_no_streaks():
    assert not loaded(independent().sort_values("y").assign(date=DAYS)).tested_on
    assert not loaded(independent().assign(date=DAYS[WHO]).sort_values("y")).tested_on


def test_one_change_of_class_is_a_streak_where_the_features_drift_too():
    assert loaded(walks().assign(y=STEPS > 90, date=DAYS)).time


def test_independent_rows_seldom_seem_to_run_in_streaks():
    alarms = 0
    for seed in range(500):
        rng = np.random.default_rng(seed)
        n = rng.choice([30, 60, 120, 400])
        y = rng.normal(size=n)
        y = (y, (y > 0) * 1, (y > 1.3) * 1, np.digitize(y, [-1, 0, 1]))[seed % 4]
        alarms += streakiness(target_scores(y), np.arange(n)) > 0
    assert alarms <= 5


def test_a_time_that_is_the_only_column_stays_a_feature():
    assert features(loaded(pd.DataFrame({"t": STEPS / 4, "y": np.sin(STEPS / 9)}))) == ["t"]


def test_the_keys_settle_it():
    frame = walks().assign(day=STEPS, year=MONTHS.year, month=MONTHS.month)
    assert loaded(frame, time="none").time is None
    named = loaded(frame, time=["year", "month"])
    assert (named.times.tolist(), named.tested_on) == (STEPS.tolist(), "")


@pytest.mark.parametrize(
    "columns",
    [
        {"elapsed_s": np.random.default_rng(1).uniform(0.5, 1.5, N).cumsum()},
        {"yr": MONTHS.year, "mnth": MONTHS.month},
        {"Day": [f"Day {k}" for k in STEPS]},
        {"of": MONTHS.strftime("%b-%y")},
    ],
)
def test_uneven_or_unreadable_times_in_the_files_order(as_file, columns):
    assert_in_order(loaded(as_file(walks().assign(**columns))), STEPS)


@pytest.mark.parametrize("is_number", [False, True])
def test_a_file_that_is_sorted_by_a_duration_has_no_streaks(is_number):
    days = np.sort(np.random.default_rng(1).integers(4, 285, N))
    y = independent(is_number=True).y + (days - 140) / 40
    assert not loaded(independent().assign(time=days, y=y if is_number else y > 0)).tested_on
