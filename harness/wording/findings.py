"""What is said beside the verdict: what was chosen for the user, and what the user asked for."""

from harness.analysis.comparison import Comparison
from harness.analysis.findings.chance import chance_tests
from harness.analysis.findings.features import Kept, importance_sentence, importances
from harness.analysis.findings.learning import curve_sentence, learning_curve
from harness.analysis.statistics.estimates import ALPHA
from harness.phrases import counted, listed, p_phrase, the_baseline
from harness.scoring.task import Novelty
from harness.wording.approximation import approximation_sentences
from harness.wording.detection import detection_sentences
from harness.wording.novelty import novelty_sentences


def findings(group: Comparison) -> list[str]:
    """A plain run has none."""
    is_novelty = isinstance(group.cell.task, Novelty)
    return [
        *filter(None, [group.cell.dataset.tested_on]),
        *approximation_sentences(group),
        *(novelty_sentences if is_novelty else detection_sentences)(group),
        *_inspections(group),
        *_against_chance(group),
    ]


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
