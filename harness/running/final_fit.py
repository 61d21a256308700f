"""Tunes and fits on all of a Dataset's rows, just as a Cell does within each outer fold."""

from typing import Any

from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.data.resampling import Resampling
from harness.evaluation.splits import all_rows, inner_folds
from harness.evaluation.stages import Call, run_stages, stages
from harness.evaluation.tuning import Tuned, Tuning, refit
from harness.running.pools.pool import Pool


def tuning_folds(
    dataset: Dataset, n_inner: int, seed: int, tune_rows: int | None = None
) -> list[Split]:
    return inner_folds(dataset, Resampling.of(dataset, seed), all_rows(dataset), n_inner, tune_rows)


def tune(tuning: Tuning, dataset: Dataset, folds: list[Split], pool: Pool) -> Tuned:
    def on_pool(calls: list[Call]) -> list[Any]:
        futures = [pool.submit(call.function, tuning, dataset, *call.arguments) for call in calls]
        return [future.result() for future in futures]

    whole = all_rows(dataset)
    groundwork = run_stages(stages(tuning, dataset, whole, folds), on_pool)
    tuned: Tuned = pool.submit(refit, tuning, dataset, whole, groundwork).result()
    return tuned
