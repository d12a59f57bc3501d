"""Weights, graph and W through the Python interface, on one thread. τ = 2.5 unless stated.

geodetect also computes every W(a). The reference is the faster of igraph, and networkit with scipy.
"""

from collections.abc import Callable, Iterator
from functools import partial

import geodetect as gd
from benchmarks import peers
from benchmarks.measure import Comparison, seconds

# n, τ and w0
_NULL_MODELS = (
    (10**4, 2.5, 1),
    (10**6, 2.5, 1),
    (1000, 2.5, 1),
    (10**5, 2.1, 1),
    (10**5, 2.9, 1),
    (10**5, 2.9, 10),
    (10**4, 2.5, 20),
    (10**4, 2.1, 16),
)


def replicate(**parameters: float) -> Callable[[int], float]:
    def run_one(seed: int) -> float:
        sample = gd.PlantedModel(**parameters).sample(seed)
        return gd.weighted_triangles(sample.graph, sample.weights).total

    return run_one


def best_peer(n: int, tau: float = 2.5, w0: float = 1) -> tuple[float, str]:
    pipelines = {"igraph": peers.igraph_replicate, "networkit": peers.networkit_replicate}
    times = seconds(*(partial(pipeline, n, tau, w0) for pipeline in pipelines.values()), budget=2)
    return min(zip(times, pipelines, strict=True))


def run() -> Iterator[Comparison]:
    for n, tau, w0 in _NULL_MODELS:
        (ours,) = seconds(replicate(n=n, tau=tau, w0=w0), budget=2)
        theirs, name = best_peer(n, tau, w0)
        degree = 2 * gd.PlantedModel(n=n, tau=tau, w0=w0).sample(1).graph.m / n
        case = f"null, n = {n:,}, τ = {tau}, degree {degree:.0f}"
        yield Comparison(case, ours, name, theirs, at_least=15)
    figures = (
        (10**4, 100, 2),
        (10**4, 200, 2),
        (10**4, 300, 2),
        (10**6, 10**4, 2),
        (10**6, 10**4, 1),
    )
    for n, k, d in figures:
        planted, null = seconds(replicate(n=n, k=k, d=d), replicate(n=n), budget=3)
        yield Comparison(
            f"planted, n = {n:,}, k = {k:,}, d = {d}", planted, "null", null, at_most=1.3
        )
