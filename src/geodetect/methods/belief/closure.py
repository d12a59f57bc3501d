"""Geometry as propagation sees it: members form some of their edges three at a time.

A share of each class's edges inside the community comes in *whole* triangles, which are drawn like
the edges of a Chung–Lu graph. Any other triangle is three edges that met by chance.
"""

from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.elementary import power
from geodetect.core.jit import kernel
from geodetect.methods.belief.classes import ClassedGraph, closing_share
from geodetect.methods.belief.messages import Beliefs, receive, relative_couplings

_FIRST_SHARE = 0.2  # where learning starts
_PRIOR_ENDS = 12.0  # ends of edges that draw a class's share toward that of all classes
_HIGHEST_SHARE = 0.95  # so that a plain edge between members stays possible


class Triangles(NamedTuple):
    """The packed triangles, with what propagation has learned of them."""

    vertices: Integers  # (triangles, 3): slots, lightest first
    labels: np.ndarray  # their classes
    messages: Floats  # to each vertex
    closing: Floats  # by class: see `closing_share`
    shares: Floats  # by class: of a member's edges to members, those in whole triangles
    whole: Floats  # by class: the expected number of vertices in whole triangles, with repeats


def start_triangles(graph: ClassedGraph, vertices: Integers) -> Triangles:
    labels = (np.searchsorted(graph.starts, vertices, "right") - 1).astype(np.uint8)
    closing = closing_share(graph)
    messages, whole = np.ones(vertices.shape), np.zeros(closing.size)
    return Triangles(vertices, labels, messages, closing, _FIRST_SHARE * closing, whole)


@kernel
def split_rates(
    shares: Floats, rates: Floats, mass: Floats, couplings: Floats
) -> tuple[Floats, Floats]:
    """Leave only the plain edges in `couplings`. The arguments are those of members.

    Returns a member's whole triangles per unit of weight, and the `pulls` that give as many.
    """
    whole, ends, plain = np.zeros(shares.size), 1e-300, 1e-300
    for a in range(shares.size):
        degree = (rates[a] * mass).sum()
        ends += degree * mass[a]
        plain += degree * mass[a] * (1 - shares[a])
        whole[a] = degree * shares[a] / 2
    for a in range(shares.size):
        for b in range(shares.size):
            couplings[a, b] *= (1 - shares[a]) * (1 - shares[b]) * ends / plain
    incidences = (whole * mass).sum() + 1
    return whole, whole * power(2 / (incidences * incidences), 1 / 3)


@kernel
def pass_triangle_messages(
    graph: ClassedGraph,
    triangles: Triangles,
    couplings: Floats,
    pulls: Floats,
    damping: float,
    beliefs: Beliefs,
    edges: Floats,
) -> None:
    """Send a message to each vertex, and add the triangles' edges to the tally `edges`.

    A whole triangle has the rate of the product of its vertices' weights and `pulls`.
    """
    vertices, labels, messages, _, _, whole = triangles
    whole[:] = 0.0
    for t in range(len(vertices)):
        u, v, w = vertices[t, 0], vertices[t, 1], vertices[t, 2]
        a, b, c = labels[t, 0], labels[t, 1], labels[t, 2]
        x, y = beliefs.odds[u] / messages[t, 0], beliefs.odds[v] / messages[t, 1]
        z = beliefs.odds[w] / messages[t, 2]
        a_b, b_a, two_ab = relative_couplings(couplings, a, b)
        a_c, c_a, two_ac = relative_couplings(couplings, a, c)
        b_c, c_b, two_bc = relative_couplings(couplings, b, c)
        chance = couplings[0, a, b] * couplings[0, a, c] * couplings[0, b, c]
        chance *= graph.weights[u] * graph.weights[v] * graph.weights[w]
        # The factor of each set of vertices that may be the members, over that of none.
        f_x, f_y, f_z = a_b * a_c, b_a * b_c, c_a * c_b
        f_xy, f_xz, f_yz = two_ab * a_c * b_c, two_ac * a_b * c_b, two_bc * b_a * c_a
        as_whole = pulls[a] * pulls[b] * pulls[c] / chance
        f_xyz = two_ab * two_ac * two_bc + as_whole
        for i, new in enumerate(
            (
                (f_x + f_xy * y + (f_xz + f_xyz * y) * z) / (1 + f_y * y + (f_z + f_yz * y) * z),
                (f_y + f_xy * x + (f_yz + f_xyz * x) * z) / (1 + f_x * x + (f_z + f_xz * x) * z),
                (f_z + f_xz * x + (f_yz + f_xyz * x) * y) / (1 + f_x * x + (f_y + f_xy * x) * y),
            )
        ):
            messages[t, i] = new + damping * (messages[t, i] - new)
            receive(beliefs, vertices[t, i], messages[t, i])
        p_x, p_y, p_z = f_x * x, f_y * y, f_z * z
        p_xy, p_xz, p_yz, p_xyz = f_xy * x * y, f_xz * x * z, f_yz * y * z, f_xyz * x * y * z
        share = 1 / (1 + p_x + p_y + p_z + p_xy + p_xz + p_yz + p_xyz)
        for late, early, none, one, two in (
            (b, a, 1 + p_z, p_x + p_y + p_xz + p_yz, p_xy + p_xyz),
            (c, a, 1 + p_y, p_x + p_z + p_xy + p_yz, p_xz + p_xyz),
            (c, b, 1 + p_x, p_y + p_z + p_xy + p_xz, p_yz + p_xyz),
        ):
            edges[0, late, early] += none * share
            edges[1, late, early] += one * share
            edges[2, late, early] += two * share
        for label in (a, b, c):
            whole[label] += as_whole * x * y * z * share


@kernel
def learn_shares(triangles: Triangles, inside: Floats, from_degrees: bool) -> float:
    """The maximisation step, from the tally of edges between members. Returns the overall share."""
    ends = inside.sum(axis=0) + inside.sum(axis=1)
    overall = (2 * triangles.whole.sum() + _FIRST_SHARE) / ((ends * triangles.closing).sum() + 1)
    for a in range(ends.size):
        seen = 2 * triangles.whole[a] + _PRIOR_ENDS * overall * triangles.closing[a]
        triangles.shares[a] = min(seen / (ends[a] + _PRIOR_ENDS), _HIGHEST_SHARE)
    if from_degrees:
        # Each class then has its own number of members, which EM could trade for their share
        # without end. But fewer edges never give an edge more chances to be in a triangle.
        for a in range(np.searchsorted(np.cumsum(ends), ends.sum() / 2) - 1, -1, -1):
            triangles.shares[a] = min(triangles.shares[a], triangles.shares[a + 1])
    return overall


@kernel
def keep_degrees_poisson(
    graph: ClassedGraph, degrees: Floats, expected: Floats, whole: Floats, log_odds: Floats
) -> None:
    """Whole triangles bring edges in pairs, but a member's degree is a Poisson count all the same.

    Add the logarithm of the ratio of the two laws, to first order, to `log_odds`. A member's
    `expected` degree and its `whole` triangles are per unit of weight.
    """
    for a in range(whole.size):
        first, last, share = graph.starts[a], graph.starts[a + 1], whole[a] / expected[a]
        weights, seen, out = graph.weights[first:last], degrees[first:last], log_odds[first:last]
        for i in range(weights.size):
            mean = expected[a] * weights[i] + 1e-9
            excess = share * ((seen[i] - mean) * (seen[i] - mean) - seen[i]) / mean
            out[i] -= excess / (1 + abs(excess) / 2)
