"""One sweep of belief propagation on two labels: 0 for the rest, and 1 for the community.

Edges pass messages. Non-edges act as a mean field, which depends on a vertex's class alone.
All vertices move at once, so their numbering affects nothing but rounding.
"""

import itertools
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.elementary import exp, log
from geodetect.core.jit import inline, kernel
from geodetect.core.prefetch import prefetch, prefetch_later
from geodetect.core.threads import over_spans, parallel_map, spans, threads_for
from geodetect.methods.belief.classes import ClassedGraph

CHUNK = 128  # edges or vertices that pass through each loop before the next loop starts
_FLOATS_PER_LINE = 8  # of the cache
_CERTAIN = 1e60  # odds stop here, and a product of messages spills into a logarithm


class Beliefs(NamedTuple):
    """What propagation knows of each vertex and each edge."""

    odds: Floats  # of being a member, by slot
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
    ones = np.empty(n + 2 * m)
    over_spans(lambda start, stop: ones[start:stop].fill(1.0), ones.size)
    return Beliefs(odds, ones[:n], np.zeros(n), ones[n : n + m], ones[n + m :])


def empty_tallies(graph: ClassedGraph) -> Tallies:
    classes = graph.typical.size
    return Tallies(np.zeros(classes), np.zeros((2, classes)), np.zeros((3, classes, classes)))


@kernel
def tally_vertices(graph: ClassedGraph, odds: Floats, tallies: Tallies) -> None:
    for a in range(graph.typical.size):
        members, mass = 0.0, 0.0
        for slot in range(np.uint64(graph.starts[a]), np.uint64(graph.starts[a + 1])):
            chance = odds[slot] / (1 + odds[slot])
            members += chance
            mass += chance * graph.weights[slot]
        tallies.members[a] = members
        tallies.mass[0, a], tallies.mass[1, a] = max(graph.totals[a] - mass, 0.0), mass


@inline
def relative_couplings(couplings: Floats, a: int, b: int) -> tuple[float, float, float]:
    """How much likelier an edge is with a member in class a, in class b, and in both."""
    none = couplings[0, a, b]
    return couplings[1, a, b] / none, couplings[1, b, a] / none, couplings[2, a, b] / none


@inline
def receive(beliefs: Beliefs, vertex: int, message: float) -> None:
    product = beliefs.product[vertex] * message
    if not 1 / _CERTAIN < product < _CERTAIN:
        beliefs.spilled[vertex] += log(product)
        product = 1.0
    beliefs.product[vertex] = product


def over_blocks(work: Callable[[int, int], object], graph: ClassedGraph) -> None:
    """Call `work` on spans of blocks. It must write to those blocks alone."""
    count, threads = graph.blocks.labels.size, threads_for(graph.tails.size)
    if threads == 1:
        work(0, count)
    else:
        parallel_map(lambda span: work(*span), spans(count, min(count, 4 * threads)), threads)


def pass_messages(
    graph: ClassedGraph, couplings: Floats, damping: float, beliefs: Beliefs, tallies: Tallies
) -> None:
    """Send a message each way along every edge, and tally the edges by their ends' labels."""
    classes, threads = graph.typical.size, threads_for(graph.tails.size)
    sums = np.empty((graph.blocks.labels.size, classes, 2))
    over_blocks(partial(_send, graph, couplings, damping, beliefs, sums), graph)
    _tally_edges(graph, sums, tallies.edges)
    # One thread delivers to a whole class, so the order of each vertex's messages is fixed.
    parallel_map(
        lambda span: _deliver_to_heads(graph, beliefs, *span), _class_spans(graph, threads), threads
    )


def _class_spans(graph: ClassedGraph, threads: int) -> list[tuple[int, int]]:
    """Spans of classes with about equally many heads each.

    Neighbours stay together: the hubs' classes are so small that they share lines of the cache.
    """
    if threads == 1:
        return [(0, graph.typical.size)]
    heads = graph.between.sum(axis=1)
    middles = (np.cumsum(heads) - heads / 2) * (threads / graph.heads.size)
    return list(
        itertools.pairwise([*np.searchsorted(middles, range(threads)).tolist(), heads.size])
    )


@inline
def gather_odds(
    graph: ClassedGraph, odds: Floats, first: int, at_tail: Floats, at_head: Floats
) -> None:
    """Fetch the odds at both ends of as many edges as `at_tail` has room for."""
    for i in range(at_tail.size):
        edge = np.uint64(first + i)
        prefetch_later(odds, graph.heads, edge)
        at_tail[i], at_head[i] = odds[graph.tails[edge]], odds[graph.heads[edge]]


