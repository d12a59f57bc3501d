"""What a degree says of a label when the weights are unknown.

Members may have other degrees than the rest, so each class of degree has its own prior log odds.
They are drawn toward a straight line, which carries the share of members on to the vertices that
have too few edges to be judged.
"""

import numpy as np

from geodetect.core.arrays import Floats
from geodetect.core.elementary import exp, log
from geodetect.core.jit import kernel
from geodetect.methods.belief.classes import ClassedGraph
from geodetect.methods.belief.scoring import scoring_step

# Poisson counts make the log odds nearly linear in the degree up to this, and then in its log.
_BEND = 3.0
# Over one unit of that scale, a steep slope may change by its own size. A gentle one comes from
# members that geometry hides as much as from their degrees, and may change only by about this.
_LEAST_CHANGE = 0.05
_FIRST_STEPS = 10


@kernel
def start_curve(graph: ClassedGraph, members: Floats) -> Floats:
    """The log odds that fit these numbers of members, by class."""
    counts = np.diff(graph.starts)
    share = (members.sum() + 1) / (counts.sum() + 2)
    odds = (members + share) / (np.maximum(counts - members, 0.0) + 1 - share)
    curve = np.array([log(each) for each in odds])
    if graph.totals[0] == 0 and curve.size > 2:
        curve[0] = 2 * curve[1] - curve[2]
    for _ in range(_FIRST_STEPS):
        learn_curve(graph, members, curve)
    return curve


@kernel
def learn_curve(graph: ClassedGraph, members: Floats, curve: Floats) -> None:
    """One step of penalised logistic regression."""
    counts, classes = np.diff(graph.starts), curve.size
    system = np.zeros((classes, classes + 1))
    at = np.array([log(_BEND + graph.totals[a] / counts[a]) for a in range(classes)])
    for a in range(classes):
        if graph.totals[a] > 0:  # isolated members are only what the prior made of them
            share = 1 / (1 + exp(-curve[a]))
            system[a, classes] = members[a] - counts[a] * share
            system[a, a] = max(counts[a] * share * (1 - share), abs(system[a, classes]))
    for a in range(1, classes - 1):
        below, above = 1 / (at[a] - at[a - 1]), 1 / (at[a + 1] - at[a])
        slopes = (curve[a] - curve[a - 1]) * below, (curve[a + 1] - curve[a]) * above
        square = (slopes[0] * slopes[0] + slopes[1] * slopes[1]) / 2
        variance = _LEAST_CHANGE * _LEAST_CHANGE + square * square / (1 + square)
        precision, signs = 2 / (variance * (at[a + 1] - at[a - 1])), (below, -below - above, above)
        for i in range(3):
            system[a - 1 + i, classes] -= precision * signs[i] * (slopes[1] - slopes[0])
            for j in range(3):
                system[a - 1 + i, a - 1 + j] += precision * signs[i] * signs[j]
    scoring_step(system, curve, np.full(classes, -40.0), np.full(classes, 40.0))


def within_sight(graph: ClassedGraph, curve: Floats) -> Floats:
    """The curve, with no more members among isolated vertices than in the next class.

    Nothing in the graph can contradict a line that rises toward degree 0, so it could claim every
    isolated vertex. Only the size's interval allows for such a rise.
    """
    if graph.totals[0] > 0:
        return curve
    return np.r_[curve[:2].min(), curve[1:]]


@kernel
def priors_at(graph: ClassedGraph, curve: Floats, size: float) -> Floats:
    """The curve, raised or lowered until it expects this many members."""
    counts, priors = np.diff(graph.starts), curve.copy()
    for _ in range(_FIRST_STEPS):
        shares = np.array([1 / (1 + exp(-prior)) for prior in priors])
        members = (counts * shares).sum()
        priors += log(size / members) - log((counts.sum() - size) / (counts.sum() - members + 1e-9))
    return priors


@kernel
def isolated_spread(graph: ClassedGraph, curve: Floats) -> float:
    """The standard deviation of the isolated vertices' log odds, which only the prior knows."""
    if graph.totals[0] > 0 or curve.size < 3:
        return 0.0
    step = log(1 + 1 / _BEND)
    slope = (curve[1] - curve[0]) / step
    return step * np.sqrt(step * (_LEAST_CHANGE * _LEAST_CHANGE + slope * slope))
