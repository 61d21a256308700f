"""The margin geometry of a fitted SVM on its training rows."""

import math
from typing import Any

import numpy as np

from harness.arrays import Floats
from harness.learners.svm.machines import SvmModel
from harness.learners.training import Training
from harness.results.explanation import ROLES, ProblemGeometry


def problem_geometries(model: SvmModel, training: Training) -> list[ProblemGeometry]:
    values = model.values(training.X)
    return [_geometry(model, k, training, values[:, k]) for k in range(len(model.machines))]


def _geometry(model: SvmModel, k: int, training: Training, all_values: Floats) -> ProblemGeometry:
    machine = model.machines[k]
    places = np.sort(machine.problem.labelled(training.y)[0])
    labels = np.where(training.y[places] == machine.problem.positive, 1.0, -1.0)
    alpha = np.zeros(len(places))
    alpha[np.searchsorted(places, machine.support)] = abs(machine.beta)
    margins = labels * all_values[places]
    slack, weights = np.maximum(0, 1 - margins), training.weights[places]
    # Roles follow α, which is exact where f is only within the tolerance.
    bounded = np.isin(places, machine.bounded())
    roles = np.select([alpha == 0, ~bounded, margins > -1], [0, 1, 2], 3)

    half_norm = model.squared_norm(k) / 2
    if is_hard := math.isinf(machine.bounds[0]):
        primal = half_norm / margins.min() ** 2  # of w scaled so that no row needs slack
    else:
        primal = half_norm + np.where(labels < 0, *machine.bounds) @ (weights * slack)
    dual = alpha.sum() - half_norm
    numbers: dict[str, Any] = {
        "n_rows": len(places),
        "margin": (2 * half_norm) ** -0.5 if half_norm > 0 else None,
        "b": machine.b,
        "n_support": len(machine.support),
        **{f"n_{role}": int((roles == code).sum()) for code, role in enumerate(ROLES)},
        "n_misclassified": int(((all_values[places] >= 0) != (labels > 0)).sum()),
        "hinge_loss": float((weights * slack).sum()),
        "primal_objective": float(primal),
        "dual_objective": float(dual),
        "duality_gap": float(primal - dual),
    }
    if "nu" in model.params:
        numbers |= {
            "margin_error_fraction": float(np.average(bounded, weights=weights)),
            "nu": model.params["nu"],
            "support_fraction": float(np.average(alpha > 0, weights=weights)),
            "equivalent_C": float(machine.bounds[0]),
        }
    negative = machine.problem.negative
    return ProblemGeometry(
        negative="the rest" if negative is None else training.classes[negative],
        positive=training.classes[machine.problem.positive],
        places=places,
        labels=labels,
        values=all_values[places],
        alpha=alpha,
        slack=slack,
        roles=roles,
        is_hard=is_hard,
        numbers=numbers,
    )
