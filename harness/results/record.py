"""The Result of a Cell: plain data, stored as versioned JSON."""

from typing import Any, Literal

import msgspec

from harness.arrays import Params
from harness.results.files import Stored

Status = Literal["ok", "infeasible", "failed"]
CandidateStatus = Literal["ok", "unconverged", "infeasible", "failed"]
Family = Literal["svm", "tree", "baseline"]


class DatasetInfo(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    hash: str
    source: str
    credit: str
    target: str
    n_rows: int
    n_features: int  # columns used, before encoding
    classes: list[str]
    class_counts: list[int]
    n_groups: int | None = None
    bayes_error: float | None = None
    notes: list[str] = []


class SplitsInfo(msgspec.Struct, frozen=True, kw_only=True):
    hash: str  # of the outer and the inner folds
    outer: int  # folds in one repeat
    inner: int
    repeats: int
    seed: int
    given: bool  # the source dictated the outer folds


class CellInfo(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    fingerprint: str
    dataset: DatasetInfo
    splits: SplitsInfo
    metric: str
    search: str
    learner: str
    family: Family
    # The config keys that apply to this Learner, as in {"kernel": "rbf", "C": [1.0, 4.0]}.
    # A list was tuned and a scalar fixed.
    settings: dict[str, Any]
    # Those of `settings` that differ from the defaults: what a user would type to get this Cell.
    overrides: dict[str, Any]
    candidates: list[Params]  # simplest first
    notes: list[str] = []  # what the user should know about this Learner on this data
    versions: dict[str, str]
    config: dict[str, Any]  # the resolved config, without secrets


class InnerScores(msgspec.Struct, frozen=True, kw_only=True):
    """What the Search found in one outer fold. Rows follow `CellInfo.candidates`."""

    scores: list[list[float | None]]  # candidates x inner folds, in the Cell's metric
    statuses: list[CandidateStatus]  # the worst over the inner folds
    sizes: list[float | None]  # mean support vectors or leaves
    reasons: list[str] = []  # distinct causes of infeasible and failed candidates


class FoldResult(msgspec.Struct, frozen=True, kw_only=True):
    repeat: int
    fold: int
    n_train: int
    rows: list[int]  # the test rows' places in the source
    groups: list[int] | None = None
    truth: list[int]  # positions in `DatasetInfo.classes`
    predictions: list[int]
    decision_values: list[list[float]]  # test rows x classes; larger is more likely
    scores: dict[str, float | None]  # every metric on the test rows; None where undefined
    training_error: float
    inner: InnerScores
    chosen: int  # position in `CellInfo.candidates`
    params: Params  # the chosen candidate, with a gamma of 1/p worked out
    inner_score: float  # its mean over the inner folds
    converged: bool  # whether the refit stopped before its iteration cap
    # n_support, n_bounded, n_models, max_iter and margin for an SVM; n_leaves and depth for a tree.
    size: dict[str, float]
    search_seconds: float
    fit_seconds: float
    predict_seconds: float


class Result(Stored, frozen=True, kw_only=True):
    """Only an `ok` Result has folds, and then it has all of them."""

    FORMAT = 1

    cell: CellInfo
    status: Status
    reason: str = ""
    folds: list[FoldResult] = msgspec.field(default_factory=list)
    finished: str  # ISO 8601, UTC


class StudyRecord(Stored, frozen=True, kw_only=True):
    FORMAT = 1

    name: str
    cell_ids: list[str] = msgspec.field(default_factory=list)
    commands: list[str] = msgspec.field(
        default_factory=list
    )  # as typed, without secrets, oldest first
