"""Is there a community? A Monte Carlo test against the null model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

from geodetect.core.checks import check_integer
from geodetect.core.streams import resolve_seed
from geodetect.inference import nulls
from geodetect.inference.inputs import graph_and_weights
from geodetect.inference.monte_carlo import (
    MAX_DRAWS,
    MonteCarloTest,
    monte_carlo_test,
    side_by_side,
)
from geodetect.methods.belief.evidence import known_weights
from geodetect.methods.common.calls import statistic_of
from geodetect.methods.common.lookup import find
from geodetect.methods.common.weight_law import check_law

_USUAL_DRAWS, USUAL_LEVEL = 399, 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Detection(MonteCarloTest):
    """What `detect` found.

    Attributes
    ----------
    statistic : that of the graph. A large one is evidence against the null model.
    null_statistics : those of the null graphs that were drawn.
    p_value : the null probability of a result at least as extreme.
    method : the statistic's name.
    null_model : "chung_lu" or "rewiring".
    seed : it gives the same null graphs again.
    """

    method: str
    null_model: str
    seed: int


def detect(
    graph: Any,
    weights: Any = None,
    *,
    method: str | Callable[..., float] = "propagation",
    replicates: int | None = None,
    seed: int | None = None,
    mu: float | None = None,
    tau: float | None = None,
    w0: float | None = None,
) -> Detection:
    """Test whether the graph holds a community that its weights, or degrees, do not explain.

    Parameters
    ----------
    graph : a Graph, or anything that `read_network` takes.
    weights : anything that `read_weights` takes. The null graphs are Chung–Lu graphs on the same
        weights. Without weights they are rewirings, which keep the degrees.
    method : "propagation" finds dense communities, with or without geometry, and "paper" is W.
        Your own is a function of a graph and its weights that is large where there is evidence.
    replicates : the number of null graphs. By default the test draws at most 399, and stops when
        its answer at the 5% level is clear. Its p-value is then exact too, and at least 0.005.
    seed : fixes the null graphs. By default a fresh one.
    mu, tau, w0 : μ of the Chung–Lu graphs, or τ and w0, which give it. By default it is fitted.

    Examples
    --------
    >>> sample = gd.PlantedModel(n=2000, k=200).sample(seed=1)
    >>> gd.detect(sample.graph, sample.weights, replicates=19, seed=1).p_value
    0.05
    """
    seed, mu = resolve_seed(seed), check_law(mu, tau, w0)[0]
    function = find(method, ["statistic"])
    statistic, stopping = statistic_of(function, seed), check_replicates(replicates)
    graph, weights = graph_and_weights(graph, weights)
    known = None if function.trait("FROM_DEGREES") else known_weights(graph, weights)
    null: nulls.Null = partial(nulls.chung_lu, mu=mu)
    if known is None:
        null = partial(nulls.rewirings, groups=nulls.degree_groups(graph))
    observed, graphs = statistic(graph, known), null(graph, known, seed)

    def draw(index: int) -> float:
        return statistic(graphs(index), known)

    # A user's function may not be safe to call from several threads.
    draws = side_by_side(draw, graph.m) if function.traits else map(draw, count())
    return Detection(
        **vars(monte_carlo_test(observed, draws, **stopping)),
        method=function.name,
        null_model="rewiring" if known is None else "chung_lu",
        seed=seed,
    )


def check_replicates(replicates: int | None) -> dict[str, Any]:
    """The options of `monte_carlo_test` that a user's `replicates` stands for."""
    if replicates is None:
        return {"most": _USUAL_DRAWS, "level": USUAL_LEVEL}
    return {"most": check_integer("replicates", replicates, 1, MAX_DRAWS)}
