"""The Metropolis moves of one vertex: small steps, changes of weight, and a jump."""

import numpy as np

from geodetect.core.arrays import Floats, Integers
from geodetect.core.elementary import log
from geodetect.core.jit import inline, subroutine
from geodetect.core.streams import exponential, substream, uniform
from geodetect.methods.embedding.levels import (
    HALF_TURN,
    STEP,
    WEIGHT_LEVELS,
    Points,
    radius_of,
)
from geodetect.methods.embedding.link import NAT, Tables
from geodetect.methods.embedding.pairs import Pairs, Work, fetch, sum_at, sum_over
from geodetect.methods.embedding.tree import BOX, HEAVIEST, draw_near

STEPS = 8
JUMPS = 3
_WEIGHT_STEPS = 2


@inline
def _copy(source: Points, target: Points) -> None:
    for axis in range(source.size):
        target[axis] = source[axis]


@inline
def _slack(key: int, index: int) -> float:
    """The loss of log-likelihood that a Metropolis step accepts."""
    return NAT * exponential(key, index)


@subroutine
def take_steps(
    tables: Tables, work: Work, sizes: tuple[int, int], point: Points, stride: float, key: int
) -> int:
    """Take small steps, and count those accepted."""
    d, trial, accepted, value = point.size - 1, work.trial, 0, 0
    _copy(point, trial)
    for step in range(STEPS + 1):
        draws = substream(key, step)
        if step:
            for axis in range(d):
                trial[axis] = point[axis] + int((2.0 * uniform(draws, 1 + axis) - 1.0) * stride)
        new_value = sum_at(tables.odds, work.edges, sizes[0], trial)
        new_value += sum_at(tables.absent, work.near, sizes[1], trial)
        if step == 0 or new_value + _slack(draws, 0) > value:
            value, accepted = new_value, accepted + 1
            _copy(trial, point)
    return accepted - 1


@subroutine
def reweigh(
    tables: Tables, work: Work, sizes: tuple[int, int], weight: int, prior: Integers, key: int
) -> int:
    """A new level of weight. The pairs' levels must have been taken at `weight`."""
    widest = 1.0 + 2.0 / (STEP * np.sqrt(sizes[0] + 2.0))  # two standard errors of a count
    change, value = 0, 0
    for step in range(_WEIGHT_STEPS + 1):
        trial = change + (int((2.0 * uniform(key, 2 * step) - 1.0) * (widest + 1)) if step else 0)
        if 0 <= weight + trial < WEIGHT_LEVELS:
            new_value = prior[weight + trial] + sum_over(tables.odds, work.edges, sizes[0], trial)
            new_value += sum_over(tables.absent, work.near, sizes[1], trial)
            if step == 0 or new_value + _slack(key, 2 * step + 1) > value:
                change, value = trial, new_value
    return weight + change


@subroutine
def _landing(tables: Tables, edges: Pairs, degree: int, inverse_weights: Floats) -> float:
    """The log-density of a jump to where the levels of `edges` were last taken."""
    d, density = edges.blocks.shape[1] - 1, 0.0
    for k in range(degree):
        density += (
            tables.landing[edges.levels[k]] * inverse_weights[edges.blocks[k >> 4, d, k & 15]]
        )
    return NAT * log(density)


@subroutine
def propose_jump(
    tables: Tables, edges: Pairs, degree: int, point: Points, work: Work, key: int, tries: int
) -> int:
    """Move `point` by jumps to near a neighbour, judged by its edges alone. Returns their gain."""
    d, trial = point.size - 1, work.trial
    first = value = sum_at(tables.present, edges, degree, point)
    landing = _landing(tables, edges, degree, work.inverse_weights)
    trial[d] = point[d]
    for attempt in range(tries):
        draws = substream(key, attempt)
        k, share = int(uniform(draws, 0) * degree), uniform(draws, 1)
        level = tables.knee + point[d] + edges.blocks[k >> 4, d, k & 15]
        radius = radius_of(level + log(share / (1.0 - share)) / STEP, d)
        if radius >= HALF_TURN:
            continue
        face = int(uniform(draws, 2) * d)
        for axis in range(d):
            along = 2.0 * uniform(draws, 4 + axis) - 1.0
            if axis == face:
                along = 1.0 if along > 0 else -1.0
            trial[axis] = edges.blocks[k >> 4, axis, k & 15] + int(along * radius)
        new_value = sum_at(tables.present, edges, degree, trial)
        new_landing = _landing(tables, edges, degree, work.inverse_weights)
        if new_value - new_landing + _slack(draws, 3) > value - landing:
            value, landing = new_value, new_landing
            _copy(trial, point)
    return value - first


@subroutine
def jump(
    points: Points,
    own: tuple[int, int],
    nodes: Points,
    tables: Tables,
    work: Work,
    sizes: tuple[int, int],
    slot: int,
    key: int,
) -> None:
    """Most jumps fail on the edges. Only the others need the pairs at the new place."""
    point, landed, near, degree = points[1, slot], work.landed, work.near, sizes[0]
    _copy(point, landed)
    bar = propose_jump(tables, work.edges, degree, landed, work, substream(key, 0), JUMPS)
    if landed[0] == point[0]:
        return
    bar += sum_at(tables.odds, work.edges, degree, point)
    bar += sum_at(tables.absent, near, sizes[1], point)
    work.box[HEAVIEST], count = landed[-1], np.int64(0)
    for axis in range(landed.size - 1):
        work.box[BOX + axis] = landed[axis]
    for k in range(draw_near(nodes, work.box, tables.sparsity, substream(key, 1), work.drawn)):
        fetch(points, own, work.drawn[k, 0], near, count)
        near.multiples[count] = 1 << work.drawn[k, 1]
        count += work.drawn[k, 0] != slot
    value = sum_at(tables.odds, work.edges, degree, landed)
    value += sum_at(tables.absent, near, count, landed)
    if value + _slack(substream(key, 2), 0) > bar:
        _copy(landed, point)
