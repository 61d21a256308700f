"""One search over a default grid with five folds, on one thread, beside its peers."""

import importlib.util
import subprocess
import tempfile
import time
import warnings
from statistics import geometric_mean, median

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

from harness.data.folds import Split
from harness.data.resampling import Resampling
from harness.evaluation.cell import Cell
from harness.evaluation.tuning import score_inner_fold

RBF_SETS = [
    *("iris", "sonar", "glass", "wdbc", "vehicle", "digits"),
    *("satimage dataset.max_rows=1200", "spambase dataset.max_rows=2000"),
]
NU_SETS = [f"{name} learner=nu_svm" for name in ("sonar", "wdbc", "vehicle")]
OTHERS = [
    *(f"{name} kernel=linear" for name in ("wdbc", "vehicle", "spambase dataset.max_rows=1000")),
    *(f"vehicle {x}" for x in ("multiclass=ova", "kernel=poly", "kernel=laplace")),
]
REGRESSION_SETS = ["concrete", "auto-mpg", "diabetes", "friedman dataset.n_rows=2000"]
E1071_MOST_ROWS = 1000  # beyond this it takes many minutes
E1071 = """
rows <- read.csv(commandArgs(TRUE)[1], header = FALSE)
cat(system.time(e1071::tune.svm(rows[-1], factor(rows$V1), cost = 2^seq(-5, 15, 2),
  gamma = 2^seq(-15, 3, 2), tunecontrol = e1071::tune.control(cross = 5, best.model = FALSE)))[1])
"""


def time_harness(one: Cell, folds: list[Split]) -> tuple[float, np.ndarray]:
    """The median of three, since each takes so little."""
    seconds = []
    for _ in range(3):
        started = time.process_time()
        found = [score_inner_fold(one.tuning, one.dataset, fold) for fold in folds]
        seconds.append(time.process_time() - started)
    scores = np.array([[score.value for score in fold.scores] for fold in found], dtype=float)
    return median(seconds), scores.mean(axis=0)


def scaler(one: Cell) -> object:
    """Numbers are standardised and categories are one-hot, as in the harness."""
    categorical = [k for k, column in enumerate(one.dataset.columns) if column.categories]
    if not categorical:
        return StandardScaler()
    return make_column_transformer((OneHotEncoder(), categorical), remainder=StandardScaler())


def time_grid_search(one: Cell, folds: list[Split], svc: type = SVC) -> tuple[float, np.ndarray]:
    settings = one.info.settings
    model = (NuSVC if "nu" in settings else svc)(kernel=settings["kernel"])
    prefix = "estimator__" * (settings.get("multiclass") == "ova")
    pipeline = make_pipeline(StandardScaler(), OneVsRestClassifier(model) if prefix else model)
    step, scoring = pipeline.steps[-1][0], None
    if one.dataset.is_regression:
        pipeline = make_pipeline(scaler(one), SVR(kernel=settings["kernel"]))
        pipeline = TransformedTargetRegressor(pipeline, transformer=StandardScaler())
        step, scoring = "regressor__svr", "neg_root_mean_squared_error"
    grid = []
    for params in one.info.candidates:
        params = {key: "auto" if value == "1/p" else value for key, value in params.items()}
        if settings["kernel"] == "laplace":
            params["kernel"] = lambda A, B, g=params["gamma"]: np.exp(
                -g * euclidean_distances(A, B)
            )
        grid.append({f"{step}__{prefix}{k}": [v] for k, v in params.items()})
    search = GridSearchCV(
        pipeline, grid, cv=[(f.train, f.test) for f in folds], refit=False, scoring=scoring
    )
    started = time.process_time()
    with warnings.catch_warnings():  # part of the grid of ν is infeasible
        warnings.simplefilter("ignore", FitFailedWarning)
        warnings.filterwarnings("ignore", "One or more of the test scores are non-finite")
        search.fit(one.dataset.X, one.dataset.y)
    seconds, scores = time.process_time() - started, search.cv_results_["mean_test_score"]
    return seconds, -scores if scoring else 1 - scores


def time_intelex(one: Cell, folds: list[Split]) -> float | None:
    if not importlib.util.find_spec("sklearnex"):
        return None
    from sklearnex.svm import SVC as IntelSVC

    return time_grid_search(one, folds, IntelSVC)[0]


def time_e1071(one: Cell) -> float | None:
    if len(one.dataset) > E1071_MOST_ROWS or not has_r("e1071"):
        return None
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        np.savetxt(file.name, np.column_stack([one.dataset.y, one.dataset.X]), delimiter=",")
        return float(subprocess.check_output(["Rscript", "-e", E1071, file.name], text=True))


def measure(line: str) -> float:
    """Prints a row of the table, and returns its ratio. A gap in RMSE is relative."""
    one = cell(f"dataset={line} compute.workers=1")
    one.tuning.load()
    folds = Resampling.of(one.dataset, 0).folds(5)
    with threadpool_limits(1):
        ours, our_scores = time_harness(one, folds)
        theirs, their_scores = time_grid_search(one, folds)
        peers = [time_intelex(one, folds), time_e1071(one)] if line in RBF_SETS else [None] * 2
    gaps = abs(our_scores - their_scores) / (their_scores if one.dataset.is_regression else 1)
    numbers = [
        f"{theirs:.1f} s",
        f"{ours:.3f} s",
        f"{theirs / ours:.1f}x",
        f"{np.nanmax(gaps):.4f}",
    ]
    others = [f"{seconds:.1f} s" if seconds else "" for seconds in peers]
    print(markdown_row(f"`{line}`", *numbers, *others), flush=True)
    return theirs / ours


def main() -> None:
    headings = ["Work", "GridSearchCV", "harness", "ratio", "largest score gap", "intelex", "e1071"]
    print(markdown_row(*headings), markdown_row(*["---"] * len(headings)), sep="\n")
    ratios = {line: measure(line) for line in (*RBF_SETS, *NU_SETS, *OTHERS, *REGRESSION_SETS)}
    for name, lines in (("RBF", RBF_SETS), ("ν", NU_SETS), ("regression", REGRESSION_SETS)):
        print(
            f"\nGeometric mean of the {name} ratios: {geometric_mean(map(ratios.get, lines)):.0f}x"
        )
    print()
