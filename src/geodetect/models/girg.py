"""The exact, linear-time sampler of the geometric inhomogeneous random graph.

Call x the distance of a pair over its range. The pair is joined with probability
density * min(1, x^-dγ). For each two layers of weights, the values of x are cut into *shells*.
In a shell, every pair that may lie in it is *proposed* with one probability, at least the true
one; a proposal is kept if it does lie there, with the ratio of the two. The last shell has no
outer end, so no tail is lost. The innermost is usually scanned whole; the others are jumped
through, at a cost that falls with their probability.
"""

import math
from functools import partial

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers
from geodetect.core.elementary import exp, log, power
from geodetect.core.jit import inline, kernel, subroutine
from geodetect.core.rows import Band
from geodetect.core.streams import substream
from geodetect.core.threads import threads_for
from geodetect.core.torus import ball_volume, widest_window
from geodetect.models.girg_grid import Grid, Layer, build_grid, scan_cost
from geodetect.models.girg_shell import BATCH, DRAWS, Shell, Work, jump_shell, scan_shell
from geodetect.models.layers import collect_arcs, pair_bounds, weight_layers

_LAYER_RATIO = 2.0
# Costs relative to that of testing one scanned pair. They steer the speed alone.
_JUMP_COST = 3.0
_WINDOW_JUMP_COST = 12.0
_SHELL_COST = 100.0
_Law = tuple[float, float, float, bool]  # γ, the density, the first shell's x, a Euclidean norm


def sample_girg(
    weights: Floats,
    positions: Floats,
    names: Integers,
    *,
    volume: float,
    gamma: float,
    density: float,
    key: int,
    norm: str = "sup",
) -> list[Band]:
    """Join each pair with probability density * min(w_i w_j / (volume distance^d), 1)^γ.

    `weights` must fall. Distance is the `norm` on the unit torus. The arcs join `names`, which
    must rise.
    """
    d = positions.shape[1]
    if gamma > 1e20:  # the tail is below e^-10000 from the next float on, and dγ could overflow
        gamma = math.inf
    scale = mean_ball_factor(d, gamma, norm) / volume
    starts, bound = weight_layers(weights, _LAYER_RATIO, scale)
    # A jump lands anywhere in a cube, so it wastes more where the ball fills less of that.
    first_shell = _first_shell(d, gamma, density * (2**d / ball_volume(d) if norm != "sup" else 1))
    grid, layers = build_grid(weights, positions, names, starts, volume, first_shell)
    law = (gamma, density, first_shell, norm == "euclidean")

    write = partial(_sample, *grid, layers, law, key)
    if (threads := threads_for(bound * density + weights.size)) == 1:
        return [Band(0, collect_arcs(write, [(0, layers.size**2)], [bound * density], 1))]
    # A piece for each two layers. The light layers are the largest, so they are started first.
    expected = density * pair_bounds(weights, starts, scale).ravel()
    pairs = np.flatnonzero(np.tri(layers.size))[::-1].tolist()
    pieces = collect_arcs(write, [(i, i + 1) for i in pairs], expected[pairs].tolist(), threads)
    return [
        Band(int(names[starts[light]]), [pieces.pop() for _ in range(light + 1)])
        for light in range(layers.size)
    ]


def mean_ball_factor(d: int, gamma: float, norm: str = "sup") -> float:
    """C1: averaged over positions, a light pair has probability C1 w_i w_j / volume."""
    return (1 + 1 / (gamma - 1)) * (2**d if norm == "sup" else ball_volume(d))


@inline
def averaged_probability(linear: float, gamma: float) -> float:
    """The mean of min(w w' / (volume distance^d), 1)^γ, given `linear` = C1 w w' / volume."""
    if gamma == math.inf:
        return min(linear, 1.0)
    ball = linear * (1 - 1 / gamma)  # the share of the torus in which g is 1
    return 1.0 if ball >= 1 else linear - power(ball, gamma) / (gamma - 1)


@kernel
def _first_shell(d: int, gamma: float, density: float) -> float:
    """The x at which scanning further costs as much as jumping would."""
    if gamma == math.inf:
        return 1.0
    balance = log(_WINDOW_JUMP_COST * density) / gamma + log(gamma) / (gamma - 1)
    return exp(max(balance, 0.0) / d)


@kernel
def _sample(
    positions: Floats,
    reach: Floats,
    names: Indices,
    starts: Indices,
    layers: np.ndarray,
    law: _Law,
    key: int,
    layer_pairs: tuple[int, int],
    arcs: Indices,
) -> int:
    """Sample a span of the pairs of layers, which are numbered light * layers + heavy."""
    grid = Grid(positions, reach, names, starts)
    most_strips = 1
    for layer in layers:
        most_strips = max(most_strips, layer.strips)
    work = Work(
        np.zeros(BATCH + 1, np.uint64),
        np.empty(BATCH + 1),
        np.empty(DRAWS),
        np.empty(most_strips + 1, np.int64),
        np.empty(most_strips + 1),
        arcs,
        np.zeros(1, np.int64),
    )
    for pair in range(*layer_pairs):
        light, heavy = pair // layers.size, pair % layers.size
        if heavy <= light:
            _join_layers(grid, layers[heavy], layers[light], law, substream(key, pair), work)
    return work.written[0]


@subroutine
def _join_layers(grid: Grid, heavy: Layer, light: Layer, law: _Law, key: int, work: Work) -> None:
    """Cut the pairs of two layers into shells, and sample each in the cheapest way."""
    gamma, density, outer, euclidean = law
    d = grid.positions.shape[1]
    decay, longest_range = d * gamma, heavy.reach * light.reach
    inner, ceiling, index = -1.0, density, 0
    while True:
        radius = outer * longest_range
        cost_of_all = _JUMP_COST * ceiling * light.size
        share = power(widest_window(radius, light.side) / light.side, d - 1.0)
        share *= widest_window(radius, light.length) / light.length
        cost_of_window = _WINDOW_JUMP_COST * ceiling * light.size * share + _SHELL_COST / heavy.size
        cost_of_scan = scan_cost(light.size, d, light.side, radius) if index == 0 else math.inf
        scan = cost_of_scan < min(cost_of_all, cost_of_window)
        last = radius >= 0.5 if scan else cost_of_all <= cost_of_window
        if last and gamma < math.inf:
            outer = math.inf
        handicap = log((1.0 if scan else ceiling) / density)
        shell = Shell(inner, outer, decay, handicap, substream(key, index), euclidean)
        if scan:
            scan_shell(grid, heavy, light, shell, work)
        else:
            jump_shell(grid, heavy, light, shell, ceiling, last, work)
        if last or gamma == math.inf:
            return
        # Shells grow ever faster: further out, even a wide one holds hardly a proposal.
        growth = max(power(gamma, 1 / (gamma - 1)), 1.5, power(outer, d * (gamma - 1) / 4))
        inner, index = outer, index + 1
        outer = max(outer * power(growth, 1 / d), 0.5 / (light.length * longest_range))
        ceiling = density * power(inner, -decay)
