"""From a graph to its verdict."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.elementary import total
from geodetect.core.graph import Graph
from geodetect.core.streams import derive_key
from geodetect.core.triangles import weighted_triangles
from geodetect.inference.geometry import GeometryTest, cut_into_blocks
from geodetect.inference.identification import identify
from geodetect.inference.monte_carlo import (
    MonteCarloTest,
    fewest_draws,
    monte_carlo_test,
    side_by_side,
)
from geodetect.inference.nulls import rewirings
from geodetect.methods.belief.evidence import evidence
from geodetect.methods.common.estimate import Estimate

LARGEST_SHARE = 1 / 3  # of the vertices, that communities can hold and still be a small part
_PLAIN_W = 1.0  # six times the most that rewirings have on average
_VERDICTS = {"no triangles": "none", "unnamed": "undecided"}
_VERDICTS |= {"large": "widespread", "remains": "widespread"}
Progress = Callable[[str], None]


@dataclass(frozen=True)
class Settings:
    seed: int
    level: float
    rewirings: int
    swaps_per_edge: float | None
    slim_chance: float  # of rejecting, at which the first test gives up


@dataclass(frozen=True, eq=False)
class Finding:
    """A verdict with the steps that led to it. A step that was not needed is None."""

    reason: str  # a key of wording.EXPLANATIONS
    structure: MonteCarloTest | None = None
    statistic: str | None = None  # that of `structure`: "evidence" or "W"
    null_W: tuple[float, ...] = ()  # of the rewirings behind `structure`
    search: Estimate | None = None
    geometry: tuple[GeometryTest, ...] = ()  # of each community of the search, but a diffuse one
    remainder: MonteCarloTest | None = None

    @property
    def verdict(self) -> str:
        return _VERDICTS.get(self.reason, self.reason)


def find_verdict(
    graph: Graph, weights: Floats | None, settings: Settings, progress: Progress
) -> Finding:
    """The graph must have a triangle, and its isolated vertices must come last."""
    finding = _test_structure(graph, weights, settings, progress)
    if finding.structure is None or finding.structure.p_value > settings.level:
        return finding
    progress("searching for communities")
    search = identify(graph, weights)
    count = sum(not community.diffuse for community in search.communities)
    geometry = _test_geometry(
        graph, search.labels * (search.labels <= count), count, settings, progress
    )
    finding = replace(finding, search=search, geometry=geometry)
    if search.widespread or search.size > LARGEST_SHARE * graph.n:
        return replace(finding, reason="large")
    if count < len(search.communities):
        return replace(finding, reason="remains")
    finding = replace(finding, remainder=_test_remainder(graph, weights, search, finding.null_W))
    verdicts = {test.verdict for test in geometry}
    if finding.remainder and finding.remainder.p_value <= settings.level / 2:
        return replace(finding, reason="remains")
    if "geometric" in verdicts:
        return replace(finding, reason="localized")
    if not verdicts:
        return replace(finding, reason="unnamed")
    return replace(finding, reason="undecided" if "undecided" in verdicts else "dense")


def _test_structure(
    whole: Graph, weights: Floats | None, settings: Settings, progress: Progress
) -> Finding:
    """Is there anything beyond the degrees?

    The statistic leaves given weights aside, as the rewirings do. Graphs whose W is plain to see
    rank above all others, and by W, so for them the costly evidence need not be computed.
    """
    linked = int(np.count_nonzero(whole.degrees()))
    graph = whole if linked == whole.n else Graph.from_edges(whole.edges(), linked)
    given = None if weights is None else weights[:linked]
    observed = weighted_triangles(graph).total
    by_w, totals = observed > _PLAIN_W, []
    key = derive_key(settings.seed, "structure")
    graphs = rewirings(graph, None, key, swaps_per_edge=settings.swaps_per_edge)

    def draw(index: int) -> tuple[float, float]:
        null = graphs(index)
        w = weighted_triangles(null, given).total
        if not by_w:
            return evidence(null), w
        return w if given is None else weighted_triangles(null).total, w

    def draws() -> Iterator[float]:
        for value, w in side_by_side(draw, graph.m):
            totals.append(w)
            progress(f"testing for structure: rewiring {len(totals)} of at most {most}")
            yield value

    most, observed = settings.rewirings, observed if by_w else evidence(graph)
    test = monte_carlo_test(
        observed, draws(), most=most, level=settings.level, slim_chance=settings.slim_chance
    )
    return Finding("none", test, "W" if by_w else "evidence", tuple(totals))


def _test_geometry(
    graph: Graph, labels: Integers, count: int, settings: Settings, progress: Progress
) -> tuple[GeometryTest, ...]:
    """Benjamini and Hochberg's rule: the level falls with the share of communities that pass.

    So where none is geometric, the chance that any is called so stays within the level.
    """
    progress("cutting the communities into blocks")
    key = derive_key(settings.seed, "geometry")
    communities = cut_into_blocks(graph, labels, count, key, settings.swaps_per_edge)
    tests, passing = {}, list(range(count))
    while passing:
        level, before = settings.level * len(passing) / count, len(passing)
        most = max(settings.rewirings // count, fewest_draws(2 * level))
        for index in passing:
            progress(f"testing for geometry: community {index + 1} of {count}")
            tests[index] = communities[index].test(most, level)
        passing = [index for index in passing if tests[index].verdict == "geometric"]
        if len(passing) == before:
            break
    return tuple(tests.values())


def _test_remainder(
    graph: Graph, weights: Floats | None, search: Estimate, null_w: tuple[float, ...]
) -> MonteCarloTest:
    """Have the other vertices more triangles than rewirings and the unnamed members explain?

    Those members are taken to hold as much of W, each, as the named ones.
    """
    values = graph.degrees() if weights is None else weights
    edges = graph.edges()
    rest = Graph.from_edges(edges[~search.members[edges].any(axis=1)], graph.n)
    outside = weighted_triangles(rest, values).total
    named = float(total(search.probability[search.members]))
    each = (weighted_triangles(graph, values).total - outside) / max(named, 1.0)
    unnamed = max(search.size - named, 0.0) * each
    return monte_carlo_test(outside, (w + unnamed for w in null_w), most=len(null_w))
