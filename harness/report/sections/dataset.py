"""One section for each dataset."""

from statistics import fmean

from harness.analysis.comparison import Comparison
from harness.analysis.findings.candidates import mean_inner_score
from harness.analysis.findings.chance import chance_tests
from harness.analysis.findings.leaderboard import Entry, leaderboard
from harness.analysis.findings.surface import surfaces
from harness.phrases import amount, counted, p_text, the_baseline
from harness.report.blocks import (
    Block,
    Group,
    Heading,
    Picture,
    Section,
    TableBlock,
    Text,
    Value,
    named,
    seconds_text,
)
from harness.report.comparison_table import badge
from harness.report.figures.dataset import costs, differences, null_distributions
from harness.report.figures.residuals import residuals
from harness.report.figures.tuning import heat_map, paths
from harness.report.sections.answer import answer_blocks
from harness.report.sections.classes import class_blocks
from harness.report.sections.detection import detection_blocks
from harness.report.sections.inspections import inspection_blocks
from harness.report.sections.novelty import novelty_blocks
from harness.results.cell_keys import is_detecting
from harness.results.files import file_name
from harness.scoring.metrics import default_metric
from harness.scoring.task import Novelty
from harness.wording.data_facts import best_possible_name, shape_facts
from harness.wording.verdict import dataset_answer

_MOST_UNFOLDED = 3  # datasets
_MOST_DRAWN = 24  # datasets: past this, figures would take minutes and tens of megabytes
_MOST_INTERVALS = 40
_MOST_NULLS = 4


def dataset_sections(groups: list[Comparison]) -> list[Section]:
    sections = []
    for position, group in enumerate(groups):
        blocks: list[Block] = [Text(_facts(group), "note")]
        blocks += [Text(note, "note") for note in group.cell.dataset.notes]
        if len(groups) > 1:
            blocks += answer_blocks(dataset_answer(group))
        details = _details(group, with_figures=position < _MOST_DRAWN)
        if len(groups) > 1:
            details = [named(block, group.title) for block in details]
        if len(groups) > _MOST_UNFOLDED:
            details = [Group(details, "Leaderboard and details")]
        sections.append(Section(group.title, blocks + details, minor=len(groups) > 1))
    if len(groups) > 1:
        limit = f" Only the first {_MOST_DRAWN} have figures." if len(groups) > _MOST_DRAWN else ""
        text = f"On each dataset, all learners are tested on the same folds.{limit}"
        sections.insert(0, Section("Each dataset", [Text(text, "note")]))
    return sections


def superseded_section(groups: list[Comparison]) -> Section:
    blocks: list[Block] = []
    for group in (group for group in groups if group.is_superseded):
        answer = answer_blocks(dataset_answer(group))
        details = [named(block, group.title) for block in _details(group, with_figures=False)]
        blocks.append(Group([Text(_facts(group), "note"), *answer, *details], group.title))
    return Section("Superseded Results", blocks)


def _facts(group: Comparison) -> str:
    data = group.cell.dataset
    facts = shape_facts(group.cell, with_target=True)
    if data.n_groups:
        facts.append(counted(data.n_groups, "group"))
    if data.bayes_error is not None:
        facts.append(f"{best_possible_name(group.cell)} {data.bayes_error:.3f}")
    return " · ".join(facts)


def _details(group: Comparison, with_figures: bool) -> list[Block]:
    entries = leaderboard(group)
    blocks: list[Block] = [_leaderboard(group, entries)]
    if gap := group.headline:
        text = (
            f"In the test's Bayesian form, the SVM is better than {_opponent(group)} by more "
            f"than {amount(group.metric.equivalence, '.2g')} with probability {gap.better:.2f}, "
            f"within ±{amount(group.metric.equivalence, '.2g')} of it with "
            f"{gap.equivalent:.2f}, and worse with {gap.worse:.2f}."
        )
        blocks.append(Text(text))
    is_novelty = isinstance(group.cell.task, Novelty)
    is_screening = is_novelty or any(is_detecting(result.cell) for result in group.results)
    if is_novelty:
        predictions = novelty_blocks(group, with_figures)
    elif group.cell.task.has_classes:
        predictions = detection_blocks(group, with_figures, is_screening) + class_blocks(group)
    else:
        predictions = _residuals(group) if with_figures else []
    if with_figures:
        blocks += _cell_pictures(group, entries)
    checks = _chance(group) if with_figures else []
    if tuning := (_tuning_pictures(group) if with_figures else []) + _optimism(group):
        checks += [Heading("Tuning"), *tuning]
    checks += inspection_blocks(group, with_figures)
    return blocks + (predictions + checks if is_screening else checks + predictions)


def _residuals(group: Comparison) -> list[Block]:
    shown = {k: v.card for k, v in group.contenders.items() if k in ("SVM", group.against)}
    if not shown:
        return []
    drawing = residuals(shown, group.cell.dataset.target)
    caption = (
        "The outer test rows of the first repeat. A pattern on the right is one that was missed."
    )
    return [
        Heading("Predictions"),
        Picture(f"{file_name(group.title)}-residuals", drawing, caption),
    ]


