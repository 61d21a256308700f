"""Where numba keeps the compiled solver. This module itself does not import numba."""

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any, TypeVar, cast

from filelock import FileLock

from harness.locations import cache_dir

F = TypeVar("F", bound=Callable[..., Any])

COMPILING = "Compiling the solver. That takes about 15 seconds, and happens once."

# Sums may be reordered so that they vectorise; infinities must keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}
# numba takes the first whose folder it can write to.
_LOCATORS = "harness.solvers.cache_locator.ByContent,InTreeCacheLocator,UserWideCacheLocator"
# It ends with its parent, whose end closes the standard input.
_CHILD = """
import os, threading
threading.Thread(target=lambda: os.read(0, 1) or os._exit(1), daemon=True).start()
from {module} import {function}
{function}()
"""


@cache
def _folder() -> Path:
    """Named for all the solver's files: numba does not notice a change in a function's callees."""
    here = Path(__file__).parent
    sources = [path.read_bytes() for path in sorted(here.glob("*.py"))]
    name = hashlib.sha256(repr((sources, sys.version, version("numba"))).encode()).hexdigest()
    default = here / "__pycache__" if os.access(here, os.W_OK) else cache_dir()
    return Path(os.environ.get("NUMBA_CACHE_DIR") or default) / f"solver-{name[:12]}"


def compiled(function: F) -> F:
    """For a function that allocates nothing. Without reference counts, slices are free."""
    return _jit(function, _nrt=False, fastmath=_FAST_MATH)


def compiled_allocating(function: F) -> F:
    return _jit(function, _nrt=True, fastmath=_FAST_MATH)


def _jit(function: F, **options: Any) -> F:
    import numba

    config = numba.config
    users = config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES
    config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = str(_folder()), _LOCATORS
    try:
        options |= {"nogil": True, "cache": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        return cast(F, numba.njit(function, **options))
    finally:
        config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = users


def is_compiled() -> bool:
    return (_folder() / "ready").exists()


def compile_once(exercise: Callable[[], None]) -> None:
    """Runs `exercise`, a module's function that calls all compiled code, from the cache."""
    if not is_compiled():
        with suppress(OSError):  # with nowhere to keep it, each worker compiles for itself
            _folder().mkdir(parents=True, exist_ok=True)
            with FileLock(_folder() / "lock"):
                if not is_compiled() and _succeeds_in_a_child(exercise):
                    (_folder() / "ready").touch()
    exercise()


def _succeeds_in_a_child(exercise: Callable[[], None]) -> bool:
    """A process that compiles the solver rounds differently from all that load it later."""
    program = _CHILD.format(module=exercise.__module__, function=exercise.__name__)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-P", "-c", program]
    with Popen(command, env=environment, stdin=PIPE, stderr=DEVNULL) as child:
        return child.wait() == 0
