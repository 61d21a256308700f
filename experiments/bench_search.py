"""One search with five folds, on one thread, beside GridSearchCV on a full grid.

The harness is timed twice. On that very grid, typed, the ratio is its solver's. By default it also
tries fewer candidates, so the two ratios are kept apart.
"""

import importlib.util
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import numpy as np
from peers import has_r
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.exceptions import FitFailedWarning
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR, NuSVC
from studies import cell, markdown_row
from threadpoolctl import threadpool_limits

from harness.arrays import Params
from harness.data.folds import Split
from harness.data.resampling import Resampling
from harness.evaluation.cell import Cell
from harness.evaluation.splits import all_rows


def odd_powers(least: int, largest: int) -> list[float]:
    return [2.0**power for power in range(least, largest + 1, 2)]


CS, GAMMAS = odd_powers(-5, 15), odd_powers(-15, 3)
FEWER_CS, NUS = odd_powers(-5, 9), [0.8, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01]


class Work(NamedTuple):
    keys: str
    grid: dict[str, list[float]]  # the full one
    datasets: list[str]

    def typed(self) -> str:
        return " ".join(f"{key}={values}".replace(" ", "") for key, values in self.grid.items())


RBF_SETS = [
    *("iris", "sonar", "glass", "wdbc", "vehicle", "digits"),
    *("satimage dataset.max_rows=1200", "spambase dataset.max_rows=2000"),
]
RBF = Work("metric=error", {"C": CS, "kernel.gamma": GAMMAS}, RBF_SETS)
POLY_GRID = {"C": FEWER_CS, "kernel.degree": [2, 3, 4], "kernel.coef0": [0, 1]}
LAPLACE_GRID = {"C": CS, "kernel.gamma": odd_powers(-9, 1)}
NU_GRID = {"nu": NUS, "kernel.gamma": GAMMAS}
OTHER_CLASSIFIERS = [
    Work("metric=error kernel=linear", {"C": FEWER_CS}, ["wdbc", "vehicle"]),
    Work("metric=error kernel=poly", POLY_GRID, ["vehicle"]),
    Work("metric=error kernel=laplace", LAPLACE_GRID, ["vehicle"]),
    Work("metric=error multiclass=ova", RBF.grid, ["vehicle"]),
    Work("metric=error learner=nu_svm", NU_GRID, ["sonar", "wdbc", "vehicle"]),
]
SVR_GRID = {"C": FEWER_CS, "epsilon": [0.4, 0.1, 0.025], "kernel.gamma": GAMMAS}
REGRESSION = Work("metric=rmse", SVR_GRID, ["concrete", "auto-mpg", "diabetes"])

E1071_MOST_ROWS = 1000  # beyond this it takes many minutes
E1071 = """
rows <- read.csv(commandArgs(TRUE)[1], header = FALSE)
cat(system.time(e1071::tune.svm(rows[-1], factor(rows$V1), cost = 2^seq(-5, 15, 2),
  gamma = 2^seq(-15, 3, 2), tunecontrol = e1071::tune.control(cross = 5, best.model = FALSE)))[1])
"""


def median_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """Of CPU time, on one thread."""
    seconds = []
    with threadpool_limits(1):
        for _ in range(repeats):
            started = time.process_time()
            work()
            seconds.append(time.process_time() - started)
    return median(seconds)


def five_folds(one: Cell) -> list[Split]:
    return Resampling.of(one.dataset, 0).folds(5)


def search(one: Cell, folds: list[Split]) -> tuple[list[Params], np.ndarray]:
    """The candidates that the harness tries, and their mean scores."""
    stages = one.tuner.stages(one.dataset, all_rows(one.dataset), folds)
    table = one.tuner.run_here(one.dataset, stages).table
    return table.candidates, np.array(table.scores, dtype=float).mean(axis=1)


def scaler(one: Cell) -> object:
    """Numbers are standardised and categories are one-hot, as in the harness."""
    categorical = [k for k, column in enumerate(one.dataset.columns) if column.categories]
    if not categorical:
        return StandardScaler()
    return make_column_transformer((OneHotEncoder(), categorical), remainder=StandardScaler())


def laplace(gamma: float) -> Callable[[Any, Any], Any]:
    return lambda A, B: np.exp(-gamma * euclidean_distances(A, B))


