"""With `kernel=learnt`: how much each column counts in each outer fold's kernel."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, ClassVar

from harness.evaluation.inspection import FittedFold
from harness.kernels.learnt.step import LearntViews
from harness.preprocessing.step import Preprocessor


@dataclass(frozen=True)
class KernelShares:
    field: ClassVar[str] = "kernel_shares"

    def __call__(self, fitted: FittedFold) -> dict[str, Any]:
        *before, last = fitted.pipeline.preprocessor.steps
        by_column: dict[str, float] = defaultdict(float)
        if isinstance(last, LearntViews):  # under kernel=auto, another kernel may have won
            features = Preprocessor(before).outputs(fitted.dataset.columns)
            for feature, share in zip(features, last.shares.tolist(), strict=True):
                by_column[feature.origin or feature.name] += share
        return {self.field: {name: float(f"{share:.4g}") for name, share in by_column.items()}}
