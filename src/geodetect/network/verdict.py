"""From a graph to one of the four verdicts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import TypeVar

import numpy as np

from geodetect.core.arrays import Floats, Integers, Mask
from geodetect.core.graph import Graph
from geodetect.core.rewiring import fork, fork_seeds
from geodetect.core.streams import derive_key
from geodetect.core.threads import parallel_map, threads_for
from geodetect.core.triangles import weighted_triangles
from geodetect.inference.detection import TIE, degree_groups
from geodetect.inference.geometry import ALLOWANCE, induced_subgraph
from geodetect.inference.identification import identify
from geodetect.methods.belief.evidence import evidence
from geodetect.methods.common.estimate import Estimate
from geodetect.network.sequential import MonteCarloTest, sequential_test

LARGEST_SHARE = 1 / 3  # of the vertices, that a community can hold
# The search misses a few members, mostly in triangles of low degree. So that they do not pass for
# clustering elsewhere, degrees count as at least this, and a small remainder does not count.
LEAST_DEGREE = 4
LEAST_REMAINDER = 0.2
_SIZE_MARGIN = 1.2
_SWAP_COST = 20  # the work of a rewiring, in passes over the edges
_MOST_THREADS = 16  # each holds a graph of its own
Value = TypeVar("Value")


@dataclass(frozen=True, kw_only=True)
class Settings:
    seed: int
    level: float
    rewirings: int
    swaps_per_edge: float
    progress: Callable[[str], None]


@dataclass(frozen=True, eq=False)
class Finding:
    """A verdict with the steps that led to it. A step that was not needed is None."""

    verdict: str
    reason: str  # a key of wording.EXPLANATIONS
    structure: MonteCarloTest | None = None
    null_W: tuple[float, ...] = ()  # of the rewirings behind `structure`
    search: Estimate | None = None
    remainder: MonteCarloTest | None = None
    remainder_share: float | None = None
    geometry: MonteCarloTest | None = None


def find_verdict(graph: Graph, weights: Floats | None, settings: Settings) -> Finding:
    """The graph must have a triangle."""
    linked = graph.degrees() > 0
    structure, null_totals = _test_structure(
        induced_subgraph(graph, linked), None if weights is None else weights[linked], settings
    )
    finding = Finding("none", "none", structure, null_totals)
    if structure.p_value > settings.level:
        return finding
    settings.progress("searching for the community")
    search = identify(graph, weights, min_evidence=-np.inf)
    finding = replace(finding, verdict="widespread", search=search)
    size = max(search.probability[linked].sum(), np.count_nonzero(search.members & linked))
    if search.widespread or size > LARGEST_SHARE * np.count_nonzero(linked):
        return replace(finding, reason="large")
    remainder, share = _test_remainder(graph, linked & ~_core(graph, search), settings)
    finding = replace(finding, remainder=remainder, remainder_share=share)
    if remainder.p_value <= settings.level / 2 and (share is None or share >= LEAST_REMAINDER):
        return replace(finding, reason="remains")
    geometry = _test_geometry(induced_subgraph(graph, search.members), settings)
    finding = replace(finding, geometry=geometry)
    if geometry.p_value > settings.level:
        return replace(finding, verdict="dense", reason="dense")
    # Members that are known by their triangles alone say nothing of how far the geometry goes.
    # The interval counts isolated members too, so its bar counts isolated vertices.
    if search.size_interval[1] > LARGEST_SHARE * graph.n:
        return replace(finding, reason="unbounded")
    return replace(finding, verdict="localized", reason="localized")


def _test_structure(
    graph: Graph, weights: Floats | None, settings: Settings
) -> tuple[MonteCarloTest, tuple[float, ...]]:
    """Is there anything beyond the degrees? Also gives W of each rewiring.

    The evidence leaves given weights aside: the rewirings keep the degrees, whatever the weights.
    """
    totals = []

    def both(null: Graph) -> tuple[float, float]:
        return evidence(null), weighted_triangles(null, weights).total

    def draws() -> Iterator[float]:
        seeds = _seeds(settings, "testing for structure")
        for value, total in _null_values(graph, both, "testing for structure", settings, seeds):
            totals.append(total)
            yield value

    observed = evidence(graph)
    test = sequential_test(observed, draws(), most=settings.rewirings, level=settings.level)
    return test, tuple(totals)


def _test_remainder(
    graph: Graph, outside: Mask, settings: Settings
) -> tuple[MonteCarloTest, float | None]:
    """Is the rest still clustered? Also gives its excess over what the community took with it."""
    rest = induced_subgraph(graph, outside)
    before, after = (np.maximum(g.degrees(), float(LEAST_DEGREE)) for g in (graph, rest))

    def total(graph: Graph, weights: Floats = after) -> float:
        return weighted_triangles(graph, weights).total

    draws = _null_values(
        rest, total, "testing the rest", settings, _seeds(settings, "testing the rest")
    )
    test = sequential_test(total(rest), draws, most=settings.rewirings, level=settings.level / 2)
    taken = total(graph, before) - total(rest, before[outside])
    excess = test.observed - test.summary()["null_mean"]
    return test, excess / taken if taken > TIE * test.observed else None


def _test_geometry(community: Graph, settings: Settings) -> MonteCarloTest:
    """The test of `detect_geometry`, stopped once its answer is clear."""

    def total(graph: Graph) -> float:
        return weighted_triangles(graph).total

    seeds, groups = fork_seeds(derive_key(settings.seed, "geometry")), degree_groups(community)
    draws = _null_values(community, total, "testing for geometry", settings, seeds, groups)
    return sequential_test(
        total(community), draws, most=settings.rewirings, level=settings.level, allowance=ALLOWANCE
    )


def _seeds(settings: Settings, purpose: str) -> Iterator[int]:
    return (derive_key(settings.seed, f"{purpose} {index}") for index in count())


def _null_values(
    graph: Graph,
    statistic: Callable[[Graph], Value],
    step: str,
    settings: Settings,
    seeds: Iterator[int],
    groups: Integers | None = None,
) -> Iterator[Value]:
    """A statistic of endless rewirings, the same on any number of threads."""
    branches = fork(graph, seeds, swaps_per_edge=settings.swaps_per_edge, groups=groups)
    threads = min(threads_for(_SWAP_COST * graph.m), _MOST_THREADS)
    for first in count(1, threads):
        settings.progress(f"{step}: rewiring {first} of at most {settings.rewirings}")
        batch = list(islice(branches, threads))
        yield from parallel_map(lambda draw: statistic(draw()), batch, threads)


def _core(graph: Graph, search: Estimate) -> Mask:
    """The largest connected part of the likeliest members, little more of them than the size says.

    The search takes in the vertices of any surprising triangle. Were all of them taken out,
    triangles that are scattered over the network would leave no trace.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    members = search.members.copy()
    members[np.argsort(-search.probability, kind="stable")[round(_SIZE_MARGIN * search.size) :]] = (
        False
    )
    inside, part = induced_subgraph(graph, members), members.copy()
    if inside.n:
        links = coo_array((np.ones(inside.m, np.bool_), inside.edges().T), (inside.n, inside.n))
        labels = connected_components(links, directed=False)[1]
        part[members] = labels == np.bincount(labels).argmax()
    return part
