"""A Dask cluster as a Pool: one on this machine's loopback, or a scheduler that already runs."""

import asyncio
import logging
import pickle
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import Any

import dask.config
from distributed import Client, KilledWorker, LocalCluster

from harness.data.dataset import Dataset
from harness.locations import cache_dir
from harness.planning.config import MEMORY_SHARE, Compute
from harness.running.pools.dask_worker import offer, relay
from harness.running.pools.pool import KillableFuture, Pool, PoolBroken
from harness.running.pools.processes import WorkerDied, keyed
from harness.running.pools.release import WithSameCode, release
from harness.tuning.tuner import Tuner

HOST = "127.0.0.1"
_CONNECT_SECONDS = 10
_ROLL_CALL_SECONDS = 1


class _DaskFuture(KillableFuture):
    def __init__(self, worker: str | None) -> None:
        super().__init__()
        self.worker = worker


class DaskPool(Pool):
    memory: int | None = None  # bytes for one task, on a cluster that the Plan could not know

    def __init__(self, compute: Compute, warn: Callable[[str], None]) -> None:
        self._address, self._warn = compute.address or HOST, warn
        self._release, self._topic = release(), f"svm-harness-{uuid.uuid4().hex}"
        self._futures: dict[str, _DaskFuture] = {}
        self._datasets: dict[Dataset, Any] = {}
        self._threads: dict[str, int] = {}  # by worker
        self._next_roll_call = 0.0
        for handler in logging.getLogger("distributed").handlers:  # it also raises what it logs
            handler.setLevel(logging.CRITICAL)
        with ExitStack() as undo, self._as_broken_pool():
            undo.enter_context(dask.config.set(_settings()))
            cluster = compute.address or undo.enter_context(_local_cluster(compute.n_workers()))
            self._client = Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
            undo.callback(self._client.close, timeout=1)
            self._client.subscribe_topic(self._topic, self._on_start)
            # An adaptive cluster starts a worker only for a task, and keeps one with a result.
            self._summons = self._client.submit(uuid.uuid4, pure=False)
            while not self._roll_call():
                time.sleep(_ROLL_CALL_SECONDS)
            offers = self._client.run(offer, self._release).values()
            self._undo = undo.pop_all()
        if compute.address:
            given = compute.bytes_given()
            self.memory = int(min((given or MEMORY_SHARE * o.memory) / o.threads for o in offers))

    @property
    def workers(self) -> int:  # type: ignore[override]
        """Follows the cluster as it grows and shrinks."""
        return sum(self._roll_call().values()) or 1

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        key = f"{task.__name__}-{uuid.uuid4().hex}"
        future = self._futures[key] = _DaskFuture(self._least_busy())
        with self._as_broken_pool():
            remote = self._client.submit(
                relay,
                *(self._release, self._topic, *map(self._packed, (task, *arguments))),
                key=key,
                workers=future.worker,
                allow_other_workers=bool(future.worker),
            )

        def forget(_: object) -> None:
            del self._futures[key]
            remote.release()  # which cancels it, if it has not ended

        future.add_done_callback(forget)
        remote.add_done_callback(lambda _: future.settle(lambda: self._reply(remote)))
        return future

    def close(self) -> None:
        for future in list(self._futures.values()):
            future.cancel()
        with suppress(OSError, asyncio.CancelledError):  # the scheduler may have gone
            self._undo.close()

    def _packed(self, part: Any) -> Any:
        if isinstance(part, Tuner):
            part = WithSameCode(replace(part, memory=self.memory or part.memory))
        if not isinstance(part, Dataset):
            return pickle.dumps(part)
        if part not in self._datasets:
            # As a task, not scattered: the scheduler can then restore it when a worker is lost.
            key = f"dataset-{uuid.uuid4().hex}"
            self._datasets[part] = self._client.submit(keyed, key, pickle.dumps(part), key=key)
        return self._datasets[part]

    def _least_busy(self) -> str | None:
        """Left to itself, Dask would queue every task on the one worker that has the dataset."""
        load, threads = (
            Counter(future.worker for future in list(self._futures.values())),
            self._threads,
        )
        return min(threads, key=lambda worker: load[worker] / threads[worker], default=None)

    def _roll_call(self) -> dict[str, int]:
        if time.monotonic() >= self._next_roll_call:
            with self._as_broken_pool():
                self._threads = self._client.nthreads()
            self._next_roll_call = time.monotonic() + _ROLL_CALL_SECONDS
            for future in list(self._futures.values()):
                if future.worker not in self._threads:  # it queues again, outside its time limit
                    future.started = False
            if not self._threads:
                self._warn(f"Waiting for a Dask worker to join {self._address}.")
        return self._threads

    def _on_start(self, event: tuple[float, tuple[str, str]]) -> None:
        key, worker = event[1]
        if future := self._futures.get(key):
            future.worker = worker
            future.start()

    def _reply(self, remote: Any) -> bytes:
        with self._as_broken_pool():
            reply: bytes = remote.result()
        return reply

    @contextmanager
    def _as_broken_pool(self) -> Iterator[None]:
        """A task's own exception travels inside its reply, so any other is the cluster's."""
        try:
            yield
        except PoolBroken:
            raise
        except KilledWorker as error:
            raise WorkerDied("Dask lost it") from error
        except ImportError as error:
            raise PoolBroken(
                f"The Dask cluster at {self._address} is refused ({error}). Install "
                f"{self._release} for its scheduler and workers."
            ) from error
        except (Exception, asyncio.CancelledError) as error:
            raise PoolBroken(
                f"Cannot use the Dask cluster at {self._address}: {error}\nCheck compute.address "
                "and the scheduler. The same command goes on from the folds that are finished."
            ) from error


def _settings() -> dict[str, Any]:
    return {
        "temporary-directory": str(cache_dir() / "dask"),
        "distributed.admin.large-graph-warning-threshold": "1TB",  # a dataset, sent once
        "distributed.worker.profile.enabled": False,  # it would only see threads that wait
    }


def _local_cluster(workers: int) -> Any:
    """One Dask worker in this process, since each of its threads computes in a child process.

    Those are the local pool's, whose libraries load while the sweep is planned.
    """
    return LocalCluster(
        n_workers=1,
        threads_per_worker=workers,
        processes=False,
        protocol="tcp",  # the default within a process would probe an outside address
        host=HOST,
        dashboard_address=f"{HOST}:0",
        scheduler_kwargs={"dashboard": False},
        memory_limit=0,  # or this command's own memory could pause the worker
        silence_logs=logging.CRITICAL,
    )
