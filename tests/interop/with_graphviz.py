"""Graphviz and Attractor read the same graph from random DOT, and from what the other writes."""

import random
import subprocess
from collections import Counter
from pathlib import Path

from common import Attractor, Graph, Values, expect_same, make_graph

NAMES = [*"abcdef", "7", "-1.5", "Zürich", '"a"', '"x y"', '"node"', r'"q\"q"', r'"a\b"', r'"a\\b"', r"<b\>"]
VALUES = ["1", "25", "-3", ".5", '""', "red", '"a, b"', r'"c:\\d"', '"x" + "y"', '"two\\\nlines"']

# Prints a record for each node and edge, with control characters between the records and their fields.
DUMP = r"""
BEGIN { string a; }
N {
  printf("N\037%s\037", $.name);
  for (a = fstAttr($G, "N"); a != ""; a = nxtAttr($G, "N", a))
    printf("\037%s\037%s", a, aget($, a));
  printf("\036");
}
E {
  printf("E\037%s\037%s", $.tail.name, $.head.name);
  for (a = fstAttr($G, "E"); a != ""; a = nxtAttr($G, "E", a))
    printf("\037%s\037%s", a, aget($, a));
  printf("\036");
}
"""


class RandomDot:
    """DOT with defaults, chains, ports, and subgraphs that are nested, opened again and used as ends."""

    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.kind = self.rng.choice(["graph", "digraph", "strict graph", "strict digraph"])
        self.operator = " -> " if "digraph" in self.kind else " -- "

    def graph(self) -> str:
        return f"{self.kind} {{ a\n{self.statements(0)}}}\n"

    def statements(self, depth: int) -> str:
        return "".join(self.statement(depth) + ";\n" for _ in range(self.rng.randint(0, 3) if depth else 8))

    def statement(self, depth: int) -> str:
        draw = self.rng.random()
        if draw < 0.25:
            return self.rng.choice(["node", "edge"]) + self.attributes()
        ends = 1 if draw < 0.6 else self.rng.randint(2, 3)
        chain = self.operator.join(self.end(depth) for _ in range(ends))
        return chain + self.rng.choice(["", self.attributes()])

    def end(self, depth: int) -> str:
        if depth < 2 and self.rng.random() < 0.3:
            heading = self.rng.choice(["", "subgraph s", "subgraph s", "subgraph t"])
            return f"{heading} {{ {self.statements(depth + 1)}}}"
        return self.rng.choice(NAMES) + self.rng.choice(["", "", "", ":p"])

    def attributes(self) -> str:
        names = self.rng.sample(["w", "cost", "tag"], self.rng.randint(1, 2))
        return " [" + ", ".join(f"{name}={self.rng.choice(VALUES)}" for name in names) + "]"


def graphviz_reads(path: Path) -> tuple[Graph, set[frozenset[str]]]:
    """The graph, and the pairs of nodes that have several edges."""
    dump = subprocess.run(["gvpr", DUMP, path], capture_output=True, text=True, check=True).stdout
    nodes: list[tuple[str, Values]] = []
    edges: list[tuple[str, str, Values]] = []
    for record in dump.split("\x1e")[:-1]:
        kind, one, other, *fields = record.split("\x1f")
        pairs = zip(fields[::2], fields[1::2], strict=True)
        values = {name: value for name, value in pairs if name not in ("tailport", "headport")}
        if kind == "N":
            nodes.append((one, values))
        else:
            edges.append((one, other, values))
    counts = Counter(frozenset((p, q)) for p, q, _ in edges if p != q)
    return make_graph(nodes, edges), {pair for pair, count in counts.items() if count > 1}


def compare(attractor: Attractor, path: Path) -> None:
    copy = path.with_name("copy.dot")
    copy.write_bytes(attractor.convert(path, "dot"))
    expected, parallel = graphviz_reads(path)
    found, _ = graphviz_reads(copy)
    # Graphviz keeps parallel edges apart, and so has no answer for the attributes of the merged one.
    for pair in parallel & found.edges.keys():
        expected.edges[pair] = found.edges[pair]
    expect_same(found, expected, path)


def check(attractor: Attractor, folder: Path, seed: int) -> None:
    typed = folder / f"typed-{seed}.dot"
    typed.write_text(RandomDot(seed).graph())
    compare(attractor, typed)
    rewritten = folder / f"rewritten-{seed}.dot"
    # Graphviz 2 does not write a name that ends in a backslash so that it reads back.
    source = typed.read_bytes().replace(rb"<b\>", b"<b>")
    rewritten.write_bytes(subprocess.run(["nop"], input=source, capture_output=True, check=True).stdout)
    compare(attractor, rewritten)
