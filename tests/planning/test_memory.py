"""The memory budget follows a container's limit, and Slurm's."""

import psutil
import pytest

from harness.planning.memory import usable_memory
from tests.support import cell

GIB = 2**30
V1 = "memory/{}/memory.limit_in_bytes"


@pytest.fixture(autouse=True)
def on_a_large_machine(monkeypatch):
    large = psutil.virtual_memory()._replace(total=64 * GIB)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: large)
    for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE"):
        monkeypatch.delenv(f"SLURM_{name}", raising=False)


@pytest.mark.parametrize(
    ("listing", "limits", "expected"),
    [
        ("0::/", {"memory.max": 2 * GIB}, 2),
        ("0::/", {"memory.max": "max"}, 64),
        (
            "0::/slurm/job/step",
            {"slurm/job/memory.max": GIB, "slurm/job/step/memory.max": "max"},
            1,
        ),
        ("0::/mine", {"other/memory.max": GIB}, 64),
        ("5:cpu:/x\n4:memory:/docker/hidden", {V1.format("."): 3 * GIB}, 3),
        ("4:memory:/job", {V1.format("job"): 4 * GIB, V1.format("."): 2**63 - 4096}, 4),
    ],
)
def test_the_tightest_cgroup_sets_the_limit(listing, limits, expected, tmp_path):
    files = {f"sys/fs/cgroup/{name}": value for name, value in limits.items()}
    for name, content in (files | {"proc/self/cgroup": listing}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert usable_memory(tmp_path) == expected * GIB


@pytest.mark.parametrize(
    ("given", "expected"),
    [({"MEM_PER_NODE": 2048}, 2), ({"MEM_PER_CPU": 1024, "CPUS_ON_NODE": 3}, 3), ({}, 64)],
)
def test_slurm_sets_the_limit(given, expected, monkeypatch, tmp_path):
    for name, value in given.items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    assert usable_memory(tmp_path) == expected * GIB


def test_the_workers_share_half_of_the_limit(monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "1024")
    assert cell("dataset=iris compute.workers=2").tuner.memory == GIB / 4
