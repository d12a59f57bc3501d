"""The default embedder: Markov chains over positions and weights. It is told at most d."""

from geodetect.core.graph import Graph
from geodetect.methods.embedding.embed import embed as run_chains
from geodetect.methods.embedding.result import Embedding

LABEL, COST, FROM_DEGREES = "Metropolis", 4000, True


def embed(graph: Graph, *, d: int | None, seed: int, chains: int | None = None) -> Embedding:
    return run_chains(graph, d, seed, chains=chains)
