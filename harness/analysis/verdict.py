"""The answer in plain sentences, which the console and the report share."""

from collections import Counter
from statistics import fmean

from harness.analysis.across import Panel, panels
from harness.analysis.comparison import SELECTED, Comparison, Selection, comparisons
from harness.analysis.intervals import Interval
from harness.analysis.labels import METRIC_NAMES, counted, listed, p_phrase
from harness.analysis.paired import ALPHA, EQUIVALENCE, Difference
from harness.analysis.recommendation import recommendation
from harness.results.metrics import AUC_CAVEAT, auc_misleads
from harness.results.record import Result

_FEWEST_DATASETS = 6  # with fewer, not even a clean sweep gives Wilcoxon's test p < 0.05
_CLOSE = (
    f"with a probability of at least {1 - ALPHA:.0%} they are within ±{EQUIVALENCE} of each other"
)


def verdict(results: list[Result]) -> list[str]:
    """A Study's answer: across its datasets if there are several, else for each Comparison."""
    groups = comparisons(results)
    if len(groups) < 2:
        return dataset_verdict(groups[0]) if groups else ["No Cell of this study has ended yet."]
    overall = [sentence for panel in panels(groups) for sentence in panel_verdict(panel)]
    return overall or [sentence for group in groups for sentence in dataset_verdict(group)]


def dataset_verdict(group: Comparison) -> list[str]:
    svm, tree, gap, metric = group.svm, group.tree, group.headline, METRIC_NAMES[group.metric]
    having = f"has {'an' if metric in ('error', 'AUC') else 'a'} {metric} of"
    if not svm:
        tried = any(result.cell.family == "svm" for result in group.results)
        lack = "no SVM could be fitted" if tried else "no SVM was run"
        sentences = [f"On {group.title}, {lack}, so there is none to recommend."]
        return sentences + ([f"The tree {having} {_with_interval(tree.score)}."] if tree else [])
    first = f"On {group.title}, {_subject(group, svm)} {having} {_with_interval(svm.score)}."
    if not tree or not gap:
        return [first, "There is no tree on the same folds to compare it with.", *_advice(group)]
    second = (
        f"The tree's is {tree.score.mean:.3f}, so the SVM minus the tree is "
        f"{_with_interval(gap, '+')}."
    )
    return [first, second, _conclusion(gap), *_caveat([group]), *_advice(group)]


def panel_verdict(panel: Panel) -> list[str]:
    """Empty unless several datasets have both an SVM and a tree."""
    pairs = [(g.svm.score.mean, g.tree.score.mean) for g in panel.members if g.svm and g.tree]
    tally = panel.against_tree(SELECTED)
    if len(pairs) < 2 or not tally:
        return []
    svm, tree = (fmean(scores) for scores in zip(*pairs, strict=True))
    first = (
        f"Over {len(pairs)} datasets, the selected SVM has a mean {METRIC_NAMES[panel.metric]} of "
        f"{svm:.3f}, against the tree's {tree:.3f}: the SVM is ahead on {tally.wins}, level on "
        f"{tally.ties} and behind on {tally.losses}."
    )
    test = f"Wilcoxon's signed-rank test, {p_phrase(tally.p)}"
    if all(g.headline.outcome() == "tie" for g in panel.members if g.headline):
        second = f"That is a practical tie: on each, {_CLOSE}."
    elif tally.p < ALPHA:
        order = "the SVM beats the tree" if tally.favourable else "the tree beats the SVM"
        second = f"That is a real difference: across these datasets {order} ({test})."
    elif len(pairs) < _FEWEST_DATASETS:
        second = (
            f"Which is better in general is undecided, since that takes at least "
            f"{_FEWEST_DATASETS} datasets; each dataset has its own answer."
        )
    else:
        second = f"Which is better in general is undecided ({test})."
    return [first, second, *_caveat(panel.members), *_most_selected(panel)]


def _subject(group: Comparison, svm: Selection) -> str:
    if len(svm.members) == 1:
        return f"the SVM ({group.label(svm.members[0])})"
    return f"the SVM selected by inner score among {len(svm.members)} Cells"


def _caveat(groups: list[Comparison]) -> list[str]:
    applies = (auc_misleads(group.metric, len(group.cell.dataset.classes)) for group in groups)
    return [f"Beware: {AUC_CAVEAT}"] * any(applies)


def _advice(group: Comparison) -> list[str]:
    if not (best := recommendation(group)):
        return []
    if best.n_folds == 1:
        return [f"For an SVM, use {best.keys} (the best inner score)."]
    share = f"{best.n_chosen or 'none'} of the {best.n_folds} outer folds chose exactly this"
    doubt = ", but no clear winner" * (2 * best.n_chosen <= best.n_folds)
    return [f"For an SVM, use {best.keys} (the best mean inner score{doubt}: {share})."]


def _with_interval(interval: Interval, sign: str = "") -> str:
    mean, low, high = (f"{x:{sign}z.3f}" for x in (interval.mean, interval.low, interval.high))
    return f"{mean} (95% interval {low} to {high})"


def _conclusion(gap: Difference) -> str:
    test = f"{gap.test}, {p_phrase(gap.p)}"
    return {
        "better": f"That is a real difference: the SVM beats the tree ({test}).",
        "worse": f"That is a real difference: the tree beats the SVM ({test}).",
        "tie": f"That is a practical tie: {_CLOSE} ({test}).",
        "undecided": (
            f"Which is better is undecided: the data show neither a difference nor a tie ({test})."
        ),
    }[gap.outcome()]


def _most_selected(panel: Panel) -> list[str]:
    """By learner and kernel: two-class datasets have no say on the multiclass strategy."""
    selections = [
        (group, group.svm)
        for group in panel.members
        if group.svm and len({group.label(each, "") for each in group.svm.members}) > 1
    ]
    wins = Counter(group.label(winner, "") for group, svm in selections for winner in svm.winners)
    if not wins:
        return []
    most = max(wins.values())
    names = sorted(name for name in wins if wins[name] == most)
    share = f"{most} of {counted(wins.total(), 'outer fold')}"
    if len(names) == 1:
        return [f"The inner scores most often selected {names[0]}, in {share}."]
    return [f"No SVM was selected most often: {listed(names)} share the lead, each with {share}."]
