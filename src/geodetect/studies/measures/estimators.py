"""The methods that name members or a size, each set up for one model."""

import math
import random
import warnings
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Floats, Mask
from geodetect.core.streams import derive_key
from geodetect.core.triangles import weighted_triangles
from geodetect.inference.calibration import (
    PAPER_CONSTANT,
    best_f1_constants,
    best_size_rule,
    calibrate_constant,
    tuning_weight,
)
from geodetect.inference.identification import RANK, ConvergenceWarning, identify
from geodetect.inference.paper import vertex_scores
from geodetect.methods.belief.genie import genie_probabilities
from geodetect.methods.common.estimate import best_f1_set
from geodetect.models.planted import PlantedModel
from geodetect.studies.measures.planted_graphs import planted_model, planted_seed
from geodetect.studies.measures.replicate import Parameters
from geodetect.studies.measures.shuffling import Shuffled


class Answer(NamedTuple):
    members: Callable[[float], Mask]  # for scoring from a minimum weight up
    size: float
    interval: tuple[float, float] = (math.nan, math.nan)
    probability: Floats | None = None  # empty if the method found no community to give them for
    converged: bool = True
    # Whether calibration failed, so that the constant is the paper's.
    size_untuned: bool = False
    members_untuned: Callable[[float], bool] = lambda _: False


def estimator(parameters: Parameters, seed: int) -> Callable[[Shuffled], Answer]:
    """Only the genie reads a sample's community."""
    method, model = parameters["method"], planted_model(parameters)
    if method in ("paper", "paper_best"):
        return _paper(parameters, model, planted_seed(parameters, seed, "pilots"))
    if method == "genie":
        return partial(_genie, model)
    if method == "leiden":
        return partial(_leiden, seed=derive_key(seed, "leiden"))
    return partial(_propagation, with_weights=method == "propagation")


def _propagation(sample: Shuffled, *, with_weights: bool) -> Answer:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # it is a column
        found = identify(sample.graph, sample.weights if with_weights else None)
    probability = found.probability if found.found else np.empty(0)
    return Answer(
        lambda _: found.members, found.size, found.size_interval, probability, found.converged
    )


def _genie(model: PlantedModel, sample: Shuffled) -> Answer:
    probability = genie_probabilities(model, *sample)
    members = best_f1_set(probability)
    return Answer(lambda _: members, math.nan, probability=probability)


def _paper(
    parameters: Parameters, model: PlantedModel, pilots: int
) -> Callable[[Shuffled], Answer]:
    """The size has a constant of its own, as in the size study."""
    min_weights, for_size, m = parameters["min_weights"], parameters["constant"], RANK
    if parameters["method"] == "paper_best":
        constants = best_f1_constants(model, min_weights, pilots)
        for_size, m = best_size_rule(model, pilots)
    elif for_size == "calibrated":
        for_size = calibrate_constant(model, tuning_weight(model, RANK), pilots)
        constants = [calibrate_constant(model, tuning_weight(model), pilots)] * len(min_weights)
    else:
        constants = [for_size] * len(min_weights)
    constant_at = dict(zip(min_weights, constants, strict=True))
    size_untuned, for_size = for_size is None, for_size or PAPER_CONSTANT

    def answer(sample: Shuffled) -> Answer:
        graph, weights, _ = sample
        scores = vertex_scores(weighted_triangles(graph, weights).local, weights, graph.n)
        sized = identify(
            graph, weights, method="paper", constant=for_size, m=m, tau=model.tau, w0=model.w0
        )
        return Answer(
            lambda least: scores > (constant_at[least] or PAPER_CONSTANT),
            sized.size,
            sized.size_interval,
            size_untuned=size_untuned,
            members_untuned=lambda least: constant_at[least] is None,
        )

    return answer


def _leiden(sample: Shuffled, *, seed: int) -> Answer:
    """Modularity clusters. Those with twice their share of W are taken as the community."""
    import igraph

    graph, weights, _ = sample
    igraph.set_random_number_generator(random.Random(seed))
    try:
        clustering = igraph.Graph(n=graph.n, edges=graph.edges()).community_leiden("modularity")
    finally:
        igraph.set_random_number_generator(random)
    clusters = np.array(clustering.membership)
    sums = np.bincount(clusters, weighted_triangles(graph, weights).local * weights)
    members = (sums * graph.n > 2 * math.fsum(sums) * np.bincount(clusters))[clusters]
    return Answer(lambda _: members, float(np.count_nonzero(members)))
