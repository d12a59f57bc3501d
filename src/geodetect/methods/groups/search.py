"""Groups that stand out from any host, clustered or not."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers
from geodetect.core.elementary import exp, total
from geodetect.core.jit import kernel
from geodetect.methods.groups.adjacency import adjacency, edges_among
from geodetect.methods.groups.likelihood import Host, improve, inner_edges, judge
from geodetect.methods.groups.louvain import nested_clusters

_FEWEST = 4  # vertices in a seed: three would be a lone triangle


class Group(NamedTuple):
    evidence: float
    members: Integers


def find_groups(
    host: Host, edges: tuple[Indices, Indices], seeds: Integers, least: float
) -> list[Group]:
    """Disjoint groups with at least this evidence, strongest first. They grow from `seeds`."""
    n, degrees = host.labels.size, np.diff(host.graph.starts)
    among = adjacency(*edges_among(*edges, seeds, n), seeds.size)
    levels = nested_clusters(
        among, degrees[seeds].astype(np.float64), 1 / host.graph.neighbours.size
    )
    taken, largest = np.zeros(n, np.bool_), int(host.counts.sum()) // 2
    # A cluster gives way to the groups inside it if together they have more evidence.
    best: dict[int, list[Group]] = {}  # by the first seed of their cluster
    for level in levels:
        for cluster in clusters_of(level):
            if cluster.size >= _FEWEST:
                parts = [part for i in cluster.tolist() if i in best for part in best.pop(i)]
                whole = Group(*improve(host, seeds[cluster], taken, min(4 * cluster.size, largest)))
                if whole.evidence > max(sum(part.evidence for part in parts), least):
                    parts = [whole]
                best[int(cluster[0])] = parts
    groups = []
    for group in sorted((part for parts in best.values() for part in parts), key=_weakness):
        free = group.members[~taken[group.members]]
        if _FEWEST <= free.size < group.members.size:
            group = Group(*improve(host, free, taken, largest))
        if free.size >= _FEWEST and group.evidence >= least and group.members.size <= largest:
            taken[group.members] = True
            groups.append(group)
    return sorted(_beyond_denser(host, groups, least), key=_weakness)


def _beyond_denser(host: Host, groups: list[Group], least: float) -> Iterator[Group]:
    """Beside a group with most of the edges, any piece of the rest looks like a group as well."""
    counted = [(inner_edges(host, members), members) for _, members in groups]
    for edges, members in sorted(counted, key=lambda each: -each[0] / each[1].size ** 2):
        if (evidence := judge(host, members)[0]) >= least:
            yield Group(evidence, members)
            host = host._replace(edges=host.edges - edges)


def describe(host: Host, members: Integers) -> tuple[Integers, Floats, tuple[float, float]]:
    """A group's members and neighbours, their probabilities, and the interval of its size.

    Vertices on the brink of the group show that it fades out. As many again may lie unseen beyond.
    """
    _, near, odds = judge(host, members)
    chances = _logistic(odds)
    size, doubt = total(chances), total(chances * (1 - chances))
    spread = 2 * math.sqrt(doubt) + 2 * doubt
    return near, chances, (max(math.floor(size - spread), 0), math.ceil(size + spread))


@kernel
def _logistic(odds: Floats) -> Floats:
    return np.array([1 / (1 + exp(-each)) for each in odds])


def clusters_of(labels: Integers) -> list[Integers]:
    """The positions of each label, which run from 0 without gaps."""
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def _weakness(group: Group) -> float:
    return -group.evidence
