"""A graph in a form that no library owns, and how Attractor reads and writes it."""

import io
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import networkx as nx

Values = dict[str, Any]

# Attractor adds these for its root, its identifiers and its local orders.
ADDED = {"root", "id", "local_order"}


@dataclass
class Graph:
    """A simple undirected graph with attributes."""

    nodes: dict[str, Values]
    edges: dict[frozenset[str], Values]


def make_graph(
    nodes: Iterable[tuple[Any, Mapping[str, Any]]], edges: Iterable[tuple[Any, Any, Mapping[str, Any]]]
) -> Graph:
    """Leaves out loops, empty values, and what Attractor adds."""

    def kept(values: Mapping[str, Any]) -> Values:
        return {
            name: value for name, value in values.items() if name not in ADDED and value not in ("", None)
        }

    return Graph(
        {str(node): kept(values) for node, values in nodes},
        {frozenset((str(p), str(q))): kept(values) for p, q, values in edges if p != q},
    )


def from_networkx(graph: Any) -> Graph:
    return make_graph(graph.nodes(data=True), graph.edges(data=True))


def expect_same(found: Graph, expected: Graph, path: Path) -> None:
    if found != expected:
        content = path.read_bytes().decode(errors="replace")
        raise SystemExit(f"{path.name} differs\nfound:    {found}\nexpected: {expected}\n{content}")


@dataclass
class Attractor:
    binary: Path

    def run(self, path: Path, file_format: str) -> subprocess.CompletedProcess[bytes]:
        command = [str(self.binary), "graph", path.name, "--format", file_format]
        return subprocess.run(command, cwd=path.parent, capture_output=True, timeout=60, check=False)

    def convert(self, path: Path, file_format: str) -> bytes:
        outcome = self.run(path, file_format)
        if outcome.returncode != 0:
            raise SystemExit(outcome.stderr.decode() + path.read_bytes().decode(errors="replace"))
        return outcome.stdout

    def read(self, path: Path) -> Graph:
        """What it makes of a file, as NetworkX reads that from its GraphML."""
        return from_networkx(nx.read_graphml(io.BytesIO(self.convert(path, "graphml"))))
