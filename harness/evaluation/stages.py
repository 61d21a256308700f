"""The work before a refit, in stages. The calls of one stage can run side by side.

A plain Tuning has one stage, its inner folds. `tune_rows` adds the recheck, and `region_rows` the
regions. The command's pool, a final fit and a single process all follow this one description.
"""

import hashlib
from collections.abc import Callable, Generator
from dataclasses import dataclass
from time import perf_counter
from typing import Any, Literal, TypeAlias

from harness.arrays import Params
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.errors import FitFailed, Infeasible
from harness.evaluation.local import Region, RegionLayout, solve_region
from harness.evaluation.recheck import Recheck, recheck
from harness.evaluation.selection import InnerFold
from harness.evaluation.tuning import Groundwork, Tuning, score_inner_fold
from harness.learners.machines import Solved
from harness.learners.preprocessing import Preprocessor

_REGIONS_IN_A_CALL = 8


@dataclass(frozen=True, eq=False)
class Call:
    function: Callable[..., Any]  # it takes the Tuning and the Dataset, then `arguments`
    arguments: tuple[Any, ...]
    part_of: Literal["search", "recheck", "refit"]
    share: float = 1.0  # of one inner fold, recheck or refit
    # If what it returns is plain data: its name within the outer fold, and its type.
    saved_as: tuple[str, type] | None = None


@dataclass(frozen=True)
class SolvedRegions:
    solutions: list[Solved] | None  # None if the candidate cannot be fitted in one of them
    seconds: float


# Yields a stage's Calls, and is sent what they returned.
Stages: TypeAlias = Generator[list[Call], list[Any], Groundwork]


def stages(tuning: Tuning, dataset: Dataset, split: Split, inner: list[Split]) -> Stages:
    options, pooled = tuning.learner.options, tuning.pools(dataset, inner)
    folds = yield [
        Call(score_inner_fold, (fold, pooled), "search", saved_as=(f"inner-{k}", InnerFold))
        for k, fold in enumerate(inner)
    ]
    if not options.is_approximate:
        return Groundwork(folds)
    (checked,) = yield [Call(recheck, (split, folds), "recheck", saved_as=("recheck", Recheck))]
    if not options.region_rows or checked.chosen is None:
        return Groundwork(folds, checked.moved, checked.seconds)

    params = tuning.learner.candidates[checked.chosen] | checked.moved
    ((layout, seconds),) = yield [Call(_timed_layout, (split, params), "refit", share=0)]
    batches = yield _region_calls(layout, params)
    seconds += sum(batch.seconds for batch in batches)
    if any(
        batch.solutions is None for batch in batches
    ):  # the refit then goes through the candidates
        return Groundwork(folds, checked.moved, checked.seconds)
    solutions = [solved for batch in batches for solved in batch.solutions]
    return Groundwork(folds, checked.moved, checked.seconds, (layout, solutions), seconds)


def run_stages(work: Stages, run: Callable[[list[Call]], list[Any]]) -> Groundwork:
    """`run` makes a stage's Calls and returns their values."""
    try:
        calls = next(work)
        while True:
            calls = work.send(run(calls))
    except StopIteration as end:
        groundwork: Groundwork = end.value
        return groundwork


def in_this_process(
    tuning: Tuning, dataset: Dataset, split: Split, inner: list[Split]
) -> Groundwork:
    return run_stages(
        stages(tuning, dataset, split, inner),
        lambda calls: [call.function(tuning, dataset, *call.arguments) for call in calls],
    )


def _timed_layout(
    tuning: Tuning, dataset: Dataset, split: Split, params: Params
) -> tuple[RegionLayout, float]:
    started = perf_counter()
    return tuning.lay_out(dataset, split, params), perf_counter() - started


def _region_calls(layout: RegionLayout, params: Params) -> list[Call]:
    calls, n_regions = [], len(layout.regions)
    for start in range(0, n_regions, _REGIONS_IN_A_CALL):
        batch = layout.regions[start : start + _REGIONS_IN_A_CALL]
        # Named by their rows, since on another processor k-means may draw other borders.
        contents = [repr(params).encode(), *(region.rows.tobytes() for region in batch)]
        name = f"regions-{hashlib.sha256(b'|'.join(contents)).hexdigest()[:16]}"
        arguments = (layout.preprocessor, batch, params)
        share = len(batch) / n_regions
        calls.append(Call(solve_regions, arguments, "refit", share, (name, SolvedRegions)))
    return calls


def solve_regions(
    tuning: Tuning,
    dataset: Dataset,
    preprocessor: Preprocessor,
    regions: list[Region],
    params: Params,
) -> SolvedRegions:
    learner = tuning.learner
    learner.load()
    started, inputs = perf_counter(), learner.inputs(dataset)
    try:
        trainings = (region.training(inputs, preprocessor) for region in regions)
        solutions = [solve_region(learner, training, params) for training in trainings]
    except (Infeasible, FitFailed):
        return SolvedRegions(None, 0.0)
    return SolvedRegions(solutions, perf_counter() - started)
