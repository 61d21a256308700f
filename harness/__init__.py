"""Which SVM suits your data, how well will it generalise, and does it beat a tree?

Only `__version__` and the names in `__all__` are public. Every submodule is internal.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from harness.api.benchmarking import benchmark
    from harness.api.study import Study
    from harness.api.tuned_svc import TunedSVC
    from harness.api.tuned_svr import TunedSVR

    __version__: str

__all__ = ["Study", "TunedSVC", "TunedSVR", "benchmark"]

# Each is imported on first use, since scikit-learn and pandas take seconds.
_MODULES = {
    "Study": "study",
    "TunedSVC": "tuned_svc",
    "TunedSVR": "tuned_svr",
    "benchmark": "benchmarking",
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:  # a type checker would take it as leave to import any name

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version("svm-harness")
        if name not in _MODULES:
            raise AttributeError(f"module 'harness' has no attribute '{name}'")
        return getattr(importlib.import_module(f"harness.api.{_MODULES[name]}"), name)
