"""From a Job to its Datasets and Tunings."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, get_args

from sklearn.base import BaseEstimator, is_classifier, is_regressor

from harness.data.dataset import Dataset, Source
from harness.data.tables.dependence.copies import Copies, with_copies
from harness.data.tables.roles import Roles
from harness.errors import InputError, Mismatch, unknown
from harness.evaluation.search import search_for
from harness.evaluation.tuning import Tuning
from harness.grids import as_list, checked
from harness.learners.baseline import Baseline
from harness.learners.learner import Learner, Options
from harness.learners.multiclass import STRATEGIES
from harness.learners.svm import Svm
from harness.learners.svr import Svr
from harness.planning.catalog import Catalog
from harness.planning.config import ROOT_GRIDS, Config, parse_config, typed
from harness.planning.jobs import Job
from harness.planning.kernels import build_kernels, counting_kernel
from harness.planning.nodes import take_grid, take_target
from harness.planning.tasks import aim_for, class_weight_for, given_threshold
from harness.scoring.threshold import Threshold
from harness.solvers.primal import primal_is_faster


def load_datasets(config: Config, catalog: Catalog) -> list[Dataset]:
    node = dict(config.dataset)
    max_rows = node.pop("max_rows")
    del node["positive"]  # it belongs to the Task
    if max_rows is not None and (type(max_rows) is not int or max_rows < 1):
        raise InputError(f"dataset.max_rows must be a whole number above 0, not {max_rows!r}.")
    if (copies := node.pop("copies")) not in (None, *get_args(Copies)):
        raise unknown("dataset.copies", copies, get_args(Copies))
    kind = take_target(node, "dataset", catalog)
    if config.cv.outer_splitter is not None:  # the user has designed the folds
        copies = copies or "apart"
        node |= {key: "none" for key in ("group", "time") if node.get(key, "") is None}
    source: Source = typed(
        node | ({"task": config.task} if issubclass(kind, Roles) else {}), kind, "dataset."
    )
    datasets = [each.sample(max_rows, config.seed) if max_rows else each for each in source.load()]
    for each in datasets:
        if config.task and each.is_regression != (config.task == "regression"):
            raise InputError(f"task={config.task} does not fit '{each.name}', whose task is fixed.")
    return [_with_gap(with_copies(each, copies), config.cv.gap) for each in datasets]


def _with_gap(dataset: Dataset, gap: int) -> Dataset:
    if gap and not dataset.time:
        raise InputError(f"cv.gap needs rows in time, and '{dataset.name}' has no dataset.time.")
    return replace(dataset, time=replace(dataset.time, gap=gap)) if dataset.time else dataset


class Blueprint:
    """A Job with its values checked and its kernels built. With a Dataset it gives a Tuning."""

    def __init__(self, job: Job) -> None:
        self.job, self.config = job, parse_config(job)
        self.kernels = build_kernels(job)
        given = {key: getattr(self.config, key) for key in ROOT_GRIDS}
        # Every value is checked, whether or not a Learner will use it.
        self._grids = {key: checked(key, each) for key, each in given.items() if each is not None}
        is_reduced = self.config.reduce.name != "none"
        self._reduce_k = tuple(checked("reduce.k", self.config.reduce.k)) if is_reduced else ()
        self._ngrams = tuple(checked("ngrams", self.config.ngrams))
        given_threshold(self.config)
        self._memory = self.config.compute.bytes_per_worker()

    def learner_sections(self, dataset: Dataset) -> list[dict[str, Any]]:
        """The chosen learner's, then each baseline's."""
        baselines = as_list("baselines", self.config.baselines) if self.config.baselines else []
        sections = [self.config.learner, *(self.job.section("learner", name) for name in baselines)]
        return [self._for_task(section, dataset) for section in sections]

    def _for_task(self, section: dict[str, Any], dataset: Dataset) -> dict[str, Any]:
        """A baseline for the other Task gives way to its counterpart, if it names one."""
        if other := section.get("counterpart"):
            estimator = _estimator(section.get("estimator"), self.job.catalog)
            if is_regressor(estimator) != dataset.is_regression:
                return self.job.section("learner", other)
        return section

    def tuning(self, dataset: Dataset, section: dict[str, Any]) -> Tuning:
        config, aim = self.config, aim_for(dataset, self.config)
        learner = _learner(section, self._options(dataset, aim.threshold), self.job.catalog)
        if "class_weight" not in learner.model_settings():
            options = replace(learner.options, threshold=aim.threshold_if_unweighted)
            learner = replace(learner, options=options)
        search = search_for(learner, config.search)
        return Tuning(learner, aim.task, aim.metric, search, config.seed, self._memory)

    def _options(self, dataset: Dataset, threshold: Threshold | None) -> Options:
        config = self.config
        return Options(
            kernel="auto" if config.kernel.get("name") == "auto" else self.kernels[0].name,
            kernels=self.kernels,
            counted=counting_kernel(dataset.kind, self.kernels, self.job),
            grids=self._grids,
            c_per_row=config.c_per_row,
            multiclass=config.multiclass if len(dataset.classes) > 2 else None,
            scale=config.scale,
            reduce=config.reduce.name,
            reduce_k=self._reduce_k,
            ngrams=self._ngrams if dataset.documents is not None else (),
            class_weight=class_weight_for(dataset, config),
            threshold=threshold,
            solver=self._faster_solver(dataset)
            if config.solver == "auto" and dataset.classes
            else config.solver,
            tol=config.tol,
            max_iter=config.max_iter,
            is_regression=dataset.is_regression,
            search=config.search,
        )

    def _faster_solver(self, dataset: Dataset) -> str:
        by_pairs = STRATEGIES[self.config.multiclass].one_vs_one
        problem_rows = len(dataset) * 2 // (len(dataset.classes) if by_pairs else 2)
        width = sum(len(column.categories or [0]) for column in dataset.columns)
        return "primal" if primal_is_faster(problem_rows, width) else "dual"


def _learner(section: dict[str, Any], options: Options, catalog: Catalog) -> Learner:
    section = dict(section)
    section.pop("counterpart", None)
    regressor, tube = section.pop("regressor", None), section.pop("regression_grid", None)
    kind = take_target(section, "learner", catalog)
    if issubclass(kind, Baseline):
        given = regressor if options.is_regression and regressor else section.get("estimator")
        section["estimator"] = _estimator(given, catalog)
        fits = is_regressor(section["estimator"]) == options.is_regression
        # The names in its grid are the estimator's own, so our rules for them do not apply.
        grid = take_grid(section, "learner", check=as_list)
    elif options.is_regression and issubclass(kind, Svm):
        kind, fits = Svr, bool(tube)
        grid = take_grid(section | {"grid": tube}, "learner")
        section.pop("grid", None)
    else:
        grid, fits = take_grid(section, "learner", kind.parameters), True
    if not fits:
        target = "a number" if options.is_regression else "classes"
        raise Mismatch(f"The learner {section['name']} cannot predict {target}.")
    learner: Learner = kind(**section, grid=grid, options=options)
    return learner


def _estimator(given: Any, catalog: Catalog) -> Any:
    with suppress(TypeError):  # it cannot be made without arguments
        given = catalog.locate(given)() if isinstance(given, str) else given
    if not (isinstance(given, BaseEstimator) and (is_classifier(given) or is_regressor(given))):
        raise InputError(
            "learner.estimator must name a scikit-learn classifier or regressor that needs no "
            f"arguments, such as sklearn.naive_bayes.GaussianNB, not {given}. Its parameters go "
            "under grid."
        )
    return given