@kernel
def _send(
    graph: ClassedGraph,
    couplings: Floats,
    damping: float,
    beliefs: Beliefs,
    sums: Floats,
    low: int,
    high: int,
) -> None:
    """Renew the messages of the edges whose tails are in some blocks, and deliver to those."""
    classes, (_, labels, runs) = graph.typical.size, graph.blocks
    at_tail, at_head = np.empty(CHUNK), np.empty(CHUNK)
    for block in range(low, high):
        for a in range(labels[block], classes):
            by_head, by_tail, inner = relative_couplings(couplings, a, labels[block])
            stop, with_one, with_two = runs[block * classes + a + 1], 0.0, 0.0
            for first in range(runs[block * classes + a], stop, CHUNK):
                last = min(first + CHUNK, stop)
                tails = graph.tails[first:last]
                to_tails, to_heads = beliefs.to_tails[first:last], beliefs.to_heads[first:last]
                for later in range(first + 2 * CHUNK, last + 2 * CHUNK, _FLOATS_PER_LINE):
                    prefetch(beliefs.to_tails, later)
                    prefetch(beliefs.to_heads, later)
                gather_odds(graph, beliefs.odds, first, at_tail[: tails.size], at_head)
                for i in range(tails.size):
                    # Without this edge the odds are tail / to_tail. Left undivided, for speed.
                    tail, head, to_tail, to_head = at_tail[i], at_head[i], to_tails[i], to_heads[i]
                    new_to_tail = (by_tail * to_head + inner * head) / (to_head + by_head * head)
                    new_to_head = (by_head * to_tail + inner * tail) / (to_tail + by_tail * tail)
                    to_tails[i] = new_to_tail + damping * (to_tail - new_to_tail)
                    to_heads[i] = new_to_head + damping * (to_head - new_to_head)
                    one = by_tail * tail * to_head + by_head * head * to_tail
                    two = inner * tail * head
                    share = 1 / (to_tail * to_head + one + two)
                    at_tail[i], at_head[i] = one * share, two * share
                for i in range(tails.size):
                    receive(beliefs, tails[i], to_tails[i])
                    with_one += at_tail[i]
                    with_two += at_head[i]
            sums[block, a, 0], sums[block, a, 1] = with_one, with_two


@kernel
def _tally_edges(graph: ClassedGraph, sums: Floats, edges: Floats) -> None:
    edges[:] = 0.0
    for block, b in enumerate(graph.blocks.labels):
        for a in range(b, graph.typical.size):
            edges[1, a, b] += sums[block, a, 0]
            edges[2, a, b] += sums[block, a, 1]
            edges[0, a, b] = max(graph.between[a, b] - edges[1, a, b] - edges[2, a, b], 0.0)


@kernel
def _deliver_to_heads(graph: ClassedGraph, beliefs: Beliefs, low: int, high: int) -> None:
    classes, runs = graph.typical.size, graph.blocks.runs
    for a in range(low, high):
        for run in range(a, runs.size - 1, classes):
            for edge in range(np.uint64(runs[run]), np.uint64(runs[run + 1])):
                prefetch_later(beliefs.product, graph.heads, edge)
                receive(beliefs, graph.heads[edge], beliefs.to_heads[edge])


def update_odds(
    graph: ClassedGraph, priors: Floats, field: Floats, beliefs: Beliefs, tallies: Tallies
) -> float:
    """Combine the prior log odds, the field per unit of weight, and the messages received.

    Returns the sum of the changes in probability.
    """
    sums = np.empty((graph.blocks.labels.size, 3))
    over_blocks(partial(_update, graph, (priors, field), beliefs, sums), graph)
    return float(_tally_blocks(graph, sums, tallies))


@kernel
def _update(
    graph: ClassedGraph,
    external: tuple[Floats, Floats],
    beliefs: Beliefs,
    sums: Floats,
    low: int,
    high: int,
) -> None:
    starts, labels, _ = graph.blocks
    chances, changes = np.empty(CHUNK), np.empty(CHUNK)
    for block in range(low, high):
        prior, pull = external[0][labels[block]], external[1][labels[block]]
        members, mass, moved = 0.0, 0.0, 0.0
        for first in range(starts[block], starts[block + 1], CHUNK):
            last = min(first + CHUNK, starts[block + 1])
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
        sums[block, 0], sums[block, 1], sums[block, 2] = members, mass, moved


@kernel
def _tally_blocks(graph: ClassedGraph, sums: Floats, tallies: Tallies) -> float:
    tallies.members[:], tallies.mass[:], moved = 0.0, 0.0, 0.0
    for block, a in enumerate(graph.blocks.labels):
        tallies.members[a] += sums[block, 0]
        tallies.mass[1, a] += sums[block, 1]
        tallies.mass[0, a] = max(graph.totals[a] - tallies.mass[1, a], 0.0)
        moved += sums[block, 2]
    return moved
