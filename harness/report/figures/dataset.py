"""Figures of one dataset's Cells."""

from itertools import cycle

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from harness.analysis.comparison import Comparison
from harness.analysis.findings.chance import ChanceTest
from harness.analysis.findings.leaderboard import Entry
from harness.phrases import p_phrase, the_baseline
from harness.report.figures.canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    PALETTE,
    RED,
    WIDTH,
    drawn,
    plain_log_ticks,
    shortened,
)
from harness.wording.data_facts import best_possible_name

_OUTCOME_COLOURS = {"better": BLUE, "worse": RED, "tie": GREEN, "undecided": GREY, None: GREY}


@drawn
def differences(group: Comparison, entries: list[Entry]) -> Figure:
    """Each entry's interval. All entries have a difference from the opponent."""
    gaps = [entry.difference for entry in entries if entry.difference]
    colours, places = [_OUTCOME_COLOURS[entry.outcome] for entry in entries], range(len(gaps))
    figure = Figure((WIDTH, 0.8 + 0.21 * len(gaps)))
    axes = figure.subplots()
    axes.axvspan(
        -group.metric.equivalence, group.metric.equivalence, color=GREEN, alpha=0.12, linewidth=0
    )
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.hlines(places, [gap.low for gap in gaps], [gap.high for gap in gaps], colours, lw=1.8)
    axes.scatter([gap.mean for gap in gaps], places, 28, colours, zorder=3)
    axes.set_yticks(places, shortened([entry.label for entry in entries]))
    side = "right" if group.metric.higher_is_better else "left"
    name = the_baseline(group.against or "tree")
    label = f"{group.metric.title} minus {name}'s ({side} of 0 is better than {name})"
    axes.set(xlabel=label, ylim=(len(gaps) - 0.4, -0.6))
    axes.yaxis.grid(False)
    return figure


@drawn
def costs(group: Comparison, entries: list[Entry]) -> Figure:
    """Score against support vectors and against time. All entries are Cells."""
    cells = [entry.result.cell for entry in entries if entry.result]
    kernels = sorted({cell.settings["kernel"] for cell in cells if cell.family == "svm"})
    colours = dict(zip(kernels, cycle(PALETTE)))
    learners = sorted({(cell.family != "svm", cell.learner) for cell in cells})
    markers = dict(zip((name for _, name in learners), cycle("o^sDPXv*")))
    figure = Figure((WIDTH, max(2.9, 0.23 * (len(colours) + len(markers) + 1))))
    by_size, by_time = figure.subplots(1, 2, sharey=True)
    for learner, marker in markers.items():
        own = [(e, cell) for e, cell in zip(entries, cells, strict=True) if cell.learner == learner]
        scores = [entry.score.mean for entry, _ in own]
        tints = [colours.get(cell.settings.get("kernel"), GREY) for _, cell in own]
        look = {"marker": marker, "c": tints, "s": 46, "edgecolors": "white", "zorder": 3}
        by_time.scatter([max(entry.seconds, 1e-4) for entry, _ in own], scores, **look)
        if own[0][1].family == "svm":
            by_size.scatter([entry.size("n_support") or 0 for entry, _ in own], scores, **look)
    by_size.set(xlabel="support vectors", ylabel=group.metric.title)
    by_time.set(xlabel="seconds per outer fold, with tuning", xscale="log")
    plain_log_ticks(by_time.xaxis)
    key = [Line2D([], [], color=colour, lw=6, label=name) for name, colour in colours.items()]
    key += [Line2D([], [], color=GREY, marker=m, ls="", label=name) for name, m in markers.items()]
    _reference_lines(group, by_size)
    key += _reference_lines(group, by_time)
    figure.legend(handles=key, loc="outside right upper", handlelength=1.4)
    return figure


@drawn
def null_distributions(group: Comparison, tests: dict[str, ChanceTest]) -> Figure:
    figure = Figure((WIDTH * 0.8, 0.6 + 1.4 * len(tests)))
    panels = figure.subplots(len(tests), sharex=True, squeeze=False)[:, 0]
    for axes, label, test in zip(panels, shortened(list(tests)), tests.values(), strict=True):
        axes.hist(test.shuffled, bins="sqrt", color=GREY, edgecolor="white")
        axes.axvline(test.score, color=BLUE, linewidth=2.2)
        axes.set_title(f"{label}: {group.metric.text(test.score)}, {p_phrase(test.p)}", loc="left")
        axes.set_ylabel("reruns")
        axes.locator_params("y", integer=True, nbins=4)
    panels[-1].set_xlabel(group.metric.title)
    return figure


def _reference_lines(group: Comparison, axes: Axes) -> list[Line2D]:
    levels = {
        (f"{group.against}'s level", "--"): group.opponent.score.mean if group.opponent else None,
        (best_possible_name(group.cell), ":"): group.best_possible,
    }
    return [
        axes.axhline(level, color=INK, linewidth=0.9, linestyle=dashes, label=name)
        for (name, dashes), level in levels.items()
        if level is not None
    ]