def time_grid_search(
    one: Cell, candidates: list[Params], folds: list[Split], svc: type = SVC
) -> tuple[float, np.ndarray]:
    """Its seconds, and each candidate's mean error or RMSE."""
    settings = one.info.settings
    model = (NuSVC if "nu" in candidates[0] else svc)(kernel=settings["kernel"])
    prefix = "estimator__" if settings.get("multiclass") == "ova" else ""
    pipeline = make_pipeline(StandardScaler(), OneVsRestClassifier(model) if prefix else model)
    step, scoring = pipeline.steps[-1][0], None
    if one.dataset.is_regression:
        pipeline = make_pipeline(scaler(one), SVR(kernel=settings["kernel"]))
        pipeline = TransformedTargetRegressor(pipeline, transformer=StandardScaler())
        step, scoring = "regressor__svr", "neg_root_mean_squared_error"
    grid = []
    for params in candidates:
        params = {key: "auto" if value == "1/p" else value for key, value in params.items()}
        if settings["kernel"] == "laplace":
            params["kernel"] = laplace(params["gamma"])
        grid.append({f"{step}__{prefix}{k}": [v] for k, v in params.items()})
    peer = GridSearchCV(
        pipeline, grid, cv=[(f.train, f.test) for f in folds], refit=False, scoring=scoring
    )
    with warnings.catch_warnings():  # part of the grid of ν is infeasible
        warnings.simplefilter("ignore", FitFailedWarning)
        warnings.filterwarnings("ignore", "One or more of the test scores are non-finite")
        seconds = median_seconds(lambda: peer.fit(one.dataset.X, one.dataset.y), repeats=1)
    scores = peer.cv_results_["mean_test_score"]
    return seconds, -scores if scoring else 1 - scores


def measure(work: Work, dataset: str) -> tuple[float, float]:
    """Prints a row. Returns the ratios of the typed and of the default search."""
    line = f"dataset={dataset} {work.keys} compute.workers=1"
    typed, default = cell(f"{line} {work.typed()}"), cell(line)
    folds = five_folds(typed)
    (candidates, ours), (tried, by_default) = search(typed, folds), search(default, folds)
    seconds = [median_seconds(lambda one=one: search(one, folds)) for one in (typed, default)]
    their_seconds, theirs = time_grid_search(typed, candidates, folds)
    gaps = abs(ours - theirs) / (theirs if typed.dataset.is_regression else 1)
    on_grid, on_default = (f"{each:.3f} s, {their_seconds / each:.0f}x" for each in seconds)
    bests = f"{np.nanmin(theirs):.4f}, {np.nanmin(by_default):.4f}"
    cells = (f"{their_seconds:.1f} s", on_grid, f"{np.nanmax(gaps):.4f}", on_default, len(tried))
    print(markdown_row(f"`{dataset} {work.keys}`", *cells, bests), flush=True)
    return their_seconds / seconds[0], their_seconds / seconds[1]


def table(*works: Work) -> None:
    """A gap is the largest difference in a candidate's score. In RMSE it is relative."""
    headings = ["Work", "GridSearchCV", "Typed", "Gap", "Default", "Its candidates"]
    headings.append("Best score: theirs, default")
    print(markdown_row(*headings), markdown_row(*["---"] * len(headings)), sep="\n")
    for work in works:
        ratios = [measure(work, dataset) for dataset in work.datasets]
        if len(ratios) > 1:
            typed, default = (
                f"{geometric_mean(each):.0f}x, least {min(each):.0f}x"
                for each in zip(*ratios, strict=True)
            )
            print(markdown_row("Geometric mean", "", typed, "", default, "", ""))
    print()


def rbf() -> None:
    table(RBF)


def others() -> None:
    table(*OTHER_CLASSIFIERS)


def regression() -> None:
    table(REGRESSION)


def time_e1071(one: Cell) -> float | None:
    if len(one.dataset) > E1071_MOST_ROWS or not has_r("e1071"):
        return None
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        np.savetxt(file.name, np.column_stack([one.dataset.y, one.dataset.X]), delimiter=",")
        return float(subprocess.check_output(["Rscript", "-e", E1071, file.name], text=True))


def time_intelex(one: Cell) -> float | None:
    if not importlib.util.find_spec("sklearnex"):
        return None
    from sklearnex.svm import SVC as IntelSVC

    candidates = [{"C": C, "gamma": gamma} for C in CS for gamma in GAMMAS]
    return time_grid_search(one, candidates, five_folds(one), IntelSVC)[0]


def peers() -> None:
    """The full RBF grid by scikit-learn-intelex and by e1071, where they are installed."""
    print(markdown_row("Data", "intelex", "e1071"), markdown_row(*["---"] * 3), sep="\n")
    for dataset in RBF_SETS:
        one = cell(f"dataset={dataset}")
        times = (f"{each:.1f} s" if each else "" for each in (time_intelex(one), time_e1071(one)))
        print(markdown_row(f"`{dataset}`", *times), flush=True)
    print()
