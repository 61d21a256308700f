"""Runs `python -m harness ARGUMENTS` and prints its wall time, CPU time and peak memory.

All of the command's processes count. Memory is the sum of their proportional set sizes, so pages
that they share count once.
"""

import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Footprint(NamedTuple):
    code: int
    seconds: float
    cpu_seconds: float
    peak_gb: float


def measure(arguments: list[str], **popen: object) -> Footprint:
    started = time.perf_counter()
    command = psutil.Popen([sys.executable, "-m", "harness", *arguments], **popen)
    cpu: dict[int, float] = {}
    peak = 0
    while command.poll() is None:
        total, looked = 0, time.process_time()
        with suppress(psutil.Error):
            for process in (command, *command.children(recursive=True)):
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.rss)
                cpu[process.pid] = sum(process.cpu_times()[:2])
        peak = max(peak, total)
        time.sleep(max(0.25, 20 * (time.process_time() - looked)))  # looking takes a core too
    seconds = time.perf_counter() - started
    return Footprint(command.returncode, seconds, sum(cpu.values()), peak / 1e9)


if __name__ == "__main__":
    found = measure(sys.argv[1:])
    print(f"{found.seconds:.0f} s, {found.cpu_seconds:.0f} CPU s, {found.peak_gb:.2f} GB at peak")
    sys.exit(found.code)
