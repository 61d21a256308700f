"""The answer across datasets."""

from collections import Counter
from statistics import fmean

from harness.analysis.comparison import SELECTED, Comparison
from harness.analysis.findings.across import Panel
from harness.analysis.statistics.estimates import ALPHA, Outcome
from harness.analysis.statistics.ranks import Record
from harness.phrases import counted, listed, p_phrase, the_baseline
from harness.scoring.metric import Metric
from harness.wording.answer import Answer
from harness.wording.approximation import approximation_sentences

_FEWEST_DATASETS = 6  # with fewer, not even a clean sweep gives Wilcoxon's test p < 0.05
_MOST_NAMED = 3  # datasets, within a sentence about something else


def panel_answer(panel: Panel) -> Answer | None:
    """None unless several datasets have both an SVM and the opponent."""
    pairs, tally = panel.pairs(SELECTED, panel.against), panel.record(SELECTED, panel.against)
    if len(pairs) < 2 or not tally:
        return None
    groups, name = list(pairs), the_baseline(panel.against)
    ours, theirs = (fmean(scores) for scores in zip(*pairs.values(), strict=True))
    named = listed(group.title for group in groups)
    subject = named if len(groups) <= _MOST_NAMED else f"{len(groups)} datasets"
    verdict = [
        f"Over {subject}, the selected SVM has a mean {panel.metric.title} of {ours:.3f}, "
        f"against {name}'s {theirs:.3f}.",
        f"It is ahead on {tally.wins}, level on {tally.ties} and behind on {tally.losses}: "
        f"{_conclusion(panel, groups, tally)}.",
        *_strongest_baseline(panel),
        *_most_selected(panel),
    ]
    findings = relative_scores(panel.metric, panel.members)
    findings += [
        f"{g.title}: {g.cell.dataset.tested_on}" for g in groups if g.cell.dataset.tested_on
    ]
    if approximate := [group.title for group in groups if approximation_sentences(group)]:
        findings.append(f"The fits on {listed(approximate)} are approximate.")
    reasons = [f"The {len(groups)} datasets are {named}."] if subject != named else []
    if len(groups) >= _FEWEST_DATASETS:
        reasons.append("The test across them is Wilcoxon's signed-rank test.")
    return Answer(verdict, findings, [*reasons, *_each_alone(panel)])


def relative_scores(common: Metric, groups: list[Comparison]) -> list[str]:
    """The definition of the `common` Metric, if it is not the datasets' own."""
    scaled = [group.metric for group in groups if group.metric.unit != 1]
    return [
        f"The {common.title} is the {metric.title} in standard deviations of the target."
        for metric in scaled[:1]
    ]


def _conclusion(panel: Panel, groups: list[Comparison], tally: Record) -> str:
    name = the_baseline(panel.against)
    if all(group.gaps[panel.against].outcome() == "tie" for group in groups):
        return "each is a practical tie"
    if tally.p < ALPHA:
        order = f"the SVM beats {name}" if tally.favourable else f"{name} beats the SVM"
        return f"{order} ({p_phrase(tally.p)})"
    if len(groups) < _FEWEST_DATASETS:
        return f"a general claim takes at least {_FEWEST_DATASETS} datasets"
    return f"which is better is undecided ({p_phrase(tally.p)})"


def _strongest_baseline(panel: Panel) -> list[str]:
    """By its mean lead over the SVM, since not every baseline need have run on every dataset."""
    loss = panel.metric.loss
    leads = {
        name: fmean(loss(ours) - loss(theirs) for ours, theirs in pairs.values())
        for name in _baselines(panel)
        if len(pairs := panel.pairs(SELECTED, name)) > 1
    }
    if len(leads) < 2:
        return []
    name = max(leads, key=leads.__getitem__)
    tally = panel.record(SELECTED, name)
    assert tally
    subject = f"The strongest baseline, {'the tree' if name == 'tree' else name},"
    share = f"{tally.losses} of {tally.wins + tally.ties + tally.losses}"
    advice = f": use learner={name}" if tally.p < ALPHA and not tally.favourable else "."
    return [f"{subject} is ahead of the SVM on {share} ({p_phrase(tally.p)}){advice}"]


def _baselines(panel: Panel) -> list[str]:
    return list(dict.fromkeys(name for group in panel.members for name in group.gaps))


def _each_alone(panel: Panel) -> list[str]:
    sentences = []
    for name in _baselines(panel):
        outcomes = Counter(group.gaps[name].outcome() for group in panel.pairs(SELECTED, name))
        words: dict[Outcome, str] = {
            "better": "the SVM wins on",
            "worse": f"{the_baseline(name)} wins on",
            "tie": "they tie on",
            "undecided": "it is undecided on",
        }
        each = listed(f"{words[key]} {outcomes[key]}" for key in words if outcomes[key])
        sentences.append(f"Tested against {the_baseline(name)} on each dataset alone, {each}.")
    return sentences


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
    if len(selections) < len(panel.members):
        share += f" of {listed(group.title for group, _ in selections)}"
    if len(names) == 1:
        return [f"The inner scores most often selected {names[0]}, in {share}."]
    return [f"No SVM was selected most often: {listed(names)} share the lead, each with {share}."]
