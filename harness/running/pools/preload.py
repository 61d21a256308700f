"""What the process that workers are forked from imports, once for all of them."""

import gc

gc.disable()  # imports make many objects and little garbage
try:
    from harness.solvers import compilation, paths

    if compilation.is_compiled():
        paths.load()
finally:
    gc.freeze()
    gc.enable()
