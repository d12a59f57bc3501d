"""`compare_models`: which explanation predicts a network's hidden edges best."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from geodetect.core.checks import check_integer
from geodetect.core.streams import derive_key, resolve_seed
from geodetect.files.read import read_network
from geodetect.inference.rivals import block_predictors, closure_predictors
from geodetect.methods.embedding.dimension import choose_dimension
from geodetect.methods.embedding.embed import MAX_D, default_chains
from geodetect.methods.embedding.held_out import HeldOut
from geodetect.methods.embedding.order import hubs_first
from geodetect.methods.embedding.schedule import Embedder, Progress, silent

MODELS = ("degrees", "blocks", "closure", "geometry")
MAX_EDGES = 200_000  # of a larger network, the heavy core is compared

_SHARE = 0.1
_MOST_CHAINS = 4
_LEAST_HELD_OUT = 30  # below this, the intervals' normal approximation is not to be trusted
_NORMAL_QUANTILE = 1.96
_NEGLIGIBLE = 0.1  # nats per edge: a held-out edge becomes about a tenth more likely


class Difference(NamedTuple):
    """How much better one model predicts than another, in nats per held-out edge."""

    mean: float
    low: float  # the ends of the 95% interval
    high: float


@dataclass(frozen=True, kw_only=True, repr=False)
class ModelComparison:
    """How well degrees, blocks, triadic closure and geometry predict held-out edges.

    Attributes
    ----------
    best : "geometry", "blocks", "closure" or "degrees"; None if it is too close to call.
    differences : for any two models, as in `differences["geometry", "blocks"]`, the first one's
        lead: its `mean`, `low` and `high`. Empty if the network is too small for a comparison.
    d : the geometry's dimension, whether or not it is best; None if there was no comparison.
    gamma : the geometry's γ, likewise.
    vertices : of the graph that was compared.
    edges : of that graph.
    held_out : how many of them were hidden.
    heavy_core : whether that graph is only the network's heaviest vertices.
    seed : the seed that gave it.
    """

    best: str | None
    differences: dict[tuple[str, str], Difference]
    d: int | None
    gamma: float | None
    vertices: int
    edges: int
    held_out: int
    heavy_core: bool
    seed: int

    @property
    def scores(self) -> dict[str, Difference]:
        """Each model's lead over degrees alone, the highest first."""
        if not self.differences:
            return {}
        leads = {name: self.differences[name, "degrees"] for name in MODELS[1:]}
        leads["degrees"] = Difference(0.0, 0.0, 0.0)
        return dict(sorted(leads.items(), key=lambda item: -item[1].mean))

    @property
    def summary(self) -> dict[str, Any]:
        """Everything, ready for JSON."""
        return {
            **vars(self),
            "scores": {name: lead._asdict() for name, lead in self.scores.items()},
            "differences": {
                f"{one} - {other}": lead._asdict()
                for (one, other), lead in self.differences.items()
            },
            "text": str(self),
        }

    def describe(self, model: str) -> str:
        """A model's name in a sentence."""
        words = {"closure": "triadic closure", "geometry": f"geometry in d = {self.d}"}
        return words.get(model, model)

    def __str__(self) -> str:
        if not self.differences:
            return f"Too few edges to compare models: it takes {_LEAST_HELD_OUT / _SHARE:.0f}."
        first, second = list(self.scores)[:2]
        mean, low, high = self.differences[first, second]
        first, second = self.describe(first), self.describe(second)
        lead = f"{mean:.2f} nats per held-out edge (95% interval {low:.2f} to {high:.2f})"
        if self.best == "degrees":
            text = "The degrees are enough: no other model predicts held-out edges clearly better."
        elif self.best:
            text = f"The best model is {first}, ahead of {second} by {lead}."
        else:
            text = f"Too close to call: {first} is ahead of {second} by {lead}."
        if self.heavy_core:
            text += (
                f" This holds for the heavy core, of {self.vertices:,} vertices "
                f"and {self.edges:,} edges."
            )
        return text

    def __repr__(self) -> str:
        return f"ModelComparison(best={self.best!r}, d={self.d})"


def compare_models(
    network: Any,
    seed: int | None = None,
    *,
    d: int | None = None,
    max_edges: int = MAX_EDGES,
    progress: Progress | None = None,
) -> ModelComparison:
    """Hide a tenth of the edges, and see whether geometry, blocks, closure or degrees predict them.

    Parameters
    ----------
    network : a Graph, or anything that `read_network` takes.
    seed : fixes the hidden edges and every fit.
    d : the geometry's dimension. By default it is chosen, without the hidden edges.
    max_edges : of a larger network, the heaviest vertices with this many edges among them are used.
    progress : is called with a line of text at each step.

    Examples
    --------
    >>> graph = gd.PlantedModel(n=1000, k=1000, correction="none").sample(seed=1).graph
    >>> gd.compare_models(graph, seed=1, d=2).best
    'geometry'
    """
    d = None if d is None else check_integer("d", d, 1, MAX_D)
    max_edges = check_integer("max_edges", max_edges, 1000)
    seed, progress, graph = resolve_seed(seed), progress or silent, read_network(network).graph
    if heavy_core := graph.m > max_edges:
        graph = hubs_first(graph).heavy_core(max_edges)
    facts: dict[str, Any] = {"vertices": graph.n, "edges": graph.m, "heavy_core": heavy_core}
    if _SHARE * graph.m < _LEAST_HELD_OUT:
        return ModelComparison(
            best=None, differences={}, d=None, gamma=None, held_out=0, seed=seed, **facts
        )
    held = HeldOut(graph, _SHARE, derive_key(seed, "comparison"))
    progress("comparing models: degrees and triadic closure")
    scores = {"degrees": held.scores(), "closure": held.scores(*closure_predictors(held))}
    progress("comparing models: blocks")
    scores["blocks"] = held.scores(*block_predictors(held, seed))
    ordered = hubs_first(held.training)
    d = d or choose_dimension(ordered, seed, progress)[0]
    chains = min(default_chains(graph), _MOST_CHAINS)
    posterior = Embedder(ordered, seed, progress).posterior(d, chains)
    scores["geometry"] = held.scores(np.log(posterior.probability(held.u, held.v)))
    differences = {}
    for one, other in permutations(MODELS, 2):
        mean, error = held.gain(scores[one], scores[other])
        margin = _NORMAL_QUANTILE * error
        differences[one, other] = Difference(mean, mean - margin, mean + margin)
    return ModelComparison(
        best=name_best(differences),
        differences=differences,
        d=d,
        gamma=posterior.gamma,
        held_out=held.edges,
        seed=seed,
        **facts,
    )


def name_best(differences: dict[tuple[str, str], Difference]) -> str | None:
    """A model that clearly beats all others; or degrees, if no other adds anything to them."""
    for name in MODELS[1:]:
        if all(differences[name, other].low > 0 for other in MODELS if other != name):
            return name
    leads = [differences[name, "degrees"] for name in MODELS[1:]]
    return "degrees" if all(lead.low <= 0 and lead.high < _NEGLIGIBLE for lead in leads) else None
