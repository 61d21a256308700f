"""What a user should hear, before any fit, about how the Cells will be assessed."""

from collections.abc import Collection, Iterator

import numpy as np

from harness.errors import WARNING, InputError
from harness.evaluation.cell import Cell
from harness.planning.catalog import root_defaults
from harness.planning.config import Config
from harness.preprocessing.spectra import looks_like_spectra

_FEW_SAMPLED = 20  # rows of the rarer class


def design_notes(cell: Cell, typed: Collection[str], config: Config) -> Iterator[str]:
    """Raises InputError for a design that could give no score. `typed` are the user's own keys."""
    dataset, splits, metric = cell.dataset, cell.splits, cell.spec.metric
    asked = {"cv.outer": splits.cv.outer, "cv.repeats": splits.cv.repeats}
    changed = [key for key, value in asked.items() if value != root_defaults()[key]]
    if splits.given:
        given = {"cv.outer": splits.info.outer, "cv.repeats": splits.info.repeats}
        for key in (key for key in asked if asked[key] != given[key]):
            if key in typed:
                raise InputError(f"'{dataset.name}' comes with its own folds. Remove {key}.")
            if key in changed:  # by a preset, which serves other data too
                yield f"{key} has no effect, since the data comes with its own outer folds."
    elif splits.design == "held_out" and "cv.outer" in changed:
        yield "cv.outer has no effect beside cv.test_share."
    if splits.tune_rows and len(dataset.classes) == 2:
        counts = np.bincount(dataset.y)
        if counts.min() * splits.tune_rows / len(dataset) < _FEW_SAMPLED <= counts.min() / 2:
            yield (
                f"{WARNING}the search's sample holds fewer than {_FEW_SAMPLED} rows of "
                f"'{dataset.classes[counts.argmin()]}', so it may choose poorly. Raise tune_rows."
            )
    recipe = cell.spec.learner.own_recipe
    if (
        recipe
        and not recipe.transforms
        and "transform" not in typed
        and looks_like_spectra(dataset)
    ):
        yield "The rows look like spectra. Try transform=spectra, which can do far better."
    if config.target_scale is None and cell.spec.learner.recipe.target_grid:
        yield "The target is skewed, so its logarithm is tried too. target_scale=linear stops it."
    is_unweighted = "class_weight" not in cell.info.settings and not cell.spec.threshold
    if isinstance(config.class_weight, dict) and is_unweighted:
        yield f"{cell.info.learner} takes no class weights."
    if dataset.is_novelty:
        yield from _cut_notes(cell)
    elif metric.needs == "scores" or metric.two_class:
        tested = np.concatenate([split.test for split in splits.outer if split.repeat == 0])
        if len(np.unique(dataset.y[tested])) < 2:
            raise InputError(
                f"metric={metric.name} needs two classes among the test rows, and those of "
                f"'{dataset.name}' have one. Use another metric."
            )


def _cut_notes(cell: Cell) -> Iterator[str]:
    """A cut above all of n held-out rows still lies below 1/(n + 1) of the new ones."""
    n_rows = min(sum(len(fold.test) for fold in folds) for folds in cell.splits.inner)
    if n_rows / (n_rows + 1) < (asked := cell.info.settings["min_specificity"]) - 1e-9:
        yield (
            f"{WARNING}a cut from {n_rows:,} normal rows cannot reach min_specificity={asked:g}. "
            f"Expect false alarms on about {100 / (n_rows + 1):.2g}% of new rows."
        )


def require_opponent(against: str | None, cells: list[Cell]) -> None:
    names = dict.fromkeys(cell.info.learner for cell in cells if cell.info.family != "svm")
    if against is not None and against not in names:
        raise InputError(
            f"against={against} is none of the baselines ({', '.join(names) or 'there are none'}). "
            f"Add it, as in baselines=[{','.join([*names, against])}]."
        )
