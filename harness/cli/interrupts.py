"""Ends a command on Ctrl-C or SIGTERM: at once, quietly, and with every process it started.

KeyboardInterrupt alone cannot promise that. A compiled call delays it, and libraries swallow it
or print it. So a thread answers the signal, and the main thread only gets a moment to tidy up.
"""

import atexit
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

import psutil

INTERRUPTED = 130
_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_GRACE_SECONDS = 0.7
_SHOW_CURSOR = b"\x1b[?25h\n"


def run_to_exit(command: Callable[[], int]) -> NoReturn:
    """Runs the command as the whole of this process."""
    interrupted, code = threading.Event(), 1
    heard, wakeup = socket.socketpair()
    wakeup.setblocking(False)
    signal.set_wakeup_fd(wakeup.detach())

    def unwind(*_: object) -> None:
        for number in _SIGNALS:
            signal.signal(number, lambda *_: None)
        interrupted.wait()
        raise KeyboardInterrupt

    def leave() -> None:
        with suppress(OSError):
            sys.stdout.flush()
        _exit(INTERRUPTED if interrupted.is_set() else code)

    # Registered first, so it runs last. Unloading the libraries would take another half second.
    atexit.register(leave)
    threading.Thread(target=_watch, args=(heard, interrupted), daemon=True).start()
    for number in _SIGNALS:
        signal.signal(number, unwind)
    try:
        code = command()
    except SystemExit as stop:  # argparse's, after --help
        code = stop.code if isinstance(stop.code, int) else 1
    sys.exit(code)


def _watch(heard: socket.socket, interrupted: threading.Event) -> None:
    while heard.recv(1)[0] not in _SIGNALS:
        pass
    with suppress(OSError):
        message = b"Interrupted. What was finished is saved.\n"
        os.write(2, _SHOW_CURSOR * os.isatty(2) + message)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    _kill_descendants()
    interrupted.set()
    time.sleep(_GRACE_SECONDS)
    _exit(INTERRUPTED)


def _exit(code: int) -> NoReturn:
    try:
        _kill_descendants()
    finally:
        os._exit(code)


def _kill_descendants() -> None:
    # Suspended first, since a process started just before its parent's death could not be found.
    found: set[psutil.Process] = set()
    while new := set(psutil.Process().children(recursive=True)) - found:
        found |= new
        for process in new:
            with suppress(psutil.Error):
                process.suspend()
    for process in found:
        with suppress(psutil.Error):
            process.kill()
