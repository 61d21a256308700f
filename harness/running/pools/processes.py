"""Runs tasks in child processes, because a LIBSVM call can be stopped only by killing it.

Each child has a pipe of its own and shares no lock, so its death at any moment harms no other.
Tasks and replies pass as bytes, so a Dask worker can relay them without loading the libraries.
"""

import multiprocessing
import multiprocessing.forkserver
import multiprocessing.resource_tracker
import multiprocessing.util
import os
import pickle
import signal
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

_HAS_FORKSERVER = "forkserver" in multiprocessing.get_all_start_methods()
_POLL_SECONDS = 0.2
_LONGEST_FOLDER = 64  # bytes that leave room for the socket's own name in a path of at most 103
_MOST_HELD = 200_000_000  # bytes of earlier tasks' shared arguments that a child keeps
_BOOKKEEPING = threading.Lock()  # multiprocessing's list of children is not safe across threads


@dataclass(frozen=True)
class Shared:
    """A large argument of many tasks. A child that has it already is sent only its key."""

    key: str
    pickled: Callable[[], bytes]


def keyed(key: str, pickled: bytes) -> Shared:
    return Shared(key, partial(bytes, pickled))


class WorkerDied(Exception):
    """The process that had a task ended without a reply."""


@contextmanager
def shielded_from_ctrl_c() -> Iterator[None]:
    """Processes started within never hear Ctrl-C, which a terminal sends to the whole group."""
    if not _HAS_FORKSERVER:
        yield
        return
    multiprocessing.resource_tracker.ensure_running()  # first, since starting it lifts the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def warm_up() -> None:
    """Starts importing the workers' libraries on another core, while the sweep is planned."""
    if _HAS_FORKSERVER:
        multiprocessing.set_forkserver_preload(["harness.running.pools.preload"])
        _keep_the_socket_path_short()
        with shielded_from_ctrl_c():
            multiprocessing.forkserver.ensure_running()


def _keep_the_socket_path_short() -> None:
    """The fork server listens in a folder that multiprocessing makes once, by default in TMPDIR."""
    usual = tempfile.gettempdir()
    if len(os.fsencode(usual)) > _LONGEST_FOLDER:
        tempfile.tempdir = "/tmp"
        try:
            multiprocessing.util.get_temp_dir()
        finally:
            tempfile.tempdir = usual


def opened(reply: bytes) -> Any:
    """What a task returned, or its exception raised again."""
    value, error = pickle.loads(reply)
    if error is not None:
        raise error
    return value


class Processes:
    """As many children as there are threads in `run`, started on demand and used again."""

    def __init__(self) -> None:
        self._idle: list[_Child] = []
        self._lock = threading.Lock()
        self._closed = False

    def run(
        self,
        call: Sequence[bytes | Shared],
        on_start: Callable[[], object] = lambda: None,
        is_abandoned: Callable[[], bool] = lambda: False,
        command: str = "",
    ) -> bytes:
        """`call` is a function and its arguments, each pickled. The reply is for `opened`.

        A child serves one `command` only, since it keeps a user's module as it first read it.
        """
        with self._lock:
            self._idle.sort(key=lambda idle: idle.command == command)
            child = self._idle.pop() if self._idle else None
        if child and child.command != command:
            child.kill()
            child = None
        try:
            child = child or _Child(command)
            on_start()
            child.send(call)
            while not child.pipe.poll(_POLL_SECONDS):
                if self._closed or is_abandoned():
                    raise EOFError
            reply: bytes = child.pipe.recv_bytes()
        except (EOFError, OSError) as error:
            return pickle.dumps((None, WorkerDied(child.kill() if child else repr(error))))
        with self._lock:
            if self._closed:
                child.kill()
            else:
                self._idle.append(child)
        return reply

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop().kill()


class _Child:
    def __init__(self, command: str) -> None:
        self.command = command
        self._held: dict[str, int] = {}  # the sizes of its shared arguments, by key
        context: Any = multiprocessing.get_context("forkserver" if _HAS_FORKSERVER else "spawn")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        with _BOOKKEEPING, theirs:
            warm_up()
            self._process.start()
        self.pipe.recv_bytes()  # it is ready, and its start-up counts against no time limit

    def send(self, call: Sequence[bytes | Shared]) -> None:
        shared = [part for part in call if isinstance(part, Shared)]
        new = {part.key: part.pickled() for part in shared if part.key not in self._held}
        dropped = []
        if new and sum(self._held.values()) > _MOST_HELD:
            dropped = list(self._held.keys() - {part.key for part in shared})
        self._held = {key: size for key, size in self._held.items() if key not in dropped}
        self._held |= {key: len(content) for key, content in new.items()}
        parts = [part.key if isinstance(part, Shared) else part for part in call]
        self.pipe.send((parts, new, dropped))

    def kill(self) -> str:
        """Says how it ended."""
        with _BOOKKEEPING:
            self._process.kill()
            self._process.join()
        self.pipe.close()
        code = self._process.exitcode
        return f"exit code {code}" if code >= 0 else str(signal.strsignal(-code))


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()

    from harness.running.pools.worker import initialise

    initialise()
    held: dict[str, Any] = {}
    try:
        pipe.send_bytes(b"")
        while True:
            pipe.send_bytes(_reply(held, *pipe.recv()))
    except (EOFError, OSError):  # the parent has gone
        return


def _reply(
    held: dict[str, Any], parts: list[bytes | str], new: dict[str, bytes], dropped: list[str]
) -> bytes:
    try:
        for key in dropped:
            del held[key]
        while new:  # each one's bytes are freed at once
            key, content = new.popitem()
            held[key] = pickle.loads(content)
            del content
        task, *arguments = (held[x] if isinstance(x, str) else pickle.loads(x) for x in parts)
        return pickle.dumps((task(*arguments), None))
    except Exception as error:
        trace = f"In the worker:\n{traceback.format_exc()}"
        try:
            portable = pickle.loads(pickle.dumps(error))
        except Exception:  # a user's exception need not survive pickling
            portable = RuntimeError(f"{type(error).__name__}: {error}")
        portable.add_note(trace)
        return pickle.dumps((None, portable))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
