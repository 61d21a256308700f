"""How the selected SVM and the baselines rank the rows, and how true their probabilities are."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from harness.analysis.findings.curves import GRID, net_benefit, precision_recall, reliability, roc
from harness.analysis.statistics.scorecard import Scorecard
from harness.report.figures.canvas import GREY, INK, PALETTE, WIDTH, drawn, shortened
from harness.scoring.metrics import PRECISION, SENSITIVITY, SPECIFICITY

_GUIDE = {"color": GREY, "linewidth": 0.9, "linestyle": ":"}
_UNIT = (-0.02, 1.02)
_RISKS = np.linspace(0.005, 0.9, 180)


@drawn
def ranking_curves(cards: dict[str, Scorecard], positive: str) -> Figure:
    figure = Figure((WIDTH, 3.6))
    left, right = figure.subplots(1, 2)
    for name, card, colour in zip(shortened(list(cards), 20), cards.values(), cycle(PALETTE)):
        found, dot = card.mean(SENSITIVITY), {"color": colour, "mec": "white", "zorder": 3}
        left.plot([0, *GRID], [0, *roc(card)], color=colour, label=name)
        left.plot(1 - card.mean(SPECIFICITY), found, "o", ms=8, **dot)
        right.plot(GRID, precision_recall(card), color=colour)
        right.plot(found, card.mean(PRECISION), "o", ms=8, **dot)
    sizes = np.sum([each.counts[1] for each in card.predictions], axis=0)
    left.plot([0, 1], [0, 1], label="chance", **_GUIDE)
    right.axhline(sizes[card.task.positive] / sizes.sum(), **_GUIDE)
    figure.suptitle(f"detecting '{shortened([positive])[0]}'")
    left.set(title="ROC", xlabel="1 − specificity", ylabel="sensitivity")
    right.set(title="Precision-recall", xlabel="sensitivity", ylabel="precision")
    for axes in (left, right):
        axes.set(xlim=_UNIT, ylim=_UNIT)
    figure.legend(loc="outside right center")
    return figure


@drawn
def probability_curves(cards: dict[str, Scorecard], positive: str | None) -> Figure:
    """With two classes, also the decision curve."""
    figure = Figure((WIDTH if positive else WIDTH * 0.58, 3.6))
    left, *right = figure.subplots(1, 2 if positive else 1, squeeze=False)[0]
    for name, card, colour in zip(shortened(list(cards), 20), cards.values(), cycle(PALETTE)):
        prediction, share, low, high = reliability(card)
        left.vlines(prediction, low, high, colour, alpha=0.45)
        left.plot(prediction, share, "o-", color=colour, ms=4, label=name)
    left.plot([0, 1], [0, 1], **_GUIDE)
    if positive:
        figure.suptitle(f"probabilities of '{shortened([positive])[0]}'")
    left.set(title="Calibration", xlabel="probability", ylabel="share that came true")
    left.set(xlim=_UNIT, ylim=_UNIT)
    if right:
        _decision_curve(right[0], list(cards.values()))
    figure.legend(loc="outside right center")
    return figure


def _decision_curve(axes: Axes, cards: list[Scorecard]) -> None:
    for card, colour in zip(cards, cycle(PALETTE)):
        benefit, always = net_benefit(card, _RISKS)
        axes.plot(_RISKS, benefit, color=colour)
    axes.plot(_RISKS, always, color=INK, linewidth=0.9, linestyle="--", label="always act")
    axes.axhline(0, color=INK, linewidth=0.9, label="never act")
    most = max(always[0], _RISKS[0])
    axes.set(title="Decision curve", xlabel="probability at which one acts")
    axes.set(ylabel="net benefit per row", xlim=(0, _RISKS[-1]), ylim=(-0.2 * most, 1.15 * most))
