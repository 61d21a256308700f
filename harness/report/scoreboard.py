"""The main table: every dataset's score under every learner."""

from dataclasses import dataclass

from harness.analysis.comparison import SELECTED, Comparison
from harness.analysis.findings.across import learner_columns
from harness.report.blocks import TableBlock, Value
from harness.report.comparison_table import scores_text
from harness.wording.data_facts import best_possible_name

Score = float | str  # or the status of a Cell that has none


@dataclass(frozen=True)
class Scoreboard:
    learners: list[str]
    scores: dict[Comparison, dict[str, Score]]

    def table(self) -> TableBlock:
        """The longer side runs down the page."""
        titles = [group.title for group in self.scores]
        lines = [self._line(group) for group in self.scores]
        caption = f"{scores_text(list(self.scores))} Each dataset's best Cell is in bold."
        corner, across, down = "dataset", self.learners, titles
        if len(self.learners) > len(titles):
            corner, across, down = "learner", titles, self.learners
            lines = [list(column) for column in zip(*lines, strict=True)]
        rows: list[list[str | Value]] = [[n, *line] for n, line in zip(down, lines, strict=True)]
        return TableBlock(
            [corner, *across], rows, caption, style="dense" if len(across) > 8 else ""
        )

    def _line(self, group: Comparison) -> list[Value]:
        scores = self.scores[group]
        losses = {
            # Numbers that read alike are bold alike.
            name: group.metric.loss(float(group.metric.text(score).replace(",", "")))
            for name, score in scores.items()
            if isinstance(score, float) and name not in (SELECTED, best_possible_name(group.cell))
        }
        best = min(losses.values(), default=0.0)
        return [
            Value(group.metric.text(score), "best" if losses.get(name) == best else "")
            if isinstance(score := scores.get(name, ""), float)
            else Value(score, "quiet")
            for name in self.learners
        ]


def scoreboard(groups: list[Comparison]) -> Scoreboard:
    any_choice = any(group.svm and len(group.svm.members) > 1 for group in groups)
    scores: dict[Comparison, dict[str, Score]] = {}
    places: dict[str, tuple[int, str]] = {SELECTED: (1, "")}
    for group, results in learner_columns(groups).items():
        row = scores[group] = {}
        if group.best_possible is not None:
            floor = best_possible_name(group.cell)
            row[floor], places[floor] = float(group.best_possible), (0, floor)
        if any_choice and group.svm:
            row[SELECTED] = group.svm.score.mean
        for name, result in results.items():
            row[name] = (
                group.card(result).mean(group.metric)
                if group.has_score(result)
                else group.status(result)
            )
            places[name] = ({"tree": 2, "baseline": 3, "svm": 4}[result.cell.family], name)
    present = {name for row in scores.values() for name in row}
    return Scoreboard(sorted(present, key=places.__getitem__), scores)
