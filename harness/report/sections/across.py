"""All datasets at once: the main table, ranks and tests."""

import numpy as np

from harness.analysis.comparison import SELECTED, Comparison, current
from harness.analysis.findings.across import Panel, learner_columns, panels
from harness.analysis.statistics.estimates import ALPHA
from harness.analysis.statistics.holm import holm
from harness.analysis.statistics.ranks import Record, complete_block, critical_difference, friedman
from harness.phrases import counted, listed, p_phrase, p_text, the_baseline, which_datasets
from harness.report.blocks import (
    Block,
    Heading,
    Picture,
    Section,
    TableBlock,
    Text,
    Value,
    named,
    number,
)
from harness.report.comparison_table import badge
from harness.report.figures.across import rank_diagram, svm_against_baseline
from harness.report.scoreboard import scoreboard
from harness.results.files import file_name
from harness.wording.across import relative_scores

_MOST_IN_DIAGRAM = 60


def across_section(groups: list[Comparison]) -> Section:
    groups = current(groups)
    blocks: list[Block] = [scoreboard(groups).table()] if len(groups) > 1 else []
    has_strategy = {"multiclass" in r.cell.settings for g in groups if g.svm for r in g.svm.members}
    if len(has_strategy) > 1:
        text = "With two classes, one Cell stands for every multiclass strategy: they are the same."
        blocks.append(Text(text, "note"))
    found = panels(groups)
    for panel in found:
        in_metric = f" in {panel.metric.title}" if len(found) > 1 else ""
        definition = relative_scores(panel.metric, panel.members)
        if panel.repeated:
            others = listed(f"'{group.title}'" for group in panel.repeated)
            blocks.append(
                Text(f"Each dataset counts once, so this section omits {others}.", "note")
            )
        if len(panel.pairs(SELECTED, panel.against)) > 1:
            caption = "Each point is a dataset. In the shaded half the SVM is the better."
            caption = " ".join([caption, *definition])
            name = f"svm-against-{file_name(panel.against)}-{panel.metric.name}"
            heading = Heading(f"The selected SVM against {the_baseline(panel.against)}{in_metric}")
            blocks += [heading, Picture(name, svm_against_baseline(panel), caption)]
        if ranking := _ranking(panel, len(groups)):
            notes = [Text(text, "note") for text in definition]
            blocks += [Heading(f"Ranks and tests{in_metric}"), *notes, *ranking]
    return Section("Across datasets", blocks)


def _ranking(panel: Panel, n_datasets: int) -> list[Block]:
    datasets, learners = complete_block(panel.scores)
    if len(datasets) < 2:
        return []
    losses = [[panel.metric.loss(panel.scores[d][name]) for name in learners] for d in datasets]
    test = friedman(np.array(losses))
    ranks = dict(zip(learners, test.mean_ranks, strict=True))
    columns = learner_columns(panel.members).values()
    kinds = {name: result.cell.learner for row in columns for name, result in row.items()}
    opponents = {name for name, learner in kinds.items() if learner == panel.against}

    blocks: list[Block] = []
    over = which_datasets([group.title for group in datasets], n_datasets)
    if len(learners) > 2:
        differ, critical = test.p < ALPHA, critical_difference(len(datasets), len(learners))
        finding = "differ in rank" if differ else "are not shown to differ in rank"
        f = "infinite" if np.isinf(test.f) else f"= {test.f:.2f}"
        p = p_phrase(test.p) + (" by permutation" if test.by_permutation else "")
        text = (
            f"Over {over}, the {len(learners)} learners {finding} (Friedman's "
            f"χ² = {test.chi_square:.2f}, Iman and Davenport's F {f}, {p})."
        )
        blocks.append(Text(text))
        if len(learners) <= _MOST_IN_DIAGRAM:
            caption = (
                f"Over {over}. A bar joins learners that are not shown to differ. Nemenyi's "
                f"critical difference is {critical:.2f} ranks at the {ALPHA:.0%} level."
            )
            diagram = rank_diagram(ranks, opponents, critical, differ)
            blocks.append(Picture(f"critical-difference-{panel.metric.name}", diagram, caption))
    omitted = [group.title for group in panel.members if group not in datasets]
    if omitted := omitted + [name for name in kinds if name not in ranks]:
        text = f"Ranks need every learner on every dataset, so they omit {'; '.join(omitted)}."
        blocks.append(Text(text, "note"))
    untested = opponents if len(opponents) == 1 else set()
    over = which_datasets([group.title for group in panel.members], n_datasets)
    return [*blocks, named(_records(panel, ranks, list(kinds), untested), over)]


def _records(
    panel: Panel, ranks: dict[str, float], names: list[str], untested: set[str]
) -> TableBlock:
    against = f"against {the_baseline(panel.against)}"
    names = sorted(names, key=lambda name: (ranks.get(name, np.inf), name))
    tested = {
        n: found for n in names if n not in untested and (found := panel.record(n, panel.against))
    }
    adjusted = dict(zip(tested, holm([found.p for found in tested.values()]), strict=True))
    rows: list[list[str | Value]] = [
        [name, number(ranks.get(name), ".2f"), *_tally(tested.get(name), adjusted.get(name))]
        for name in names
        if name in ranks or name in tested
    ]
    caption = (
        f"Wins, ties and losses {against}, by mean score. Wilcoxon's signed-rank test is "
        f"Holm-adjusted over {counted(len(tested), 'learner')}."
    )
    any_choice = any(group.svm and len(group.svm.members) > 1 for group in panel.members)
    if any_choice and (headline := panel.record(SELECTED, panel.against)):
        rows.insert(0, [Value(SELECTED, "best"), "", *_tally(headline, None)])
        caption += " The selected SVM is the study's one main question, so its test stands alone."
    headings = ["learner", "mean rank", "wins", "ties", "losses", "p", "Holm p", against]
    return TableBlock(headings, rows, caption * bool(tested)).without_empty_columns()


def _tally(found: Record | None, adjusted: float | None) -> list[str | Value]:
    if not found:
        return [""] * 6
    is_real = (found.p if adjusted is None else adjusted) < ALPHA
    return [
        *map(str, (found.wins, found.ties, found.losses)),
        p_text(found.p),
        "" if adjusted is None else p_text(adjusted),
        badge(("better" if found.favourable else "worse") if is_real else "undecided"),
    ]
