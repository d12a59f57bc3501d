"""Graphs of mean degree about 10 from the families that `compare_models` tells apart."""

import networkx as nx
import numpy as np

import geodetect as gd


def geometric_sample(n, seed, *, d=2, gamma=2.5, **more):
    model = gd.PlantedModel(n=n, k=n, d=d, gamma=gamma, mean_degree=10, correction="none", **more)
    return model.sample(seed)


def geometric(n, seed):
    random = np.random.default_rng(seed)
    d, gamma = int(random.integers(1, 4)), float(random.choice([1.5, 1.5, 2.5, 5]))
    return geometric_sample(n, seed, d=d, gamma=gamma).graph


def chung_lu(n, seed):
    tau = np.random.default_rng(seed).uniform(2.2, 3)
    return gd.PlantedModel(n=n, tau=tau, mean_degree=10).sample(seed).graph


def blocks(n, seed, count=None, mixing=None):
    """Degree-corrected. A share `mixing` of the edges leads to any other block."""
    random = np.random.default_rng(seed)
    count = count or int(random.choice([2, 5, 15, 40]))
    mixing = random.uniform(0.1, 0.25) if mixing is None else mixing
    weights = np.minimum(random.pareto(1.5, n) + 1, np.sqrt(n))
    own = random.integers(count, size=5 * n)
    other = (own + random.integers(1, count, own.size) * (random.random(own.size) < mixing)) % count
    volumes = np.cumsum(weights) / weights.sum()  # a block is a run of equal volume
    ends = [np.searchsorted(volumes, (b + random.random(b.size)) / count) for b in (own, other)]
    return gd.Graph.from_edges(np.column_stack(ends).clip(0, n - 1), n)


def lfr(n, seed):
    mixing = np.random.default_rng(seed).uniform(0.1, 0.3)
    sizes = {"min_degree": 5, "max_degree": 50, "min_community": 60, "max_community": 200}
    graph = nx.LFR_benchmark_graph(n, 2.5, 1.5, mixing, seed=seed, **sizes)
    return gd.Graph.from_edges(list(graph.edges), n)


def holme_kim(n, seed):
    closing = np.random.default_rng(seed).uniform(0.3, 0.9)
    return gd.Graph.from_edges(list(nx.powerlaw_cluster_graph(n, 5, closing, seed=seed).edges), n)


def cliques(n, seed):
    random = np.random.default_rng(seed)
    size = int(random.integers(3, 7))
    one, other = np.triu_indices(size, 1)
    members = random.integers(n, size=(5 * n // one.size, size))
    ends = np.column_stack([members[:, one].ravel(), members[:, other].ravel()])
    return gd.Graph.from_edges(ends, n)


# Each family, with the model that should be named.
FAMILIES = {
    chung_lu: "degrees",
    blocks: "blocks",
    lfr: "blocks",
    holme_kim: "closure",
    cliques: "closure",
    geometric: "geometry",
}
