"""`embed` against WEmbed, its growth with n, and the cost of `compare_models`.

The graphs are geometric, with mean degree 10, τ = 2.5, γ = 2.5 and d = 2, and d is given. Both
embedders get the largest component less a tenth of its edges, and their default settings. WEmbed's
pairs are ranked by distance over range. Times are CPU times on one thread, but for the row of two.
On the real networks d is chosen, and the precision is the mean of three draws of hidden edges.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import geodetect as gd
from benchmarks.measure import NETWORKS, Comparison, usage
from geodetect.methods.embedding.order import edges_among, hubs_first, induced
from geodetect.methods.embedding.quality import (
    OfPairs,
    average_precision,
    distance_correlation,
    hide_edges,
    torus_distance,
)

MODEL = {"d": 2, "gamma": 2.5, "mean_degree": 10, "correction": "none"}
LARGE = f"""
import sys, time, geodetect as gd
graph = gd.PlantedModel(n=10**6, k=10**6, **{MODEL}).sample(seed=1).graph
began = time.perf_counter()
embedding = gd.embed(graph, d=2, seed=1)
print(time.perf_counter() - began)
open(sys.argv[1], "wb").write(embedding.positions.tobytes())
"""


def run() -> Iterator[Comparison]:
    gd.compare_models(geometric(500), seed=1)  # compiles
    if find_spec("wembed"):
        yield from against_wembed()
    if (enron := NETWORKS / "email-Enron.txt.gz").is_file():
        network, began = gd.read_network(enron), time.process_time()
        gd.compare_models(network, seed=1)
        spent = time.process_time() - began
        yield Comparison("`compare_models`, email-Enron", spent, "budget", 60, at_most=1)
    if NETWORKS.is_dir():
        yield from real_networks()
    yield from large()


def geometric(n: int) -> gd.Graph:
    return gd.PlantedModel(n=n, k=n, **MODEL).sample(seed=1).graph


def wembed_scores(graph: gd.Graph, d: int) -> OfPairs:
    import wembed

    options = wembed.Options()
    options.embeddingDimension = d
    wembed.setSeed(1)
    edges = [wembed.Edge(u, v) for u, v in graph.edges().tolist()]
    embedder = wembed.createEmbedder(wembed.graphFromEdges(edges), options)
    embedder.calculateEmbedding()
    places, weights = np.array(embedder.getCoordinates()), np.array(embedder.getWeights())
    return lambda u, v: weights[u] * weights[v] / np.linalg.norm(places[u] - places[v], axis=1) ** d


def largest_part(graph: gd.Graph, seed: int) -> tuple[gd.Graph, np.ndarray]:
    """The largest component once a tenth of the edges is hidden, and the hidden edges in it."""
    graph, hidden = hide_edges(graph, 0.1, seed)
    kept = np.flatnonzero(hubs_first(graph).components == 0)
    return induced(graph, kept), edges_among(hidden, kept, graph.n)


def real_networks() -> Iterator[Comparison]:
    for name, target in (("as20000102", 0.02), ("ca-GrQc", 0.45)):
        whole, precisions = gd.read_network(NETWORKS / f"{name}.txt").graph, []
        for seed in (11, 12, 13):
            graph, hidden = largest_part(whole, seed)
            embedding = gd.embed(graph, seed=seed)
            precisions.append(average_precision(embedding.probability, graph, hidden, seed))
        mean = float(np.mean(precisions))
        yield Comparison(f"average precision, {name}", mean, "target", target, None, np.inf, "")

    import networkx as nx

    airlines = nx.read_graphml(NETWORKS / "airlines.graphml")
    embedding = gd.embed(airlines, d=2, seed=1)
    tenths = np.array([[airlines.nodes[name][key] for key in "xy"] for name in embedding.names])
    longitude, latitude = np.radians(tenths.T / 10)
    ring = np.cos(latitude) * np.exp(1j * longitude)
    places = np.column_stack([ring.real, ring.imag, np.sin(latitude)])
    rho = distance_correlation(
        lambda u, v: np.linalg.norm(places[u] - places[v], axis=1),
        torus_distance(embedding.positions),
        np.arange(len(places)),
        1,
    )
    yield Comparison("ρ with the airports' true distances", rho, "perfect", 1, None, np.inf, "")


def against_wembed() -> Iterator[Comparison]:
    graph, hidden = largest_part(geometric(10**4), 1)
    times, precisions = [], []
    for fit in (lambda: gd.embed(graph, d=2, seed=1).probability, lambda: wembed_scores(graph, 2)):
        began, score = time.process_time(), fit()
        times.append(time.process_time() - began)
        precisions.append(average_precision(score, graph, hidden, 1))
    yield Comparison("`embed`, n = 10⁴", times[0], "WEmbed", times[1], at_least=2)
    ours, theirs = precisions
    yield Comparison("its average precision", ours, "WEmbed", theirs, at_most=np.inf, unit="")


def large() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / threads for threads in "12"]
        one, two = (
            usage([sys.executable, "-c", LARGE, p], env=os.environ | {"GEODETECT_THREADS": p.name})
            for p in paths
        )
        if paths[0].read_bytes() != paths[1].read_bytes():
            raise RuntimeError("the positions depend on the number of threads")
    yield Comparison("`embed`, n = 10⁶", one.cpu, "budget", 1200, at_most=1)
    yield Comparison("its peak memory", two.peak_bytes / 1e9, "budget", 2, at_most=1, unit="GB")
    yield Comparison("on two threads", float(two.output), "one", float(one.output), at_least=1.7)
