"""The forecast's arithmetic, progress, and resuming within a fold. Its accuracy is benchmarked."""

import time
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from harness import console
from harness.learners.svm.matrices import Matrices
from harness.results.workspace import Workspace
from harness.running.cell_work import work_left
from harness.running.execution import execute
from harness.running.forecast import estimate as forecasting
from harness.running.forecast import pilot
from harness.running.forecast.pilot import Pilot, Timings
from harness.running.observer import Observer
from harness.running.pools.pool import ThreadPool
from harness.running.progress import progress_text
from tests.support import as_stored, cell, cells, compute, untimed

LOCAL = "dataset=moons dataset.n_rows=1500 tune_rows=100 region_rows=40 cv.test_share=0.2 C=[1,4]"
LOCAL += " kernel.gamma=[0.5,2]"


@pytest.mark.parametrize(("seen", "taken"), [(0.2, 1.5), (1.7, 2.0), (3.0, 2.4)])
def test_times_are_extrapolated_by_a_power_within_bounds(seen, taken):
    timings = Timings((1.5, 2.4), [100, 200, 400], [4**-seen, 2**-seen, 1])
    assert timings.at(4000) == pytest.approx(10**taken)
    assert timings.at(200) == pytest.approx(2**-seen)


@pytest.mark.parametrize(("memory", "in_chunks"), [("100MB", True), ("2GB", False)])
def test_the_pilot_solves_its_samples_as_the_run_will(memory, in_chunks, monkeypatch):
    one = cell(
        "dataset=moons dataset.n_rows=8000 C=[1,4] kernel.gamma=1 "
        f"compute.workers=1 compute.memory={memory}"
    )
    kinds, at = set(), Matrices.at
    monkeypatch.setattr(Matrices, "at", lambda *given: kinds.add(type(x := at(*given))) or x)
    with closing(ThreadPool(1)) as pool:
        Pilot(one, pool, time.monotonic() + 600).price(0)
    assert {kind.__name__ for kind in kinds} == {"ChunkedMatrix" if in_chunks else "DenseMatrix"}


def test_chunks_are_expected_to_grow_faster_where_most_rows_are_support_vectors(monkeypatch):
    real = pilot._time_search
    monkeypatch.setattr(pilot, "_time_search", lambda *given: (1.0, real(*given)[1]))  # no clock

    def price(name):
        one = cell(f"dataset={name} dataset.n_rows=20000 C=1 kernel.gamma=1 compute.memory=100MB")
        with closing(ThreadPool(1)) as pool:
            return Pilot(one, pool, time.monotonic() + 600).price(0)[0]

    assert price("noise") > 2 * price("blobs")


@pytest.mark.parametrize(("n_second", "gigabytes"), [(500, 1.0), (12_500, 20 * 8320**2 / 1e9)])
def test_memory_is_that_of_the_largest_matrix_that_fits(n_second, gigabytes, tmp_path):
    """The duels with the first class are solved in chunks. An inner fold has 64% of the rows."""
    labels = np.repeat(list("abc"), [40_000, n_second, 500])
    pd.DataFrame({"x": np.random.default_rng(0).random(len(labels)), "label": labels}).to_csv(
        path := tmp_path / "lopsided.csv", index=False
    )
    one = cell(f"dataset=file dataset.path={path} compute.workers=1 compute.memory=6GB")
    assert forecasting._kernel_bytes(one) / 1e9 == pytest.approx(gigabytes, rel=0.01)


def test_a_short_run_gets_no_pilot(monkeypatch, tmp_path):
    monkeypatch.setattr(forecasting, "_piloted", pytest.fail)
    assert forecasting.forecast(work_left(cells(""), Workspace(tmp_path, pytest.fail)), 2) is None


def test_one_candidate_on_many_rows_gets_a_pilot(monkeypatch, tmp_path):
    one = cell("dataset=moons dataset.n_rows=16000 C=1 kernel.gamma=1 cv.test_share=0.2")
    monkeypatch.setattr(forecasting, "_piloted", lambda *_: {one: np.array([24, 0, 0])})
    work = work_left([one], Workspace(tmp_path, pytest.fail))
    assert forecasting.forecast(work, 2).seconds == 60


