"""An inner table in the shape of `GridSearchCV.cv_results_`."""

from typing import Any

import numpy as np
from scipy.stats import rankdata

from harness.arrays import Params
from harness.results.record import InnerScores
from harness.scoring.metric import Metric


def cv_results(candidates: list[Params], table: InnerScores, metric: Metric) -> dict[str, Any]:
    """Higher is better. A candidate that could not be fitted has NaN, and ranks last."""
    scores = np.array(table.scores, dtype=float)
    if not metric.higher_is_better:
        scores = -scores if metric.scikit_learn_name.startswith("neg_") else 1 - scores
    means = scores.mean(axis=1)
    results: dict[str, Any] = {}
    for key in dict.fromkeys(key for params in candidates for key in params):
        filler = next(params[key] for params in candidates if key in params)
        results[f"param_{key}"] = np.ma.MaskedArray(
            [params.get(key, filler) for params in candidates],
            mask=[key not in params for params in candidates],
        )
    # Rounded, since equal scores that are summed in another order must still tie.
    ranks = rankdata(np.nan_to_num(-(means / metric.unit).round(12), nan=np.inf), method="min")
    return results | {
        "params": candidates,
        **{f"split{fold}_test_score": column for fold, column in enumerate(scores.T)},
        "mean_test_score": means,
        "std_test_score": scores.std(axis=1),
        "rank_test_score": ranks.astype(np.int32),
    }
