"""The learnt kernel beside RBF and ensembles of trees, on the same folds and on one thread."""

import importlib.util
from statistics import geometric_mean
from time import process_time

import numpy as np
import pandas as pd
from studies import cell, markdown_row
from threadpoolctl import threadpool_limits

from harness.evaluation.cell import Cell
from harness.evaluation.nested import outer_fold

SETS = "sonar ionosphere glass vehicle wdbc spambase dna concrete auto-mpg diabetes friedman"
SHARED_KEYS = "dataset.max_rows=2000 cv.inner=3"
OURS = ["kernel=learnt", "kernel=rbf", "learner=forest", "learner=boosting"]


def our_predictions(one: Cell) -> list[np.ndarray]:
    folds = zip(one.splits.outer, one.splits.inner, strict=True)
    stages = (outer_fold(one.tuner, one.dataset, *fold) for fold in folds)
    return [one.tuner.run_here(one.dataset, each).predictions for each in stages]


def catboost_predictions(one: Cell) -> list[np.ndarray]:
    """At its defaults."""
    from catboost import CatBoostClassifier, CatBoostRegressor

    data, X = one.dataset, pd.DataFrame(one.dataset.X)
    coded = [k for k, column in enumerate(data.columns) if column.categories]
    X = X.fillna(dict.fromkeys(coded, -1)).astype(dict.fromkeys(coded, int))
    kind = CatBoostRegressor if data.is_regression else CatBoostClassifier
    model = kind(cat_features=coded, thread_count=1, verbose=False, allow_writing_files=False)
    return [
        model.copy()
        .fit(X.iloc[split.train], data.y[split.train])
        .predict(X.iloc[split.test])
        .ravel()
        for split in one.splits.outer
    ]


def loss_and_seconds(one: Cell, predict) -> tuple[float, float]:
    """The loss is the error, or the RMSE over the target's deviation."""
    one.tuner.load()
    started, y = process_time(), one.dataset.y
    predicted, seconds = np.concatenate(predict(one)), process_time() - started
    truth = y[np.concatenate([split.test for split in one.splits.outer])]
    if one.dataset.is_regression:
        return np.sqrt(np.mean((predicted - truth) ** 2)) / y.std(), seconds
    return np.mean(predicted != truth), seconds


@threadpool_limits.wrap(1)
def learnt() -> None:
    contenders = {keys.split("=")[1]: (keys, our_predictions) for keys in OURS}
    if importlib.util.find_spec("catboost"):
        contenders["CatBoost"] = ("", catboost_predictions)
    print(
        markdown_row("Data", *contenders), markdown_row("---", *["--:"] * len(contenders)), sep="\n"
    )
    table = []
    for name in SETS.split():
        line = f"dataset={name} {SHARED_KEYS}"
        table.append([loss_and_seconds(cell(f"{line} {k}"), how) for k, how in contenders.values()])
        print(markdown_row(name, *(f"{loss:.3f}" for loss, _ in table[-1])), flush=True)
    relative = np.array(table) / np.array(table)[:, :1]
    for k, what in enumerate(["Loss", "Time"]):
        means = [f"{geometric_mean(column):.2f}" for column in relative[:, :, k].T]
        print(markdown_row(f"{what} over learnt's", *means))
    print()
