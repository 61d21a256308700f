"""A folder of labelled graphs in the TU format (Morris et al. 2020)."""

import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from harness.data.dataset import Column, Dataset, encode_labels
from harness.errors import InputError

_INDICATOR = "_graph_indicator.txt"


class Graph(NamedTuple):
    labels: tuple[str, ...]  # one per node
    neighbours: tuple[tuple[int, ...], ...]


def is_tu_folder(path: Path) -> bool:
    return path.is_dir() and any(path.glob("*_A.txt"))


def read_tu_folder(folder: Path, name: str | None) -> Dataset:
    stems = sorted(path.name.removesuffix("_A.txt") for path in folder.glob("*_A.txt"))
    if len(stems) > 1:
        raise InputError(f"{folder} holds several graph datasets ({', '.join(stems)}). Keep one.")
    prefix = str(folder / stems[0])
    graph_of = _read(prefix + _INDICATOR, int, 1)[:, 0] - 1
    edges = _read(f"{prefix}_A.txt", int, 2) - 1
    y, classes = encode_labels(map(str.strip, _read(f"{prefix}_graph_labels.txt", str, 1)[:, 0]))
    if not np.array_equal(np.unique(graph_of), np.arange(len(y))):
        raise InputError(f"{prefix}{_INDICATOR} must number the {len(y)} labelled graphs from 1.")
    if edges.size and (edges.min() < 0 or edges.max() >= len(graph_of)):
        raise InputError(f"{prefix}_A.txt must number the {len(graph_of)} nodes from 1.")
    if crossing := np.flatnonzero(graph_of[edges[:, 0]] != graph_of[edges[:, 1]]).tolist():
        raise InputError(f"Line {crossing[0] + 1} of {prefix}_A.txt joins two different graphs.")

    notes, labels = [], [""] * len(graph_of)
    if Path(f"{prefix}_node_labels.txt").exists():
        labels = [",".join(map(str.strip, row)) for row in _read(f"{prefix}_node_labels.txt", str)]
        if len(labels) != len(graph_of):
            raise InputError(f"{prefix}_node_labels.txt must have {len(graph_of)} lines.")
    else:
        notes.append("The nodes have no labels, so only the graphs' shapes count.")
    parts = ("edge_labels", "edge_attributes", "node_attributes")
    if unused := [part for part in parts if Path(f"{prefix}_{part}.txt").exists()]:
        notes.append(f"Not used: {', '.join(unused).replace('_', ' ')}.")
    return Dataset(
        name=name or stems[0],
        X=_graphs(graph_of, edges, labels),
        y=y,
        classes=classes,
        columns=(Column("graph"),),
        rows=np.arange(len(y)),
        kind="graphs",
        target="graph label",
        source=f"folder {folder.resolve().name}",
        notes=tuple(notes),
    )


def _read(path: str, kind: type, width: int | None = None) -> Any:
    if not Path(path).is_file():
        raise InputError(f"A folder in the TU format needs {path}.")
    try:
        with warnings.catch_warnings(action="ignore"):  # graphs may have no edges at all
            table: Any = np.loadtxt(path, kind, delimiter=",", ndmin=2, encoding="utf-8-sig")
    except ValueError as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    if width and table.size and table.shape[1] != width:
        raise InputError(f"Each line of {path} must hold {width}, not {table.shape[1]}, values.")
    return table.reshape(-1, width) if width else table


def _graphs(graph_of: Any, edges: Any, labels: list[str]) -> Any:
    """One object column. Edges are undirected, whether listed once or twice."""
    neighbours: list[set[int]] = [set() for _ in labels]
    for a, b in edges.tolist():
        neighbours[a].add(b)
        neighbours[b].add(a)
    members: list[list[int]] = [[] for _ in range(graph_of.max() + 1)]
    for node, graph in enumerate(graph_of.tolist()):
        members[graph].append(node)
    X = np.empty((len(members), 1), dtype=object)
    for graph, nodes in enumerate(members):
        place = {node: position for position, node in enumerate(nodes)}
        X[graph, 0] = Graph(
            tuple(labels[node] for node in nodes),
            tuple(tuple(sorted(place[other] for other in neighbours[node])) for node in nodes),
        )
    return X
