"""Tunes and fits on all of a Dataset's rows, just as a Cell does within each outer fold."""

from typing import Any

from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.data.resampling import Resampling
from harness.evaluation.splits import all_rows, inner_folds
from harness.running.pools.pool import Pool
from harness.tuning.stages import Call, run_stages
from harness.tuning.tuner import Tuned, Tuner


def tuning_folds(
    dataset: Dataset, n_inner: int, seed: int, tune_rows: int | None = None
) -> list[Split]:
    return inner_folds(dataset, Resampling.of(dataset, seed), all_rows(dataset), n_inner, tune_rows)


def tune(tuner: Tuner, dataset: Dataset, folds: list[Split], pool: Pool) -> Tuned:
    def on_pool(calls: list[Call]) -> list[Any]:
        futures = [pool.submit(call.function, tuner, dataset, *call.arguments) for call in calls]
        return [future.result() for future in futures]

    whole = all_rows(dataset)
    searched = run_stages(tuner.stages(dataset, whole, folds), on_pool)
    tuned: Tuned = pool.submit(type(tuner).refit, tuner, dataset, whole, searched).result()
    return tuned
