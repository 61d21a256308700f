"""Argument parsers for the two kinds of command: those with config keys, and those without."""

import argparse
import re
from argparse import SUPPRESS
from pathlib import Path
from typing import Any, NoReturn

from harness.cli.composition.hydra_options import REFUSED_FLAGS
from harness.cli.usage import COMMANDS
from harness.console import note
from harness.errors import InputError
from harness.results.workspace import Workspace, workspace_path


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str) -> None:
        super().__init__(
            prog=f"python -m harness {command}".strip(),
            description=COMMANDS.get(command),
            allow_abbrev=False,
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


class _Overrides(argparse.Action):
    def __call__(self, parser: Any, options: Any, overrides: Any, _: Any = None) -> None:
        if self.const and any(re.match(r"\+*hydra[./]launcher", each) for each in overrides):
            parser.error(f"hydra/launcher is for a run, and {self.const} has no use for it")
        last = {each.partition("=")[0]: each for each in overrides}
        for key in dict.fromkeys(e.partition("=")[0] for e in overrides if e not in last.values()):
            note(f"{key} is given more than once, and only the last counts.")
        options.overrides = list(overrides)


class _Refused(argparse.Action):
    def __call__(self, _: Any, __: Any, ___: Any, flag: str | None = None) -> None:
        raise InputError(f"Hydra's {flag} is not supported. {self.const}")


def config_parser(command: str, *, always_sweeps: bool = False) -> Parser:
    """Parse with `parse_intermixed_args`, so that flags may stand anywhere."""
    parser = Parser(command)
    parser.add_argument(
        "overrides", nargs="*", metavar="key=value", action=_Overrides, const=command
    )
    for flags, advice in REFUSED_FLAGS.items():
        parser.add_argument(*flags, nargs="*", action=_Refused, const=advice, help=SUPPRESS)
    parser.add_argument(
        "-m",
        "--multirun",
        action="store_true",
        default=always_sweeps,
        help="changes nothing: commas always sweep" if always_sweeps else "let commas sweep",
    )
    parser.add_argument(
        "--config-dir",
        "-cd",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="a folder with your own dataset/, kernel/, learner/, transform/ or experiment/ YAMLs",
    )
    return parser


def add_workspace(parser: Parser) -> None:
    parser.add_argument(
        "--workspace", metavar="DIR", help="default: $HARNESS_WORKSPACE, else outputs"
    )


def workspace_parser(command: str, *, study: bool = False) -> Parser:
    parser = Parser(command)
    add_workspace(parser)
    if study:
        parser.add_argument("--study", metavar="NAME", help="default: the one last run")
    return parser


def open_workspace(given: str | None) -> Workspace:
    message: set[str] = set()

    def once(text: str) -> None:
        if text not in message:
            message.add(text)
            note(text)

    return Workspace(workspace_path(given), once)
