"""The tests' environment has more packages than a user's, so it would hide a missing one."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import ROOT

PINNED_BY_ANOTHER = {"dask", "llvmlite"}  # by distributed and numba


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_imported_package_is_a_declared_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = [*project["dependencies"], *project["optional-dependencies"]["dask"]]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    imported = {name for path in ROOT.glob("harness/**/*.py") for name in imported_by(path)}
    providers = packages_distributions()
    undeclared = {
        name
        for name in imported - sys.stdlib_module_names - PINNED_BY_ANOTHER - {"harness"}
        if declared.isdisjoint(map(canonicalize_name, providers.get(name, [])))
    }
    assert undeclared == set()
