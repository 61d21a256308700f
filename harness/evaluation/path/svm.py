"""The path Search for SVMs. Every feasible candidate is solved to LIBSVM's tolerance."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from harness.arrays import Features, Floats, Params
from harness.data.folds import Split
from harness.errors import FitFailed, Infeasible
from harness.evaluation.path.binary import path_order
from harness.evaluation.path.grid import FittedGrid
from harness.evaluation.trials import Trial, libsvm_search, plain_trial, ruled_out
from harness.kernels.kernel import Kernel, resolve
from harness.learners.learner import Learner, Training
from harness.learners.multiclass import STRATEGIES
from harness.learners.platt import one_vs_all_sigmoids
from harness.learners.soft_margin import NuSvm, SoftMargin, far_centre
from harness.results.record import CandidateStatus
from harness.scoring.decision import Decision
from harness.scoring.prediction import Need

_COEFFICIENTS_AT_ONCE = 40_000_000

# Candidates with the same kernel values, by their positions, in `path_order`.
_Path = dict[int, Params]


def path_search(
    learner: Learner,
    training: Training,
    held_out: Features,
    candidates: list[Params],
    *,
    need: Need,
) -> Iterator[tuple[int, Trial]]:
    if len(training.classes) < 2 or not isinstance(learner, SoftMargin):
        yield from libsvm_search(learner, training, held_out, candidates)
        return
    splits = training.resampling.calibration_folds() if learner.strategy.calibrated else []
    trainings = [training, *(training.take(split.train) for split in splits)]

    paths: dict[str, dict[tuple[object, ...], _Path]] = {}
    for position, given in sorted(enumerate(candidates), key=lambda each: path_order(each[1])):
        params, kernel = resolve(given, training.X), learner.kernel_of(given)
        try:
            kernel.require_representable(training.X, params)
            for each in trainings:
                learner.require_feasible(each, params)
        except (Infeasible, FitFailed) as error:
            yield position, ruled_out(error)
        else:
            shared = tuple(repr(params[key]) for key in kernel.grid)
            paths.setdefault(kernel.name, {}).setdefault(shared, {})[position] = params

    for kernel in learner.options.kernels:
        own = list(paths.get(kernel.name, {}).values())
        per_path = training.y.size * len(training.classes) * max(map(len, own), default=1)
        step = max(1, _COEFFICIENTS_AT_ONCE // per_path)
        for start in range(0, len(own), step):
            batch = own[start : start + step]
            yield from _trials(learner, kernel, training, held_out, batch, need)


def _trials(
    learner: SoftMargin,
    kernel: Kernel,
    training: Training,
    held_out: Features,
    paths: list[_Path],
    need: Need,
) -> Iterator[tuple[int, Trial]]:
    centred, shifted = training, held_out
    if (centre := far_centre(kernel, training.X)) is not None:
        centred, shifted = replace(training, X=training.X - centre), held_out - centre
    runs = [list(path.values()) for path in paths]
    # Balanced weights put a nearly constant f at 0, where its sign too depends on the route.
    by_votes = learner.strategy is STRATEGIES["ovo"] and not learner.options.class_weight
    only_signs_count = by_votes and need == "predicted" and training.row_weights is None
    grid = FittedGrid(learner, kernel, centred, runs, only_signs_count)
    blocks = grid.values(shifted)
    if learner.strategy.calibrated:

        def held_out_values(split: Split) -> Floats:
            fold_grid = FittedGrid(
                learner, kernel, centred.take(split.train), runs, only_signs_count
            )
            grid.converged &= fold_grid.converged
            grid.left_open |= fold_grid.left_open
            grid.without_margin = fold_grid.without_margin | grid.without_margin
            return np.concatenate(list(fold_grid.values(centred.X[split.test])), axis=1)

        blocks = map(one_vs_all_sigmoids(training, held_out_values).log_odds, blocks)
    strategy, decided = learner.strategy, []
    keeps_duels = strategy.one_vs_one and need != "predicted"  # with many classes they are large
    for values in blocks:
        kept = values if keeps_duels else np.empty((len(values), 0))
        decided.append((*strategy.combine(values, len(training.classes)), kept))
    predicted, scores, duels = (np.concatenate(x, axis=1) for x in zip(*decided, strict=True))
    candidates = [each for path in paths for each in path.items()]
    for k, ((position, params), size) in enumerate(zip(candidates, grid.n_support(), strict=True)):
        if k in grid.without_margin and isinstance(learner, NuSvm):
            yield position, ruled_out(learner.without_margin(training, grid.without_margin[k]))
        elif grid.left_open[k]:
            yield position, plain_trial(learner, training, held_out, params)
        else:
            status: CandidateStatus = "ok" if grid.converged[k] else "unconverged"
            own_duels = duels[k] if keeps_duels else None
            said = Decision(predicted[k], scores[k], own_duels, strategy.calibrated)
            yield position, Trial(status, said, size)
