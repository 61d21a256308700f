"""Writes the files that let the gate cover `wl` and `precomputed` on real data.

Both come from bundled sets, and keep their credits (see conf/dataset).
"""

from pathlib import Path

import numpy as np

from harness.data.bundled import Bundled

HERE = Path(__file__).parent
LENGTH = 25  # the bases that hold the promoter's signal

# Each promoter sequence as a chain of nodes, labelled with their bases.
(promoters,) = Bundled("promoters", "", "strings").load()
texts = [text[12 : 12 + LENGTH] for text in promoters.X[:, 0]]
parts = {
    "A": [f"{node},{node + 1}" for node in range(1, len(texts) * LENGTH) if node % LENGTH],
    "graph_indicator": np.repeat(np.arange(len(texts)) + 1, LENGTH),
    "graph_labels": promoters.y,
    "node_labels": "".join(texts),
}
(HERE / "chains").mkdir(exist_ok=True)
for part, lines in parts.items():
    (HERE / "chains" / f"chains_{part}.txt").write_text("".join(f"{line}\n" for line in lines))

# How many features two animals share.
(zoo,) = Bundled("zoo", "").load()
np.save(HERE / "zoo-matches.npy", (zoo.X[:, None] == zoo.X).sum(axis=2).astype(np.uint8))
