"""The command that comes with the refusal of a format turns the file into the graph that it holds."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any

import igraph
import networkx as nx
import numpy as np

from common import Attractor


def write_foreign_files(graph: Any, folder: Path) -> None:
    """The nodes of `graph` are 0, 1, … in order."""
    nx.write_adjlist(graph, folder / "adjacency.txt")
    nx.write_multiline_adjlist(graph, folder / "multiline.txt")
    nx.write_gexf(graph, folder / "gephi.gexf")
    nx.write_pajek(graph, folder / "pajek.net")
    np.savetxt(folder / "matrix.txt", nx.to_numpy_array(graph))
    nx.to_pandas_adjacency(graph).to_csv(folder / "it's labelled.csv")
    (folder / "adjacency.json").write_text(json.dumps(nx.adjacency_data(graph)))
    (folder / "cytoscape.json").write_text(json.dumps(nx.cytoscape_data(graph)))
    igraph.Graph.from_networkx(graph).write_lgl(str(folder / "large.lgl"), names=None, weights=None)

    def write(name: str, lines: list[str]) -> None:
        (folder / name).write_text("\r\n".join(lines) + "\r\n")

    write("colons.txt", [f"{p}: {list(graph[p])}" for p in graph])
    write("trivial.tgf", [*(f"{p} node" for p in graph), "#", *(f"{p} {q} link" for p, q in graph.edges)])
    sizes = f"{len(graph)} {graph.size()}"
    write("plain.graph", [sizes, *(" ".join(f"{q + 1}" for q in graph[p]) for p in graph)])
    write(
        "weighted.graph", [f"{sizes} 011", *("9 " + " ".join(f"{q + 1} 5" for q in graph[p]) for p in graph)]
    )
    edges = [f"{p + 1} {q + 1}" for p, q in graph.edges]
    write("ucinet.dl", [f"DL n={len(graph)}", "format = edgelist1", "data:", *edges])


def check(attractor: Attractor, folder: Path, seed: int) -> None:
    graph = nx.connected_watts_strogatz_graph(9, 4, 0.5, seed=seed)
    write_foreign_files(graph, folder)
    for path in sorted(folder.iterdir()):
        refusal = attractor.run(path, "json").stderr.decode()
        advice = re.search("convert it with: (.*)", refusal)
        if advice is None:
            raise SystemExit(f"{path.name} is not refused with a command:\n{refusal}")
        before = set(folder.iterdir())
        subprocess.run(advice[1], shell=True, cwd=folder, check=True)
        (converted,) = set(folder.iterdir()) - before
        found = nx.from_edgelist([(p, q) for p, q in attractor.read(converted).edges])
        if not nx.is_isomorphic(found, graph):
            raise SystemExit(f"`{advice[1]}` gives another graph")
