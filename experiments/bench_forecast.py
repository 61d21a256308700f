"""Holds the forecast against the whole command, and prints a Markdown table.

    python experiments/bench_forecast.py ["KEYS OF A STUDY" ...]

Without arguments it runs STUDIES, on none of which the forecast's constants were set.
"""

import os
import re
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import footprint
import numpy as np
from markdown_rows import show

STUDIES = [
    "dataset=spambase kernel=linear,poly -m",
    "dataset=satimage learner=nu_svm",
    "dataset=dna kernel=laplace multiclass=ova",
    "dataset=sonar permutations=99",
    "dataset=friedman dataset.n_rows=3000",
    "dataset=friedman dataset.n_rows=100000 large=true",
    "dataset=xor dataset.n_rows=300000 large=true",
    "dataset=moons dataset.n_rows=25000 cv.test_share=0.2",
    "dataset=letter kernel=poly multiclass=ova cv.outer=2",
    "dataset=friedman dataset.n_rows=10000",
]
FORECAST = re.compile(r"Forecast: about (\S+) (second|minute|hour|day)s? .* (\S+) GB")
SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}


def timed_lines(descriptor: int) -> list[tuple[float, str]]:
    started, lines = time.perf_counter(), []
    with os.fdopen(descriptor) as output:
        for line in output:
            lines.append((time.perf_counter() - started, line))
            print(line, end="", file=sys.stderr)
    return lines


def check(keys: str) -> None:
    reading, writing = os.pipe()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as threads:
        coming = threads.submit(timed_lines, reading)
        with os.fdopen(writing) as output:
            arguments = [f"workspace={folder}", *keys.split()]
            used = footprint.measure(arguments, stdout=output, stderr=output)
        lines = coming.result()
    if used.code:
        sys.exit(f"The command failed on {keys}.")
    foreseen, said_after = "none", ""
    for when, line in lines:
        if found := FORECAST.match(line):
            foreseen = f"{float(found[1]) * SECONDS[found[2]]:,.0f} s, {found[3]} GB"
            said_after = f"{when:.0f} s"
    silence = np.diff([0, *(when for when, _ in lines)]).max()
    measured = f"{used.seconds:,.0f} s, {used.peak_gb:.1f} GB"
    show(f"`{keys}`", foreseen, measured, said_after, f"{silence:.0f} s")


if __name__ == "__main__":
    show("Study", "Forecast", "Measured", "Said after", "Longest silence")
    show("---", *["--:"] * 4)
    for study in sys.argv[1:] or STUDIES:
        check(study)
