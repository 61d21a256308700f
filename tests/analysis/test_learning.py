"""What is said of a learning curve."""

import pytest

from harness.analysis.findings.learning import Size, curve_sentence
from harness.analysis.statistics.calibrated import interval
from harness.results.record import ReadingOptions
from harness.scoring.metrics import METRICS
from tests.analysis.made import card, erring

# Every ten of these rows hold each fold twice, once with each class.
IN_TURN = [fold * 200 + row for row in range(200) for fold in range(5)]


@pytest.mark.parametrize(
    ("n_wrong", "expected"),
    [
        ((500, 400, 300, 240, 200), "is still improving"),
        ((400, 404, 300, 200, 204), "is still improving"),
        ((300, 202, 200, 204, 200), "curve is flat"),
        ((900, 900, 900, 530, 700), "worsened from 0.530 at 600 to 0.700 at 800 training rows"),
        ((300, 200, 500, 450, 400), "worsened from 0.200 at 200 to 0.400 at 800 training rows"),
        ((600, 530, 700, 600, 500), "worsened from 0.530 at 200 to 0.700 at 400 training rows"),
        ((300, 250, 200, 300, 400), "worsened from 0.200 at 400 to 0.400 at 800 training rows"),
    ],
)
def test_the_whole_curve_is_judged(n_wrong, expected):
    error, cards = METRICS["error"], [card(erring(IN_TURN[:count])) for count in n_wrong]
    curve = [
        Size(share, round(800 * share), each, interval(each, error))
        for share, each in zip((0.125, 0.25, 0.5, 0.75, 1.0), cards, strict=True)
    ]
    assert expected in curve_sentence(curve, error, ReadingOptions(), "the tree")
