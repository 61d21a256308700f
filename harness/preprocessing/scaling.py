"""scikit-learn's scalers. Standardising dense rows skips their input checks, with equal results.

On small data those checks would take a third of a search.
"""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, QuantileTransformer, StandardScaler

from harness.arrays import Features

# Besides what users choose: for trees, which no scaling should change, and for other Learners.
EXACT, UNSCALED = "exact", "unscaled"
_MOST_QUANTILES = 1000


def _by_range(X: Features) -> Any:
    """Here and below, sparse rows are not shifted, which keeps them sparse."""
    return (MaxAbsScaler() if sparse.issparse(X) else MinMaxScaler((-1, 1))).fit(X)


def _standard(X: Features) -> Any:
    if sparse.issparse(X):
        return StandardScaler(with_mean=False).fit(X)
    n, scaler = len(X), StandardScaler()
    mean = X.sum(axis=0) / n
    gaps = X - mean
    # The corrected two-pass variance, and its bound on rounding (Chan, Golub and LeVeque 1983).
    correction = gaps.sum(axis=0) ** 2 / n
    variance = (np.square(gaps, out=gaps).sum(axis=0) - correction) / n
    rounding = n * np.finfo(float).eps
    is_constant = variance <= rounding * variance + (rounding * mean) ** 2
    scaler.mean_, scaler.var_ = mean, variance
    scaler.scale_ = np.sqrt(np.where(is_constant, 1.0, variance))
    return scaler


def _by_rank(X: Features) -> Any:
    """Standardised, so that a column weighs as much beside one-hot columns as it usually does."""
    ranks = QuantileTransformer(n_quantiles=min(len(X), _MOST_QUANTILES), subsample=None)
    return make_pipeline(ranks, StandardScaler()).fit(X)


def scaled(scaler: Any, X: Features) -> Features:
    if sparse.issparse(X) or not (isinstance(scaler, StandardScaler) and scaler.with_mean):
        return scaler.transform(X)
    shifted = X - scaler.mean_
    shifted /= scaler.scale_
    return shifted


def _exact(X: Features) -> Any:
    """A scaling that rounds nothing, but suits single precision.

    scikit-learn's trees cast to float32 and take gaps under 1e-7 for ties, so they are blind to
    tiny units and to small differences between large values, such as timestamps.
    """
    scaler = _standard(X)
    scaler.mean_ = np.where(abs(scaler.mean_) > 1024 * scaler.scale_, scaler.mean_, 0.0)
    scaler.scale_ = np.exp2(np.round(np.log2(scaler.scale_)) - 16)
    return scaler


# Each gives a scaler that is fitted on the rows.
SCALERS = {"standard": _standard, "minmax": _by_range, "rank": _by_rank, EXACT: _exact}
SCALES = [*(name for name in SCALERS if name != EXACT), "none"]  # the values of the key `scale`
