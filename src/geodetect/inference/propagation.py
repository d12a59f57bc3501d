"""One sweep of belief propagation on two labels: 0 for the rest, and 1 for the community.

Edges pass messages. Non-edges act as a mean field, which depends on a vertex's class alone.
All vertices move at once, so their numbering affects nothing but rounding.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.elementary import exp, log
from geodetect.core.jit import inline, kernel
from geodetect.core.prefetch import prefetch
from geodetect.core.threads import parallel_map, share_out, threads_for
from geodetect.inference.classes import ClassedGraph

_CHUNK = 256
_CERTAIN = 1e60  # odds stop here, and a product of messages spills into a logarithm


class Beliefs(NamedTuple):
    """What propagation knows of each vertex and each edge."""

    odds: Floats  # of being a member, by place
    product: Floats  # of the messages that a vertex has received, less the part in `spilled`
    spilled: Floats
    to_tails: Floats  # each message is a likelihood ratio
    to_heads: Floats


class Tallies(NamedTuple):
    """The expected counts from which the parameters are learned."""

    members: Floats  # by class
    mass: Floats  # (2, classes): the weight under each label
    edges: Floats  # (3, classes, classes): with no, one and two members, where a >= b


def start_beliefs(graph: ClassedGraph, odds: Floats) -> Beliefs:
    n, m = graph.weights.size, graph.tails.size
    return Beliefs(odds, np.ones(n), np.zeros(n), np.ones(m), np.ones(m))


def empty_tallies(graph: ClassedGraph) -> Tallies:
    classes = graph.typical.size
    return Tallies(np.zeros(classes), np.zeros((2, classes)), np.zeros((3, classes, classes)))


@kernel
def tally_vertices(graph: ClassedGraph, odds: Floats, tallies: Tallies) -> None:
    for a in range(graph.typical.size):
        members, mass = 0.0, 0.0
        for place in range(np.uint64(graph.starts[a]), np.uint64(graph.starts[a + 1])):
            chance = odds[place] / (1 + odds[place])
            members += chance
            mass += chance * graph.weights[place]
        tallies.members[a] = members
        tallies.mass[0, a], tallies.mass[1, a] = max(graph.totals[a] - mass, 0.0), mass


@inline
def _relative(couplings: Floats, a: int, b: int) -> tuple[float, float]:
    """How much likelier an edge is with one member, and with two, than with none."""
    return couplings[1, a, b] / couplings[0, a, b], couplings[2, a, b] / couplings[0, a, b]


@inline
def _receive(beliefs: Beliefs, vertex: int, message: float) -> None:
    product = beliefs.product[vertex] * message
    if not 1 / _CERTAIN < product < _CERTAIN:
        beliefs.spilled[vertex] += log(product)
        product = 1.0
    beliefs.product[vertex] = product


def _over_classes(
    work: Callable[[Integers], object], graph: ClassedGraph, costs: Callable[[], np.ndarray]
) -> None:
    """Give each class to one thread. It alone writes to that class, so the order is fixed."""
    threads = threads_for(graph.tails.size)
    if threads == 1:
        work(np.arange(graph.typical.size))
    else:
        hands = [np.array(hand, np.int64) for hand in share_out(costs().tolist(), threads)]
        list(parallel_map(work, hands, threads))


def _edges_between(graph: ClassedGraph) -> Integers:
    return np.diff(graph.runs).reshape(graph.typical.size, -1)


def pass_messages(
    graph: ClassedGraph, couplings: Floats, damping: float, beliefs: Beliefs, tallies: Tallies
) -> None:
    """Send a message each way along every edge, and tally the edges by their ends' labels."""
    send = partial(_send, graph, couplings, damping, beliefs, tallies)
    _over_classes(send, graph, lambda: _edges_between(graph).sum(axis=1))
    deliver = partial(_deliver_to_tails, graph, beliefs)
    _over_classes(deliver, graph, lambda: _edges_between(graph).sum(axis=0))


@kernel
def _deliver_to_tails(graph: ClassedGraph, beliefs: Beliefs, own: Integers) -> None:
    classes = graph.typical.size
    for b in own:
        for run in range(b * classes + b, classes * classes, classes):
            for edge in range(np.uint64(graph.runs[run]), np.uint64(graph.runs[run + 1])):
                _receive(beliefs, graph.tails[edge], beliefs.to_tails[edge])


@kernel
def _send(
    graph: ClassedGraph,
    couplings: Floats,
    damping: float,
    beliefs: Beliefs,
    tallies: Tallies,
    own: Integers,
) -> None:
    """Renew the messages of the edges whose heads are in some classes, and deliver to those."""
    classes, odds = graph.typical.size, beliefs.odds
    at_tail, at_head = np.empty(_CHUNK), np.empty(_CHUNK)
    for a in own:
        for b in range(a + 1):
            mixed, inner = _relative(couplings, a, b)
            start, stop = graph.runs[a * classes + b], graph.runs[a * classes + b + 1]
            with_one, with_two = 0.0, 0.0
            for first in range(start, stop, _CHUNK):
                last = min(first + _CHUNK, stop)
                tails, heads = graph.tails[first:last], graph.heads[first:last]
                to_tails, to_heads = beliefs.to_tails[first:last], beliefs.to_heads[first:last]
                for i in range(tails.size):
                    at_tail[i], at_head[i] = odds[tails[i]], odds[heads[i]]
                    prefetch(beliefs.product, heads[i])
                for i in range(tails.size):
                    # Without this edge the odds are tail / to_tail. Left undivided, for speed.
                    tail, head, to_tail, to_head = at_tail[i], at_head[i], to_tails[i], to_heads[i]
                    new_to_tail = (mixed * to_head + inner * head) / (to_head + mixed * head)
                    new_to_head = (mixed * to_tail + inner * tail) / (to_tail + mixed * tail)
                    to_tails[i] = new_to_tail + damping * (to_tail - new_to_tail)
                    to_heads[i] = new_to_head + damping * (to_head - new_to_head)
                    one, two = mixed * (tail * to_head + head * to_tail), inner * tail * head
                    share = 1 / (to_tail * to_head + one + two)
                    at_tail[i], at_head[i] = one * share, two * share
                for i in range(tails.size):
                    _receive(beliefs, heads[i], to_heads[i])
                    with_one += at_tail[i]
                    with_two += at_head[i]
            tallies.edges[0, a, b] = max(stop - start - with_one - with_two, 0.0)
            tallies.edges[1, a, b], tallies.edges[2, a, b] = with_one, with_two


