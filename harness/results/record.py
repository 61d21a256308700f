"""The Result of a Cell: plain data, stored as versioned JSON."""

from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from harness.arrays import Params
from harness.results.files import Stored
from harness.scoring.task import Task

if TYPE_CHECKING:
    Array: TypeAlias = NDArray[Any]
else:
    Array = np.ndarray  # msgspec hands a plain class to our hooks

Status = Literal["ok", "infeasible", "failed"]
CandidateStatus = Literal["ok", "unconverged", "infeasible", "failed"]
Family = Literal["svm", "tree", "baseline"]
Design = Literal["folds", "one_out", "held_out", "forward"]


class DatasetInfo(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    hash: str
    source: str
    location: str = ""  # a digest of a file's absolute path
    credit: str
    target: str
    n_rows: int
    n_features: int  # columns used, before encoding
    classes: list[str]  # none for regression
    class_counts: list[int]
    labels: list[str] = []  # for novelty: the source's classes, the normal one first
    weight: str | None = None  # where the rows' weights come from
    class_weights: list[float] = []  # if they have any: each class's sum of them
    n_groups: int | None = None  # of subjects
    n_copies: int = 0  # rows that stay with an earlier twin, and count as one with it
    tested_on: str = ""  # says what was chosen for the folds, and which key undoes it
    time: str | None = None  # the column that orders the rows
    time_is_date: bool = False  # its values are seconds since 1970
    has_text: bool = False
    bayes_error: float | None = None
    notes: list[str] = []

    @property
    def class_totals(self) -> list[float]:
        """What the classes' shares come from."""
        return self.class_weights or list(self.class_counts)


class SplitsInfo(msgspec.Struct, frozen=True, kw_only=True):
    hash: str  # of the outer and the inner folds
    outer: int  # folds in one repeat
    inner: int
    repeats: int
    seed: int
    given: bool  # the source dictated the outer folds
    design: Design = "folds"
    test_share: float | None = None
    gap: int = 0
    tune_rows: int | None = None  # the inner folds divide a sample of this size


class CellInfo(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    fingerprint: str
    method: int  # see `METHOD`
    dataset: DatasetInfo
    splits: SplitsInfo
    task: Task
    metric: str
    search: str
    learner: str
    family: Family
    # The config keys that apply to this Learner, as in {"kernel": "rbf", "C": [1.0, 4.0]}.
    # A list was tuned and a scalar fixed.
    settings: dict[str, Any]
    # Those of `settings` that differ from the defaults: what a user would type to get this Cell.
    overrides: dict[str, Any]
    n_first_candidates: int  # that a search begins with
    notes: list[str] = []  # what the user should know about this Learner on this data
    versions: dict[str, str]
    config: dict[str, Any]  # the resolved config, without secrets


class InnerScores(msgspec.Struct, frozen=True, kw_only=True):
    """What the Search found in one outer fold. Each list has an item for each candidate."""

    candidates: list[Params]  # simplest first
    # Candidates x inner folds, in the Cell's metric. Pooled folds all have the one value.
    scores: list[list[float | None]]
    statuses: list[CandidateStatus]  # the worst over the inner folds
    sizes: list[float | None]  # mean support vectors or leaves
    reasons: list[str] = []  # distinct causes of infeasible and failed candidates
    cuts: list[float | None] = []  # with a threshold: each candidate's, as in `Pipeline.cut`


class Importance(msgspec.Struct, frozen=True, kw_only=True):
    """What one outer fold's model relies on."""

    metric: str | None = None  # None is the Cell's, as in all of earlier releases
    columns: list[str]
    # For each column: how much worse that metric gets once it is shuffled among the test
    # rows, and the variance of that over such rows.
    losses: Array
    variances: Array
    # Of the columns that matter most: the one that each is correlated with, if any is strongly.
    twins: dict[str, str] = {}
    # Of a linear model: by class, its largest weights by feature. Of two classes, the positive one.
    weights: dict[str, dict[str, float]] = {}


class SmallerFit(msgspec.Struct, frozen=True, kw_only=True):
    """The fold's test rows as predicted after tuning and fitting on fewer rows."""

    share: float  # of the training rows, as it was asked for
    n_train: int
    predictions: Array
    decision_values: Array
    preferences: Array | None = None
    probabilities: Array | None = None


class FoldResult(msgspec.Struct, frozen=True, kw_only=True, eq=False):
    repeat: int
    fold: int
    n_train: int
    rows: Array  # the test rows' places in the source
    groups: Array | None = None
    times: Array | None = None
    train_times: tuple[float, float] | None = None  # the first and the last
    labels: Array | None = None  # positions in `DatasetInfo.labels`
    # The test rows' Prediction, from which readers compute every score.
    truth: Array
    row_weights: Array | None = None
    predictions: Array
    decision_values: Array
    preferences: Array | None = None
    probabilities: Array | None = None
    can_rank: bool = True  # whether the decision values and preferences are enough for an AUC
    flip: float | None = None  # the positive class's probability at which the label changes
    trivial_guess: float  # see `Task.trivial_guess`
    training_error: float  # in the Task's default metric
    inner: InnerScores
    chosen: int  # position in `inner`
    # With `tune_rows`: those of its parameters that the recheck changed, with their new values.
    rechecked: Params = msgspec.field(default_factory=dict)
    params: Params  # of the refit, with a gamma of 1/p worked out
    cut: float | None = None  # see `Pipeline.cut`
    inner_score: float | None  # its mean over the inner folds. For novelty nothing is tuned.
    converged: bool  # whether the refit stopped before its iteration cap
    # n_support, n_bounded, n_models, max_iter and margin for an SVM; n_leaves and depth for a tree.
    size: dict[str, float]
    search_seconds: float
    fit_seconds: float
    predict_seconds: float
    # What Inspections add.
    importance: Importance | None = None
    kept: list[str] | None = None  # the user's columns of which anova or rfe kept a feature
    kernel_shares: dict[str, float] | None = None  # by column; empty if no learnt kernel won
    smaller: list[SmallerFit] | None = None  # for the learning curve, smallest first

    @property
    def refitted(self) -> Params:
        """As `params`, but with a gamma of 1/p as it was given."""
        return self.inner.candidates[self.chosen] | self.rechecked


class Result(Stored, frozen=True, kw_only=True):
    """Only an `ok` Result has folds, and then it has all of them."""

    KIND, FORMAT = "result", 3

    cell: CellInfo
    status: Status
    reason: str = ""
    folds: list[FoldResult] = msgspec.field(default_factory=list)
    # The Cell's score on each shuffle of the labels, by number. None if no model was feasible.
    shuffled_scores: dict[int, float | None] = msgspec.field(default_factory=dict)
    finished: str  # ISO 8601, UTC

    def holds_for(self, cell: CellInfo) -> bool:
        """Whether the code that would compute `cell` would give these folds again."""
        return self.status != "failed" and self.cell.fingerprint == cell.fingerprint


class ReadingOptions(msgspec.Struct, frozen=True):
    """What changes how a Study's Results are read, and nothing that is computed."""

    against: str | None = None
    interval: Literal["calibrated", "corrected_t"] = "calibrated"
    data_order: tuple[str, ...] = ()  # hashes of the Study's data; the one run last comes last
    commands: tuple[tuple[str, ...], ...] = ()  # the Cell ids of each; the one run last comes last


class StudyRecord(Stored, frozen=True, kw_only=True):
    KIND, FORMAT = "study", 2

    name: str
    cell_ids: list[str] = msgspec.field(default_factory=list)
    # As typed, without secrets, oldest first. Only those that finished a Cell.
    commands: list[str] = msgspec.field(default_factory=list)
    cells_by_command: dict[str, list[str]] = msgspec.field(default_factory=dict)
    # Cells that the user took out. They are remembered so that MLflow can follow at any time.
    removed: list[str] = msgspec.field(default_factory=list)
    reading_options: ReadingOptions = ReadingOptions()
