"""Whole commands, from the start of the interpreter, with the kernels compiled already.

`stats` reads 10⁷ edges with shuffled rows and vertex numbers. Each peer reads the same file,
simplifies the graph and counts the triangles at every vertex. Those times are CPU times on one
thread. `analyze` has its defaults and two threads, and is timed by the clock, as are the starts.
"""

import os
import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from benchmarks.measure import GEODETECT, NETWORKS, Comparison, usage

PYTHON = (sys.executable, "-c")
ENRON = NETWORKS / "email-Enron.txt.gz"
EDGES = 10**7

# In a process of its own, since a child's peak memory starts from its parent's.
WRITE_EDGES = f"""
import sys, numpy as np, pandas as pd, geodetect as gd
random = np.random.default_rng(1)
graph = gd.PlantedModel(n=10**6, k=10**4, w0=7.5).sample(seed=1).graph
edges = random.permutation(graph.n)[random.permutation(graph.edges())[:{EDGES}]]
assert len(edges) == {EDGES}
pd.DataFrame(edges).to_csv(sys.argv[1], sep=" ", header=False, index=False)
"""
PEERS = {
    "networkit": """
import sys, networkit as nk
graph = nk.graphio.EdgeListReader(" ", 0).read(sys.argv[1])
graph.removeSelfLoops()
nk.centrality.LocalClusteringCoefficient(graph, turbo=True).run()
""",
    "igraph": """
import sys, igraph
igraph.Graph.Read_Edgelist(sys.argv[1], directed=False).simplify().transitivity_local_undirected()
""",
}


def run() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        yield from start_up(Path(folder))
        yield from stats(Path(folder))
        yield from analyze(Path(folder))


def _median_walls(*commands: Sequence[object]) -> list[float]:
    rounds = [[usage(command).wall for command in commands] for _ in range(10)]
    return [statistics.median(walls) for walls in zip(*rounds[1:], strict=True)]


def start_up(folder: Path) -> Iterator[Comparison]:
    small = folder / "small.txt"
    small.write_text("1 2\n2 3\n3 1\n3 4\n")
    ours, bare = _median_walls([*GEODETECT, "--help"], [*PYTHON, "import numpy"])
    yield Comparison("`geodetect --help`", ours, "import numpy", bare, at_most=1)
    imports = "import numba, pyarrow.csv, pyarrow.compute"
    ours, bare = _median_walls([*GEODETECT, "stats", small], [*PYTHON, imports])
    yield Comparison("`stats`, 4 edges", ours, "import numba and pyarrow", bare, at_most=2)


def stats(folder: Path) -> Iterator[Comparison]:
    path = folder / "large.txt"
    usage([*PYTHON, WRITE_EDGES, path])
    ours = min((usage([*GEODETECT, "stats", path]) for _ in range(2)), key=lambda used: used.cpu)
    for name in filter(find_spec, PEERS):
        peer = usage([*PYTHON, PEERS[name], path])
        yield Comparison("`stats`, 10⁷ edges", ours.cpu, name, peer.cpu, at_least=3)
    per_edge = ours.peak_bytes / EDGES
    yield Comparison("`stats`, peak memory", per_edge, "budget", 100, at_most=1, unit="B/edge")


def analyze(folder: Path) -> Iterator[Comparison]:
    def seconds(path: Path) -> float:
        command = [*GEODETECT, "analyze", path, "--out", folder / "analysis"]
        return usage(command, env=os.environ | {"GEODETECT_THREADS": "2"}).wall

    def sample(n: int, k: int) -> Path:
        usage([*GEODETECT, "sample", "--n", n, "--k", k, "--seed", 1, "--out", folder / "g.mtx"])
        return folder / "g.mtx"

    seconds(sample(5000, 500))  # compiles
    if ENRON.is_file():
        yield Comparison("`analyze`, email-Enron", seconds(ENRON), "budget", 60, at_most=1)
    for k in (0, 10**4, 10**6):
        case = f"`analyze`, n = 10⁶, k = {k:,}"
        yield Comparison(case, seconds(sample(10**6, k)), "budget", 120, at_most=1)
