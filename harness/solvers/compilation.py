"""Where numba keeps the compiled solver. This module itself does not import numba."""

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar, cast

from filelock import FileLock

from harness.locations import cache_dir

F = TypeVar("F", bound=Callable[..., Any])

COMPILING = "Compiling the solver. That takes about 15 seconds, and happens once."

# Sums may be reordered so that they vectorise; infinities must keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}
# numba takes the first whose folder it can write to.
_LOCATORS = "harness.solvers.cache_locator.ByContent,InTreeCacheLocator,UserWideCacheLocator"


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
    """Runs `exercise`, which calls all compiled code. Other workers wait and load the outcome."""
    if not is_compiled():
        with suppress(OSError):  # with nowhere to keep it, each worker compiles for itself
            _folder().mkdir(parents=True, exist_ok=True)
            with FileLock(_folder() / "lock"):
                exercise()
                (_folder() / "ready").touch()
    exercise()
