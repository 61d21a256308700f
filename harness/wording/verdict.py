"""The answer in plain sentences, which the console and the report share."""

from collections import Counter
from statistics import fmean

from harness.analysis.comparison import SELECTED, Comparison, Selection, current, poolable
from harness.analysis.findings.across import Panel, panels
from harness.analysis.findings.chance import chance_tests
from harness.analysis.findings.features import Kept, importance_sentence, importances
from harness.analysis.findings.learning import curve_sentence, learning_curve
from harness.analysis.findings.recommendation import recommendation
from harness.analysis.statistics.estimates import ALPHA, Difference, Outcome
from harness.phrases import counted, listed, p_phrase, the_baseline
from harness.scoring.metric import Metric
from harness.wording.approximation import approximation_sentences
from harness.wording.detection import detection_sentences
from harness.wording.undecided import ruled_out, what_would_decide

_FEWEST_DATASETS = 6  # with fewer, not even a clean sweep gives Wilcoxon's test p < 0.05


def verdict(groups: list[Comparison]) -> list[str]:
    """A Study's answer: across its datasets if there are several, else for each Comparison."""
    if not groups:
        return ["No Cell of this study has ended yet."]
    overall = [sentence for panel in panels(groups) for sentence in panel_verdict(panel)]
    # A lone dataset of the other Task or of an older method is in no panel, and needs an answer.
    tasks = {
        bool(panel.members[0].cell.task.has_classes)
        for panel in panels(groups)
        if panel_verdict(panel)
    }
    answered = [group for group in poolable(groups) if bool(group.cell.task.has_classes) in tasks]
    alone = [group for group in current(groups) if group not in answered]
    for data in (group.cell.dataset for group in answered if group.cell.dataset.tested_on):
        overall.append(f"{data.name}: {data.tested_on}")
    return overall + [sentence for group in alone for sentence in dataset_verdict(group)]


def dataset_verdict(group: Comparison) -> list[str]:
    svm, gap, against = group.svm, group.headline, group.against or "tree"
    having, name = f"has {group.metric.article} {group.metric_title} of", the_baseline(against)
    tested_on = [group.cell.dataset.tested_on] if group.cell.dataset.tested_on else []
    if not svm:
        sentences = [f"On {group.title}, {_why_no_svm(group)}, so there is none to recommend."]
        if group.opponent:
            sentences.append(f"T{name[1:]} {having} {group.opponent.score.phrase()}.")
        return [
            *sentences,
            *tested_on,
            *approximation_sentences(group),
            *detection_sentences(group),
            *_inspections(group),
            *_against_chance(group),
        ]
    sentences = [f"On {group.title}, {_subject(group, svm)} {having} {svm.score.phrase()}."]
    sentences += tested_on
    if group.opponent and gap:
        sentences.append(
            f"T{name[1:]}'s is {group.metric.text(group.opponent.score.mean)}, so the SVM minus "
            f"{name} is {gap.phrase('+')}."
        )
        sentences += [*_conclusion(group, gap, against), *_other_baselines(group)]
    else:
        sentences.append("There is no tree on the same folds to compare it with.")
    return [
        *sentences,
        *approximation_sentences(group),
        *detection_sentences(group),
        *_inspections(group),
        *_against_chance(group),
        *_advice(group),
    ]


def panel_verdict(panel: Panel) -> list[str]:
    """Empty unless several datasets have both an SVM and the opponent."""
    pairs, tally = panel.pairs(SELECTED, panel.against), panel.record(SELECTED, panel.against)
    if len(pairs) < 2 or not tally:
        return []
    name = the_baseline(panel.against)
    ours, theirs = (fmean(scores) for scores in zip(*pairs.values(), strict=True))
    first = (
        f"Over {len(pairs)} datasets, the selected SVM has a mean {panel.metric.title} of "
        f"{ours:.3f}, against {name}'s {theirs:.3f}: the SVM is ahead on {tally.wins}, level on "
        f"{tally.ties} and behind on {tally.losses}."
    )
    test = f"Wilcoxon's signed-rank test, {p_phrase(tally.p)}"
    outcomes = Counter(group.gaps[panel.against].outcome() for group in pairs)
    if outcomes["tie"] == len(pairs):
        second = f"That is a practical tie: on each, {_close(panel.metric)}."
    elif tally.p < ALPHA:
        order = f"the SVM beats {name}" if tally.favourable else f"{name} beats the SVM"
        second = f"That is a real difference: across these datasets {order} ({test})."
    elif len(pairs) < _FEWEST_DATASETS:
        second = f"A claim about datasets in general takes at least {_FEWEST_DATASETS} of them."
    else:
        second = f"Which is better in general is undecided ({test})."
    words: dict[Outcome, str] = {
        "better": "the SVM wins on",
        "worse": f"{name} wins on",
        "tie": "they tie on",
        "undecided": "it is undecided on",
    }
    each = listed(f"{words[key]} {outcomes[key]}" for key in words if outcomes[key])
    third = f"Tested on each dataset alone, {each}."
    approximate = [group.title for group in pairs if approximation_sentences(group)]
    fourth = [f"The fits on {listed(approximate)} are approximate."] if approximate else []
    return [first, second, third, *fourth, *_other_baselines_overall(panel), *_most_selected(panel)]


