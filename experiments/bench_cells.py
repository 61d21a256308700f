"""Whole Cells against a plain RBF Cell on the same data, in CPU time on one thread."""

from contextlib import closing

from bench_search import median_seconds
from studies import cell, markdown_row

from harness.running.execution import execute
from harness.running.observer import Observer
from harness.running.pools.pool import ThreadPool


def cell_seconds(line: str, repeats: int) -> float:
    one = cell(f"{line} compute.workers=1")
    with closing(ThreadPool(1)) as pool:
        return median_seconds(lambda: list(execute([one], pool, Observer())), repeats)


def against_plain(datasets: list[str], variants: list[str], repeats: int) -> None:
    print(markdown_row("Data", "plain", *(f"`{each}`" for each in variants)))
    print(markdown_row(*["---"] * (2 + len(variants))))
    cell_seconds("dataset=iris C=1", 1)  # loads the solver
    for data in datasets:
        plain = cell_seconds(f"{data} metric=error", repeats)
        times = [cell_seconds(f"{data} {each}", repeats) for each in variants]
        ratios = (f"{each:.2f} s, {each / plain:.2f} times" for each in times)
        print(markdown_row(f"`{data}`", f"{plain:.2f} s", *ratios), flush=True)
    print()


def weights() -> None:
    variants = ["class_weight=balanced", "min_sensitivity=0.9", "threshold=tuned"]
    against_plain(["dataset=sonar", "dataset=wdbc"], variants, repeats=3)


def linear(data: str) -> None:
    """On a rare class that overlaps the other, the linear SVM's w is 0 and its dual degenerate."""
    against_plain([data], ["kernel=linear metric=error"], repeats=1)
