"""How the scores of a detector of novelty lie, and where its boundary runs."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from harness.analysis.findings.curves import GRID, roc
from harness.analysis.statistics.scorecard import Scorecard
from harness.arrays import Floats, Ints
from harness.report.figures.canvas import GREY, INK, PALETTE, RED, WIDTH, drawn, shortened
from harness.scoring.metrics import FALSE_ALARMS, SENSITIVITY

_CLASSES = (("normal", GREY), ("novel", RED))


@drawn
def score_curves(cards: dict[str, Scorecard]) -> Figure:
    """The first learner's scores and, if there are novel rows, everyone's ROC."""
    (first, card), *_ = cards.items()
    has_novel = card.has(SENSITIVITY)
    figure = Figure((WIDTH, 3.4 if has_novel else 2.6))
    left, *right = figure.subplots(1, 1 + has_novel, squeeze=False)[0]
    scores = np.concatenate([np.asarray(each.scores)[:, 1] for each in card.predictions])
    _histograms(left, scores, np.concatenate([each.truth for each in card.predictions]))
    left.set_title(shortened([first], 20)[0])
    for axes in right:
        for name, card, colour in zip(shortened(list(cards), 20), cards.values(), cycle(PALETTE)):
            axes.plot([0, *GRID], [0, *roc(card)], color=colour, label=name)
            at_cut = card.mean(FALSE_ALARMS), card.mean(SENSITIVITY)
            axes.plot(*at_cut, "o", ms=8, color=colour, mec="white", zorder=3)
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.9, linestyle=":", label="chance")
        axes.set(title="ROC", xlabel="false-alarm rate", ylabel="share of novel rows found")
        axes.legend(loc="lower right")
    return figure


def _histograms(axes: Axes, scores: Floats, truth: Ints) -> None:
    """Far rows would squeeze the rest into one bar, so they share the last."""
    low = min(scores.min(), 0.0)
    high = max(min(scores.max(), -3 * low), 0.0) or 1.0
    step = (high - low) / 40
    edges = step * np.arange(np.floor(low / step), np.ceil(high / step) + 1)  # one lies at 0
    for code, (name, colour) in enumerate(_CLASSES):
        if len(own := np.minimum(scores[truth == code], edges[-1])):
            shares = np.full(len(own), 1 / len(own))
            axes.hist(own, edges.tolist(), weights=shares, color=colour, alpha=0.6, label=name)
    axes.axvline(0, color=INK, linewidth=1, label="cut")
    beyond = " (the last bar has all beyond)" if scores.max() > edges[-1] else ""
    axes.set(xlabel=f"score{beyond}", ylabel="share of the class")
    axes.legend()
