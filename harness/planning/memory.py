"""How much memory this process may use: the machine's, unless a container or Slurm allows less."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_MEBIBYTE = 2**20  # Slurm's unit


def usable_memory(root: Path = Path("/")) -> int:
    """In bytes. `root` holds Linux's `proc` and `sys`."""
    limits = [psutil.virtual_memory().total, *_cgroup_limits(root), _slurm_limit()]
    return min(limit for limit in limits if limit > 0)


def _cgroup_limits(root: Path) -> Iterator[int]:
    """A limit on any group above the process's own binds it too."""
    listing = root / "proc/self/cgroup"
    for line in listing.read_text().splitlines() if listing.exists() else []:
        _, controllers, group = line.split(":", 2)
        if controllers == "":  # version 2
            top, name = root / "sys/fs/cgroup", "memory.max"
        elif "memory" in controllers.split(","):
            top, name = root / "sys/fs/cgroup/memory", "memory.limit_in_bytes"
        else:
            continue
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            with suppress(OSError, ValueError):  # a container hides some, and "max" is no limit
                yield int((top / folder / name).read_text())


def _slurm_limit() -> int:
    """Some clusters enforce it without a cgroup. 0 is none."""
    per_node, per_cpu, n_cpus = (
        int(os.environ.get(f"SLURM_{name}") or 0)
        for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE")
    )
    return (per_node or per_cpu * n_cpus) * _MEBIBYTE
