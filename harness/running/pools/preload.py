"""What the process that workers are forked from imports, once for all of them."""

import gc
from importlib import import_module

# They also import joblib, whose start method a worker inherits under the joblib launcher.
MODULES = (
    "harness.evaluation.permutation",
    "harness.kernels.loops",
    "harness.running.cell_work",
    "harness.running.pools.worker",
    "harness.tuning.grid_tuner",
    "harness.tuning.path.svm",
)

gc.disable()  # imports make many objects and little garbage
try:
    for module in MODULES:
        import_module(module)

    from harness.solvers import compilation, paths

    if compilation.is_compiled():
        paths.load()
finally:
    gc.freeze()
    gc.enable()
