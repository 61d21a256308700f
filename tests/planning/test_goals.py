"""The metric and the threshold that follow from the classes' shares and weights."""

import numpy as np
import pandas as pd
import pytest

from harness import TunedSVC
from harness.analysis.comparison import comparisons
from harness.analysis.findings.across import panels
from harness.analysis.findings.axes import effects
from harness.analysis.statistics.ranks import complete_block
from harness.errors import InputError
from harness.report.sections.across import across_section
from harness.results.record import ReadingOptions
from tests.models.made import trained
from tests.support import ROOT, cells, compute, mean_score

PATH = ROOT / "tests/data/traps/rare.csv"
RARE = f"dataset=file dataset.path={PATH} dataset.target=y"
MOONS = "dataset=moons"


@pytest.mark.parametrize(
    ("line", "metric", "threshold", "undo"),
    [
        (RARE, "balanced_error", "tuned", "metric=error"),
        (f"{RARE} metric=error", "error", None, None),
        (f"{RARE} metric=f1", "f1", "tuned", "threshold=none"),
        (f"{RARE} threshold=none", "balanced_error", None, "metric=error"),
        (f"{RARE} metric=auc threshold=0.2", "auc", 0.2, None),
        (f"{RARE} class_weight=balanced", "balanced_error", None, "metric=error"),
        (f"{RARE} class_weight=balanced metric=error", "error", None, None),
        (f"{RARE} class_weight={{ill:4}}", "cost", None, "metric=error"),
        (MOONS, "error", None, None),
        (f"{MOONS} metric=balanced_error", "balanced_error", None, None),
        (f"{MOONS} metric=auc", "auc", "tuned", "threshold=none"),
        (f"{MOONS} metric=auc threshold=none", "auc", None, None),
        (f"{MOONS} miss_cost=3", "cost", "tuned", "threshold=none"),
        ("dataset=glass metric=auc", "auc", None, None),
        ("dataset=glass threshold=none", "error", None, None),
        ("dataset=glass class_weight=balanced", "balanced_error", None, "metric=error"),
        ("dataset=sinc threshold=none", "rmse", None, None),
    ],
)
def test_every_learner_gets_the_same_aim(line, metric, threshold, undo):
    for cell in cells(f"{line} baselines=[tree,logistic]"):
        assert (cell.info.metric, cell.info.settings.get("threshold")) == (metric, threshold)
        assert [undo in note for note in cell.goal_notes] == ([True] if undo else [])


@pytest.mark.parametrize(("weights", "miss_cost"), [("{ill:4}", 4), ("{ill:1,well:2}", 0.5)])
def test_weights_state_the_cost_of_a_miss(weights, miss_cost):
    assert {c.info.task.miss_cost for c in cells(f"{RARE} class_weight={weights}")} == {miss_cost}


@pytest.mark.parametrize(
    ("line", "weights"),
    [
        (RARE, "balanced"),
        (f"{RARE} min_sensitivity=0.8", "balanced"),
        (f"{RARE} class_weight=none", None),
        (f"{RARE} metric=error", None),
        (f"{MOONS} metric=auc", None),
    ],
)
def test_a_tuned_threshold_weighs_a_rare_class(line, weights):
    planned = cells(f"{line} learner=c_svm,nu_svm baselines=[tree,logistic]")
    found = {cell.info.learner: cell.info.settings.get("class_weight") for cell in planned}
    assert found == {"c_svm": weights, "tree": weights, "logistic": weights, "nu_svm": None}


def test_a_threshold_stands_in_for_weights_that_a_learner_does_not_take():
    planned = cells(f"{MOONS} class_weight=balanced baselines=[knn]")
    assert [cell.info.settings.get("threshold") for cell in planned] == [None, "tuned"]


@pytest.mark.parametrize(("n_rare", "metric"), [(14, "balanced_error"), (15, "error")])
def test_rare_is_under_fifteen_per_cent(tmp_path, n_rare, metric):
    rows = pd.DataFrame({"a": np.sin(np.arange(100)), "y": np.arange(100) < n_rare})
    rows.to_csv(tmp_path / "rows.csv", index=False)
    assert cells(f"dataset=file dataset.path={tmp_path}/rows.csv")[0].info.metric == metric


def test_a_level_needs_its_threshold():
    with pytest.raises(InputError, match="Remove threshold=none"):
        cells(f"{MOONS} min_sensitivity=0.9 threshold=none")


@pytest.mark.parametrize(
    "keys", ["", "metric=auc", "metric=balanced_error", "class_weight=balanced"]
)
def test_a_model_of_a_rare_class_finds_many_of_them(keys):
    model, _ = trained(f"{RARE} {keys}")
    rows = pd.read_csv(PATH)
    called_ill = pd.Series(model.predict(rows) == "ill").groupby(rows["y"]).mean()
    assert called_ill["ill"] > max(0.5, called_ill["well"])


def test_the_majority_baseline_still_says_the_commoner_class():
    (result,) = compute(cells(f"{RARE} learner=majority baselines=[]"))
    assert mean_score(result) == pytest.approx(15 / 240)


def test_the_estimator_keeps_its_own_boundary():
    rows = pd.read_csv(PATH)
    X, y = rows.drop(columns="y"), rows["y"]
    model = TunedSVC(C=1, gamma=0.1, scoring="roc_auc").fit(X, y)
    assert ((model.decision_function(X) > 0) == (model.predict(X) == "well")).all()


def test_datasets_with_different_default_metrics_are_still_compared():
    keys = "kernel=linear,rbf C=1 kernel.gamma=0.1 cp=0.01 min_leaf=3 cv.outer=2 cv.inner=2"
    results = compute([*cells(f"{RARE} {keys}"), *cells(f"dataset=iris,moons {keys}")])
    groups = comparisons(results, ReadingOptions())
    (panel,) = panels(groups)
    assert [len(side) for side in complete_block(panel.scores)] == [3, 3]
    assert mean_score(results[0], "balanced_error") in panel.scores[groups[0]].values()
    assert [len(effect.means) for effect in effects(groups)] == [3]
    assert "Ranks and tests" in repr(across_section(groups))


def test_weights_on_two_classes_and_on_more_are_still_compared():
    keys = "class_weight={1:3} C=1 kernel.gamma=0.1 cv.outer=2 cv.inner=2 baselines=[]"
    (panel,) = panels(comparisons(compute(cells(f"dataset=moons,glass {keys}")), ReadingOptions()))
    assert panel.metric.title == "cost or balanced error"
