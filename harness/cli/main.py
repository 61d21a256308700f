"""Picks the command, and turns errors into messages and exit codes."""

import errno
import gc
import importlib
import os
import sys
import warnings
from typing import NoReturn

import harness
from harness.cli.interrupts import INTERRUPTED, run_to_exit
from harness.cli.usage import COMMANDS, usage
from harness.console import complain, err
from harness.errors import InputError, unknown
from harness.results.secrets import redact

_ADVICE = dict.fromkeys(
    (errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "Free some space, and the same command goes on. "
) | dict.fromkeys(
    (errno.EACCES, errno.EPERM, errno.EROFS), "Change its permissions, or use another place. "
)


def dispatch(arguments: list[str]) -> int:
    """The exit code: 0 done, 1 a Cell or the gate failed, 2 bad input, 130 interrupted."""
    try:
        code = _run_command(arguments)
        sys.stdout.flush()  # here, where a failure is still reported
        return code
    except BrokenPipeError:  # the reader has seen enough, as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except InputError as error:
        complain(redact(str(error)))
        return 2
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        advice = _ADVICE.get(error.errno or 0, "")
        complain(redact(f"{error.strerror or error}{where}. {advice}What was saved is intact."))
        return 2
    except KeyboardInterrupt:
        return INTERRUPTED


def _run_command(arguments: list[str]) -> int:
    first = arguments[0] if arguments else ""
    if first in COMMANDS:
        name, arguments = first, arguments[1:]
    elif first.isalpha() and first != "help":
        raise unknown("command", first, COMMANDS)
    elif {"-h", "--help", "help"} & set(arguments):
        print(usage())
        return 0
    elif first == "--version":
        print(f"svm-harness {harness.__version__}")
        return 0
    else:
        name = "run"
    # Imported by name, so that a command loads only its own libraries.
    with err.status("Starting"):
        module = importlib.import_module(f"harness.cli.commands.{name}")
    return int(module.main(arguments))


def main() -> NoReturn:
    gc.set_threshold(200_000)  # at the default, collections take a fifth of the start-up
    # requests silences this as it loads, but MLflow loads it on a thread, where that can be undone.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")
    run_to_exit(lambda: dispatch(sys.argv[1:]))
