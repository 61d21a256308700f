"""The test against chance: a Cell's score beside those of its reruns on shuffled labels."""

from dataclasses import dataclass

from harness.analysis.comparison import Comparison
from harness.results.record import Result


@dataclass(frozen=True)
class ChanceTest:
    score: float
    shuffled: list[float]  # without the reruns in which no model was feasible
    n_as_good: int

    @property
    def p(self) -> float:
        return (1 + self.n_as_good) / (1 + len(self.shuffled))


def chance_test(result: Result, group: Comparison) -> ChanceTest | None:
    """The real labels gave a model, so they are compared with the shuffles that gave one too."""
    shuffled = [score for score in result.shuffled_scores.values() if score is not None]
    if not shuffled or not group.has_score(result):
        return None
    score, loss = group.card(result).mean(group.metric), group.metric.loss
    return ChanceTest(
        score, shuffled, sum(loss(each) <= loss(score) + group.metric.tie for each in shuffled)
    )


def chance_tests(group: Comparison) -> dict[str, ChanceTest]:
    """Of the SVM Cells or, if there are none, of the baselines. By label, the smallest p first."""
    results = group.svm.members if group.svm else group.scored
    tests = [(group.label(r), test) for r in results if (test := chance_test(r, group))]
    return dict(sorted(tests, key=lambda pair: (pair[1].p, group.metric.loss(pair[1].score))))
