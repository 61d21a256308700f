"""Of candidates that do equally well, the one that is furthest from doing badly."""

from collections.abc import Sequence
from itertools import product
from statistics import fmean

from harness.arrays import Params

_SMOOTH = ("C", "nu", "epsilon", "gamma")  # a step in these changes a model only a little


def most_central(
    equals: Sequence[int], candidates: Sequence[Params], losses: Sequence[float], limit: float
) -> int:
    """Of the positions `equals`, the one whose neighbours do best, and of those the first.

    Only those compete that differ from the first in smooth parameters alone. A neighbour that was
    not tried, or is worse than `limit`, counts as `limit`. So an edge or a corner is not central.
    """
    first = candidates[equals[0]]
    smooth = [key for key in _SMOOTH if isinstance(first.get(key), int | float)]
    fixed = {key: value for key, value in first.items() if key not in smooth}
    alike = [
        position
        for position, params in enumerate(candidates)
        if all(params.get(key) == value for key, value in fixed.items())
        and all(isinstance(params.get(key), int | float) for key in smooth)
    ]
    sizes = {key: sorted({candidates[k][key] for k in alike}) for key in smooth}
    sizes = {key: values for key, values in sizes.items() if len(values) > 1}
    steps = {k: tuple(values.index(candidates[k][x]) for x, values in sizes.items()) for k in alike}
    loss_at = {steps[k]: min(losses[k], limit) for k in alike}

    def surroundings(position: int) -> float:
        """Its own loss counts twice, which decides between two neighbours."""
        near = product(*((step - 1, step, step + 1) for step in steps[position]))
        return fmean([losses[position], *(loss_at.get(each, limit) for each in near)])

    means = {position: surroundings(position) for position in sorted(equals) if position in steps}
    least = min(means.values())
    return next(position for position, mean in means.items() if mean <= least + 1e-12 * limit)
