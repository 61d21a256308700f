"""What runs on a Dask worker. It hands each task to a child process.

So a crash or a time limit never costs the cluster a worker, the threads of one worker do not
share an interpreter, and a cancelled task really stops.
"""

import multiprocessing
import pickle
from dataclasses import dataclass
from functools import cache

from distributed import Worker, get_worker

from harness.planning.memory import usable_memory
from harness.running.pools.pool import PoolBroken
from harness.running.pools.processes import Processes, opened
from harness.running.pools.release import release

_PROCESSES = Processes()


@dataclass(frozen=True)
class Offer:
    memory: int  # bytes, for all its threads
    threads: int


def offer(expected: str, dask_worker: Worker) -> Offer:
    _require_release(expected, dask_worker)
    about = dask_worker.identity()
    return Offer(about["memory_limit"] or usable_memory(), about["nthreads"])


def relay(expected: str, topic: str, *call: bytes) -> bytes:
    """Runs one task, and says under `topic`, which is its command's own, when it starts."""
    worker = get_worker()
    _require_release(expected, worker)  # workers may join at any time
    key = worker.get_current_task()
    return _PROCESSES.run(
        list(call),
        on_start=lambda: worker.log_event(topic, (key, worker.address)),
        is_abandoned=lambda: is_cancelled(worker, key),
        command=topic,
    )


def is_cancelled(worker: Worker, key: object) -> bool:
    """Read from the worker's inner state, since Dask has no call that tells a running task."""
    task = worker.state.tasks.get(key)
    return task is None or bool(task.state == "cancelled")


def _require_release(expected: str, worker: Worker) -> None:
    if (found := _loaded_release()) != expected:
        raise PoolBroken(
            f"The Dask worker {worker.address} is refused: it runs {found}, and this command "
            f"{expected}. Install the same versions there, and restart it."
        )


@cache
def _loaded_release() -> str:
    # Dask marks its workers as daemons, which may have no children. Ours end with their parent.
    multiprocessing.current_process().daemon = False
    return str(opened(_PROCESSES.run([pickle.dumps(release)])))
