import numpy as np


def write_tu(folder, graphs, classes):
    """`graphs` are pairs of node labels and edges."""
    edges, indicator, labels = [], [], []
    for number, (nodes, links) in enumerate(graphs, 1):
        edges += [f"{len(labels) + a + 1}, {len(labels) + b + 1}" for a, b in links]
        indicator += [number] * len(nodes)
        labels += nodes
    parts = {"A": edges, "graph_indicator": indicator, "node_labels": labels}
    for part, lines in (parts | {"graph_labels": classes}).items():
        (folder / f"toy_{part}.txt").write_text("".join(f"{line}\n" for line in lines))
    return folder


def rings_and_chains():
    rng = np.random.default_rng(0)
    sizes = rng.integers(4, 8, 40)
    return [
        (list(rng.choice(2, n, p=[0.9, 0.1])), [(i, (i + 1) % n) for i in range(n - k % 2)])
        for k, n in enumerate(sizes)
    ]


def write_rings_and_chains(folder):
    return write_tu(folder, rings_and_chains(), ["ring", "chain"] * 20)
