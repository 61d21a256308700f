"""CPU seconds of one linear fit at C = 1 on overlapping classes: the primal against SVC.

Usage: primal_dual.py [ROWSxFEATURES ...]
"""

import sys
import time

import numpy as np
from sklearn.svm import SVC
from studies import cell, markdown_row
from threadpoolctl import threadpool_limits

from harness.solvers.primal import primal_is_faster, solve_primal

SHAPES = "200x5 1000x5 4000x5 200x20 1000x20 4000x20 200x100 1000x100 4000x100 200x500 1000x500"
SHAPES += " 12500x20 25000x20 50000x20"


def main() -> None:
    headings = ["Rows", "Features", "primal", "SVC", "ratio", "gap in w", "`solver=auto`"]
    print(markdown_row(*headings), markdown_row(*["---"] * len(headings)), sep="\n")
    solve_primal(np.eye(2), np.array([-1.0, 1.0]), np.ones(2))  # imports Clarabel
    for shape in sys.argv[1:] or SHAPES.split():
        n, p = map(int, shape.split("x"))
        data = cell(f"dataset=gaussians dataset.n_rows={n} dataset.n_features={p}").dataset
        labels, started = 2.0 * data.y - 1, time.process_time()
        w = solve_primal(data.X, labels, np.ones(n)).w
        primal = time.process_time() - started
        theirs = SVC(kernel="linear").fit(data.X, labels).coef_[0]
        dual = time.process_time() - started - primal
        gap = np.linalg.norm(w - theirs) / np.linalg.norm(w)
        numbers = [f"{primal:.3f} s", f"{dual:.3f} s", f"{dual / primal:.2g}x", f"{gap:.0e}"]
        pick = "primal" if primal_is_faster(n, p) else "dual"
        print(markdown_row(f"{n:,}", p, *numbers, pick), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
