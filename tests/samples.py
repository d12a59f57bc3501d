"""Samples as an estimator should meet them."""

from typing import Any, NamedTuple

from geodetect.studies.measures import planted_graphs


class Shuffled(NamedTuple):
    graph: Any
    weights: Any
    community: Any


def shuffled(sample):
    sample = planted_graphs.shuffled(sample)
    return Shuffled(sample.graph, sample.weights, sample.community)
