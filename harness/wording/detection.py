"""What a rule for two classes finds and misses, and what its probabilities are worth."""

from statistics import median

from harness.analysis.comparison import Comparison, Selection
from harness.analysis.statistics.scorecard import Scorecard
from harness.phrases import listed, the_baseline
from harness.results.cell_keys import is_detecting
from harness.scoring.metrics import METRICS, PRECISION, SENSITIVITY, SPECIFICITY


def detection_sentences(group: Comparison) -> list[str]:
    """None unless they were asked for."""
    ours, theirs = group.svm or group.opponent, group.opponent if group.svm else None
    if not ours:
        return []
    subject = "the SVM" if group.svm else "it"
    opponent, sentences = the_baseline(group.against or "tree"), []
    if any(is_detecting(each.cell) for each in ours.members) and (rates := _rates(ours)):
        other = f"; {opponent} has {_means(theirs)}" if theirs else ""
        sentences.append(f"For '{group.positive}', {subject} has {rates}{other}.")
    if brier := ours.interval(METRICS["brier"]):
        guess = Scorecard.trivial(ours.members[0]).mean(METRICS["brier"])
        rival = theirs and theirs.interval(METRICS["brier"])
        owner = "The SVM's" if group.svm else "Its"
        others = [f"{opponent}'s {rival.mean:.3f}"] if rival else []
        sentences.append(
            f"{owner} probabilities have a Brier score of {brier.text()}, against "
            f"{listed([*others, f'{guess:.3f} for the class shares alone'])}."
        )
        if flip := flip_sentence(ours, group.positive):
            sentences[-1] += f" {flip}"
    return sentences


def flip_sentence(selection: Selection, positive: str | None) -> str:
    flips = [fold.flip for fold in selection.folds if fold.flip is not None]
    if len(flips) < len(selection.folds):
        return ""
    ends = dict.fromkeys(f"{each:.2g}" for each in (min(flips), max(flips)))
    spread = f" ({' to '.join(ends)} over the folds)" if len(ends) > 1 else ""
    return f"It says '{positive}' from a probability of {median(flips):.2g}{spread}."


def _rates(selection: Selection) -> str:
    found = [(m, selection.interval(m)) for m in (SENSITIVITY, SPECIFICITY, PRECISION)]
    texts = [f"a {metric.title} of {score.text()}" for metric, score in found if score]
    return listed(texts) if len(texts) == len(found) else ""


def _means(selection: Selection) -> str:
    means = [f"{selection.card.mean(m):.3f}" for m in (SENSITIVITY, SPECIFICITY, PRECISION)]
    return f"{means[0]}, {means[1]} and {means[2]}"
