"""The probability of an edge, averaged over the weights of its ends."""

import math

from geodetect.core.arrays import Floats
from geodetect.core.jit import kernel
from geodetect.models.girg import averaged_probability
from geodetect.models.weight_laws import ParetoWeights, Weights
from geodetect.models.weights import FixedWeights


def mean_probability(law: Weights | FixedWeights, scale: float, gamma: float = math.inf) -> float:
    """The mean of `averaged_probability(scale w w')`, which is min(scale w w', 1) at γ = ∞."""
    if gamma == math.inf and isinstance(law, ParetoWeights) and law.high == math.inf:
        return _pareto_mean(law.tau, -math.log(scale * law.low * law.low))
    return _over_pairs(*law.atoms(), scale, gamma)


def _pareto_mean(tau: float, from_cap: float) -> float:
    """From the gamma distribution of log(w w' / w0²), which is capped at `from_cap`."""
    if from_cap <= 0:
        return 1.0
    rate, excess = tau - 1, (tau - 2) * from_cap
    # The mean of t e^(-excess t) over 0 < t < 1, which cancels badly when excess is tiny.
    mean = 0.5 if excess < 1e-4 else (1 - (1 + excess) * math.exp(-excess)) / excess / excess
    uncapped = rate * from_cap * mean * rate * from_cap * math.exp(-from_cap)
    return uncapped + (1 + rate * from_cap) * math.exp(-rate * from_cap)


@kernel
def _over_pairs(values: Floats, masses: Floats, scale: float, gamma: float) -> float:
    total = 0.0
    for i in range(values.size):
        for j in range(i + 1):
            chance = averaged_probability(scale * values[i] * values[j], gamma)
            total += (1 + (j < i)) * masses[i] * masses[j] * chance
    return total
