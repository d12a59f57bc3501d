"""`identify`, the statistic of `detect`, and rewiring.

`identify` gets graphs with shuffled vertex numbers, built outside the timing. Its reference is
sampling such a graph and computing W(a). Rewiring is timed per attempted swap, with our hash table
and the new graph's construction included, and igraph's copy of the graph left out.
"""

from collections.abc import Iterator

import igraph

import geodetect as gd
from benchmarks.measure import Comparison, seconds
from geodetect.core.rewiring import SWAPS_PER_EDGE, rewire
from geodetect.methods.belief.evidence import evidence
from geodetect.studies.measures.planted_graphs import shuffled

_GRAPHS = 3


def run() -> Iterator[Comparison]:
    for d in (2, 1):
        yield from _inference(gd.PlantedModel(n=10**6, k=10**4, d=d))
    for n in (10**4, 10**6):
        yield _rewiring(gd.PlantedModel(n=n).sample(1).graph)


def _inference(model: gd.PlantedModel) -> Iterator[Comparison]:
    graphs = [shuffled(model.sample(seed)) for seed in range(_GRAPHS)]

    def reference(seed: int) -> None:
        sample = model.sample(seed)
        gd.weighted_triangles(sample.graph, sample.weights)

    cases = {
        "identify": lambda _: [gd.identify(s.graph, s.weights) for s in graphs],
        "identify from degrees": lambda _: [gd.identify(s.graph) for s in graphs],
        "identify and its interval": lambda _: [
            gd.identify(s.graph, s.weights).size_interval for s in graphs
        ],
        "detect's statistic": lambda _: [evidence(s.graph, s.weights) for s in graphs],
    }
    base, *ours = seconds(reference, *cases.values())
    for case, time in zip(cases, ours, strict=True):
        name = f"{case}, n = 10⁶, k = 10⁴, d = {model.d}"
        limit = 600 if "interval" in case else 26 if "identify" in case else 20
        yield Comparison(name, time / _GRAPHS, "sample and W(a)", base, at_most=limit)


def _rewiring(graph: gd.Graph) -> Comparison:
    peer = igraph.Graph(n=graph.n, edges=graph.edges())
    ours, theirs = seconds(lambda seed: rewire(graph, seed=seed), lambda _: peer.rewire(graph.m))
    return Comparison(
        f"one edge swap, n = {graph.n:,}",
        ours / (SWAPS_PER_EDGE * graph.m),
        "igraph",
        theirs / graph.m,
        at_least=5,
    )
