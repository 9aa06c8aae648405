"""Attractor reads the random attributed graphs that NetworkX and igraph write, and they read its copies."""

import io
import json
import random
import warnings
from pathlib import Path
from typing import Any

import igraph
import networkx as nx

from common import Attractor, Graph, Values, expect_same, from_networkx, make_graph

WORDS = ["Zürich", "東京", "Leeds,UK", "node", "R&D", "<x>", "it's", "a\\b", "&amp;", "a;b", "x", "y", "z"]
TEXTS = [*WORDS, 'say "hi"', "a, b: {c}", "two\nlines"]


def random_values(rng: random.Random) -> Values:
    values = {"n": rng.randint(-9, 10**12), "x": rng.uniform(-5, 5), "tag": rng.choice(TEXTS)}
    return {name: value for name, value in values.items() if rng.random() < 0.7}


def random_graph(rng: random.Random) -> Any:
    """Connected, and named by words, by numbers or by the points of a grid."""
    size = rng.randint(4, 10)
    graph = nx.random_labeled_tree(size, seed=rng)
    graph.add_edges_from(nx.gnp_random_graph(size, 0.2, seed=rng).edges)
    names: list[list[Any]] = [WORDS, list(range(10, 40)), [(i, j) for i in range(4) for j in range(4)]]
    graph = nx.relabel_nodes(graph, dict(enumerate(rng.sample(rng.choice(names), size))))
    for _, values in graph.nodes(data=True):
        values.update(random_values(rng), up=rng.random() < 0.5)
    for _, _, values in graph.edges(data=True):
        values.update(random_values(rng), weight=rng.randint(1, 2000))
    return graph


def only_edges(graph: Graph, names: set[str]) -> Graph:
    edges = {
        pair: {name: values[name] for name in names & values.keys()} for pair, values in graph.edges.items()
    }
    return Graph({node: {} for node in graph.nodes}, edges)


def by_labels(graph: Graph) -> Graph:
    """For the files that number their nodes."""
    labels = {node: values.pop("label") for node, values in graph.nodes.items()}
    nodes = {labels[node]: values for node, values in graph.nodes.items()}
    return Graph(
        nodes, {frozenset(map(labels.__getitem__, pair)): values for pair, values in graph.edges.items()}
    )


def networkx_writes(attractor: Attractor, folder: Path, graph: Any) -> None:
    expected = from_networkx(graph)
    for name, encoding in [("nx.graphml", "utf-8"), ("latin.graphml.gz", "iso-8859-1")]:
        nx.write_graphml(graph, folder / name, encoding=encoding)
        expect_same(attractor.read(folder / name), expected, folder / name)

    path = folder / "nx.gml"
    nx.write_gml(nx.relabel_nodes(graph, str), path)
    expect_same(by_labels(attractor.read(path)), expected, path)

    for key in ("links", "edges"):
        path = folder / f"{key}.json"
        path.write_text(json.dumps(nx.node_link_data(graph, edges=key)))
        expect_same(attractor.read(path), expected, path)

    for name, delimiter in [("nx.edgelist", " "), ("nx.edgelist.gz", "\t")]:
        nx.write_edgelist(graph, folder / name, delimiter=delimiter)
        expect_same(
            attractor.read(folder / name), only_edges(expected, {"n", "x", "tag", "weight"}), folder / name
        )

    path = folder / "weighted.edgelist"
    nx.write_weighted_edgelist(graph, path)
    expect_same(attractor.read(path), only_edges(expected, {"weight"}), path)

    path = folder / "pandas.csv"
    nx.to_pandas_edgelist(graph).drop(columns="tag", errors="ignore").to_csv(path)
    expect_same(attractor.read(path), only_edges(expected, {"n", "x", "weight"}), path)


def networkx_reads_edge_list(attractor: Attractor, folder: Path, graph: Any) -> None:
    numbered, path = nx.convert_node_labels_to_integers(graph), folder / "numbered.graphml"
    nx.write_graphml(numbered, path)
    found = nx.read_weighted_edgelist(io.BytesIO(attractor.convert(path, "edges")))
    expect_same(from_networkx(found), only_edges(from_networkx(numbered), {"weight"}), path)


def igraph_reads_and_writes(attractor: Attractor, folder: Path, graph: Any) -> None:
    source, copy = folder / "source.graphml", folder / "copy.graphml"
    nx.write_graphml(graph, source)
    copy.write_bytes(attractor.convert(source, "graphml"))
    theirs = igraph.Graph.Read_GraphML(str(copy))
    # igraph leaves an ampersand in an id as a reference, however it is written.
    names = [name.replace("&#38;", "&") for name in theirs.vs["id"]]
    found = make_graph(
        ((name, {}) for name in names),
        ((names[edge.source], names[edge.target], {"weight": edge["weight"]}) for edge in theirs.es),
    )
    expected = only_edges(from_networkx(graph), {"weight"})
    expect_same(found, expected, copy)

    theirs.vs["name"] = names
    del theirs.vs["id"]
    # igraph takes `&amp;` in a name for an entity that is already encoded, unless it is told otherwise.
    formats = ["graphml", "graphmlz", "dot"] + ["gml"] * ("&amp;" not in names)
    for file_format in formats:
        path = folder / f"igraph.{file_format}"
        with warnings.catch_warnings(action="ignore"):
            theirs.write(str(path), format=file_format)
        found = only_edges(by_labels(attractor.read(path)), {"weight"})
        # igraph doubles a backslash in DOT, and Graphviz reads two.
        if file_format != "dot" or "a\\b" not in names:
            expect_same(found, expected, path)


def check(attractor: Attractor, folder: Path, seed: int) -> None:
    graph = random_graph(random.Random(seed))
    networkx_writes(attractor, folder, graph)
    networkx_reads_edge_list(attractor, folder, graph)
    igraph_reads_and_writes(attractor, folder, graph)
