"""A numeric target's predictions on the outer test rows."""

from itertools import cycle

from matplotlib.figure import Figure

from harness.analysis.statistics.scorecard import Scorecard
from harness.report.figures.canvas import INK, PALETTE, WIDTH, drawn, shortened

_MOST_POINTS = 1500


@drawn
def residuals(cards: dict[str, Scorecard], target: str) -> Figure:
    figure = Figure((WIDTH, 0.4 + 2.7 * len(cards)))
    rows, (name,) = (
        figure.subplots(len(cards), 2, sharex="col", sharey="col", squeeze=False),
        shortened([target], 28),
    )
    for (left, right), learner, card, colour in zip(rows, cards, cards.values(), cycle(PALETTE)):
        whole = card.repeats[0].whole
        step = 1 + len(whole) // _MOST_POINTS
        truth, predicted = whole.truth[::step], whole.predicted[::step]
        look = {"s": 11, "color": colour, "alpha": 0.5, "linewidths": 0}
        left.scatter(truth, predicted, **look)
        left.axline((truth.mean(), truth.mean()), slope=1, color=INK, linewidth=0.8)
        right.scatter(predicted, truth - predicted, **look)
        right.axhline(0, color=INK, linewidth=0.8)
        left.set_title(learner + (", on a sample of the rows" if step > 1 else ""), loc="left")
        left.set(ylabel="predicted")
        right.set(ylabel="true minus predicted")
    left.set(xlabel=f"true {name}")
    right.set(xlabel=f"predicted {name}")
    return figure
