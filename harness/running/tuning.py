"""Tunes and fits on all of a Dataset's rows, just as a Cell does within each outer fold."""

from dataclasses import dataclass

from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.evaluation.nested import Tuning, refit, score_inner_fold
from harness.evaluation.selection import tabulate
from harness.evaluation.splits import all_rows, inner_folds
from harness.learners.pipeline import Pipeline
from harness.results.record import InnerScores
from harness.running.pools.pool import Pool


@dataclass(frozen=True)
class Tuned:
    pipeline: Pipeline
    table: InnerScores
    chosen: int  # position among the Learner's candidates
    inner_score: float


def tuning_folds(dataset: Dataset, n_inner: int, seed: int) -> list[Split]:
    return inner_folds(dataset, all_rows(dataset), n_inner, seed)


def tune(tuning: Tuning, dataset: Dataset, folds: list[Split], pool: Pool) -> Tuned:
    whole = all_rows(dataset)
    futures = [pool.submit(score_inner_fold, tuning, dataset, fold) for fold in folds]
    table = tabulate([future.result() for future in futures])
    pipeline, chosen, inner_score = pool.submit(refit, tuning, dataset, whole, table).result()
    return Tuned(pipeline, table, chosen, inner_score)
