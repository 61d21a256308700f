"""The path Search for SVMs: candidates share their kernel values, and start from one another."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from harness.arrays import Features, Floats, Params
from harness.data.folds import Split
from harness.errors import FitFailed, Infeasible
from harness.kernels.kernel import Kernel, resolve
from harness.learners.learner import Learner
from harness.learners.platt import one_vs_all_sigmoids
from harness.learners.svm.nu_svm import NuSvm
from harness.learners.svm.soft_margin import SoftMargin, far_centre
from harness.learners.training import Training
from harness.results.record import CandidateStatus
from harness.scoring.decision import Decision
from harness.scoring.prediction import Need
from harness.tuning.path.fitted_grid import FittedGrid
from harness.tuning.trials import Trial, plain_search, plain_trial, ruled_out

_COEFFICIENTS_AT_ONCE = 20_000_000

_Run = dict[int, Params]  # a `Run`, by the candidates' positions


def path_search(
    learner: Learner,
    training: Training,
    held_out: Features,
    candidates: list[Params],
    *,
    need: Need,
) -> Iterator[tuple[int, Trial]]:
    if len(training.classes) == 1 or not isinstance(learner, SoftMargin):
        yield from plain_search(learner, training, held_out, candidates)
        return
    splits = training.resampling.calibration_folds() if learner.strategy.calibrated else []
    trainings = [training, *(training.take(split.train) for split in splits)]

    # By kernel, by its parameters, and by the width of a regression's tube.
    runs: dict[str, dict[str, dict[float | None, _Run]]] = {}
    obstacles: dict[str | float, Trial | None] = {}  # for a kernel's parameters, and for a bound
    bounds = [learner.bound(given) for given in candidates]
    for position in sorted(range(len(candidates)), key=bounds.__getitem__):
        given, bound = candidates[position], bounds[position]
        params, kernel = resolve(given, training.X), learner.kernel_of(given)
        shared = repr([kernel.name, *map(params.get, kernel.grid)])
        if shared not in obstacles:
            obstacles[shared] = _obstacle(kernel.require_representable, [training.X], params)
        if bound not in obstacles:
            obstacles[bound] = _obstacle(learner.require_feasible, trainings, params)
        if obstacle := obstacles[shared] or obstacles[bound]:
            yield position, obstacle
        elif kernel.positive_semidefinite:
            by_width = runs.setdefault(kernel.name, {}).setdefault(shared, {})
            by_width.setdefault(learner.width(params), {})[position] = params
        else:  # its several optima are LIBSVM's to choose from
            yield position, plain_trial(learner, training, held_out, given)

    for kernel in learner.kernels:
        own = [run for by_width in runs.get(kernel.name, {}).values() for run in by_width.values()]
        per_run = len(training.y) * (len(training.classes) or 2) * max(map(len, own), default=1)
        step = max(1, _COEFFICIENTS_AT_ONCE // per_run)
        for start in range(0, len(own), step):
            yield from _trials(learner, kernel, training, held_out, own[start : start + step], need)


def _obstacle(
    require: Callable[[Any, Params], None], subjects: list[Any], params: Params
) -> Trial | None:
    try:
        for subject in subjects:
            require(subject, params)
    except (Infeasible, FitFailed) as error:
        return ruled_out(error)
    return None


def _near_the_origin(
    kernel: Kernel, training: Training, held_out: Features
) -> tuple[Training, Features]:
    if (centre := far_centre(kernel, training.X)) is None:
        return training, held_out
    return replace(training, X=training.X - centre), held_out - centre


def _trials(
    learner: SoftMargin,
    kernel: Kernel,
    training: Training,
    held_out: Features,
    by_position: list[_Run],
    need: Need,
) -> Iterator[tuple[int, Trial]]:
    training, held_out = _near_the_origin(kernel, training, held_out)
    strategy, runs = learner.strategy, [list(run.values()) for run in by_position]
    grid = FittedGrid(learner, kernel, training, runs)
    is_new = ~grid.repeats | strategy.calibrated  # Platt's folds may tell equal machines apart
    chosen = np.flatnonzero(is_new)
    blocks = grid.values(held_out, chosen)
    if strategy.calibrated:

        def held_out_values(split: Split) -> Floats:
            fold, tested = _near_the_origin(kernel, *training.hold_out(split))
            fold_grid = FittedGrid(learner, kernel, fold, runs)
            grid.converged &= fold_grid.converged
            grid.constant = fold_grid.constant | grid.constant
            return np.concatenate(list(fold_grid.values(tested, chosen)), axis=1)

        blocks = map(one_vs_all_sigmoids(training, held_out_values).log_odds, blocks)
    decided = []
    keeps_duels = strategy.one_vs_one and need != "predicted"  # with many classes they are large
    for values in blocks:
        kept = values if keeps_duels else np.empty((len(values), 0))
        decided.append((*strategy.combine(values, len(training.classes)), kept))
    predicted, scores, duels = (np.concatenate(x, axis=1) for x in zip(*decided, strict=True))
    decisions = [
        Decision(predicted[k], scores[k], duels[k] if keeps_duels else None, strategy.calibrated)
        for k in range(len(chosen))
    ]
    positions = (position for run in by_position for position in run)
    for k, (position, count) in enumerate(zip(positions, is_new.cumsum().tolist(), strict=True)):
        if k in grid.constant and isinstance(learner, NuSvm):
            yield position, ruled_out(learner.without_margin(training, grid.constant[k]))
        else:
            status: CandidateStatus = "ok" if grid.converged[k] else "unconverged"
            yield position, Trial(status, decisions[count - 1], grid.n_support[k])
