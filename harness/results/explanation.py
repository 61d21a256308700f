"""Why one fitted SVM decides as it does. Plain data, for the console and the page alike."""

from dataclasses import dataclass
from typing import Any

from harness.arrays import Bools, Floats, Ints, Params

# A row's place relative to the indecision zone |f| < 1, seen from its own side.
ROLES = ("outside", "edge", "inside", "beyond")


@dataclass(frozen=True, eq=False)
class ProblemGeometry:
    """One binary problem. Arrays have an entry for each of its rows."""

    negative: str
    positive: str
    places: Ints  # positions in the Dataset
    labels: Floats  # ±1
    values: Floats  # f(x)
    alpha: Floats
    slack: Floats
    roles: Ints  # positions in ROLES
    is_hard: bool  # α has no bound, and no row has slack
    numbers: dict[str, Any]  # margin, objectives, counts and so on, ready for JSON

    @property
    def title(self) -> str:
        return f"{self.positive} (+) against {self.negative} (−)"


@dataclass(frozen=True, eq=False)
class Plane:
    """Two-feature data, and what the models say on a mesh over it."""

    x: Floats  # the mesh's coordinates
    y: Floats
    values: Floats  # (y, x, problems)
    svm_classes: Ints  # (y, x)
    tree_classes: Ints


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    """The rows under an explicit map of two features, where the boundary is flat."""

    axes: list[str]
    points: Floats  # (rows, 2 or 3)
    weights: Floats  # (2 or 3, problems)


@dataclass(frozen=True, eq=False)
class Explanation:
    dataset: str
    learner: str
    params: Params
    chosen: Params  # the same, by the config keys that would fix them
    classes: tuple[str, ...]
    rows: Ints  # places in the source
    y: Ints
    n_support: int
    converged: bool
    problems: list[ProblemGeometry]
    points: Floats | None  # (rows, 2): the two features, with NaN for a blank, or a projection
    axes: list[str]
    plane: Plane | None
    feature_space: FeatureSpace | None
    tree_chosen: Params
    tree_rules: list[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class Tube:
    """An SVR on all rows. Values are in the target's units, and arrays follow the rows."""

    dataset: str
    learner: str
    target: str
    feature: str
    params: Params
    chosen: Params  # by config key
    converged: bool
    rows: Ints
    x: Floats | None  # the only feature, if there is just one
    y: Floats
    fitted: Floats
    beta: Floats  # for the standardised target
    is_bounded: Bools
    epsilon: float  # half the tube's width
    deviation: float  # of the target, in the units of epsilon. The key `epsilon` is their ratio.
    is_log: bool  # the tube lies around the target's logarithm, in whose units epsilon is
    curve: Floats | None  # (3, points): the feature, the SVR's value and the tree's
    tree_chosen: Params
    tree_rules: list[str]

    @property
    def roles(self) -> dict[str, Bools]:
        on_edge = (self.beta != 0) & ~self.is_bounded
        return {"inside": self.beta == 0, "edge": on_edge, "outside": self.is_bounded}


@dataclass(frozen=True, eq=False, kw_only=True)
class Boundary:
    """A one-class SVM on all normal rows. Arrays follow the Dataset's rows, novel ones too."""

    dataset: str
    learner: str
    params: Params
    converged: bool
    numbers: dict[str, Any]  # ready for JSON
    rows: Ints
    y: Ints  # 1 for a novel row
    scores: Floats  # above 0 where the model says novel
    alpha: Floats
    points: Floats | None  # as in `Explanation`
    axes: list[str]
    plane: tuple[Floats, Floats, Floats] | None  # a mesh's x and y, and the scores on it
