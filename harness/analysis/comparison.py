"""Results that can be compared: those with the same data, splits, metric and method."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import is_

from harness.analysis import naming, versions
from harness.analysis.statistics.estimates import Difference, Interval
from harness.analysis.statistics.intervals import difference, score_interval
from harness.analysis.statistics.scorecard import Scorecard
from harness.arrays import Params
from harness.results.cell_keys import assessment
from harness.results.cell_names import axes_label, learner_label
from harness.results.predictions import metric_of, positive_name
from harness.results.record import CellInfo, FoldResult, ReadingOptions, Result
from harness.scoring.metric import Metric
from harness.scoring.metrics import default_metric
from harness.scoring.task import Novelty

SELECTED = "selected SVM"


@dataclass(frozen=True, eq=False)
class Selection:
    """In each outer fold, the Cell with the best inner score. No test row has a say in it."""

    members: list[Result]  # the Cells to choose from
    winners: list[Result]  # per outer fold
    folds: list[FoldResult]  # each winner's
    card: Scorecard
    reading_options: ReadingOptions

    @cached_property
    def score(self) -> Interval:
        return score_interval(self.card, metric_of(self.members[0].cell), self.reading_options)

    def interval(self, metric: Metric) -> Interval | None:
        """Of any Metric that its Predictions allow."""
        return (
            score_interval(self.card, metric, self.reading_options)
            if self.card.has(metric)
            else None
        )

    @property
    def choices(self) -> list[tuple[CellInfo, Params]]:
        """Each outer fold's Cell and candidate."""
        pairs = zip(self.winners, self.folds, strict=True)
        return [(winner.cell, fold.inner.candidates[fold.chosen]) for winner, fold in pairs]


@dataclass(frozen=True, eq=False)
class Comparison:
    results: list[Result]
    title: str  # the dataset's name, and what tells it from others of that name
    suffixes: dict[str, str]  # by Cell id: the settings that tell it from the Study's others
    reading_options: ReadingOptions
    recency: int  # of its data within the Study; larger is later
    last_command: int  # the number of the last one that asked for any of its Cells
    is_superseded: bool  # the Study has its dataset in a later version, or by a later method

    @property
    def cell(self) -> CellInfo:
        """Any one of the Cells, for what they all share."""
        return self.results[0].cell

    @cached_property
    def metric(self) -> Metric:
        return metric_of(self.cell)

    @property
    def positive(self) -> str | None:
        """Of two classes, the one to detect."""
        return positive_name(self.cell)

    @property
    def metric_title(self) -> str:
        """With the positive class, if it depends on that."""
        return self.metric.title + (f" for '{self.positive}'" if self.metric.two_class else "")

    @property
    def best_possible(self) -> float | None:
        """The Bayes error or the noise, where it is known and is in the Comparison's metric."""
        return (
            self.cell.dataset.bayes_error if self.metric == default_metric(self.cell.task) else None
        )

    @cached_property
    def scored(self) -> list[Result]:
        return [result for result in self.results if self.has_score(result)]

    @cached_property
    def svm(self) -> Selection | None:
        members = [result for result in self.scored if result.cell.family == "svm"]
        return self.select(members) if members else None

    @cached_property
    def baselines(self) -> dict[str, Selection]:
        """By learner: the tree first, and the others in the order in which they were named."""
        members: dict[str, list[Result]] = {}
        for result in sorted(self.scored, key=lambda r: r.cell.family != "tree"):
            if result.cell.family != "svm":
                members.setdefault(result.cell.learner, []).append(result)
        return {name: self.select(each) for name, each in members.items()}

    @property
    def contenders(self) -> dict[str, Selection]:
        """The selected SVM, then the baselines."""
        return ({"SVM": self.svm} if self.svm else {}) | self.baselines

    @property
    def against(self) -> str | None:
        """The baseline that the verdict compares with."""
        wanted = (self.reading_options.against, "tree", "isolation_forest", *self.baselines)
        return next((name for name in wanted if name in self.baselines), None)

    @property
    def strongest(self) -> str | None:
        """The baseline with the best outer score."""
        names, scores = list(self.baselines), [x.score.mean for x in self.baselines.values()]
        return names[self.metric.first_best(scores)] if names else None

    @property
    def opponent(self) -> Selection | None:
        return self.baselines[self.against] if self.against else None

    @cached_property
    def gaps(self) -> dict[str, Difference]:
        """The selected SVM minus each baseline."""
        if not (svm := self.svm):
            return {}
        return {
            name: difference(svm.card, baseline.card, self.metric, self.reading_options)
            for name, baseline in self.baselines.items()
        }

    @property
    def headline(self) -> Difference | None:
        return self.gaps.get(self.against or "")

    def label(self, result: Result, multiclass: str | None = None) -> str:
        return axes_label(result.cell, multiclass) + self.suffixes[result.cell.id]

    def card(self, result: Result) -> Scorecard:
        return self._cards[result.cell.id]

    def has_score(self, result: Result) -> bool:
        """An `ok` Result has, unless its Predictions hold too little for its metric."""
        return bool(result.folds) and self.card(result).has(self.metric)

    def status(self, result: Result) -> str:
        """What to show in place of a score."""
        return "no score" if result.folds else result.status

    def score(self, result: Result) -> Interval:
        return score_interval(self.card(result), self.metric, self.reading_options)

    def minus(self, result: Result, other: Selection | None) -> Difference | None:
        """None without another, and where that is the Result itself."""
        if not other or all(map(is_, result.folds, other.folds)):
            return None
        return difference(self.card(result), other.card, self.metric, self.reading_options)

    def select(self, results: list[Result]) -> Selection:
        """A tie goes to the smaller grid, whatever order the Cells were run in."""
        members = sorted(results, key=_simplicity)
        if isinstance(self.cell.task, Novelty):  # no inner score can choose, so the defaults stand
            members = [min(members, key=_distance_from_defaults)]
        winners = [
            members[self._best_of(folds)]
            for folds in zip(*(member.folds for member in members), strict=True)
        ]
        chosen = [winner.folds[k] for k, winner in enumerate(winners)]
        card = Scorecard(chosen, [self.card(each).predictions[k] for k, each in enumerate(winners)])
        return Selection(members, winners, chosen, card, self.reading_options)

    def _best_of(self, folds: Sequence[FoldResult]) -> int:
        """A winner that did not converge counts only if none did."""
        converged = [k for k, fold in enumerate(folds) if fold.inner.statuses[fold.chosen] == "ok"]
        among = converged or range(len(folds))
        return among[self.metric.first_best([folds[k].inner_score or 0.0 for k in among])]

    @cached_property
    def _cards(self) -> dict[str, Scorecard]:
        return {result.cell.id: Scorecard.of(result) for result in self.results}


