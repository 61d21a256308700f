"""Opens the pool that the config asks for."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from harness.errors import InputError
from harness.running.pools.pool import Pool, ProcessPool

if TYPE_CHECKING:
    from harness.planning.config import Compute


def open_pool(compute: "Compute", warn: Callable[[str], None] = lambda text: None) -> Pool:
    """With its time limit. The caller closes it."""
    pool: Pool
    if compute.name == "dask":
        try:
            from harness.running.pools.dask_pool import DaskPool
        except ImportError as error:
            raise InputError(
                "compute=dask needs svm-harness's extra `dask`: pip install distributed"
            ) from error
        pool = DaskPool(compute, warn)
    else:
        pool = ProcessPool(compute.n_workers())
    pool.timeout = compute.timeout
    return pool
