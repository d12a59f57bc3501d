"""The whole analysis of one network, under its own vertex names."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.checks import check_real
from geodetect.core.streams import resolve_seed
from geodetect.core.triangles import TriangleStatistics, weighted_triangles
from geodetect.files.read import read_network
from geodetect.files.weights import read_weights
from geodetect.inference.geometry import GeometryTest
from geodetect.inference.monte_carlo import check_test, fewest_draws
from geodetect.inference.nulls import enough_swaps
from geodetect.methods.common.estimate import Community, Estimate
from geodetect.network.canonical import canonical_form, inverse_order
from geodetect.network.explanation import explain
from geodetect.network.mixing import trace_mixing
from geodetect.network.result import Analysis, TestedCommunity
from geodetect.network.tail import fit_tail
from geodetect.network.verdict import Finding, Settings, find_verdict

_PROBABILITY_DECIMALS = 6
_USUAL_REWIRINGS = 199
_LARGE_NETWORK = 500_000  # edges, from which only as many are drawn as the level needs
_SLIM_SHARE = 0.02  # of the level: a test with no more chance than this is not worth finishing


def analyze(
    network: Any,
    weights: Any = None,
    *,
    seed: int | None = 1,
    level: float = 0.05,
    rewirings: int | None = None,
    swaps_per_edge: float | None = None,
    compare: bool = True,
    progress: Callable[[str], None] | None = None,
) -> Analysis:
    """Say whether a network holds geometric communities, and who is in them.

    Parameters
    ----------
    network : anything that `read_network` takes or returns.
    weights : anything that `read_weights` takes. By default the degrees.
    seed : fixes the result.
    level : of the tests.
    rewirings : the most that the first test draws. By default 199, or 79 for a large network.
    swaps_per_edge : attempted in one rewiring. By default so many that about two succeed.
    compare : whether to compare models and find positions, which takes most of the time.
    progress : a function that is called with a few words on each step.

    Examples
    --------
    >>> gd.analyze([("a", "b"), ("b", "c"), ("c", "d")]).verdict
    'none'
    """
    level, rewirings = check_test(level, rewirings)
    if swaps_per_edge is not None:
        swaps_per_edge = check_real("swaps_per_edge", swaps_per_edge, 0, 1e4, closed="high")
    seed, progress = resolve_seed(seed), progress or (lambda step: None)
    network = read_network(network)
    given = None if weights is None else read_weights(weights, network)
    sparing = rewirings is None and network.graph.m >= _LARGE_NETWORK
    most = rewirings or max(0 if sparing else _USUAL_REWIRINGS, fewest_draws(level))
    settings = Settings(seed, level, most, swaps_per_edge, sparing * level * _SLIM_SHARE)
    progress("ordering the vertices")
    graph, order = canonical_form(network.graph, given)
    ordered, back = None if given is None else given[order], inverse_order(order)
    triangles = weighted_triangles(graph, ordered)
    mixing, finding = None, Finding("no triangles")
    if triangles.count:
        progress("checking that rewirings mix")
        mixing = trace_mixing(graph, swaps_per_edge or enough_swaps(graph), seed)
        finding = find_verdict(graph, ordered, settings, progress)
    explanation = None
    if compare and finding.verdict != "none":
        explanation = explain(graph, order, network.names, seed, progress)
    search = finding.search or Estimate.nothing(graph.n)
    members, probability = search.members, search.probability
    if finding.verdict == "widespread":
        members = graph.degrees() > 0
        probability = members.astype(np.float64)
    return Analysis(
        network,
        given,
        TriangleStatistics(triangles.count, triangles.total, triangles.local[back]),
        fit_tail(graph.degrees()),
        mixing,
        finding,
        tuple(
            _reordered(community, test, order, back)
            for community, test in zip(search.communities, finding.geometry, strict=False)
        ),
        (search.labels * (search.labels <= len(finding.geometry)))[back],
        probability[back].round(_PROBABILITY_DECIMALS),
        members[back],
        explanation,
        settings,
    )


def _reordered(
    found: Community, geometry: GeometryTest, order: Integers, back: Integers
) -> TestedCommunity:
    rest = partial(_probability, found, back), found.size, found.interval, found.evidence
    tested = cast(
        TestedCommunity, TestedCommunity.from_vertices(order[found.vertices], order.size, *rest)
    )
    tested.geometry = geometry
    return tested


def _probability(found: Community, back: Integers) -> Floats:
    return np.asarray(found.probability)[back]
