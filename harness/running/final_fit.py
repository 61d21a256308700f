"""Tunes and fits on all of a Dataset's rows, just as a Cell does within each outer fold."""

from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.data.resampling import Resampling
from harness.evaluation.selection import tabulate
from harness.evaluation.splits import all_rows, inner_folds
from harness.evaluation.tuning import Tuned, Tuning, refit, score_inner_fold
from harness.running.pools.pool import Pool


def tuning_folds(dataset: Dataset, n_inner: int, seed: int) -> list[Split]:
    return inner_folds(dataset, Resampling.of(dataset, seed), all_rows(dataset), n_inner)


def tune(tuning: Tuning, dataset: Dataset, folds: list[Split], pool: Pool) -> Tuned:
    pooled = tuning.pools(dataset, folds)
    futures = [pool.submit(score_inner_fold, tuning, dataset, fold, pooled) for fold in folds]
    table = tabulate([future.result() for future in futures], tuning.criterion)
    tuned: Tuned = pool.submit(refit, tuning, dataset, all_rows(dataset), table).result()
    return tuned
