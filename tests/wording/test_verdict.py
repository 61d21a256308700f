"""The selected SVM, and what the sentences may claim."""

import re
import subprocess
import sys

import numpy as np
import pytest

from harness.analysis.comparison import comparisons
from harness.analysis.findings.leaderboard import leaderboard
from harness.analysis.rows import LEVELS, rows
from harness.cli.tables import print_results
from harness.results.record import ReadingOptions
from harness.scoring.metrics import METRICS
from tests.analysis.made import erring, made, mean_error, reasons, said, spread, with_errors
from tests.support import ROOT, cells, compared, compute


def test_the_inner_score_selects_fold_by_fold_and_the_outer_one_never():
    lucky = made("c_svm linear", erring([], inner=[0.3, 0.3, 0.3, 0.3, 0.1]))
    sound = made("c_svm rbf", erring(spread(100), inner=0.2))
    group = compared([lucky, sound, with_errors("tree", 300)])
    assert group.svm.winners == [sound] * 4 + [lucky]
    assert mean_error(group.svm.folds) == pytest.approx(0.08)
    first, *_, advice = said(group.results)
    assert "among 2 Cells has an error of 0.080" in first
    assert advice == "Use learner=c_svm kernel=rbf C=1"
    selected, top, second, _ = leaderboard(group)
    assert (selected.label, top.label) == ("selected SVM", "c_svm linear")
    assert [entry.optimistic for entry in (selected, top, second)] == [False, True, False]
    assert top.p == pytest.approx(2 * top.difference.p)


def test_a_metric_that_rises_is_selected_and_judged_that_way():
    results = [
        made("c_svm linear", erring(spread(300), inner=0.7), metric="auc"),
        made("c_svm rbf", erring(spread(50), inner=0.95), metric="auc"),
        made("tree", erring(spread(300), inner=0.7), metric="auc"),
    ]
    first, second, advice = said(results)
    assert "has an AUC of 0.950" in first
    assert "kernel=rbf" in advice
    assert "+0.250" in reasons(results)[0]
    assert "The tree has 0.700: the SVM beats it" in second


def test_the_order_of_the_results_changes_nothing():
    results = [made(f"c_svm {k}", erring(spread(n))) for k, n in (("rbf", 50), ("linear", 90))]
    assert said(results) == said(results[::-1])


@pytest.mark.parametrize(
    ("svm", "tree", "claim"),
    [
        (100, 200, "the SVM beats it"),
        (200, 100, "it beats the SVM"),
        (100, 100, "practical tie"),
        (100, 110, "undecided"),
    ],
)
def test_the_claim_follows_the_test(svm, tree, claim):
    results = [with_errors("c_svm rbf", svm), with_errors("tree", tree)]
    assert f"The tree has {tree / 1000:.3f}: " in said(results)[1]
    assert claim in said(results)[1]
    assert f"{(svm - tree) / 1000:+.3f} (95% interval" in reasons(results)[0]


@pytest.mark.parametrize(
    ("n_datasets", "claim"), [(5, "takes at least 6"), (6, "the SVM beats the tree")]
)
def test_a_clean_sweep_takes_six_datasets(n_datasets, claim):
    results = [
        with_errors(label, count, dataset=f"set{i}")
        for i in range(n_datasets)
        for label, count in (("c_svm rbf", 100), ("tree", 200 + 5 * i))
    ]
    first, second = said(results)
    assert f"Over {n_datasets} datasets" in first
    assert "datasets are set0, set1, set2" in reasons(results)[0]
    assert f"the SVM wins on {n_datasets}." in reasons(results)[-1]
    assert f"ahead on {n_datasets}, level on 0 and behind on 0" in second
    assert claim in second


def test_only_a_choice_counts_as_a_selection():
    alone = [with_errors(x, 100, dataset=d) for d in "ab" for x in (f"c_svm {d}", "tree")]
    assert len(said(alone)) == 2
    assert said(alone)[0].startswith("Over a and b, ")
    last = said([*alone, with_errors("c_svm rbf", 50, dataset="a")])[-1]
    assert "selected c_svm rbf, in 5 of 5 outer folds" in last


def test_a_shared_lead_is_said_to_be_one():
    results = [
        with_errors(f"c_svm {kernel}", 100 if kernel == name else 200, dataset=name)
        for name in "xyz"
        for kernel in "xyz"
    ] + [with_errors("tree", 300, dataset=name) for name in "xyz"]
    assert "c_svm x, c_svm y and c_svm z share the lead, each with 5 of 15" in said(results)[-1]