def _why_no_svm(group: Comparison) -> str:
    tried = [result for result in group.results if result.cell.family == "svm"]
    if any(result.folds for result in tried):
        return "the SVM must be computed again"
    return "no SVM could be fitted" if tried else "no SVM was run"


def _subject(group: Comparison, svm: Selection) -> str:
    if len(svm.members) == 1:
        return f"the SVM ({group.label(svm.members[0])})"
    return f"the SVM selected by inner score among {len(svm.members)} Cells"


def _close(metric: Metric) -> str:
    return (
        f"with a probability of at least {1 - ALPHA:.0%} they are within "
        f"±{metric.equivalence:.2g} of each other"
    )


def _conclusion(group: Comparison, gap: Difference, against: str) -> list[str]:
    name, test = the_baseline(against), p_phrase(gap.p)
    if group.reading_options.interval == "corrected_t":
        test = f"{gap.test}, {test}"
    if gap.outcome() == "undecided":
        sentence = f"Which is better is undecided ({test}), but {ruled_out(group, gap, against)}."
        return [sentence, what_would_decide(group, gap)]
    return [
        {
            "better": f"That is a real difference: the SVM beats {name} ({test}).",
            "worse": f"That is a real difference: {name} beats the SVM ({test}).",
            "tie": f"That is a practical tie: {_close(group.metric)} ({test}).",
        }[gap.outcome()]
    ]


def _other_baselines(group: Comparison) -> list[str]:
    """Those that the SVM is not shown to beat come first."""
    verbs = {
        "worse": "beats the SVM",
        "tie": "does as well as the SVM",
        "undecided": "may do as well as the SVM",
        "better": "loses to the SVM",
    }
    clauses = [
        f"{the_baseline(name)} {verb} "
        f"({group.metric.text(group.baselines[name].score.mean)}, {p_phrase(gap.p)})"
        for outcome, verb in verbs.items()
        for name, gap in group.gaps.items()
        if name != group.against and gap.outcome() == outcome
    ]
    return [f"T{'; '.join(clauses)[1:]}."] if clauses else []


def _other_baselines_overall(panel: Panel) -> list[str]:
    clauses = []
    for name in dict.fromkeys(name for group in panel.members for name in group.gaps):
        if name != panel.against and (tally := panel.record(SELECTED, name)):
            unbeaten = sum(g.gaps[name].outcome() != "better" for g in panel.pairs(SELECTED, name))
            clauses.append(
                f"{the_baseline(name)} may do as well as the SVM, or better, on {unbeaten} of "
                f"{tally.wins + tally.ties + tally.losses}"
            )
    return [f"T{'; '.join(clauses)[1:]}."] if clauses else []


def _inspections(group: Comparison) -> list[str]:
    if not (ours := group.svm or group.opponent):
        return []
    who = "the SVM" if group.svm else the_baseline(group.against or "tree")
    folds, metric, sentences = ours.folds, group.metric, []
    if len(folds) > 1 and (kept := Kept.of(folds)):
        sentences.append(kept.sentence())
    if found := importances(folds, ours.card, metric):
        sentences.append(importance_sentence(found, folds, who))
    if curve := learning_curve(folds, ours.card, metric, group.reading_options):
        sentences.append(curve_sentence(curve, metric, group.reading_options, who))
    return sentences


def _against_chance(group: Comparison) -> list[str]:
    """Each Cell has its own test, so with several the sentence spans them all."""
    if not (tests := chance_tests(group)):
        return []
    (_, best), *others = tests.items()
    reruns = f"{counted(len(best.shuffled), 'rerun')} on shuffled labels"
    if 1 / (1 + len(best.shuffled)) > ALPHA:
        return [f"{reruns} are too few for a test against chance. Set permutations=99."]
    if others:
        n_better = sum(test.p <= ALPHA for test in tests.values())
        extent = listed((f"{test.p:.3f}" for test in (best, others[-1][1])), "to")
        return [f"{n_better} of the {len(tests)} Cells beat chance, by {reruns} (p = {extent})."]
    finding = "beats chance" if best.p <= ALPHA else "is not shown to beat chance"
    subject = "The SVM" if group.svm else "It"
    count = f"{best.n_as_good or 'none'} of {reruns} did as well"
    return [f"{subject} {finding}: {count} ({p_phrase(best.p)})."]


def _advice(group: Comparison) -> list[str]:
    best = recommendation(group)
    return [f"For an SVM, use {best.keys} ({best.plateau()})."] if best else []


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
