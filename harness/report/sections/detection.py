"""How the selected SVM and the baselines find the positive class, and their probabilities."""

from harness.analysis.comparison import Comparison, Selection
from harness.report.blocks import Block, Heading, Picture, TableBlock, Text, Value
from harness.report.figures.detection import probability_curves, ranking_curves
from harness.results.files import file_name
from harness.scoring.metric import Metric
from harness.scoring.metrics import COST, METRICS, SENSITIVITY
from harness.wording.detection import flip_sentence

_AUC = METRICS["auc"]
_OF_PROBABILITIES = [each for each in METRICS.values() if each.needs == "probabilities"]


def detection_blocks(group: Comparison, with_figures: bool, is_screening: bool) -> list[Block]:
    learners = group.contenders
    ranking = {k: v for k, v in learners.items() if v.card.has(SENSITIVITY) and v.card.has(_AUC)}
    calibrated = {k: v for k, v in learners.items() if v.card.has(_OF_PROBABILITIES[0])}
    blocks: list[Block] = []
    if ranking:
        blocks += _ranking(group, ranking, with_figures, not calibrated, is_screening)
    if calibrated:
        blocks += _probabilities(group, calibrated, with_figures)
    return blocks


def _ranking(
    group: Comparison,
    learners: dict[str, Selection],
    with_figures: bool,
    lacks_probabilities: bool,
    in_contents: bool,
) -> list[Block]:
    assert group.positive is not None
    miss_cost = group.cell.task.miss_cost
    metrics = [m for m in METRICS.values() if m.two_class and (m != COST or miss_cost != 1)]
    caption = "With 95% intervals. dataset.positive names the other class."
    if miss_cost != 1:
        caption += f" The cost is per row, and a miss costs {miss_cost:g} false alarms."
    if lacks_probabilities:
        caption += " probabilities=true adds a calibration plot and a decision curve."
    blocks: list[Block] = [
        Heading(f"Detecting '{group.positive}'", in_contents),
        _table(learners, [*metrics, METRICS["mcc"], _AUC], caption),
    ]
    if with_figures:
        drawing = ranking_curves({k: v.card for k, v in learners.items()}, group.positive)
        caption = "Means over the outer folds. A dot is where the learner's own labels lie."
        blocks.append(Heading("ROC and precision-recall", in_contents))
        blocks.append(Picture(f"{file_name(group.title)}-roc", drawing, caption))
    return blocks


def _probabilities(
    group: Comparison, learners: dict[str, Selection], with_figures: bool
) -> list[Block]:
    caption = "Each model is calibrated on its training rows alone. Lower is better."
    blocks: list[Block] = [Heading("Probabilities"), _table(learners, _OF_PROBABILITIES, caption)]
    flips = {name: flip_sentence(each, group.positive) for name, each in learners.items()}
    if prediction := [f"{name}: i{text[1:]}" for name, text in flips.items() if text]:
        blocks.append(Text(" ".join(prediction)))
    if with_figures:
        caption = "Calibrated probabilities lie on the diagonal. The bars are 95% intervals."
        if group.positive:
            caption += (
                " Net benefit is the hits minus the false alarms, weighted by the odds at which "
                "one would act. A model is of use where it lies above both black lines."
            )
        else:
            caption += " Each row counts with its probability for every class."
        drawing = probability_curves({k: v.card for k, v in learners.items()}, group.positive)
        blocks.append(Picture(f"{file_name(group.title)}-calibration", drawing, caption))
    return blocks


def _table(learners: dict[str, Selection], metrics: list[Metric], caption: str) -> TableBlock:
    rows: list[list[str | Value]] = [
        [m.title, *(x.text() if (x := each.interval(m)) else "" for each in learners.values())]
        for m in metrics
    ]
    return TableBlock(["", *learners], rows, caption)