@pytest.mark.parametrize(("other", "marked"), [("tree", False), ("c_svm linear", True)])
def test_the_better_of_two_is_optimistic_unless_the_other_is_the_tree(other, marked):
    entries = leaderboard(compared([with_errors("c_svm rbf", 100), with_errors(other, 200)]))
    assert any(entry.optimistic for entry in entries) == marked


def test_a_cell_of_the_leaderboard_is_judged_by_holms_p():
    results = [made(f"c_svm {k}", erring(range(0, 300, 11), 300)) for k in "xyz"]
    tree = made("tree", erring([*range(0, 300, 11), *range(1, 300, 77), 2], 300))
    selected, cell, *_ = leaderboard(compared([*results, tree]))
    assert selected.p == cell.difference.p < 0.05 < cell.p
    assert (selected.outcome, cell.outcome) == ("better", "undecided")


def test_rows_tell_a_sweep_over_seeds_apart():
    found = rows([with_errors("tree", 100, seed=seed) for seed in (0, 1)], "cell", ReadingOptions())
    assert [(x["label"], x["seed"]) for x in found] == [("tree seed=0", 0), ("tree seed=1", 1)]


@pytest.mark.parametrize("level", LEVELS)
def test_the_keys_of_rows_are_those_that_the_manual_promises(level):
    manual = (ROOT / "docs/report.md").read_text().split("## The numbers as rows")[1]
    lines = re.findall(r"^\| (`.*?) \| (.*?) \|", manual.split("\n## ")[0], re.MULTILINE)
    promised = {key for keys, at in lines if level in at for key in re.findall(r"\w+", keys)}
    if level == "cell":
        promised |= {f"{name}_{end}" for name in METRICS for end in ("low", "high")}
    keys = "C=1 kernel.gamma=1 cp=0.1 min_leaf=5 cv.outer=2 importance=true learning_curve=true"
    results = compute(cells(f"dataset=moons {keys}"))
    assert set(rows(results, level, ReadingOptions())[0]) == promised


def test_what_is_missing_is_said():
    assert "No Cell" in said([])[0]
    assert "no tree" in said([with_errors("c_svm rbf", 100)])[1]
    assert "no SVM was run" in said([with_errors("tree", 100)])[0]
    assert "no SVM could be fitted" in said([made("c_svm rbf", [], status="failed")])[0]


def test_other_folds_are_never_compared():
    results = [with_errors("c_svm rbf", 100), with_errors("tree", 300, seed=1)]
    assert [group.title for group in comparisons(results, ReadingOptions())] == [
        "data seed=0",
        "data seed=1",
    ]
    assert not any("beats" in sentence for sentence in said(results))


def test_rows_load_neither_plotting_nor_scipy_stats():
    code = "import sys, harness.cli.commands.results; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"matplotlib", "seaborn", "scipy.stats", "pandas"} & set(loaded)


def test_every_baseline_is_tested_and_against_picks_the_headlines():
    counts = {"c_svm rbf": 100, "logistic": 100, "tree": 200, "knn": 40}
    results = [with_errors(label, count) for label, count in counts.items()]
    _, headline, strongest, _ = said(results)
    assert headline.startswith("The tree has 0.200: the SVM beats it")
    assert strongest.startswith("The strongest baseline, knn, has 0.040: it beats the SVM")
    assert "logistic baseline has 0.100: that is a practical tie" in reasons(results)[-1]
    assert "practical tie" in said(results, against="logistic")[1]
    assert "The tree has 0.200: the SVM beats it" in reasons(results, against="logistic")[-1]
    found = rows(results, "comparison", ReadingOptions())
    assert {row["against"]: row["verdict"] for row in found} == {
        "tree": "better",
        "logistic": "tie",
        "knn": "worse",
    }
    for row in found:
        assert row["difference"] == pytest.approx((100 - counts[row["against"]]) / 1000)
        assert row["difference_low"] < row["difference"] < row["difference_high"]


SIMPLER = "(scores as well and is simpler)"


