"""Results made up from their predictions, so that a test knows the right answer."""

import numpy as np
from msgspec.structs import replace
from scipy.special import softmax

from harness.analysis.comparison import comparisons
from harness.analysis.statistics.scorecard import Scorecard
from harness.results.method import METHOD
from harness.results.record import (
    CellInfo,
    DatasetInfo,
    FoldResult,
    InnerScores,
    ReadingOptions,
    Result,
    SplitsInfo,
    StudyRecord,
)
from harness.scoring.metrics import METRICS
from harness.scoring.task import Classification
from harness.wording.verdict import answers, verdict

OF_CLASSES = {name: each for name, each in METRICS.items() if each.applies(Classification(2, 1))}


def table_of_C(values, scores):
    """With one inner fold."""
    return InnerScores(
        candidates=[{"C": C} for C in values],
        scores=[[score] for score in scores],
        statuses=["ok"] * len(values),
        sizes=[10.0] * len(values),
    )


def made_folds(truth, predictions, n_folds=5, groups=None, values=None, inner=0.1, repeat=0):
    """Consecutive rows form a fold. `inner` is the inner score, or one for each fold."""
    truth, predictions = np.asarray(truth), np.asarray(predictions)
    if values is None:
        values = np.eye(truth.max() + 1)[predictions]
    inner = np.broadcast_to(inner, n_folds).tolist()
    return [
        FoldResult(
            repeat=repeat,
            fold=fold,
            n_train=max(len(truth) - len(rows), len(rows)),
            rows=rows,
            groups=None if groups is None else np.asarray(groups)[rows],
            truth=truth[rows],
            predictions=predictions[rows],
            decision_values=values[rows],
            trivial_guess=float(np.bincount(np.delete(truth, rows), minlength=1).argmax()),
            training_error=0.0,
            inner=table_of_C([1.0], [inner[fold]]),
            chosen=0,
            params={"C": 1.0},
            inner_score=inner[fold],
            converged=True,
            size={"n_support": 10, "n_models": 1},
            search_seconds=1.0,
            fit_seconds=0.1,
            predict_seconds=0.01,
        )
        for fold, rows in enumerate(np.array_split(np.arange(len(truth)), n_folds))
    ]


def erring(wrong, n_rows=1000, **more):
    """Folds of alternating classes. `wrong` holds the misclassified rows."""
    truth = np.arange(n_rows) % 2
    return made_folds(truth, truth ^ np.isin(np.arange(n_rows), wrong), **more)


def spread(count, n_rows=1000, offset=0):
    """That many rows, as evenly as can be over the folds."""
    return np.arange(count) * n_rows // max(count, 1) + offset


def made(label, folds, dataset="data", metric="error", classes=("a", "b"), status="ok", seed=0):
    """`label` is as in "c_svm rbf ovo", or "tree"."""
    learner, *axes = label.split()
    n_rows = sum(len(fold.rows) for fold in folds) or 1000
    family = "svm" if axes else "tree" if learner == "tree" else "baseline"
    cell = CellInfo(
        id=f"{label} {dataset} {metric} {seed}",
        fingerprint="",
        method=METHOD,
        dataset=DatasetInfo(
            name=dataset,
            hash=f"hash of {dataset}",
            source="test",
            credit="",
            target="class",
            n_rows=n_rows,
            n_features=2,
            classes=list(classes),
            class_counts=[n_rows // len(classes)] * len(classes),
        ),
        splits=SplitsInfo(
            hash=str(seed), outer=len(folds), inner=5, repeats=1, seed=seed, given=len(folds) == 1
        ),
        metric=metric,
        task=Classification(len(classes)),
        search="path",
        learner=learner,
        family=family,
        settings=dict(zip(("kernel", "multiclass"), axes, strict=False)),
        overrides={},
        n_first_candidates=1,
        versions={"python": "3"},
        config={},
    )
    return Result(
        cell=cell, status=status, reason="a reason" * (not folds), folds=folds, finished=""
    )


def with_errors(label, count, **more):
    """A Result that errs on `count` of 1,000 rows, and whose inner score says as much."""
    return made(label, erring(spread(count), inner=count / 1000), **more)


def card(folds):
    """With probabilities, so that every Metric can score it."""
    folds = [replace(f, probabilities=softmax(2 * f.decision_values, axis=1)) for f in folds]
    n_classes = folds[0].decision_values.shape[1]
    return Scorecard.of(made("tree", folds, classes="abcdefgh"[:n_classes]))


def groups_of(results, **reading_options):
    return comparisons(results, ReadingOptions(**reading_options))


def said(results, **reading_options):
    return verdict(groups_of(results, **reading_options))


def reasons(results, **reading_options):
    (only,) = answers(groups_of(results, **reading_options))
    return only.reasons


def mean_error(folds):
    return np.mean([np.mean(fold.truth != fold.predictions) for fold in folds])


def study_of(results, name="study"):
    ids, command = [result.cell.id for result in results], "python -m harness"
    return StudyRecord(name=name, cell_ids=ids, commands=[command], cells_by_command={command: ids})
