"""With `reduce=anova` or `rfe`: the columns that each outer fold's model kept."""

from dataclasses import dataclass
from typing import Any, ClassVar

from harness.evaluation.inspection import FittedFold


@dataclass(frozen=True)
class KeptColumns:
    field: ClassVar[str] = "kept"

    def __call__(self, fitted: FittedFold) -> dict[str, Any]:
        features = fitted.pipeline.preprocessor.outputs(fitted.dataset.columns)
        return {"kept": list(dict.fromkeys(each.origin or each.name for each in features))}
