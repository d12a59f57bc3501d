"""The Bethe approximation to the log likelihood, from the beliefs of propagation."""

import math
from functools import partial

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.elementary import log
from geodetect.core.jit import inline, kernel
from geodetect.methods.belief.classes import ClassedGraph
from geodetect.methods.belief.messages import CHUNK, gather_odds, over_blocks, relative_couplings


def bethe_sum(graph: ClassedGraph, couplings: Floats, odds: Floats) -> float:
    """The Bethe entropy, plus the expected log of the edges' couplings over those of label 0.

    It is written in the beliefs, so that it stays meaningful short of a fixed point.
    """
    totals = np.empty(graph.blocks.labels.size)
    over_blocks(partial(_add_up, graph, couplings, odds, totals), graph)
    return math.fsum(totals.tolist())


@kernel
def _add_up(
    graph: ClassedGraph, couplings: Floats, odds: Floats, totals: Floats, low: int, high: int
) -> None:
    classes, (starts, labels, runs) = graph.typical.size, graph.blocks
    terms, at_head = np.empty(CHUNK), np.empty(CHUNK)
    for block in range(low, high):
        total = 0.0
        for first in range(starts[block], starts[block + 1], CHUNK):
            part = odds[first : min(first + CHUNK, starts[block + 1])]
            for i in range(part.size):
                terms[i] = log(1 + part[i]) - part[i] / (1 + part[i]) * log(part[i])
            for i in range(part.size):
                total += terms[i]
        for a in range(labels[block], classes):
            mixed, _, inner = relative_couplings(couplings, a, labels[block])
            stop = runs[block * classes + a + 1]
            for first in range(runs[block * classes + a], stop, CHUNK):
                size = min(CHUNK, stop - first)
                gather_odds(graph, odds, first, terms[:size], at_head)
                for i in range(size):
                    terms[i] = _edge_term(terms[i], at_head[i], mixed, inner)
                for i in range(size):
                    total += terms[i]
        totals[block] = total


@inline
def _edge_term(tail: float, head: float, mixed: float, inner: float) -> float:
    """An edge's expected log rate less its ends' mutual information, at the best joint law."""
    p, q = tail / (1 + tail), head / (1 + head)
    not_p, not_q = 1 / (1 + tail), 1 / (1 + head)
    # The joint law has these margins and this odds ratio, which fixes it by a quadratic.
    ratio = inner / (mixed * mixed)
    both = _joint_chance(p, q, not_p, ratio)
    neither = _joint_chance(not_p, not_q, p, ratio)
    return (
        (p + q) * log(mixed)
        + both * log(ratio)
        - _surprise(both, p * q)
        - _surprise(p - both, p * not_q)
        - _surprise(q - both, not_p * q)
        - _surprise(neither, not_p * not_q)
    )


@inline
def _joint_chance(p: float, q: float, not_p: float, ratio: float) -> float:
    linear = not_p - q + ratio * (p + q)
    root = np.sqrt(max(linear * linear - 4 * ratio * (ratio - 1) * p * q, 0.0))
    return 2 * ratio * p * q / max(linear + root, 1e-300)


@inline
def _surprise(joint: float, independent: float) -> float:
    joint = max(joint, 1e-200)
    return joint * log(joint / independent)
