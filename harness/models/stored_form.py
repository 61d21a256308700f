"""A model's stored form: a skops archive of a SavedModel, in an MLflow model's folder."""

from pathlib import Path
from typing import Any

import skops.io
from sklearn import __version__ as sklearn_version

from harness.errors import InputError
from harness.evaluation.cell import Cell
from harness.kernels.precomputed import Precomputed
from harness.learners.baseline import Baseline
from harness.learners.kernel_learner import kernels_of
from harness.models.plain_data import FORMAT, is_part
from harness.models.saved_model import SavedModel
from harness.results.files import require_readable
from harness.yaml_files import read_yaml

FORMAT_KEY = "svm_harness_format"  # in MLmodel's metadata

# Beside what skops trusts by itself: scikit-learn's estimators, dense arrays and containers.
TRUSTED_TYPES = [
    "harness.models.saved_model.SavedModel",
    "harness.models.classifier.Classifier",  # its name in format 1
    "numpy.dtype",
    "scipy.sparse._csr.csr_array",
    "scipy.sparse._csr.csr_matrix",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.feature_selection._mutual_info.mutual_info_classif",
    "sklearn.feature_selection._mutual_info.mutual_info_regression",
    "sklearn.feature_selection._univariate_selection.chi2",
    "sklearn.feature_selection._univariate_selection.f_classif",
    "sklearn.feature_selection._univariate_selection.f_regression",
    "sklearn.feature_selection._univariate_selection.r_regression",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.tree._tree.Tree",
]


def require_storable(cell: Cell) -> None:
    """Refuses, before anything is fitted, a Cell whose model could not be loaded again."""
    learner = cell.tuner.learner
    if cell.dataset.kind == "graphs":
        raise InputError(
            f"fit saves models that predict the rows of a table, and '{cell.dataset.name}' holds "
            "graphs. Without `fit`, the same keys benchmark it."
        )
    kernels = kernels_of(learner)
    if any(isinstance(kernel, Precomputed) for kernel in kernels):
        raise InputError(
            "fit cannot save kernel=precomputed: its matrix has no values for new rows. Choose a "
            "kernel that is computed from the columns."
        )
    foreign = [f"kernel={each.name}" for each in kernels if not is_part(each)]
    made_by = learner.estimator if isinstance(learner, Baseline) else learner
    if not type(made_by).__module__.startswith(("harness.", "sklearn.")):
        foreign.append(f"learner={learner.name}")
    for name, transformer in learner.own_recipe.transformers.items() if learner.own_recipe else ():
        if set(skops.io.get_untrusted_types(data=skops.io.dumps(transformer))) - {*TRUSTED_TYPES}:
            foreign.append(f"transform={name}")
    if foreign:
        raise InputError(
            f"fit cannot save {foreign[0]}: loading a model runs no code but svm-harness's and "
            "scikit-learn's. Choose a built-in one."
        )


def require_trusted(model: SavedModel) -> None:
    _require_known(skops.io.get_untrusted_types(data=skops.io.dumps(model)), "The model")


def load(folder: Path, origin: str) -> SavedModel:
    """Nothing is unpickled, and neither the folder's code nor its list of types is used."""
    description = read_description(folder)
    if description is None:
        raise InputError(f"{origin} is not a model that `python -m harness fit` saved.")
    require_readable(description["metadata"][FORMAT_KEY], FORMAT, origin)
    try:
        content = (folder / "model.skops").read_bytes()
        _require_known(skops.io.get_untrusted_types(data=content), origin)
        model = skops.io.loads(content, trusted=TRUSTED_TYPES)
    except InputError:
        raise
    except Exception as error:  # a damaged archive fails in many ways
        raise InputError(
            f"{origin} is damaged, or scikit-learn {sklearn_version} cannot read it ({error}). "
            "Copy it again, install the versions in its requirements.txt, or fit it again."
        ) from error
    if not isinstance(model, SavedModel):
        raise InputError(f"{origin} holds no model of svm-harness. Copy it or fit it again.")
    return model


def read_description(folder: Path) -> dict[str, Any] | None:
    """The folder's MLmodel file, if `fit` wrote it."""
    try:
        description = read_yaml(folder / "MLmodel")
    except (FileNotFoundError, NotADirectoryError, InputError):
        return None
    metadata = description.get("metadata")
    is_ours = isinstance(metadata, dict) and isinstance(metadata.get(FORMAT_KEY), int)
    return description if is_ours else None


def _require_known(types: list[str], origin: str) -> None:
    if others := [name for name in types if name not in TRUSTED_TYPES]:
        raise InputError(
            f"{origin} holds types that svm-harness does not trust: {', '.join(others)}. Only "
            "the built-in learners and kernels are sure to be saved and loaded."
        )
