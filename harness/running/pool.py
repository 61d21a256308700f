"""Where tasks run."""

import multiprocessing
import multiprocessing.forkserver
import signal
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, Protocol

import pebble

_HAS_FORKSERVER = "forkserver" in multiprocessing.get_all_start_methods()


class Pool(Protocol):
    workers: int

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]: ...

    def close(self) -> None:
        """Returns at once, whatever is still running."""


def warm_up() -> None:
    """Starts importing the workers' libraries on another core, while the sweep is planned."""
    if _HAS_FORKSERVER:
        multiprocessing.set_forkserver_preload(["harness.running.worker"])
        # Ctrl-C reaches the whole process group, and only this process should answer it.
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            multiprocessing.forkserver.ensure_running()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


class ProcessPool:
    """Processes, because a running LIBSVM call can be stopped only by killing it."""

    def __init__(self, workers: int) -> None:
        from harness.running.worker import initialise

        warm_up()
        context = multiprocessing.get_context("forkserver" if _HAS_FORKSERVER else "spawn")
        self.workers = workers
        self._pool = pebble.ProcessPool(workers, initializer=initialise, context=context)

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = self._pool.schedule(task, arguments)
        return future

    def close(self) -> None:
        self._pool.stop()
        self._pool.join()


class ThreadPool:
    """For use inside another program, whose main module and classes a process cannot import."""

    def __init__(self, workers: int) -> None:
        from threadpoolctl import threadpool_limits

        from harness.running.worker import silence_expected_warnings

        self.workers = workers
        self._undo = ExitStack()
        self._undo.enter_context(warnings.catch_warnings())
        silence_expected_warnings()
        self._undo.enter_context(threadpool_limits(1))
        # OpenMP keeps its limit per thread.
        self._pool = ThreadPoolExecutor(workers, initializer=threadpool_limits, initargs=(1,))

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self._pool.submit(task, *arguments)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._undo.close()
