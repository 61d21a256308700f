"""From a Job to the Specs of its learners."""

from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

from sklearn.base import BaseEstimator, is_regressor

from harness.data.dataset import Dataset
from harness.errors import InputError, Mismatch
from harness.grids import Grid, as_list, checked
from harness.learners.baseline import Baseline
from harness.learners.detector import Detector, can_be_baseline, detects_novelty
from harness.learners.kernel_learner import KernelLearner
from harness.learners.learner import Learner
from harness.learners.svm.base import Svm
from harness.learners.svm.multiclass import STRATEGIES
from harness.learners.svm.one_class import OneClassSvm
from harness.learners.svm.svr import Svr
from harness.planning.catalog import Catalog
from harness.planning.chosen_steps import encodings, target_scales
from harness.planning.config import ROOT_GRIDS, checked_names, parse_config
from harness.planning.jobs import Job
from harness.planning.kernels import build_kernels, counting_kernel, kernels_for
from harness.planning.novelty import as_detector, novelty_goal, novelty_sections, require_untuned
from harness.planning.reductions import build_reduction
from harness.planning.sections import take_grid, take_target
from harness.planning.tasks import Goal, class_weight_for, given_threshold, goal_for
from harness.planning.transforms import own_transformers, transform_names
from harness.preprocessing.recipe import ENCODINGS, TARGET_SCALES, Recipe
from harness.preprocessing.scaling import SCALES
from harness.scoring.task import Novelty
from harness.solvers.primal import primal_is_faster
from harness.tuning.grid_tuner import GridTuner
from harness.tuning.novelty_tuner import NoveltyTuner
from harness.tuning.search import search_for
from harness.tuning.space import Space
from harness.tuning.spec import Spec
from harness.tuning.tuner import Tuner

_MOST_CANDIDATES = 100_000


class CheckedJob:
    """A Job with its values checked and its kernels built. With a Dataset it gives a Spec."""

    def __init__(self, job: Job) -> None:
        self.job, self.config = job, parse_config(job)
        self.kernels = build_kernels(job)
        given = {key: getattr(self.config, key) for key in ROOT_GRIDS}
        # Every value is checked, whether or not a Learner will use it.
        self._grids = {key: checked(key, each) for key, each in given.items() if each is not None}
        self._reduction = build_reduction(self.config.reduce, job)
        self._ngrams = tuple(checked("ngrams", self.config.ngrams))
        self._scales = checked_names("scale", self.config.scale, SCALES)
        self._target_scales = self._names_given("target_scale", TARGET_SCALES)
        self._encodings = self._names_given("encoding", ENCODINGS)
        self._transform = transform_names(self.config.transform, job.catalog)
        self._transformers = own_transformers(self._transform, job.catalog)
        if self.config.task != "novelty":
            given_threshold(self.config)
        self._memory = self.config.compute.bytes_per_worker()

    def _names_given(self, key: str, choices: tuple[str, ...]) -> tuple[str, ...]:
        given = getattr(self.config, key)
        return () if given is None else checked_names(key, given, list(choices))

    def learner_sections(self, dataset: Dataset) -> list[dict[str, Any]]:
        """The chosen learner's, then each baseline's."""
        baselines = as_list("baselines", self.config.baselines) if self.config.baselines else []
        sections = [self.config.learner, *(self.job.section("learner", name) for name in baselines)]
        if dataset.is_novelty:
            return novelty_sections(sections, self.job, dataset)
        return [self._for_task(section, dataset) for section in sections]

    def _for_task(self, section: dict[str, Any], dataset: Dataset) -> dict[str, Any]:
        """A baseline for the other Task gives way to its counterpart, if it names one."""
        if other := section.get("counterpart"):
            estimator = _estimator(section.get("estimator"), self.job.catalog)
            if is_regressor(estimator) != dataset.is_regression:
                return self.job.section("learner", other)
        return section

    def goal(self, dataset: Dataset) -> Goal:
        return (novelty_goal if dataset.is_novelty else goal_for)(dataset, self.config)

    def spec(self, dataset: Dataset, section: dict[str, Any]) -> Spec:
        goal = self.goal(dataset)
        section = as_detector(section, self.job) if dataset.is_novelty else section
        learner = _learner(section, self._grids, self._learner_keys(dataset), self.job.catalog)
        recipe = replace(
            learner.recipe,
            target_scale=target_scales(self._target_scales, learner, dataset),
            encoding=encodings(self._encodings, learner, dataset),
        )
        learner = replace(learner, recipe=recipe)
        if dataset.is_novelty:
            require_untuned(learner)
        if learner.own_recipe:
            learner.own_recipe.require_suitable(dataset)
        takes_weights = "class_weight" in learner.model_settings()
        if goal.implies_weights and takes_weights:
            learner = learner.balanced()
        threshold = goal.threshold if takes_weights else goal.threshold_if_unweighted
        return Spec(learner, goal.task, goal.metric, threshold, self.config.seed)

    def tuner(self, spec: Spec) -> Tuner:
        kind = NoveltyTuner if isinstance(spec.task, Novelty) else GridTuner
        return kind(spec, search_for(spec.learner, self.config.search), self._memory)

    def _learner_keys(self, dataset: Dataset) -> dict[str, Any]:
        """All that a Learner may have a field for."""
        config, solver = self.config, self.config.solver
        if solver == "auto" and not dataset.is_regression:
            solver = self._faster_solver(dataset)
        ngrams = self._ngrams if dataset.documents is not None else ()
        return {
            "recipe": Recipe(
                self._scales,
                ngrams,
                self._reduction,
                self._transform,
                self._transformers,
            ),
            "counted": counting_kernel(dataset.kind, self.kernels, self.job),
            "kernel": "auto" if config.kernel.get("name") == "auto" else self.kernels[0].name,
            "kernels": kernels_for(dataset, self.kernels, self.job),
            "multiclass": config.multiclass if len(dataset.classes) > 2 else None,
            "class_weight": class_weight_for(dataset, config),
            "wanted_solver": solver,
            "is_regression": dataset.is_regression,
            "is_novelty": dataset.is_novelty,
            **{key: getattr(config, key) for key in ("c_per_row", "search", "tol", "max_iter")},
        }

    def _faster_solver(self, dataset: Dataset) -> str:
        by_pairs = STRATEGIES[self.config.multiclass].one_vs_one
        problem_rows = len(dataset) * 2 // (len(dataset.classes) if by_pairs else 2)
        width = sum(len(column.categories or [0]) for column in dataset.columns)
        return "primal" if primal_is_faster(problem_rows, width) else "dual"


