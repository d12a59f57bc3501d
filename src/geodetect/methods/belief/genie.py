"""The genie: each vertex's probability, told the model and the labels of all other vertices.

It is a ceiling and no estimator. It is not told the
positions, so it weighs a pair of members by their probability averaged over them.
"""

import numpy as np

from geodetect.core.arrays import Floats, Mask
from geodetect.core.graph import Graph
from geodetect.core.jit import kernel
from geodetect.methods.belief.classes import classify
from geodetect.methods.belief.messages import (
    empty_tallies,
    pass_messages,
    start_beliefs,
    tally_vertices,
    update_odds,
)
from geodetect.methods.belief.parameters import fill_field, fill_likelihood, log_prior
from geodetect.models.control import averaged_probability
from geodetect.models.girg import mean_ball_factor
from geodetect.models.planted import PlantedModel

_SURE = 1e50


def genie_probabilities(
    model: PlantedModel, graph: Graph, weights: Floats, community: Mask
) -> Floats:
    """One sweep of propagation from the true labels, with the true parameters."""
    if graph.m == 0 or model.k in (0, model.n):
        return np.full(model.n, model.k / model.n)
    classed = classify(graph, graph.by_rank(weights), from_degrees=False)
    odds, tallies = np.empty(model.n), empty_tallies(classed)
    odds[classed.slots] = np.where(graph.by_rank(community), _SURE, 1 / _SURE)
    inner = mean_ball_factor(model.d, model.gamma, model.norm) / model.community_volume
    scales = np.array([1 / (model.mu * model.n), inner]) / (classed.unit * classed.unit)
    rates = _true_rates(classed.typical, scales, model.thinning, model.gamma)
    beliefs, field = start_beliefs(classed, odds), np.zeros(classed.typical.size)
    tally_vertices(classed, odds, tallies)
    couplings, costs = np.empty_like(rates), np.empty_like(rates)
    fill_likelihood(classed, rates, couplings, costs)
    damping, multipliers = 0.0, np.ones_like(tallies.mass)  # the true weights need no multiplier
    pass_messages(classed, couplings, damping, beliefs, tallies)
    fill_field(classed.from_degrees, costs, tallies.mass, damping, multipliers, field)
    log_odds = log_prior(members=1.0, others=-1.0, share=model.k / model.n)  # of k against n - k
    update_odds(classed, np.full(field.size, log_odds), field, beliefs, tallies)
    return graph.by_vertex((odds / (1 + odds))[classed.slots])


@kernel
def _true_rates(
    typical: Floats, scales: Floats, thinning: tuple[float, float, float], gamma: float
) -> Floats:
    rates = np.empty((3, typical.size, typical.size))
    for a in range(typical.size):
        for b in range(typical.size):
            product = typical[a] * typical[b]
            rates[0, a, b] = thinning[0] * min(scales[0], 1 / product)
            rates[1, a, b] = thinning[1] * min(scales[0], 1 / product)
            rates[2, a, b] = (
                thinning[2] * averaged_probability(scales[1] * product, gamma) / product
            )
    return rates