def update_odds(
    graph: ClassedGraph, priors: Floats, field: Floats, beliefs: Beliefs, tallies: Tallies
) -> float:
    """Combine the prior log odds, the field per unit of weight, and the messages received.

    Returns the sum of the changes in probability.
    """
    moves = np.empty(graph.typical.size)
    update = partial(_update, graph, (priors, field), beliefs, tallies, moves)
    _over_classes(update, graph, lambda: np.diff(graph.starts))
    return math.fsum(moves.tolist())


@kernel
def _update(
    graph: ClassedGraph,
    external: tuple[Floats, Floats],
    beliefs: Beliefs,
    tallies: Tallies,
    moves: Floats,
    own: Integers,
) -> None:
    chances, changes = np.empty(_CHUNK), np.empty(_CHUNK)
    for a in own:
        members, mass, moved, prior, pull = 0.0, 0.0, 0.0, external[0][a], external[1][a]
        for first in range(graph.starts[a], graph.starts[a + 1], _CHUNK):
            last = min(first + _CHUNK, graph.starts[a + 1])
            weights, odds = graph.weights[first:last], beliefs.odds[first:last]
            product, spilled = beliefs.product[first:last], beliefs.spilled[first:last]
            for i in range(weights.size):
                new = exp(prior + pull * weights[i] + spilled[i]) * product[i]
                new = min(max(new, 1 / _CERTAIN), _CERTAIN)
                chances[i] = new / (1 + new)
                changes[i] = abs(chances[i] - odds[i] / (1 + odds[i]))
                odds[i] = new
            for i in range(weights.size):
                members += chances[i]
                mass += chances[i] * weights[i]
                moved += changes[i]
                product[i], spilled[i] = 1.0, 0.0
        tallies.members[a], moves[a] = members, moved
        tallies.mass[0, a], tallies.mass[1, a] = max(graph.totals[a] - mass, 0.0), mass


def bethe_sum(graph: ClassedGraph, couplings: Floats, beliefs: Beliefs) -> float:
    """The Bethe entropy, plus the expected log of the edges' couplings over those of label 0.

    It is written in the beliefs, so that it stays meaningful short of a fixed point.
    """
    totals = np.empty(graph.typical.size)
    add_up = partial(_bethe_by_class, graph, couplings, beliefs.odds, totals)
    _over_classes(add_up, graph, lambda: 3 * _edges_between(graph).sum(1) + np.diff(graph.starts))
    return math.fsum(totals.tolist())


@kernel
def _bethe_by_class(
    graph: ClassedGraph, couplings: Floats, odds: Floats, totals: Floats, own: Integers
) -> None:
    classes = graph.typical.size
    terms, at_head = np.empty(_CHUNK), np.empty(_CHUNK)
    for a in own:
        total = 0.0
        for first in range(graph.starts[a], graph.starts[a + 1], _CHUNK):
            part = odds[first : min(first + _CHUNK, graph.starts[a + 1])]
            for i in range(part.size):
                terms[i] = log(1 + part[i]) - part[i] / (1 + part[i]) * log(part[i])
            for i in range(part.size):
                total += terms[i]
        for b in range(a + 1):
            mixed, inner = _relative(couplings, a, b)
            stop = graph.runs[a * classes + b + 1]
            for first in range(graph.runs[a * classes + b], stop, _CHUNK):
                last = min(first + _CHUNK, stop)
                tails, heads = graph.tails[first:last], graph.heads[first:last]
                for i in range(tails.size):
                    terms[i], at_head[i] = odds[tails[i]], odds[heads[i]]
                for i in range(tails.size):
                    terms[i] = _edge_term(terms[i], at_head[i], mixed, inner)
                for i in range(tails.size):
                    total += terms[i]
        totals[a] = total


@inline
def _edge_term(tail: float, head: float, mixed: float, inner: float) -> float:
    """An edge's expected log rate less its ends' mutual information, at the best joint law."""
    p, q = tail / (1 + tail), head / (1 + head)
    not_p, not_q = 1 / (1 + tail), 1 / (1 + head)
    # The joint law has these margins and this odds ratio, which fixes it by a quadratic.
    ratio = inner / (mixed * mixed)
    both = _corner(p, q, not_p, ratio)
    neither = _corner(not_p, not_q, p, ratio)
    return (
        (p + q) * log(mixed)
        + both * log(ratio)
        - _surprise(both, p * q)
        - _surprise(p - both, p * not_q)
        - _surprise(q - both, not_p * q)
        - _surprise(neither, not_p * not_q)
    )


@inline
def _corner(p: float, q: float, not_p: float, ratio: float) -> float:
    linear = not_p - q + ratio * (p + q)
    root = np.sqrt(max(linear * linear - 4 * ratio * (ratio - 1) * p * q, 0.0))
    return 2 * ratio * p * q / max(linear + root, 1e-300)


@inline
def _surprise(joint: float, independent: float) -> float:
    joint = max(joint, 1e-200)
    return joint * log(joint / independent)
