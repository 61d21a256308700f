"""What a Result rests on besides its Cell: our computing code, the user's, and libraries."""

import ast
import hashlib
import inspect
import json
import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from harness.kernels.custom import Custom
from harness.learners.baseline import Baseline
from harness.learners.kernel_learner import kernels_of
from harness.learners.learner import Learner
from harness.locations import PACKAGE, cache_dir
from harness.preprocessing.raw_columns import parts_of
from harness.results.files import write_atomically

_COMPUTING_CODE = (
    "evaluation/**/*.py",
    "tuning/**/*.py",
    "learners/**/*.py",
    "preprocessing/*.py",
    "kernels/*.py",
    "solvers/*.py",
    "scoring/*.py",
    "data/resampling.py",
    "axes.py",
    "grids.py",
    "plateaus.py",
)
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
COMPUTING_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "clarabel")


def digest(*parts: Any) -> str:
    text = json.dumps(parts, sort_keys=True, default=repr)  # a grid from Python may hold objects
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def library_versions() -> dict[str, str]:
    names = ("svm-harness", *COMPUTING_LIBRARIES, "pandas", "mlflow", "hydra-core")
    return {"python": platform.python_version()} | {name: version(name) for name in names}


@cache
def code_digest() -> str:
    """Covers our own computing code and its libraries."""
    files = sorted(path for pattern in _COMPUTING_CODE for path in PACKAGE.glob(pattern))
    sources = [path.read_bytes() for path in files]
    # Parsing it all takes a tenth of a second, so the outcome is kept under the text's digest.
    kept = cache_dir() / "code" / hashlib.sha256(b"\0".join(sources)).hexdigest()
    try:
        ours = kept.read_text("ascii")
    except OSError:
        ours = digest([meaning(source) for source in sources])
        with suppress(OSError):  # a read-only cache only costs time
            write_atomically(kept, ours.encode())
    return digest(ours, [library_versions()[name] for name in COMPUTING_LIBRARIES])


@cache
def meaning(source: bytes) -> str:
    """A digest of Python code that its comments, docstrings and layout leave the same."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
            del node.body[0]
    return digest(_outline(tree))


def _outline(node: Any) -> Any:
    """Without empty fields, which differ between versions of Python."""
    if isinstance(node, ast.AST):
        fields = {name: value for name, value in ast.iter_fields(node) if value not in (None, [])}
        return [type(node).__name__, {name: _outline(value) for name, value in fields.items()}]
    return [_outline(each) for each in node] if isinstance(node, list) else repr(node)


def named_code(learner: Learner) -> list[object]:
    """The classes and functions that the YAML files name, and digests of what is the user's own."""
    return [*(each.__name__ for each in _named(learner)), *_users_own(learner)]


def _users_own(learner: Learner) -> list[str]:
    """A digest of each of the user's matrices and modules that the Learner computes with."""
    kernels = kernels_of(learner)
    found = list(filter(None, (kernel.identity() for kernel in kernels)))
    for each in _named(learner):
        # The whole module counts, since a function may call its neighbours.
        file = Path(getattr(inspect.getmodule(each), "__file__", None) or "")
        if each.__module__.split(".")[0] not in ("harness", "sklearn") and file.is_file():
            found.append(_file_digest(file.read_bytes()))
    return found


def _file_digest(content: bytes) -> str:
    try:
        return meaning(content)
    except (SyntaxError, ValueError):  # a compiled module
        return hashlib.sha256(content).hexdigest()


def _named(learner: Learner) -> list[Any]:
    kernels = kernels_of(learner)
    named: list[Any] = [type(learner), *map(type, kernels)]
    named += [kernel.function for kernel in kernels if isinstance(kernel, Custom)]
    for transformer in learner.own_recipe.transformers.values() if learner.own_recipe else ():
        named += [type(each) for each in parts_of(transformer) if hasattr(each, "get_params")]
        named += filter(inspect.isfunction, parts_of(transformer))
    return named + ([type(learner.estimator)] if isinstance(learner, Baseline) else [])
