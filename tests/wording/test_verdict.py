"""The selected SVM, and what the sentences may claim."""

import re
import subprocess
import sys

import numpy as np
import pytest

from harness.analysis.comparison import comparisons
from harness.analysis.findings.leaderboard import leaderboard
from harness.analysis.rows import LEVELS, rows
from harness.results.record import ReadingOptions
from harness.scoring.metrics import METRICS
from tests.analysis.made import erring, made, mean_error, said, spread, with_errors
from tests.support import ROOT, cells, compared, compute


def test_the_inner_score_selects_fold_by_fold_and_the_outer_one_never():
    lucky = made("c_svm linear", erring([], inner=[0.3, 0.3, 0.3, 0.3, 0.1]))
    sound = made("c_svm rbf", erring(spread(100), inner=0.2))
    group = compared([lucky, sound, with_errors("tree", 300)])
    assert group.svm.winners == [sound] * 4 + [lucky]
    assert mean_error(group.svm.folds) == pytest.approx(0.08)
    first, *_, advice = said(group.results)
    assert "among 2 Cells has an error of 0.080" in first
    assert "kernel=rbf C=1 (" in advice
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
    first, second, third, advice = said(results)
    assert "has an AUC of 0.950" in first
    assert "kernel=rbf" in advice
    assert "+0.250" in second
    assert "the SVM beats the tree" in third


def test_the_order_of_the_results_changes_nothing():
    results = [made(f"c_svm {k}", erring(spread(n))) for k, n in (("rbf", 50), ("linear", 90))]
    assert said(results) == said(results[::-1])


@pytest.mark.parametrize(
    ("svm", "tree", "claim"),
    [
        (100, 200, "real difference: the SVM beats the tree"),
        (200, 100, "real difference: the tree beats the SVM"),
        (100, 100, "practical tie"),
        (100, 110, "undecided"),
    ],
)
def test_the_claim_follows_the_test(svm, tree, claim):
    sentences = said([with_errors("c_svm rbf", svm), with_errors("tree", tree)])
    assert len(sentences) == (4 if claim == "undecided" else 3)
    assert f"{(svm - tree) / 1000:+.3f} (95% interval" in sentences[1]
    assert claim in sentences[2]


@pytest.mark.parametrize(
    ("n_datasets", "claim"), [(5, "takes at least 6"), (6, "the SVM beats the tree")]
)
def test_a_clean_sweep_takes_six_datasets(n_datasets, claim):
    results = [
        with_errors(label, count, dataset=f"set{i}")
        for i in range(n_datasets)
        for label, count in (("c_svm rbf", 100), ("tree", 200 + 5 * i))
    ]
    first, second, third = said(results)
    assert f"the SVM wins on {n_datasets}." in third
    assert f"ahead on {n_datasets}, level on 0 and behind on 0" in first
    assert claim in second


def test_only_a_choice_counts_as_a_selection():
    alone = [with_errors(x, 100, dataset=d) for d in "ab" for x in (f"c_svm {d}", "tree")]
    assert len(said(alone)) == 3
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
    results = [made(f"c_svm {k}", erring(range(0, 1000, 10))) for k in "xyz"]
    tree = made("tree", erring([*range(0, 1000, 10), *spread(7, offset=1)]))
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
    _, _, headline, others = said(results)
    assert "the SVM beats the tree" in headline
    assert re.fullmatch(
        r".* beats the SVM \(0.040, .*; .* does as well as the SVM \(0.100.*", others
    )
    _, _, headline, others = said(results, against="logistic")
    assert "practical tie" in headline
    assert "the tree loses to the SVM (0.200" in others
    found = rows(results, "comparison", ReadingOptions())
    assert {row["against"]: row["verdict"] for row in found} == {
        "tree": "better",
        "logistic": "tie",
        "knn": "worse",
    }
    for row in found:
        assert row["difference"] == pytest.approx((100 - counts[row["against"]]) / 1000)
        assert row["difference_low"] < row["difference"] < row["difference_high"]


def test_without_a_tree_the_first_baseline_is_the_opponent():
    results = [with_errors("c_svm rbf", 100), with_errors("knn", 200), with_errors("logistic", 9)]
    assert compared(results).against == "knn"


def close_pair(n_rows, n_repeats=1, extra=4):
    """In each 200 rows the SVM alone errs on 10, and the tree alone on `extra` more."""
    place = np.arange(n_rows) % 200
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
    *_, undecided, advice = said(pair)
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
    assert "cv.repeats=10 could settle it" in said(close_pair(200, extra=13))[-1]
    assert compared(close_pair(200, n_repeats=10, extra=13)).headline.outcome() == "better"


@pytest.mark.slow
def test_the_calibration_runs_on_a_few_datasets():
    """So few cannot meet the targets, and it must say so."""
    command = [sys.executable, "experiments/calibration.py", "--count", "2"]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr) == (1, "")
    assert "difference: coverage" in ended.stdout
    assert "Missed: " in ended.stdout