@pytest.mark.parametrize(
    ("counts", "advice"),
    [
        ({"c_svm rbf": 100, "tree": 200, "forest": 150}, None),
        ({"c_svm rbf": 100, "tree": 40}, "Use learner=tree (better) or try kernel=auto"),
        ({"c_svm auto": 100, "tree": 60, "forest": 30}, "Use learner=forest (better)"),
        ({"c_svm auto": 100, "tree": 100}, f"Use learner=tree {SIMPLER}"),
        ({"c_svm auto": 100, "tree": 100, "logistic": 100}, f"Use learner=logistic {SIMPLER}"),
        ({"c_svm auto": 100, "tree": 200, "forest": 100}, None),  # as good, but no simpler
        ({"c_svm linear": 100, "tree": 200, "logistic": 100}, None),
        ({"c_svm rbf": 100, "tree": 113}, "Try kernel=auto"),  # undecided, and not as good
        ({"c_svm rbf": 100, "tree": 200, "forest": 100}, "Try kernel=auto"),
        ({"c_svm rbf": 0, "forest": 0}, None),  # nothing is left to gain
        ({"hard_svm rbf": 100, "forest": 100}, None),
        ({"c_svm rbf": 100}, None),
    ],
)
def test_the_advice_is_the_model_that_deserves_it(counts, advice):
    lines = said([with_errors(label, count) for label, count in counts.items()])
    assert [line for line in lines if line.startswith(("Use", "Try"))] == (
        [advice] if advice else []
    )
    assert len(lines) <= 4
    assert max(map(len, lines)) <= 90


@pytest.mark.parametrize("kernel", ["auto", "learnt"])
def test_kernel_auto_is_not_suggested_once_it_has_nothing_to_add(kernel):
    results = [with_errors(label, 100) for label in ("c_svm rbf", f"c_svm {kernel}", "forest")]
    assert "try" not in said(results)[-1].lower()


def test_the_strongest_baseline_is_named_across_datasets_too():
    counts = {"c_svm rbf": 100, "tree": 200, "forest": 50, "knn": 90}
    results = [with_errors(x, n, dataset=d) for d in "abcdef" for x, n in counts.items()]
    assert said(results)[2] == (
        "The strongest baseline, forest, is ahead of the SVM on 6 of 6 (p = 0.031): "
        "use learner=forest"
    )


def test_the_console_ends_with_the_verdict_alone_and_its_keys_can_be_typed(capsys):
    keys = "dataset=moons cv.outer=2 cv.inner=2 kernel.gamma=1e-6 C=[1e-3,2e-3] importance=true"
    results = compute(cells(f"{keys} baselines=[tree,knn] cp=0.01 min_leaf=3"))
    print_results(results, results, ReadingOptions())
    *_, findings, verdict = capsys.readouterr().out.split("\n\n")
    assert "column" in findings
    *_, strongest, advice = lines = verdict.splitlines()
    assert len(lines) == 4
    assert strongest.startswith("The strongest baseline, knn, has")
    typed = re.fullmatch(r"Use (.*) \(better\) or try kernel=auto", advice)[1]
    assert cells(f"{keys} {typed} baselines=[]")[0].info.id == results[-1].cell.id


def test_without_a_tree_the_first_baseline_is_the_opponent():
    results = [with_errors("c_svm rbf", 100), with_errors("knn", 200), with_errors("logistic", 9)]
    assert compared(results).against == "knn"


def close_pair(n_rows, n_repeats=1, extra=4):
    """In each 200 rows the SVM alone errs on 10, and the tree alone on `extra` more."""
    place = np.arange(n_rows) * 41 % 200  # over all folds and both classes
    wrong = {"c_svm rbf": place < 10, "tree": (place >= 20) & (place < 30 + extra)}
    return [
        made(
            label,
            [f for r in range(n_repeats) for f in erring(np.flatnonzero(w), n_rows, repeat=r)],
        )
        for label, w in wrong.items()
    ]


def test_an_undecided_verdict_names_the_rows_that_do_decide_it():
    pair = close_pair(200)
    _, undecided, advice = reasons(pair)
    gap = compared(pair).headline
    assert (
        f"leads by more than {-gap.low:.3f}, or the tree by more than {gap.high:.3f}" in undecided
    )
    assert "more repeats will not settle it" in advice
    assert compared(close_pair(200, n_repeats=10)).headline.outcome() == "undecided"
    n_rows = int(re.search(r"about ([\d,]+) rows", advice)[1].replace(",", ""))
    assert compared(close_pair(n_rows // 200 * 200)).headline.outcome() == "better"
    assert compared(close_pair(n_rows // 600 * 200)).headline.outcome() == "undecided"


def test_repeats_are_advised_where_they_do_decide_it():
    assert "cv.repeats=10 could settle it" in reasons(close_pair(200, extra=11))[-1]
    assert compared(close_pair(200, n_repeats=10, extra=11)).headline.outcome() == "better"


@pytest.mark.slow
def test_the_calibration_runs_on_a_few_datasets():
    """So few cannot meet the targets, and it must say so."""
    command = [sys.executable, "experiments/calibration.py", "--count", "2"]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr) == (1, "")
    assert "pairs of a population and an interval" in ended.stdout
    assert "Missed: " in ended.stdout
