"""From the fit and the local groups to the communities that `identify` reports."""

import math
from functools import cached_property, partial

import numpy as np

from geodetect.core.arrays import Floats, Integers, Mask
from geodetect.core.elementary import total
from geodetect.core.graph import Graph
from geodetect.methods.belief.evidence import Search
from geodetect.methods.belief.interval import Z, size_interval
from geodetect.methods.belief.splitting import split, stands_apart
from geodetect.methods.belief.starts import DECISIVE, WIDESPREAD, Clues, Fitted, tolerance
from geodetect.methods.common.estimate import Community, Estimate, Interval, best_f1_set
from geodetect.methods.groups.likelihood import judge
from geodetect.methods.groups.search import describe

_TRIED = 3  # of the strongest local groups, to see whether the fit lumps unlike things together
_LEAST_NAMED = 0.25  # a vertex with a lower probability is not named, even for the sake of F1


class _Sizing:
    """Works out a fit's interval once, for all who ask."""

    def __init__(self, fitted: Fitted, clues: Clues) -> None:
        self.fitted, self.clues, self.size, self.n = fitted, clues, fitted.fit.size, clues.n

    @cached_property
    def whole(self) -> Interval:
        """It reaches n if the fit may be one part of a community of any size.

        A fit that needed help may have lost other parts. Without decisive evidence, a sparse
        community shows only its luckiest part. And the space may be seen to go on outside.
        """
        (fit, _, first), clues = self.fitted, self.clues
        del self.fitted, self.clues  # they are as large as the graph
        low, high = size_interval(fit, tolerance(fit))
        part = not first or (fit.sparse and clues.evidence < DECISIVE) or clues.leak(fit) > Z
        return low, self.n if part else high

    def of_part(self, size: float, doubt: float) -> Interval:
        """For a part that has this share of the fit's unseen members."""
        low, high = (size + (end - self.size) * math.sqrt(doubt) for end in self.whole)
        return max(math.floor(low), 0), min(math.ceil(high), self.n)


def described(graph: Graph, clues: Clues, fitted: Fitted) -> Estimate:
    """The fit holds all members at once. Tell their communities apart."""
    fit, converged, _ = fitted
    search, chances = clues.search, fit.probabilities()
    if fit.size > WIDESPREAD * graph.n:
        return _among_others(graph, clues, chances, converged)
    parts = split(search.graph, fit, chances)
    # The local search takes time, which a small fit with ordinary degrees is spared.
    if parts is None and (fit.skewed or not clues.plain):
        strong = [members for evidence, members in clues.groups[:_TRIED] if evidence > DECISIVE]
        if any(stands_apart(search.graph, fit, chances, members) for members in strong):
            return _among_others(graph, clues, chances, converged)
    sizing, probability = _Sizing(fitted, clues), graph.by_vertex(chances[search.graph.slots])
    interval = partial(sizing.of_part, fit.size, 1.0)
    labels: np.ndarray = _named(probability)
    communities = None
    if parts is not None:
        communities = _parts(graph, clues, parts, chances, sizing)
        labels = labels_of(graph.n, communities)
    return Estimate(
        labels,
        probability,
        fit.size,
        interval,
        evidence=clues.evidence,
        converged=converged,
        communities=communities,
    )


def _named(probability: Floats) -> Mask:
    """The best set for F1, less the vertices that are in it only because members are common."""
    twice_usual = 2 * total(probability) / probability.size
    return best_f1_set(probability) & (probability > max(_LEAST_NAMED, min(twice_usual, 0.5)))


def labels_of(n: int, communities: list[Community]) -> Integers:
    labels = np.zeros(n, np.int64)
    for label, community in enumerate(communities, 1):
        labels[community.vertices] = label
    return labels


def _vertices(graph: Graph, search: Search) -> Integers:
    """The vertex at each slot."""
    vertices = np.empty(graph.n, np.int64)
    vertices[search.graph.slots] = graph.by_rank(np.arange(graph.n))
    return vertices


def strongest_first(communities: list[Community]) -> list[Community]:
    return sorted(communities, key=lambda each: math.inf if each.diffuse else -each.evidence)


def _parts(
    graph: Graph, clues: Clues, parts: Integers, chances: Floats, sizing: _Sizing
) -> list[Community]:
    """Members that no edge traces to a part are shared out as the parts' doubtful members are."""
    vertices, doubts = _vertices(graph, clues.search), np.bincount(parts, chances * (1 - chances))
    loose, communities = np.empty(graph.n), []
    loose[vertices] = np.where(parts == 0, chances, 0.0)
    unseen, nameable = total(loose), np.empty(graph.n, np.bool_)
    nameable[vertices] = _named(chances)
    for part in range(1, doubts.size):
        slots, share = (
            np.flatnonzero(parts == part),
            (doubts[part] + 1e-9) / total(doubts[1:] + 1e-9),
        )
        own, size = chances[slots], total(chances[slots]) + share * unseen
        named = slots[best_f1_set(own, size) & nameable[vertices[slots]]]
        interval, evidence = partial(sizing.of_part, size, share), judge(clues.host, named)[0]
        probability = partial(_overlaid, loose, share, vertices[slots], own)
        communities.append(
            Community.from_vertices(vertices[named], graph.n, probability, size, interval, evidence)
        )
    return strongest_first(communities)


def _among_others(graph: Graph, clues: Clues, chances: Floats, converged: bool) -> Estimate:
    """The host is clustered too. Its local groups are listed, and then what else the fit holds."""
    vertices, nothing = _vertices(graph, clues.search), np.broadcast_to(0.0, graph.n)
    left, union, communities = chances.copy(), chances.copy(), []
    for evidence, members in clues.groups:
        near, own, interval = describe(clues.host, members)
        left[members], union[near] = 0.0, np.maximum(union[near], own)
        probability = partial(_overlaid, nothing, 0.0, vertices[near], own)
        communities.append(
            Community.from_vertices(
                vertices[members], graph.n, probability, total(own), interval, evidence
            )
        )
    communities, everyone = strongest_first(communities), float(graph.n)
    rest = graph.by_vertex(left[clues.search.graph.slots])
    named = best_f1_set(rest) if 2 * total(chances) > graph.n else _named(rest)
    if named.any():
        interval = (0.0, everyone - sum(each.vertices.size for each in communities))
        communities.append(Community(named, rest, total(rest), interval, diffuse=True))
    labels = labels_of(graph.n, communities)
    # Beside a large community, pieces of its host pass for groups. Only the strongest is certain.
    least = min(communities[0].size_interval[0] if communities else 0.0, total(union))
    return Estimate(
        labels,
        graph.by_vertex(union[clues.search.graph.slots]),
        total(union),
        (least, everyone),
        evidence=clues.evidence,
        converged=converged,
        widespread=total(chances) > WIDESPREAD * graph.n,
        communities=communities,
    )


def _overlaid(base: Floats, factor: float, vertices: Integers, values: Floats) -> Floats:
    probability = base * factor
    probability[vertices] = values
    return probability
