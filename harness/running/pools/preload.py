"""What the process that workers are forked from imports, once for all of them."""

import gc

gc.disable()  # imports make many objects and little garbage
try:
    import harness.evaluation.path.svm
    import harness.evaluation.permutation
    import harness.kernels.loops
    import harness.running.pools.worker  # noqa: F401
    from harness.solvers import compilation, paths

    if compilation.is_compiled():
        paths.load()
finally:
    gc.freeze()
    gc.enable()
