"""`scale=rank`, and `scale` as a tuned list."""

import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from harness import TunedSVC
from harness.analysis.findings.recommendation import recommendation
from harness.analysis.findings.surface import surfaces
from harness.errors import InputError
from harness.preprocessing.encoder import Encoder
from harness.report.methods import methods
from tests.models.made import file_keys, mixed_table
from tests.models.test_stored_form import assert_survives
from tests.support import candidates, cell, cells, compared, dataset, result


def test_ranks_are_scipys_and_new_values_stay_within_them():
    X = np.random.default_rng(0).lognormal(0, 3, (50, 3))
    encoder = Encoder(np.zeros(3, bool), "rank")
    ranks = encoder.fit_transform(X, np.zeros(50))
    np.testing.assert_allclose(ranks, stats.zscore(stats.rankdata(X, axis=0)), atol=1e-8)
    np.testing.assert_allclose(encoder.transform(np.full((1, 3), 1e30))[0], ranks.max(axis=0))


def test_a_tuned_scale_scores_as_scikit_learns_search():
    data, folds = dataset("wine"), StratifiedKFold(3, shuffle=True, random_state=0)
    ours = TunedSVC(scale=["standard", "minmax", "none"], C=1, gamma=0.5, cv=folds)
    grid = {"scale": [StandardScaler(), MinMaxScaler((-1, 1)), "passthrough"]}
    theirs = GridSearchCV(Pipeline([("scale", None), ("svc", SVC(gamma=0.5))]), grid, cv=folds)
    scores = [each.fit(data.X, data.y).cv_results_["mean_test_score"] for each in (ours, theirs)]
    np.testing.assert_allclose(*scores)
    assert ours.best_params_["scale"] == "minmax"


def test_the_winner_is_named_and_can_be_typed():
    line = "dataset=wine scale=[none,rank] C=[1,4] kernel.gamma=0.1 cv.outer=2 cv.inner=2"
    group = compared([result(line)])
    keys = recommendation(group).keys
    assert cell(f"dataset=wine {keys}").info.settings["scale"] == "rank"
    (surface,) = surfaces(group)
    assert (surface.label, len(surface.points)) == ("c_svm rbf ovo scale=rank", 2)
    assert "standardised ranks" in methods([group])
    assert "among none and rank" in methods([group])


def test_one_scale_is_no_parameter_and_a_tree_has_none():
    ids = [[c.info.id for c in cells(f"scale={x}")] for x in ("rank", "[rank]", "[rank,none]")]
    assert ids[0] == ids[1]
    assert (ids[2][0] != ids[0][0], ids[2][1] == ids[0][1]) == (True, True)
    assert "scale" not in candidates(cell("scale=rank"))[0]


def test_ranks_are_saved(tmp_path):
    mixed_table().to_csv(tmp_path / "rows.csv", index=False)
    line = f"{file_keys(tmp_path / 'rows.csv')} C=2 kernel.gamma=0.5 scale=rank"
    assert_survives(line, mixed_table(), tmp_path)


@pytest.mark.parametrize(("given", "message"), [("[rank,rnak]", "'rnak'"), ("[]", "nothing to")])
def test_a_bad_list_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        cell(f"scale={given}")


def test_ranks_of_sparse_rows_are_refused():
    with pytest.raises(ValueError, match="scale=rank cannot take the sparse rows"):
        TunedSVC(scale="rank").fit(sparse.eye(20, format="csr"), np.arange(20) % 2)
