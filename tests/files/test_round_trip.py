"""Random graphs through other libraries' writers: the same graph or a refusal, never another.

An option that a refusal advises without a condition must give the same graph too.
"""

import json
import re
import shlex
import warnings

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from geodetect.cli.arguments import build_parser
from geodetect.cli.stats import READER_OPTIONS
from geodetect.core.checks import InputError
from geodetect.files.read import read_network
from networks import edge_set, named_edges

SEEDS = range(12)
WORDS = [a + b + c for a in "bdfgkl" for b in "aeiou" for c in "mnprst"]
NAMINGS = [
    lambda i: i,
    lambda i: i + 1,
    lambda i: 10**12 + 7 * i,
    lambda i: f"v{i}",
    WORDS.__getitem__,
    lambda i: WORDS[i] + "é",
]


def random_graph(seed):
    random = np.random.default_rng(seed)
    n = int(random.integers(5, 40))
    m = int(random.integers(n - 1, min(4 * n, n * (n - 1) // 3) + 1))
    edges = list(nx.gnm_random_graph(n, m, seed=seed).edges)
    if random.random() < 0.5:
        edges = [random.permutation(edge).tolist() for edge in random.permutation(edges)]
    name, whole = NAMINGS[seed % len(NAMINGS)], random.random() < 0.5
    graph = nx.DiGraph() if random.random() < 0.5 else nx.Graph()
    for one, other in edges:
        weight = int(random.integers(1, 6)) if whole else 10 ** random.uniform(-6, 1)
        graph.add_edge(name(one), name(other), weight=weight)
    return graph


def as_json(convert):
    return lambda graph, path: path.write_text(json.dumps(convert(graph)))


def by_igraph(format, **options):
    def write(graph, path):
        edges = [(str(a), str(b), w) for a, b, w in graph.edges(data="weight")]
        made = igraph.Graph.TupleList(edges, weights=True, directed=graph.is_directed())
        if format in ("ncol", "lgl"):  # which take only ASCII
            del made.vs["name"]
        made.write(str(path), format, **options)

    return write


def by_pandas(make, method, **options):
    return lambda graph, path: getattr(make(graph), method)(path, **options)


def edge_frame(graph):
    return nx.to_pandas_edgelist(graph)


def sparse(graph):
    return nx.to_scipy_sparse_array(graph)


FRAMES = {
    "edges": edge_frame,
    "ends alone": lambda g: edge_frame(g)[["source", "target"]],
    "unlabelled": lambda g: pd.DataFrame(list(g.edges)),
    "weight first": lambda g: edge_frame(g)[["weight", "source", "target"]].set_axis(
        [*"wxy"], axis=1
    ),
    "ends in the index": lambda g: edge_frame(g).set_index(["source", "target"]),
    "one end in the index": lambda g: edge_frame(g).set_index("source"),
    "two rows": lambda g: edge_frame(g)[["source", "target"]].T.rename(columns=str),
    "matrix": lambda g: nx.to_pandas_adjacency(g).rename(columns=str),
    "binary matrix": lambda g: nx.to_pandas_adjacency(g, weight=None, dtype=int).rename(
        columns=str
    ),
    "all pairs": lambda g: (
        nx.to_pandas_adjacency(g, weight=None).stack().reset_index().rename(columns=str)
    ),
}
# Each writer under its usual suffix, and whether the file must be read without help.
WRITERS = {
    "edgelist.txt": (nx.write_edgelist, False),
    "bare.txt": (lambda g, p: nx.write_edgelist(g, p, data=False), False),
    "weighted.txt": (nx.write_weighted_edgelist, False),
    "nx.adjlist": (nx.write_adjlist, True),
    "adjlist.txt": (nx.write_adjlist, False),
    "adjlist.csv": (lambda g, p: nx.write_adjlist(g, p, delimiter=","), False),
    "multiline.adjlist": (nx.write_multiline_adjlist, False),
    "multiline.txt": (nx.write_multiline_adjlist, False),
    "nx.gml": (nx.write_gml, True),
    "nx.graphml": (nx.write_graphml, True),
    "utf-16.graphml": (lambda g, p: nx.write_graphml(g, p, encoding="utf-16"), True),
    "nx.gexf": (nx.write_gexf, True),
    "nx.net": (nx.write_pajek, True),
    "nx.g6": (lambda g, p: nx.write_graph6(g.to_undirected(), p), False),
    "nx.s6": (lambda g, p: nx.write_sparse6(g.to_undirected(), p), False),
    "drawn.txt": (lambda g, p: nx.write_network_text(g, str(p)), False),
    "nx.tex": (nx.write_latex, False),
    "node-link.json": (as_json(nx.node_link_data), True),
    "adjacency.json": (as_json(nx.adjacency_data), False),
    "cytoscape.json": (as_json(nx.cytoscape_data), True),
    "lists.json": (as_json(nx.to_dict_of_lists), False),
    **{f"igraph.{f}": (by_igraph(f), True) for f in ("gml", "graphml", "graphmlz", "net")},
    **{
        f"igraph.{f}": (by_igraph(f), False)
        for f in ("ncol", "lgl", "edgelist", "adjacency", "dot", "leda", "pickle", "svg")
    },
    "lgl.txt": (by_igraph("lgl"), False),
    "igraph.dimacs": (by_igraph("dimacs", source=0, target=1, capacity="weight"), False),
    "sparse.mtx": (lambda g, p: scipy.io.mmwrite(p, sparse(g)), True),
    "dense.mtx": (lambda g, p: scipy.io.mmwrite(p, sparse(g).toarray()), True),
    "skew.mtx": (
        lambda g, p: scipy.io.mmwrite(
            p, (u := scipy.sparse.triu(sparse(g) + sparse(g).T)) - u.T, symmetry="skew-symmetric"
        ),
        True,
    ),
    **{
        f"{f}.npz": (lambda g, p, f=f: scipy.sparse.save_npz(p, sparse(g).asformat(f)), True)
        for f in ("csr", "csc", "coo", "bsr", "dia")
    },
    "sparse.mat": (lambda g, p: scipy.io.savemat(p, {"Problem": {"A": sparse(g), "id": 1}}), True),
    "dense.mat": (lambda g, p: scipy.io.savemat(p, {"A": sparse(g).toarray()}), True),
    "version4.mat": (lambda g, p: scipy.io.savemat(p, {"A": sparse(g)}, format="4"), False),
    "scipy.hb": (lambda g, p: scipy.io.hb_write(p, sparse(g).astype(float).tocsc()), False),
    "numpy.txt": (lambda g, p: np.savetxt(p, sparse(g).toarray()), False),
    "numpy.npy": (lambda g, p: np.save(p, sparse(g).toarray()), False),
}
for name, make in FRAMES.items():
    plain = name in ("edges", "ends alone")
    indexed = plain or name.endswith(("index", "matrix"))
    WRITERS |= {
        f"{name}.csv": (by_pandas(make, "to_csv"), indexed),
        f"{name}.tsv": (by_pandas(make, "to_csv", sep="\t", header=False), False),
        f"{name}.parquet": (by_pandas(make, "to_parquet"), plain or name.endswith("index")),
        f"{name}.xlsx": (by_pandas(make, "to_excel", merge_cells=False), indexed),
        f"{name}.txt": (by_pandas(make, "to_string"), False),
    }
    if not name.endswith("index"):
        bare = {"index": False, "header": False}
        WRITERS[f"bare {name}.csv"] = by_pandas(make, "to_csv", sep=";", decimal=",", **bare), False
        WRITERS[f"headed {name}.csv"] = by_pandas(make, "to_csv", index=False), plain
for method in ("json", "html", "latex", "markdown", "feather", "pickle", "stata"):
    WRITERS[f"pandas.{method}"] = by_pandas(edge_frame, f"to_{method}"), False
WRITERS["pandas.xml"] = by_pandas(edge_frame, "to_xml", parser="etree"), False


def is_same(network, graph):
    """By name, or by number where the form keeps no names."""
    numberings = [{v: i + first for i, v in enumerate(graph)} for first in (0, 1)]
    order = dict.fromkeys(end for edge in graph.edges for end in edge)
    numberings += [{v: i + first for i, v in enumerate(order)} for first in (0, 1)]
    copies = [graph, *(nx.relabel_nodes(graph, numbers) for numbers in numberings)]
    found = named_edges(network)
    return network.graph.n == len(graph) and any(found == edge_set(c.edges) for c in copies)


def advised(message):
    """The options that a refusal gives first, unless they come with a condition."""
    advice = re.search(r"[Gg]ive (--.*?)(,| to |$)", message)
    if not advice or " if " in advice[1] or " or " in advice[1]:
        return None
    arguments = vars(build_parser().parse_args(["stats", "-", *shlex.split(advice[1])]))
    return {name: arguments[name] for name in READER_OPTIONS if arguments[name] not in (None, "")}


def outcome(path, graph):
    options = {}
    for _ in range(3):
        try:
            return "read" if is_same(read_network(path, **options), graph) else f"misread {options}"
        except InputError as error:
            message = str(error)
        if not (more := advised(message)):
            break
        options |= more
    return f"refused: {message}"


@pytest.mark.parametrize("name", WRITERS)
def test_the_same_graph_or_a_refusal(tmp_path, name):
    write, must_be_read = WRITERS[name]
    for seed in SEEDS[: 6 if name.endswith(".xlsx") else None]:
        graph = random_graph(seed)
        with warnings.catch_warnings(action="ignore"):
            write(graph, path := tmp_path / name)
        found = outcome(path, graph)
        if name == "headed unlabelled.csv" and found.startswith("misread"):
            # No reader can tell pandas' header `0,1` from that edge among numbers, so ours says so.
            assert "give --header" in read_network(path).reading.notes[0]
            found = "read" if is_same(read_network(path, header=True), graph) else found
        assert found == "read" or (found.startswith("refused") and not must_be_read), (seed, found)