def _leaderboard(group: Comparison, entries: list[Entry]) -> TableBlock:
    rows: list[list[str | Value]] = [
        [
            Value(entry.label + (" *" if entry.optimistic else ""), "" if entry.result else "best"),
            entry.score.text(),
            entry.size_text(),
            amount(margin, ".3g") if (margin := entry.size("margin")) is not None else "",
            seconds_text(entry.seconds),
            entry.difference.text("+") if entry.difference else "",
            "" if entry.p is None else p_text(entry.p),
            badge(entry.outcome),
        ]
        for entry in entries
    ]
    rows += [
        [group.label(result), Value(group.status(result), "quiet"), *[""] * 6]
        for result in group.results
        if not group.has_score(result)
    ]
    notes = ["Seconds are per outer fold, with tuning."] if entries else []
    if any(entry.optimistic for entry in entries):
        notes.append("* Optimistic: the best of several by outer score.")
    if (tested := sum(bool(entry.result and entry.difference) for entry in entries)) > 1:
        notes.append(f"The {tested} Cells' p are Holm-adjusted; their intervals are not.")
    if group.opponent and (count := len(group.opponent.members)) > 1:
        notes.append(f"T{_opponent(group)[1:]} is selected by inner score among {count}.")
    headings = ["learner", f"{group.metric_title} [95%]", "size", "margin", "seconds"]
    headings += [f"minus {group.against} [95%]", "p", f"against {_opponent(group)}"]
    return TableBlock(headings, rows, " ".join(notes)).without_empty_columns()


def _opponent(group: Comparison) -> str:
    return the_baseline(group.against or "tree")


def _chance(group: Comparison) -> list[Block]:
    if not (tests := chance_tests(group)):
        return []
    caption = (
        "The bars are reruns of the whole nested loop on shuffled labels, and the line is the "
        "score on the real ones."
    )
    if len(tests) > _MOST_NULLS:
        caption += f" Only the best {_MOST_NULLS} Cells are drawn."
    svg = null_distributions(group, dict(list(tests.items())[:_MOST_NULLS]))
    return [Heading("Against chance"), Picture(f"{file_name(group.title)}-chance", svg, caption)]


def _cell_pictures(group: Comparison, entries: list[Entry]) -> list[Block]:
    blocks: list[Block] = []
    if paired := [entry for entry in entries if entry.difference]:
        band = amount(group.metric.equivalence, ".2g")
        caption = f"Paired differences with 95% intervals. The band is ±{band}."
        caption += (
            " Colours follow the table's last column."
            if any(e.outcome != "undecided" for e in paired)
            else ""
        )
        caption += (
            f" Only the best {_MOST_INTERVALS} are drawn." if len(paired) > _MOST_INTERVALS else ""
        )
        svg = differences(group, paired[:_MOST_INTERVALS])
        blocks.append(Picture(f"{file_name(group.title)}-differences", svg, caption))
    if group.svm and len(group.svm.members) > 1:
        svg = costs(group, [entry for entry in entries if entry.result])
        caption = "What each Cell costs. Colour gives the kernel and shape the learner."
        blocks.append(Picture(f"{file_name(group.title)}-costs", svg, caption))
    return blocks


def _tuning_pictures(group: Comparison) -> list[Block]:
    blocks: list[Block] = []
    found = surfaces(group)
    if found and found[0].recommended and len((surface := found[0]).values("gamma")) > 1:
        caption = (
            f"The mean inner score of the recommended SVM over {surface.penalty} and gamma, at "
            "the best of any other parameters. The star is the setting to use, and the line "
            "encloses the plateau: the points within one standard error of the best. A circle "
            "counts the outer folds that chose that point; a blank was not tried or could not be "
            "fitted."
        )
        if group.cell.splits.tune_rows:
            caption += " All of this is on the search's sample, and the refit may have moved on."
        blocks.append(Picture(f"{file_name(group.title)}-grid", heat_map(surface), caption))
    best = {each.penalty: each for each in reversed(found) if len(each.path()) > 1}
    if best:
        caption = "Along the penalty, with the other parameters at their best, on the inner folds."
        svg = paths([best[penalty] for penalty in sorted(best)])
        blocks.append(Picture(f"{file_name(group.title)}-path", svg, caption))
    return blocks


def _optimism(group: Comparison) -> list[Block]:
    metric, name = group.metric, group.metric.title
    rows: list[list[str | Value]] = []
    for label, selection in (("SVM", group.svm), (group.against or "", group.opponent)):
        if selection and sum(each.cell.n_first_candidates for each in selection.members) > 1:
            inner, outer = mean_inner_score(selection.folds), selection.score.mean
            assert inner is not None
            training = fmean(fold.training_error for fold in selection.folds)
            optimism = metric.loss(outer) - metric.loss(inner)
            rows.append(
                [label, *map(metric.text, (training, inner, outer)), metric.text(optimism, "+")]
            )
    caption = (
        "Un-nested tuning would report the best inner score. Optimism is by how much that flatters "
        "the outer one; it can be negative, since inner models train on fewer rows."
    )
    if tune_rows := group.cell.splits.tune_rows:
        caption += f" Here all inner scores come from a sample of {tune_rows:,} rows."
    headings = [
        "",
        f"training {default_metric(group.cell.task).title}",
        f"best inner {name}",
        f"outer {name}",
        "optimism",
    ]
    return [TableBlock(headings, rows, caption)] if rows else []
