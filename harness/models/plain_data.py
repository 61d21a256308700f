"""A model's parts as plain data, so that a saved model names none of their classes.

A part is stored as a dict of its fields, with its name under `PART`. Its class may move or be
renamed freely. After any change to its fields, `results/migrate.py` converts the older dicts.
"""

from dataclasses import dataclass, fields
from functools import cache
from pkgutil import resolve_name
from typing import Any

import numpy as np
from scipy.special import softmax

from harness.arrays import Floats
from harness.data.dataset import Column
from harness.errors import InputError
from harness.kernels.components import KernelComponents
from harness.kernels.counting import Counts
from harness.kernels.learnt.step import LearntViews
from harness.learners.baseline import BaselineModel
from harness.learners.detector import DetectorModel
from harness.learners.kernel_ridge import KernelRidgeModel
from harness.learners.pipeline import OnlyClass, Pipeline
from harness.learners.platt import Sigmoids
from harness.learners.pls import PlsModel
from harness.learners.probabilities import PairSigmoids
from harness.learners.svm.local import LocalModel
from harness.learners.svm.machines import Machine, SvmModel
from harness.learners.svm.multiclass import Problem
from harness.learners.svm.one_class import OneClassModel
from harness.learners.svm.regions import Partition
from harness.learners.tree import PrunedTree
from harness.locations import CONF
from harness.models.familiarity import Clusters, Familiarity
from harness.models.noise import Curve
from harness.preprocessing.effects import Effects
from harness.preprocessing.encoder import Encoder
from harness.preprocessing.ranks import BesideRanks
from harness.preprocessing.reduction import BestColumns, Components, LastColumns
from harness.preprocessing.step import Preprocessor
from harness.preprocessing.transforms import Spectra, Transformed
from harness.preprocessing.words import Words
from harness.results.migrate import PART
from harness.scoring.decision import Decision
from harness.scoring.targets import ClassMap, LogScale, NormalRows, TargetScale
from harness.yaml_files import read_yaml

FORMAT = 2


@dataclass(frozen=True, eq=False)
class ScoreSoftmax:
    """How a model of method 1 gives probabilities. It is loaded, and never fitted."""

    weights: Floats  # (classes, classes)
    offsets: Floats

    def probabilities(self, decision: Decision) -> Floats:
        return np.asarray(softmax(decision.scores @ self.weights + self.offsets, axis=1))


_PARTS = {
    "anova": BestColumns,
    "baseline": BaselineModel,
    "beside_ranks": BesideRanks,
    "calibration": ScoreSoftmax,
    "class_map": ClassMap,
    "clusters": Clusters,
    "column": Column,
    "counts": Counts,
    "curve": Curve,
    "detector": DetectorModel,
    "effects": Effects,
    "encoder": Encoder,
    "familiarity": Familiarity,
    "kernel_pca": KernelComponents,
    "kernel_ridge": KernelRidgeModel,
    "learnt": LearntViews,
    "local": LocalModel,
    "log_scale": LogScale,
    "machine": Machine,
    "normal_rows": NormalRows,
    "one_class": OneClassModel,
    "only_class": OnlyClass,
    "pair_sigmoids": PairSigmoids,
    "partition": Partition,
    "pca": Components,
    "pipeline": Pipeline,
    "pls": PlsModel,
    "preprocessor": Preprocessor,
    "problem": Problem,
    "rfe": LastColumns,
    "sigmoids": Sigmoids,
    "spectra": Spectra,
    "svm": SvmModel,
    "target_scale": TargetScale,
    "transformed": Transformed,
    "tree": PrunedTree,
    "words": Words,
}
_WITHOUT_NEW_ROWS = ("precomputed", "wl")


@cache
def parts() -> dict[str, Any]:
    """Each part's class by its stored name. A built-in kernel has the name of its YAML."""
    nodes = {path.stem: read_yaml(path) for path in sorted(CONF.glob("kernel/*.yaml"))}
    return _PARTS | {
        f"kernel.{name}": resolve_name(node["_target_"])
        for name, node in nodes.items()
        if "_target_" in node and name not in _WITHOUT_NEW_ROWS
    }


@cache
def _names() -> dict[type, str]:
    return {kind: name for name, kind in parts().items()}


def is_part(value: object) -> bool:
    return type(value) in _names()


def plain(value: Any) -> Any:
    """Arrays, scikit-learn's objects and all else that is no part stay as they are."""
    if type(value) in (list, tuple):
        return type(value)(map(plain, value))
    if not is_part(value):
        return value
    names = (field.name for field in fields(value) if hasattr(value, field.name))
    return {PART: _names()[type(value)]} | {name: plain(getattr(value, name)) for name in names}


def restored(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(restored, value))
    if not (isinstance(value, dict) and PART in value):
        return value
    if value[PART] not in parts():
        raise InputError(f"The model has the unknown part '{value[PART]}'. Upgrade svm-harness.")
    part = object.__new__(parts()[value[PART]])
    vars(part).update({name: restored(each) for name, each in value.items() if name != PART})
    return part
