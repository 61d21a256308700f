"""The names that users' programs rely on. A line of promised.txt is never changed or removed."""

import inspect
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import harness as package
from harness.analysis import rows
from harness.cli.main import dispatch
from harness.cli.usage import COMMANDS, usage
from harness.planning.catalog import GROUPS, Catalog, root_defaults
from harness.planning.config import CHOICES
from harness.results.record import Judging
from harness.yaml_files import flattened
from tests.support import ROOT, cells, compute, leaves

FLAG = re.compile(r"(?<![\w-])(?<!python )--?[a-z][a-z-]*")
WIRING = ("dataset.loader", "dataset.kind", "dataset.credit")


def flags(capsys):
    yield from FLAG.findall(usage())
    for command in COMMANDS:
        with pytest.raises(SystemExit):
            dispatch([command, "--help"])
        for flag in FLAG.findall(capsys.readouterr().out):
            yield f"{command} {flag}"
    for action in ("list", "remove", "rename", "compare"):
        with pytest.raises(SystemExit):
            dispatch(["study", action, "--help"])
        yield from (f"study {action} {flag}" for flag in FLAG.findall(capsys.readouterr().out))


def keys():
    yield from (
        f"{key}: {default}" for key, default in root_defaults().items() if key != "defaults"
    )
    yield from (f"{key}={value}" for key, values in CHOICES.items() for value in values)
    for group in GROUPS:
        for name in Catalog().paths(group):
            yield f"{group}={name}"
            node = {} if group == "experiment" else Catalog().load(group, name)
            if target := node.pop("_target_", None):
                yield f"_target_: {target}"
            yield from flattened(node, f"{group}.")


def python_names():
    for name in package.__all__:
        thing = getattr(package, name)
        own = vars(thing) if inspect.isclass(thing) else {}
        callables = {f"{name}.{key}": each for key, each in own.items() if key[0] != "_"}
        if name != "Study":  # only `benchmark` makes one
            callables[name] = thing
        for label, each in callables.items():
            yield label
            parameters = inspect.signature(each).parameters.values() if callable(each) else ()
            for position, parameter in enumerate(parameters):
                place = f"{position}: " * (parameter.kind is parameter.POSITIONAL_OR_KEYWORD)
                yield f"{label}({place}{parameter.replace(annotation=parameter.empty)})"


def columns():
    results = compute(
        cells("kernel=linear C=1 baselines=[majority] importance=true learning_curve=true")
    )
    for level in rows.LEVELS:
        yield from (f"results {level}: {key}" for key in rows.rows(results, level, Judging())[0])


def test_all_that_was_promised_is_still_there(capsys):
    offered = {*flags(capsys), *keys(), *python_names(), *columns()} - set(WIRING)
    promised = set(Path(__file__).with_name("promised.txt").read_text("utf-8").splitlines())
    assert not promised - offered


@pytest.mark.slow
def test_a_program_of_the_first_release_gives_the_same_results(workspace, tmp_path):
    folder = Path(__file__).with_name("released")
    printed = subprocess.check_output(
        [sys.executable, folder / "program.py"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
    )
    released = json.loads((folder / "results-1.json").read_text("utf-8"))
    assert leaves(json.loads(printed)) == pytest.approx(leaves(released), abs=1e-6)
