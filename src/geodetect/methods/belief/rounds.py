"""Fit the graph, and then what the communities leave of it. One fit cannot hold unlike ones."""

import functools
import math
from functools import partial

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.elementary import total
from geodetect.core.graph import Graph
from geodetect.methods.belief.evidence import Search
from geodetect.methods.belief.membership import described, labels_of, strongest_first
from geodetect.methods.belief.starts import SMALL, Clues, fit_community
from geodetect.methods.common.estimate import Estimate, Interval

_LEAST_LEFT = 1.0  # the evidence of triangles that starts another round, however low the user's bar


def propagate(graph: Graph, weights: Floats | None, min_evidence: float, sweeps: int) -> Estimate:
    """Take out communities for as long as the triangles that they leave call for another."""
    rounds: list[Estimate] = []
    while graph.m:
        clues = Clues(Search.prepare(graph, weights), min_evidence)
        # What is left has holes, so only a clear sign counts there.
        if clues.evidence < min_evidence or (rounds and not (clues.plain or clues.groups)):
            break
        if (fitted := fit_community(clues, sweeps)) is None:
            if rounds:
                break
            weights = None  # degrees always fit
            continue
        fit, found = fitted.fit, described(graph, clues, fitted)
        if rounds and (fit.shapeless or fit.size >= SMALL * graph.n or not found.members.any()):
            break
        rounds.append(found)
        left = clues.search.triangle_evidence(clues.search.outside(fit.beliefs.odds))
        if (
            found.widespread
            or any(each.diffuse for each in found.communities)
            # W all but ignores the triangles of high degrees.
            or (left < max(min_evidence, _LEAST_LEFT) and not fit.skewed)
            or not found.members.any()
        ):
            break
        edges = graph.edges()
        graph = Graph.from_edges(edges[~found.members[edges].any(axis=1)], graph.n)
        weights = None if weights is None else np.where(found.members, 0.0, weights)
    if not rounds:
        return Estimate.nothing(graph.n, clues.evidence)
    return rounds[0] if len(rounds) == 1 else _together(rounds)


def _together(rounds: list[Estimate]) -> Estimate:
    communities = strongest_first([each for found in rounds for each in found.communities])
    outside = functools.reduce(np.multiply, (1 - found.probability for found in rounds))
    return Estimate(
        labels_of(outside.size, communities),
        1 - outside,
        total(1 - outside),
        partial(_summed_interval, rounds, total(1 - outside)),
        evidence=max(found.evidence for found in rounds),
        converged=all(found.converged for found in rounds),
        communities=communities,
    )


def _summed_interval(rounds: list[Estimate], size: float) -> Interval:
    low, high = (math.fsum(found.size_interval[end] for found in rounds) for end in (0, 1))
    return min(low, size), min(high, rounds[0].members.size)
