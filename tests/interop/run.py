"""run.py BINARY: holds Attractor's readers and writers of graph files against other programs."""

import sys
import tempfile
from pathlib import Path

import conversions
import with_graphviz
import with_python
from common import Attractor


def main() -> None:
    attractor = Attractor(Path(sys.argv[1]).resolve())
    for name, check, seeds in [
        ("Graphviz", with_graphviz.check, 150),
        ("NetworkX and igraph", with_python.check, 25),
        ("the commands that convert", conversions.check, 1),
    ]:
        for seed in range(seeds):
            with tempfile.TemporaryDirectory() as folder:
                check(attractor, Path(folder), seed)
        print(f"agrees with {name} on seeds 0 to {seeds - 1}")


if __name__ == "__main__":
    main()
