"""A ceiling, and no estimator: it is told the model and the labels of all other vertices."""

from geodetect.core.arrays import Floats
from geodetect.core.checks import InputError
from geodetect.core.graph import Graph
from geodetect.methods.belief.genie import genie_probabilities
from geodetect.models.planted import PlantedModel
from geodetect.models.sample import Sample

LABEL, COST, FIGURES = "genie (ceiling)", 8, ("reliability",)


def estimate(graph: Graph, weights: Floats, model: PlantedModel, truth: Sample) -> Floats:
    if model.host or model.communities > 1:
        raise InputError("the genie knows only the planted model with one community and no host")
    return genie_probabilities(model, graph, weights, truth.community)