def comparisons(results: list[Result], reading_options: ReadingOptions) -> list[Comparison]:
    groups: dict[tuple[str, tuple[object, ...]], list[Result]] = {}
    for result in results:
        cell = result.cell
        groups.setdefault((cell.dataset.hash, assessment(cell)), []).append(result)
    recency, superseded = (
        versions.recency(results, reading_options),
        versions.superseded(results, reading_options),
    )
    # The same data may have come under several names, and the latest one holds.
    asked = versions.last_commands(reading_options)
    latest = [
        max((result.cell for result in members), key=lambda cell: asked.get(cell.id, 0))
        for members in groups.values()
    ]
    titles = naming.titles(latest, superseded)
    suffixes = naming.suffixes([result.cell for result in results])
    found = []
    for members, cell, title in zip(groups.values(), latest, titles, strict=True):
        is_superseded = versions.version_of(cell) in superseded
        when = recency[cell.dataset.hash], asked.get(cell.id, 0)
        found.append(Comparison(members, title, suffixes, reading_options, *when, is_superseded))
    return found


def current(groups: list[Comparison]) -> list[Comparison]:
    """Those on the latest version of their dataset."""
    return [group for group in groups if not group.is_superseded]


def poolable(groups: list[Comparison]) -> list[Comparison]:
    """The current ones that may count towards one figure: those of the latest method."""
    latest = max((group.cell.method for group in groups), default=0)
    return [group for group in current(groups) if group.cell.method == latest]


def _simplicity(result: Result) -> tuple[int, bool, str, str]:
    cell = result.cell
    unusual_strategy = cell.settings.get("multiclass", "ovo") != "ovo"
    return cell.n_first_candidates, unusual_strategy, learner_label(cell), cell.id


def _distance_from_defaults(result: Result) -> int:
    return len(result.cell.overrides) + int(result.cell.settings.get("kernel", "rbf") != "rbf")
