"""Demšar's (2006) worked example, and what counts as a dataset."""

from itertools import permutations, product

import numpy as np
import pytest
from scipy import stats

from harness.analysis.findings.across import panels
from harness.analysis.findings.axes import effects
from harness.analysis.statistics.ranks import complete_block, critical_difference, friedman, record
from tests.analysis.made import groups_of, made, with_errors

# His Table 6: the AUC of C4.5, +m, +cf and +m+cf on 14 datasets, in thousandths.
AUC = np.array(
    [
        [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
        [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
        [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975, 946],
        [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
    ],
    dtype=float,
).T


def test_demsars_friedman_and_nemenyi():
    assert friedman(-AUC).chi_square == pytest.approx(9.857, abs=5e-4)
    ranked = AUC.copy()
    ranked[12, 2] += 0.1  # the paper ranks the printed tie on "voting" as 2 and 3
    found = friedman(-ranked)
    assert found.mean_ranks == pytest.approx([3.143, 2.000, 2.893, 1.964], abs=5e-4)
    assert (found.chi_square, found.f) == pytest.approx((9.28, 3.69), abs=0.01)
    assert 0.01 < found.p < 0.05
    assert critical_difference(14, 4) == pytest.approx(1.25, abs=0.005)
    assert critical_difference(14, 4, 0.10) == pytest.approx(1.12, abs=0.005)


def test_wins_ties_and_losses_with_wilcoxons_test():
    found = record(AUC[:, 1] - AUC[:, 0])
    assert (found.wins, found.ties, found.losses, found.favourable) == (10, 2, 2, True)
    assert found.p < 0.05
    assert record(np.arange(1.0, 7)).p == pytest.approx(2 / 2**6)
    assert record(np.array([0.1 + 0.2 - 0.3] * 8)).ties == 8


@pytest.mark.parametrize("seed", range(12))
def test_wilcoxons_p_is_scipys_with_and_without_ties(seed):
    rng = np.random.default_rng(seed)
    gains = rng.integers(-2, 5, 8).astype(float) if seed % 2 else rng.normal(0.4, 1, 25)
    assert record(gains).p == pytest.approx(stats.wilcoxon(gains, zero_method="zsplit").pvalue)


def test_two_datasets_that_agree_prove_nothing():
    assert friedman(np.array([[1.0, 2, 3], [1, 2, 3]])).p == pytest.approx(1 / 6)


@pytest.mark.parametrize(("n_datasets", "n_learners"), [(3, 3), (4, 3), (2, 4)])
def test_friedman_keeps_its_level_on_few_datasets(n_datasets, n_learners):
    """Under the null all orders are equally likely, and the first dataset's may be fixed."""
    orders = list(permutations(range(n_learners)))
    tables = [np.array([orders[0], *rest]) for rest in product(orders, repeat=n_datasets - 1)]
    spreads = [np.square(table.sum(axis=0)).sum() for table in tables]
    for spread in sorted(set(spreads))[-3:]:
        chance = np.mean(np.array(spreads) >= spread)
        assert friedman(tables[spreads.index(spread)]).p >= chance - 1e-12


def test_a_complete_block_drops_whichever_loses_less():
    assert complete_block({1: "abcd", 2: "abcd", 3: "abc", 4: "abc"}) == ([1, 2, 3, 4], [*"abc"])
    assert complete_block({1: "abcd", 2: "abcd", 3: "a"}) == ([1, 2], [*"abcd"])
    assert complete_block({1: "a", 2: "b"}) == ([], [])


def test_a_second_seed_is_no_second_dataset():
    results = [with_errors("tree", 100, seed=seed) for seed in range(6)]
    assert panels(groups_of(results)) == []
    (panel,) = panels(groups_of([*results, with_errors("tree", 100, dataset="other")]))
    assert (len(panel.members), len(panel.repeated)) == (2, 5)


def test_a_binary_cell_stands_for_each_strategy_but_stays_out_of_their_comparison():
    results = [
        with_errors("c_svm rbf ovo", 100, dataset="many"),
        with_errors("c_svm rbf ova", 200, dataset="many"),
        with_errors("c_svm rbf", 400, dataset="two"),
    ]
    (panel,) = panels(groups_of(results))
    assert list(panel.scores.values())[1] == {"c_svm rbf ovo": 0.4, "c_svm rbf ova": 0.4}
    (effect,) = effects(groups_of(results))
    assert [effect.overall(level)["error"] for level in ("ovo", "ova")] == pytest.approx([0.1, 0.2])


def test_an_axis_is_judged_on_like_cells_alone():
    results = [
        with_errors("c_svm linear", 300),
        with_errors("c_svm rbf", 100),
        with_errors("nu_svm rbf", 150),
        made("nu_svm linear", [], status="infeasible"),
    ]
    found = {
        effect.axis: {level: round(effect.overall(level)["error"], 3) for level in effect.levels}
        for effect in effects(groups_of(results))
    }
    assert found == {
        "kernel": {"linear": 0.3, "rbf": 0.1},
        "learner": {"c_svm": 0.1, "nu_svm": 0.15},
    }
