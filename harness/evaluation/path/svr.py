"""The path Search for regression: one matrix for each kernel, and warm starts on it."""

from collections.abc import Iterator

import numpy as np

from harness.arrays import Features, Params
from harness.errors import FitFailed
from harness.evaluation.trials import Trial, plain_trial, ruled_out
from harness.kernels.kernel import resolve
from harness.learners.learner import Learner, Training
from harness.learners.matrices import Matrices
from harness.learners.soft_margin import far_centre
from harness.learners.svr import Svr
from harness.results.record import CandidateStatus
from harness.scoring.decision import Decision
from harness.solvers.tubes import tube_path


def tube_search(
    learner: Learner, training: Training, held_out: Features, candidates: list[Params]
) -> Iterator[tuple[int, Trial]]:
    assert isinstance(learner, Svr)
    paths: dict[str, dict[str, dict[int, Params]]] = {}  # by kernel, then by its parameters
    for position, given in sorted(enumerate(candidates), key=lambda each: each[1]["C"]):
        params, kernel = resolve(given, training.X), learner.kernel_of(given)
        if not learner.has_path(kernel):
            yield position, plain_trial(learner, training, held_out, given)
            continue
        try:
            kernel.require_representable(training.X, params)
        except FitFailed as error:
            yield position, ruled_out(error)
        else:
            shared = repr([params[key] for key in kernel.grid])
            paths.setdefault(kernel.name, {}).setdefault(shared, {})[position] = params

    limits, stop = learner.row_limits(training), learner.stop(training)
    for kernel in learner.options.kernels:
        X, tested = training.X, held_out
        if (centre := far_centre(kernel, X)) is not None:
            X, tested = X - centre, tested - centre
        matrices = Matrices(kernel, X, training.memory, copies=2)
        for own in paths.get(kernel.name, {}).values():
            points = list(own.values())
            path = tube_path(matrices.at(points[0]), training.y, limits, points, stop)
            values = kernel.expand(tested, X, path.beta.T, points[0]) + path.b
            for k, position in enumerate(own):
                status: CandidateStatus = "ok" if path.converged[k] else "unconverged"
                size = int(np.count_nonzero(path.beta[k]))
                yield position, Trial(status, Decision.of_numbers(values[:, k]), size)
