"""What is said of a detector of novelty, beside its score."""

from harness.analysis.comparison import Comparison
from harness.analysis.findings.novelty import most_unusual, shares_found
from harness.phrases import capitalised, listed, the_baseline
from harness.results.record import CellInfo
from harness.scoring.metrics import FALSE_ALARMS, SENSITIVITY

_MOST_NAMED = 5  # rows


def novelty_sentences(group: Comparison) -> list[str]:
    if not (ours := group.svm or group.opponent):
        return []
    who, alarms = "the SVM" if group.svm else "it", ours.card.mean(FALSE_ALARMS)
    sentences = []
    if (count := sum(each.cell.family == "svm" for each in group.scored)) > 1:
        sentences.append(f"With no novel rows to tune by, none of the {count} SVMs is selected.")
    if not (found := ours.interval(SENSITIVITY)):
        rows = listed(f"{row + 1}" for row, _ in most_unusual(ours.folds)[:_MOST_NAMED])
        return [
            *sentences,
            "Detection could not be measured, as all rows count as normal.",
            f"The most unusual data rows, counted from 1, are {rows}.",
        ]
    sentence = (
        f"With false alarms on {alarms:.1%} of the normal rows, {who} finds {found.mean:.0%} of "
        f"the novel ones ({found.low:.0%} to {found.high:.0%})"
    )
    if group.svm and group.opponent and group.against:
        theirs = group.opponent.card.mean(SENSITIVITY)
        sentence += f", and {the_baseline(group.against)} {theirs:.0%}"
    sentences.append(f"{sentence}.")
    if len(shares := shares_found(ours.folds)) > 1:
        label, (_, share) = min(shares.items(), key=lambda item: item[1][1])
        name = group.cell.dataset.labels[label]
        sentences[-1] += f" {capitalised(who)} finds least of '{name}', {share:.0%}."
    return sentences


def novelty_methods(cells: list[CellInfo]) -> list[str]:
    """For the methods paragraph. `cells` are those of this Task."""
    if not cells:
        return []
    levels = listed((f"{cell.settings['min_specificity']:g}" for cell in cells), "or")
    sentences = [
        "Detectors of novelty were fitted on normal rows alone, and were not tuned.",
        f"The cut was the {levels} quantile of the training rows' out-of-fold scores.",
    ]
    if any(cell.settings.get("kernel.gamma") == "auto" for cell in cells):
        sentences.append(
            "Where gamma was not given, the kernel took dense features beside their ranks, and "
            "fell to exp(−4) at the mean distance to the tenth neighbour."
        )
    if any(cell.dataset.class_counts[1] for cell in cells):
        sentences.append(
            "Folds divided the normal rows. A novel row was tested in every fold that its group "
            "and time allowed, and counts once in an interval."
        )
    return sentences