@pytest.mark.parametrize(
    ("keys", "search_seconds", "says", "names_large"),
    [
        ("", 1, None, False),
        ("", 2.6, "about 30 seconds on 2 workers", False),
        ("", 24, "about 5 minutes on 2 workers", False),
        ("", 1440, "about 5 hours", True),
        ("large=true cv.outer=5", 1440, "about 5 hours", False),
    ],
)
def test_past_half_an_hour_it_names_large(
    keys, search_seconds, says, names_large, monkeypatch, tmp_path
):
    one = cell(f"dataset=moons dataset.n_rows=12000 {keys}")
    monkeypatch.setattr(forecasting, "_WORTH_A_PILOT", 0)
    monkeypatch.setattr(forecasting, "_piloted", lambda *_: {one: np.array([search_seconds, 0, 0])})
    text = forecasting.forecast(work_left([one], Workspace(tmp_path, pytest.fail)), 2).text()
    assert text is None if says is None else says in text
    assert ("large=true is far quicker" in (text or "")) == names_large


def test_a_dry_run_times_a_sample_and_forecasts(harness, monkeypatch):
    monkeypatch.setattr(forecasting, "_PILOT_SECONDS", 1.0)
    finished = harness("dataset=moons dataset.n_rows=200000 --dry-run")
    assert "Forecast: about" in finished.out
    assert "GB of memory. large=true is far quicker" in finished.out


class Counting(ThreadPool):
    """Notes its tasks, and is interrupted once it is given more than `most`."""

    def __init__(self, most=np.inf):
        super().__init__(1)
        self.most, self.tasks = most, []

    def submit(self, task, *arguments):
        self.tasks.append(task.__name__)
        if len(self.tasks) > self.most:
            raise InterruptedError
        return super().submit(task, *arguments)


@pytest.mark.parametrize("keys", ["", "threshold=tuned"])
def test_a_run_resumes_in_the_middle_of_a_fold(keys, tmp_path):
    one, store = cell(f"{LOCAL} {keys}"), Workspace(tmp_path, pytest.fail)
    assert work_left([one], store)[one][:2].tolist() == [5, 1]  # inner folds and rechecks
    with closing(Counting(most=11)) as pool, pytest.raises(InterruptedError):
        list(execute([one], pool, Observer(), store))
    assert work_left([one], store)[one][:2].tolist() == [0, 0]
    with closing(Counting()) as again:
        (resumed,) = execute([one], again, Observer(), store)
    assert not {"try_candidates", "recheck"} & set(again.tasks)
    assert 0 < again.tasks.count("solve_regions") < 4
    assert as_stored(untimed(resumed.folds[0])) == as_stored(untimed(compute([one])[0].folds[0]))
    assert work_left([one], store) == {}
    assert not list(tmp_path.glob("unfinished/*"))


def test_a_damaged_step_is_computed_again(tmp_path):
    one, store = cell(LOCAL), Workspace(tmp_path, pytest.fail)
    with closing(Counting(most=5)) as pool, pytest.raises(InterruptedError):
        list(execute([one], pool, Observer(), store))
    (saved,) = tmp_path.rglob("inner-0-2.json")
    saved.write_bytes(saved.read_bytes()[:50])
    with closing(Counting()) as again:
        assert next(execute([one], again, Observer(), store)).status == "ok"
    assert again.tasks.count("try_candidates") == 1


def test_progress_moves_while_a_single_step_runs(own_folder, hold):
    from harness.running.pools.pool import ProcessPool

    shares = []

    class Watcher(Observer):
        def progress(self, done, total):
            if hold.pids():
                shares.append(done / total)
            if len(shares) == 5:
                hold.release()

    with closing(ProcessPool(1)) as pool:
        one = cell("learner=waits cv.outer=2 cv.inner=2", config_dirs=[own_folder])
        list(execute([one], pool, Watcher()))
    assert (np.diff(shares[:5]) > 0).all()
    assert shares[-1] == pytest.approx(1)


def test_a_long_runs_log_shows_enough_digits_to_move():
    assert progress_text(0.5, 60) == "50%, 0:01:00 elapsed, 0:01:00 left"
    assert progress_text(0.0001, 25) == "0.010%, 0:00:25 elapsed"
    assert progress_text(0.0002, 50).startswith("0.020%, 0:00:50 elapsed, 2 days")


def test_a_long_step_outside_the_loop_writes_to_a_log(monkeypatch, capsys):
    monkeypatch.setattr(console, "LOG_SECONDS", 0.01)
    with console.working("Fitting"):
        time.sleep(0.5)
    assert "Fitting, 0:00:00 elapsed" in capsys.readouterr().err
