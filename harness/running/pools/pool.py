"""What a pool is, and the two kinds that stay on this machine."""

import pickle
import uuid
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from harness.errors import InputError
from harness.running.pools.processes import Processes, Shared, opened


class PoolBroken(InputError):
    """No task can be run any more. That ends the command, and is no Cell's failure."""


class Pool(ABC):
    workers: int
    timeout: float | None = None  # seconds for one Cell

    @abstractmethod
    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]: ...

    @abstractmethod
    def close(self) -> None:
        """Returns at once, whatever is still running."""


class KillableFuture(Future[Any]):
    """A Future that can be cancelled while it runs, which kills its process."""

    started = False

    def running(self) -> bool:
        return self.started and not self.done()

    def start(self) -> None:
        self.started = True

    def settle(self, get_reply: Callable[[], bytes]) -> None:
        if self.done():
            return
        with suppress(InvalidStateError):  # it was cancelled meanwhile
            try:
                value = opened(get_reply())
            except Exception as error:
                self.set_exception(error)
            else:
                self.set_result(value)


_KEYS: WeakKeyDictionary[object, str] = WeakKeyDictionary()


def _packed(part: Any) -> bytes | Shared:
    from harness.data.dataset import Dataset  # late, since a command starts its workers first

    if not isinstance(part, Dataset):
        return pickle.dumps(part)
    return Shared(_KEYS.setdefault(part, uuid.uuid4().hex), partial(pickle.dumps, part))


class ProcessPool(Pool):
    """Worker processes on this machine."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._processes = Processes()
        self._threads = ThreadPoolExecutor(workers)

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        def get_reply() -> bytes:
            call = [_packed(part) for part in (task, *arguments)]
            return self._processes.run(call, future.start, future.cancelled)

        future = KillableFuture()
        self._threads.submit(future.settle, get_reply)
        return future

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._processes.close()


class ThreadPool(Pool):
    """For use inside another program, whose main module and classes a process cannot import.

    A running task cannot be stopped.
    """

    def __init__(self, workers: int) -> None:
        from threadpoolctl import threadpool_limits

        from harness.running.pools.worker import silence_expected_warnings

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