def _learner(
    section: dict[str, Any], typed_grids: Grid, keys: dict[str, Any], catalog: Catalog
) -> Learner:
    section, is_regression = dict(section), keys["is_regression"]
    section.pop("counterpart", None)
    regressor, tube = section.pop("regressor", None), section.pop("regression_grid", None)
    kind = take_target(section, "learner", catalog)
    if issubclass(kind, Baseline):
        given = regressor if is_regression and regressor else section.get("estimator")
        section["estimator"] = _estimator(given, catalog)
        fits = is_regressor(section["estimator"]) == is_regression
        # The names in its grid are the estimator's own, so our rules for them do not apply.
        grid = take_grid(section, "learner", check=as_list)
    elif is_regression and issubclass(kind, Svm):
        kind, fits = Svr, bool(tube)
        grid = take_grid(section | {"grid": tube}, "learner")
        section.pop("grid", None)
    else:
        grid, fits = take_grid(section, "learner", kind.parameters), True
    detects = issubclass(kind, OneClassSvm) or detects_novelty(section.get("estimator"))
    if detects != keys["is_novelty"]:
        raise Mismatch(
            f"The learner {section['name']} is for task=novelty."
            if detects
            else f"The learner {section['name']} cannot detect novelty. There are one_class_svm, "
            "isolation_forest and knn."
        )
    kind = Detector if detects and issubclass(kind, Baseline) else kind
    if not fits:
        target = "a number" if is_regression else "classes"
        raise Mismatch(f"The learner {section['name']} cannot predict {target}.")
    if not issubclass(kind, Baseline):
        own = (*grid, *kind.optional_parameters)
        grid |= {key: typed_grids[key] for key in own if key in typed_grids}
    if issubclass(kind, KernelLearner):  # its kernel does any counting
        keys = keys | {"counted": None}
    taken = {field.name: keys[field.name] for field in fields(kind) if field.name in keys}
    learner: Learner = kind(**(section | taken), grid=grid)
    own_names = {axis.name for axes in learner.axes() for axis in axes}
    if shared := own_names & learner.preprocessing_grid().keys():
        raise InputError(
            f"{min(shared)} cannot be tuned, since {learner.name} or its kernel has a parameter of "
            "that name. Give it one value."
        )
    if (count := len(Space.of(learner))) > _MOST_CANDIDATES:
        raise InputError(
            f"The grid of {learner.name} has {count:,} candidates, past the limit of "
            f"{_MOST_CANDIDATES:,}. Give shorter lists."
        )
    return learner


def _estimator(given: Any, catalog: Catalog) -> Any:
    with suppress(TypeError):  # it cannot be made without arguments
        given = catalog.locate(given)() if isinstance(given, str) else given
    if not (isinstance(given, BaseEstimator) and can_be_baseline(given)):
        raise InputError(
            "learner.estimator must name a scikit-learn classifier, regressor or outlier detector "
            f"that needs no arguments, such as sklearn.naive_bayes.GaussianNB, not {given}. "
            "Its parameters go under grid."
        )
    return given
