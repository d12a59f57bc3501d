"""`gd.read_network` in one warm process, in CPU time on one thread.

The graph has 10⁶ edges, or 2·10⁵ in GraphML, GML and Pajek, with shuffled rows and vertex numbers.
The reference is the fastest peer that ends in a simple graph with the same names and as many edges:
a reader of igraph or networkit, or pandas or scipy followed by either. Peers are told the format,
and check nothing. Weights are read for a graph with text names, and pandas matches them by name.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import igraph
import networkit
import numpy as np
import pandas as pd
from scipy import io, sparse

import geodetect as gd
from benchmarks.measure import Comparison, seconds
from geodetect.core.arrays import Integers

Peers = dict[str, Callable[[Any], int]]  # each gives the number of edges that it found
TARGET = 2


def run() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        edges = _shuffled_edges(10**6)
        yield from numbered(Path(folder), edges)
        yield from named(Path(folder), edges)
        yield from markup(Path(folder), _shuffled_edges(2 * 10**5))


def _shuffled_edges(m: int) -> Integers:
    """Every number up to the largest is in use, so that all readers find the same vertices."""
    random = np.random.default_rng(1)
    edges = gd.PlantedModel(n=m // 3, w0=2.5).sample(seed=1).graph.edges()
    assert len(edges) >= m
    used, edges = np.unique(random.permutation(edges)[:m], return_inverse=True)
    return random.permutation(len(used))[edges].reshape(m, 2)


def _compare(case: str, source: Any, peers: Peers) -> Comparison:
    m, trials = gd.read_network(source).graph.m, {}
    source = str(source) if isinstance(source, Path) else source
    for name, peer in peers.items():
        began = time.process_time()
        assert peer(source) == m, f"{name} finds other edges in {case}"
        trials[name] = time.process_time() - began
    best = min(trials, key=trials.__getitem__)
    ours, theirs = seconds(lambda _: gd.read_network(source), lambda _: peers[best](source))
    return Comparison(case, ours, best, theirs, at_least=TARGET)


def _simple_igraph(graph: igraph.Graph) -> int:
    return graph.simplify().ecount()


def _builders(library: str, read_pairs: Callable[[Any], Integers]) -> Peers:
    """The peers that build their graph from an (m, 2) array that another library has read."""

    def simple(source: Any) -> sparse.coo_array:
        """scipy drops loops and repeats faster than either graph library."""
        one, other = read_pairs(source).T
        ends = np.minimum(one, other), np.maximum(one, other)
        n = ends[1].max() + 1
        matrix = sparse.csr_array((one != other, ends), shape=(n, n))
        matrix.eliminate_zeros()
        return matrix.tocoo()

    def with_igraph(source: Any) -> int:
        matrix = simple(source)
        edges = zip(matrix.row.tolist(), matrix.col.tolist(), strict=True)  # faster than an array
        return igraph.Graph(matrix.shape[0], edges).ecount()

    def with_networkit(source: Any) -> int:
        matrix = simple(source)
        ends = matrix.row.astype(np.uint64), matrix.col.astype(np.uint64)
        return networkit.GraphFromCoo(ends, n=matrix.shape[0]).numberOfEdges()

    return {f"{library} + igraph": with_igraph, f"{library} + networkit": with_networkit}


def _read_table(path: str) -> pd.DataFrame:
    return pd.read_csv(path, sep=" ", header=None, engine="pyarrow").iloc[:, :2]


def _networkit_list(path: str, *, continuous: bool = True) -> int:
    reader = networkit.graphio.EdgeListReader(" ", 0, continuous=continuous)
    graph = reader.read(path)  # which drops repeats
    graph.removeSelfLoops()
    if not continuous:
        reader.getNodeMap()
    return graph.numberOfEdges()


def _networkit_matrix(path: str) -> int:
    graph = networkit.graphio.MTXGraphReader().read(path)
    graph.removeSelfLoops()
    return graph.numberOfEdges()


def numbered(folder: Path, edges: Integers) -> Iterator[Comparison]:
    frame = pd.DataFrame(edges, columns=["source", "target"])
    write = partial(frame.to_csv, sep=" ", header=False, index=False)
    pandas = _builders("pandas", lambda path: _read_table(path).to_numpy())

    write(path := folder / "integers.txt")
    own = {
        "igraph": lambda path: _simple_igraph(igraph.Graph.Read_Edgelist(path, directed=False)),
        "networkit": _networkit_list,
    }
    yield _compare("integer edge list", path, own | pandas)

    write(packed := folder / "integers.txt.gz", compression={"method": "gzip", "compresslevel": 6})
    yield _compare("gzip", packed, pandas)

    (braced := folder / "networkx.txt").write_text(path.read_text().replace("\n", " {}\n"))
    yield _compare("networkx's `{}` rows", braced, pandas)

    frame.to_parquet(path := folder / "integers.parquet")
    yield _compare("Parquet", path, _builders("pandas", lambda p: pd.read_parquet(p).to_numpy()))

    n, lower = edges.max() + 1, (edges.max(axis=1), edges.min(axis=1))
    matrix = sparse.coo_array((np.ones(len(edges)), lower), shape=(n, n))
    io.mmwrite(path := folder / "matrix.mtx", matrix, field="pattern", symmetry="symmetric")
    own = {"networkit": _networkit_matrix}
    scipy = _builders("scipy", lambda path: np.stack(io.mmread(path).coords, axis=1))
    yield _compare("Matrix Market", path, own | scipy)


def _factorized(frame: pd.DataFrame) -> Integers:
    codes, _ = pd.factorize(pd.concat([frame.iloc[:, 0], frame.iloc[:, 1]], ignore_index=True))
    return codes.reshape(2, -1).T


def named(folder: Path, edges: Integers) -> Iterator[Comparison]:
    frame = "user_" + pd.DataFrame(edges, columns=["source", "target"]).astype(str)
    frame.to_csv(path := folder / "names.txt", sep=" ", header=False, index=False)
    own = {
        "igraph": lambda path: _simple_igraph(igraph.Graph.Read_Ncol(path, directed=False)),
        "networkit": partial(_networkit_list, continuous=False),
    }
    pandas = _builders("pandas", lambda path: _factorized(_read_table(path)))
    yield _compare("text names", path, own | pandas)
    yield _compare("frame with text names", frame, _builders("pandas", _factorized))

    network, random = gd.read_network(frame), np.random.default_rng(2)
    names = random.permutation(network.names)
    table = pd.DataFrame({"name": names, "weight": 1 + random.pareto(1.5, len(names))})
    table.to_csv(path := folder / "weights.csv", index=False)

    def with_pandas(seed: int) -> np.ndarray:
        weights = pd.read_csv(path, engine="pyarrow", index_col="name")["weight"]
        return weights.reindex(network.names).to_numpy()

    assert np.array_equal(gd.read_weights(path, network), with_pandas(0))
    ours, theirs = seconds(lambda _: gd.read_weights(path, network), with_pandas)
    yield Comparison("weights file", ours, "pandas", theirs, at_least=TARGET)


def markup(folder: Path, edges: Integers) -> Iterator[Comparison]:
    """networkit has no Pajek reader, and its GML reader drops the names."""
    graph = igraph.Graph(edges=edges)
    graph.vs["name"] = [f"user_{vertex}" for vertex in range(graph.vcount())]
    for case in ("GraphML", "GML", "Pajek"):
        graph.write(path := str(folder / f"graph.{case.lower()}"))
        assert gd.read_network(path).names.tolist() == igraph.read(path).vs["name"]
        yield _compare(case, path, {"igraph": lambda path: _simple_igraph(igraph.read(path))})
