"""The answer in plain sentences, which the console and the report share."""

from harness.analysis.comparison import Comparison, Selection, current, poolable
from harness.analysis.findings.across import panels
from harness.analysis.findings.recommendation import recommendation
from harness.analysis.findings.rivals import baseline_keys, could_gain_from_auto, preferred_baseline
from harness.analysis.statistics.estimates import ALPHA, Outcome
from harness.phrases import amount, capitalised, p_phrase, the_baseline
from harness.scoring.metrics import FALSE_ALARMS
from harness.scoring.task import Novelty
from harness.wording.across import panel_answer
from harness.wording.answer import Answer
from harness.wording.findings import findings
from harness.wording.undecided import ruled_out, what_would_decide

_OF_A_BASELINE: dict[Outcome, str] = {
    "better": "the SVM beats it",
    "worse": "it beats the SVM",
    "tie": "that is a practical tie",
    "undecided": "which is better is undecided",
}


def answers(groups: list[Comparison]) -> list[Answer]:
    """A Study's: across its datasets if there are several, else for each Comparison."""
    if not groups:
        return [Answer(["No Cell of this study has ended yet."], [], [])]
    overall = {panel: answer for panel in panels(groups) if (answer := panel_answer(panel))}
    # A lone dataset of another Task or of an older method is in no panel, and needs an answer.
    tasks = {type(panel.members[0].cell.task) for panel in overall}
    answered = [group for group in poolable(groups) if type(group.cell.task) in tasks]
    alone = [g for g in current(groups) if g not in answered or g.metric == FALSE_ALARMS]
    alone.sort(key=lambda group: -group.last_command)
    return [*overall.values(), *map(dataset_answer, alone)]


def verdict(groups: list[Comparison]) -> list[str]:
    """A Study's answers without their reasons, as lines."""
    return [line for each in answers(groups) for line in (*each.verdict, *each.findings)]


def dataset_answer(group: Comparison) -> Answer:
    having = f"has {group.metric.article} {group.metric_title} of"
    if svm := group.svm:
        lines = [f"On {group.title}, {_subject(group, svm)} {having} {svm.score.phrase()}."]
        lines += [*_against_baselines(group), *_what_to_type(group)]
    else:
        lines = [f"On {group.title}, {_why_no_svm(group)}, so there is none to recommend."]
        for name in _named_baselines(group):
            score = group.baselines[name].score
            lines.append(f"{_baseline_as_subject(group, name)} {having} {score.phrase()}.")
    return Answer(lines, findings(group), _reasons(group))


def _why_no_svm(group: Comparison) -> str:
    tried = [result for result in group.results if result.cell.family == "svm"]
    if any(result.folds for result in tried):
        return "the SVM must be computed again"
    return "no SVM could be fitted" if tried else "no SVM was run"


def _subject(group: Comparison, svm: Selection) -> str:
    if len(svm.members) == 1:
        return f"the SVM ({group.label(svm.members[0])})"
    return f"the SVM selected among {len(svm.members)} Cells"


def _named_baselines(group: Comparison) -> list[str]:
    return list(dict.fromkeys(filter(None, (group.against, group.strongest))))


def _baseline_as_subject(group: Comparison, name: str) -> str:
    if len(group.baselines) > 1 and name == group.strongest:
        return f"The strongest baseline, {'the tree' if name == 'tree' else name},"
    return capitalised(the_baseline(name))


def _against_baselines(group: Comparison) -> list[str]:
    lines = [_against_baseline(group, name) for name in _named_baselines(group)]
    if isinstance(group.cell.task, Novelty):
        return lines
    return lines or ["There is no tree on the same folds to compare it with."]


def _against_baseline(group: Comparison, name: str) -> str:
    gap, score = group.gaps[name], group.metric.text(group.baselines[name].score.mean)
    finding = _OF_A_BASELINE[gap.outcome()]
    return f"{_baseline_as_subject(group, name)} has {score}: {finding} ({p_phrase(gap.p)})."


def _what_to_type(group: Comparison) -> list[str]:
    """Without a full stop, which would be copied with the last key."""
    advice = []
    if name := preferred_baseline(group):
        is_better = group.gaps[name].outcome() == "worse"
        reason = "better" if is_better else "scores as well and is simpler"
        advice.append(f"use {baseline_keys(group, name)} ({reason})")
    elif best := recommendation(group):
        advice.append(f"use {best.keys}")
    if could_gain_from_auto(group):
        advice.append("try kernel=auto")
    return [capitalised(" or ".join(advice))] if advice else []


def _reasons(group: Comparison) -> list[str]:
    sentences = []
    if (gap := group.headline) and group.against:
        test = f" ({gap.test})" if group.reading_options.interval == "corrected_t" else ""
        sentences.append(f"The SVM minus {the_baseline(group.against)} is {gap.phrase('+')}{test}.")
        if gap.outcome() == "undecided":
            sentences.append(f"{capitalised(ruled_out(group, gap, group.against))}.")
            sentences.append(what_would_decide(group, gap))
        elif gap.outcome() == "tie":
            sentences.append(
                f"With a probability of at least {1 - ALPHA:.0%} they are within "
                f"±{amount(group.metric.equivalence, '.2g')} of each other."
            )
    others = [name for name in group.gaps if name not in _named_baselines(group)]
    sentences += [_against_baseline(group, name) for name in others]
    if best := recommendation(group):
        sentences.append(f"For an SVM on {group.title}, use {best.keys} ({best.plateau()}).")
    return sentences
