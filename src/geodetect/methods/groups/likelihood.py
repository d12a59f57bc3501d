"""The evidence for one group, and the moves that raise it.

The null model pairs up all stubs at random. In the alternative, each member first sets some of its
stubs aside, and those are paired among the members. Its share of such stubs has a beta law, so a
member may keep any number of edges in the host. The prior over groups is paid for, which makes the
ratio a Bayes factor however the group was found.
"""

from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Floats, Integers, Mask
from geodetect.core.elementary import log
from geodetect.core.jit import inline, kernel
from geodetect.methods.belief.classes import weight_classes
from geodetect.methods.groups.adjacency import Adjacency

_LIKE_THE_REST = 8.0  # the members that it takes to show that a group has degrees of its own
_SHAPES = (1.0, 2.0, 4.0, 8.0, 16.0)  # that either parameter of the beta law may have
_MOST_ROUNDS = 60


class Host(NamedTuple):
    """A graph made ready for judging groups. The last four arrays are for scratch."""

    graph: Adjacency
    labels: np.ndarray  # each vertex's class of degree
    counts: Integers  # of the vertices with an edge, by class
    edges: float  # less those that denser groups explain
    log_factorials: Floats
    inside: Mask
    links: Integers  # to the group
    pulls: Floats
    near: Integers


def prepare_host(graph: Adjacency) -> Host:
    degrees = np.diff(graph.starts)
    n, labels = degrees.size, weight_classes(degrees.astype(np.float64))
    counts = np.bincount(labels)
    counts[0] = 0
    table = _log_factorials(int(degrees.max()) + 2 * int(_SHAPES[-1]))
    scratch = np.zeros(n, np.bool_), np.zeros(n, np.int64), np.zeros(n), np.empty(n, np.int64)
    return Host(graph, labels, counts, graph.neighbours.size / 2, table, *scratch)


@kernel
def _log_factorials(largest: int) -> Floats:
    table = np.zeros(largest + 1)
    for i in range(2, table.size):
        table[i] = table[i - 1] + log(float(i))
    return table


@inline
def _log_gamma(x: float) -> float:
    """By Stirling's series, two steps further up, which is good to 1e-5."""
    y = x + 2
    return (y - 0.5) * log(y) - y + 0.918938533205 + 1 / (12 * y) - log(x * (x + 1))


@inline
def _log_pairings(edges: float) -> float:
    """Of twice as many stubs, less a term that is linear in them."""
    return _log_gamma(edges + 0.5) - _log_gamma(0.5)


@inline
def _log_ratio(edges: float, inner: float) -> float:
    return _log_pairings(edges) - _log_pairings(inner) - _log_pairings(edges - inner)


@inline
def _log_choice(table: Floats, inner: int, degree: int, a: int, b: int) -> float:
    """That a member sets aside just these of its stubs, under the beta law with the shapes a, b."""
    seen = table[inner + a - 1] + table[degree - inner + b - 1] - table[degree + a + b - 1]
    return seen - table[a - 1] - table[b - 1] + table[a + b - 1]


@inline
def _degree(host: Host, vertex: int) -> int:
    return host.graph.starts[vertex + 1] - host.graph.starts[vertex]


@kernel
def judge(host: Host, group: Integers) -> tuple[float, Integers, Floats]:
    """The group's evidence; and its members, then its neighbours, with the log odds of each.

    Those odds take the labels of all other vertices as given.
    """
    (starts, neighbours), labels, counts, edges, table, inside, links, pulls, near = host
    size, everyone = group.size, counts.sum()
    inside[group], near[:size], reached = True, group, size
    members, ends = np.zeros(counts.size), 0
    for member in group:
        members[labels[member]] += 1
        for other in neighbours[starts[member] : starts[member + 1]]:
            if not (inside[other] or links[other]):
                near[reached], reached = other, reached + 1
            links[other] += 1
            ends += inside[other]
    choices, a, b = -np.inf, 1, 1
    for one in _SHAPES:
        for two in _SHAPES:
            total = 0.0
            for member in group:
                total += _log_choice(
                    table, links[member], _degree(host, member), int(one), int(two)
                )
            if total > choices:
                choices, a, b = total, int(one), int(two)
    for member in group:
        inner, outer = links[member], _degree(host, member) - links[member]
        # How much likelier the member finds an edge to a member than one to the host.
        gained, kept = (
            log((inner + a) / max(outer + b - 1, 1)),
            log(max(inner + a - 1, 1) / (outer + b)),
        )
        for other in neighbours[starts[member] : starts[member + 1]]:
            pulls[other] += kept if inside[other] else gained
    # Members are drawn one by one, and each class of degree grows likelier as it is drawn from.
    usual = _LIKE_THE_REST * counts / everyone
    prior = _log_gamma(_LIKE_THE_REST) - _log_gamma(_LIKE_THE_REST + size) + _log_gamma(size + 1.0)
    for c in np.flatnonzero(members):
        prior += _log_gamma(usual[c] + members[c]) - _log_gamma(usual[c])
        prior -= _log_gamma(counts[c] + 1.0) - _log_gamma(counts[c] - members[c] + 1.0)
    ratio, odds = _log_ratio(edges, ends / 2), np.empty(reached)
    for i, vertex in enumerate(near[:reached]):
        own, c, inner = inside[vertex], labels[vertex], links[vertex]
        change = _log_ratio(edges, ends / 2 + (-inner if own else inner)) - ratio
        drawn = (usual[c] + members[c] - own) * (size + 1 - own) / (_LIKE_THE_REST + size - own)
        odds[i] = (-change if own else change) + log(drawn / (counts[c] - members[c] + own))
        odds[i] += _log_choice(table, inner, _degree(host, vertex), a, b) + pulls[vertex]
        inside[vertex], links[vertex], pulls[vertex] = False, 0, 0.0
    paid = log(size * (size + 1.0) * len(_SHAPES) ** 2)  # for the size and the shapes
    return ratio + choices + prior - paid, near[:reached].copy(), odds


@kernel
def improve(host: Host, group: Integers, taken: Mask, largest: int) -> tuple[float, Integers]:
    """Drop and add vertices in turn while the evidence rises. Returns it, with the group."""
    best, near, odds = judge(host, group)
    idle = 0
    for turn in range(_MOST_ROUNDS):
        own = np.arange(near.size) < group.size
        chosen = own & (odds > 0) if turn % 2 == 0 else own | ((odds > 0) & ~taken[near])
        trial, idle = near[chosen], idle + 1
        if 2 < trial.size <= largest and trial.size != group.size:
            evidence, trial_near, trial_odds = judge(host, trial)
            if evidence > best:
                best, group, near, odds, idle = evidence, trial, trial_near, trial_odds, 0
        if idle == 2:
            break
    return best, group


@kernel
def inner_edges(host: Host, group: Integers) -> int:
    host.inside[group], ends = True, 0
    for member in group:
        for other in host.graph.neighbours[
            host.graph.starts[member] : host.graph.starts[member + 1]
        ]:
            ends += host.inside[other]
    host.inside[group] = False
    return ends // 2
