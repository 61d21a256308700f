"""Picks the command, and turns errors into messages and exit codes."""

import importlib
import os
import signal
import sys
from typing import NoReturn

from harness.cli.usage import COMMANDS, usage
from harness.errors import InputError, unknown


def dispatch(arguments: list[str]) -> int:
    """The exit code: 0 done, 1 a Cell or the gate failed, 2 bad input, 130 interrupted."""
    from harness.cli.console import complain

    try:
        return _run_command(arguments)
    except BrokenPipeError:  # the reader has seen enough, as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except InputError as error:
        complain(str(error))
        return 2
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        complain(f"{error.strerror or error}{where}. What was saved before is intact.")
        return 2
    except KeyboardInterrupt:
        complain("Interrupted. The same command goes on from the folds that are finished.")
        return 130


def _run_command(arguments: list[str]) -> int:
    first = arguments[0] if arguments else ""
    if first in COMMANDS:
        name, arguments = first, arguments[1:]
    elif first.isalpha() and first != "help":
        raise unknown("command", first, COMMANDS)
    elif {"-h", "--help", "help"} & set(arguments):
        print(usage())
        return 0
    else:
        name = "run"
    # Imported by name, so that a command loads only its own libraries.
    return int(importlib.import_module(f"harness.cli.{name}").main(arguments))


def main() -> NoReturn:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(dispatch(sys.argv[1:]))
