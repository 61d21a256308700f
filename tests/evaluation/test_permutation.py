"""The test against chance."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import kstest

from harness.evaluation.permutation import shuffled_order
from tests.running.checks import assert_one_run_each, saved
from tests.support import as_stored, cell, compute, decoded, from_arrays, mlflow_runs, summary


@pytest.mark.slow
def test_on_noise_p_is_uniform():
    ps, rng = [], np.random.default_rng(0)
    for _ in range(40):
        data = from_arrays(rng.normal(size=(40, 3)), np.arange(40) % 2)
        one = cell("kernel=linear C=1 scale=none metric=auc cv.outer=2 cv.inner=2", data)
        ps.append(summary(compute([replace(one, permutations=9)])[0])["p_chance"])
    # p takes ten values, and a uniform one is as likely in each tenth.
    assert kstest(np.array(ps) - rng.random(40) / 10, "uniform").pvalue > 0.01


def test_labels_move_with_their_group_or_within_it():
    rng, groups = np.random.default_rng(0), np.arange(60) % 12
    whole = from_arrays(np.zeros((60, 1)), groups % 2, groups=groups)
    labels = whole.y[shuffled_order(whole, rng)]
    assert (labels != whole.y).any()
    assert sorted(np.bincount(groups, labels)) == [0] * 6 + [5] * 6

    mixed = from_arrays(np.zeros((60, 1)), rng.integers(2, size=60), groups=groups)
    order = shuffled_order(mixed, rng)
    assert (groups[order] == groups).all()
    assert sorted(order) == list(range(60)) != order.tolist()


@pytest.mark.slow
@pytest.mark.usefixtures("figures")
def test_reruns_add_to_a_finished_cell_and_to_its_one_run(harness, workspace):
    line = "kernel=linear C=1 cv.outer=3 cv.inner=2 baselines=[]"
    harness(line)
    (plain,) = saved(workspace).values()
    assert "too few" in harness(line, "permutations=5").out
    (five,) = saved(workspace).values()
    said = harness(line, "permutations=19").out
    assert "beats chance: none of 19 reruns on shuffled labels did as well (p = 0.050)" in said
    (result,) = saved(workspace).values()
    assert as_stored(result.folds) == as_stored(plain.folds)  # timings and all
    assert five.shuffled_scores.items() < result.shuffled_scores.items()
    assert (workspace / "reports/default/figures/iris-chance.svg").exists()

    assert_one_run_each(workspace)
    client, (run,) = mlflow_runs(workspace)
    assert run.data.metrics["p_chance"] == 0.05
    logged = client.get_metric_history(run.info.run_id, "shuffled_error")
    assert {point.step: point.value for point in logged} == result.shuffled_scores
    (record,) = workspace.glob("artifacts/**/result.json")
    assert decoded(record.read_bytes()).shuffled_scores == result.shuffled_scores
