"""The exact, linear-time sampler of the geometric inhomogeneous random graph.

Call x the distance of a pair over its range. The pair is joined with probability
density * min(1, x^-dγ). For each two layers of weights, the values of x are cut into *shells*.
In a shell, every pair that may lie in it is *proposed* with one probability, at least the true
one; a proposal is kept if it does lie there, with the ratio of the two. The last shell has no
outer end, so no tail is lost. The innermost is usually scanned whole; the others are jumped
through, at a cost that falls with their probability.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers, Words
from geodetect.core.elementary import exp, log, power
from geodetect.core.jit import inline, kernel, subroutine
from geodetect.core.prefetch import prefetch
from geodetect.core.rows import Band, write_arc
from geodetect.core.streams import (
    exponential,
    fill_exponential,
    next_success,
    skip_scale,
    substream,
)
from geodetect.core.threads import threads_for
from geodetect.core.torus import cell_runs, gap, strips_near, widest_window, window, wrap
from geodetect.models.girg_grid import Grid, build_grid, scan_cost
from geodetect.models.layers import collect_arcs, pair_bounds, weight_layers

_LAYER_RATIO = 2.0
_BATCH = 1024
_DRAWS = 32
# Costs relative to that of testing one scanned pair. They steer the speed alone.
_JUMP_COST = 3.0
_WINDOW_JUMP_COST = 12.0
_SHELL_COST = 100.0

Layer = Any  # a record of girg_grid.LAYER


class _Shell(NamedTuple):
    inner: float  # it holds the pairs with inner < x <= outer
    outer: float
    decay: float  # dγ
    handicap: float  # a proposal is kept with probability min(1, x^-dγ) / e^handicap
    key: int


class _Work(NamedTuple):
    pairs: Words  # proposals, two points to a word
    values: Floats
    skips: Floats
    strips: Integers
    arcs: Indices
    written: Integers  # the number of arcs so far


def sample_girg(
    weights: Floats,
    positions: Floats,
    names: Integers,
    *,
    volume: float,
    gamma: float,
    density: float,
    key: int,
) -> list[Band]:
    """Join each pair with probability density * min(w_i w_j / (volume distance^d), 1)^γ.

    `weights` must fall. Distance is the sup norm on the unit torus. The arcs join `names`,
    which must rise.
    """
    d = positions.shape[1]
    if gamma > 1e20:  # the tail is below e^-10000 from the next float on, and dγ could overflow
        gamma = math.inf
    scale = mean_ball_factor(d, gamma) / volume
    starts, bound = weight_layers(weights, _LAYER_RATIO, scale)
    stretch = _first_shell(d, gamma, density)
    grid, layers = build_grid(weights, positions, names, starts, volume, stretch)
    law = (gamma, density, stretch)

    def write(first: int, stop: int, arcs: Indices) -> int:
        return int(_sample(*grid, layers, law, key, (first, stop), arcs))

    if (threads := threads_for(bound * density + weights.size)) == 1:
        everything = collect_arcs(
            lambda _, arcs: write(0, layers.size**2, arcs), [bound * density], 1
        )
        return [Band(0, everything)]
    # A piece for each two layers. The light layers are the largest, so they are started first.
    expected = density * pair_bounds(weights, starts, scale).ravel()
    pairs = np.flatnonzero(np.tri(layers.size))[::-1].tolist()
    pieces = collect_arcs(
        lambda piece, arcs: write(pairs[piece], pairs[piece] + 1, arcs),
        expected[pairs].tolist(),
        threads,
    )
    return [
        Band(int(names[starts[light]]), [pieces.pop() for _ in range(light + 1)])
        for light in range(layers.size)
    ]


def mean_ball_factor(d: int, gamma: float) -> float:
    """C1: averaged over positions, a light pair has probability C1 w_i w_j / volume."""
    return (1 + 1 / (gamma - 1)) * 2**d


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
    law: tuple[float, float, float],
    key: int,
    layer_pairs: tuple[int, int],
    arcs: Indices,
) -> int:
    grid = Grid(positions, reach, names, starts)
    most_strips = 1
    for layer in layers:
        most_strips = max(most_strips, layer.strips)
    work = _Work(
        np.zeros(_BATCH + 1, np.uint64),
        np.empty(_BATCH + 1),
        np.empty(_DRAWS),
        np.empty(most_strips, np.int64),
        arcs,
        np.zeros(1, np.int64),
    )
    for pair in range(*layer_pairs):
        light, heavy = _divide(pair, layers.size)
        if heavy <= light:
            _join_layers(grid, layers[heavy], layers[light], law, substream(key, pair), work)
    return work.written[0]


@subroutine
def _join_layers(
    grid: Grid, heavy: Layer, light: Layer, law: tuple[float, float, float], key: int, work: _Work
) -> None:
    """Cut the pairs of two layers into shells, and sample each in the cheapest way."""
    gamma, density, outer = law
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
        shell = _Shell(inner, outer, decay, handicap, substream(key, index))
        if scan:
            _scan(grid, heavy, light, shell, work)
        else:
            _jump(grid, heavy, light, shell, ceiling, last, work)
        if last or gamma == math.inf:
            return
        # Shells grow ever faster: further out, even a wide one holds hardly a proposal.
        growth = max(power(gamma, 1 / (gamma - 1)), 1.5, power(outer, d * (gamma - 1) / 4))
        inner, index = outer, index + 1
        outer = max(outer * power(growth, 1 / d), 0.5 / (light.length * longest_range))
        ceiling = density * power(inner, -decay)


@inline
def _pair(one: int, other: int) -> np.uint64:
    return (np.uint64(one) << np.uint64(32)) | np.uint64(other)


@inline
def _unpair(pair: np.uint64) -> tuple[np.uint32, np.uint32]:
    return np.uint32(pair >> np.uint64(32)), np.uint32(pair)


@subroutine
def _scan(grid: Grid, heavy: Layer, light: Layer, shell: _Shell, work: _Work) -> None:
    """Propose every pair whose cells are near enough. Only the first of a run is written."""
    positions, starts = grid.positions, grid.starts[light.first_cell :]
    pairs, strips, side, length = work.pairs, work.strips, light.side, light.length
    filled, judged = 0, 0
    for point in range(heavy.first, heavy.first + heavy.size):
        radius = shell.outer * light.reach * grid.reach[point]
        first, width = window(positions[point, positions.shape[1] - 1], radius, length)
        for index in range(strips_near(positions, point, radius, side, strips)):
            runs = cell_runs(starts, strips[index], length, first, width)
            for part in range(0, 4 if first + width > length else 2, 2):
                start = max(runs[part], point + 1)  # within one layer, each pair once
                size = max(runs[part + 1] - start, 0)
                while filled + size > _BATCH:
                    pairs[filled] = _pair(point, start)
                    start, size = start + _BATCH - filled, size - (_BATCH - filled)
                    _judge(grid, shell, work, _BATCH, judged)
                    filled, judged = 0, judged + _BATCH
                pairs[np.uint64(filled)] = _pair(point, start)
                filled += size
    _judge(grid, shell, work, filled, judged)


@subroutine
def _fullest_window(starts: Indices, layer: Layer, width: int) -> int:
    """An upper bound on the points in any `width` successive cells of one strip."""
    stride = 1 + width // 4
    padded = min(width + stride - 1, layer.length)
    most = 0
    for strip in range(layer.strips):
        for first in range(0, layer.length if padded < layer.length else 1, stride):
            start, stop, restart, end = cell_runs(starts, strip, layer.length, first, padded)
            most = max(most, stop - start + end - restart)
    return most


@subroutine
def _jump(
    grid: Grid, heavy: Layer, light: Layer, shell: _Shell, chance: float, whole: bool, work: _Work
) -> None:
    """Propose each pair with probability `chance`: all of them if `whole`, else the near ones.

    Every heavy point gets the same number of slots, enough for the fullest window. The trials
    then form a box, and a jump passes over any number of points without looking at them.
    """
    positions, starts = grid.positions, grid.starts[light.first_cell :]
    d, side, length = positions.shape[1], light.side, light.length
    radius = shell.outer * heavy.reach * light.reach
    across, along = widest_window(radius, side), widest_window(radius, length)
    depth = slots = light.size
    if not whole:
        depth = slots = _fullest_window(starts, light, along)
        for _ in range(d - 1):
            slots *= across
        if slots >= light.size:
            whole, slots = True, light.size
    stretch, stream = skip_scale(chance), substream(shell.key, 1)
    trial, drawn, filled, judged = -1, 0, 0, 0
    while True:
        if drawn % _DRAWS == 0:
            fill_exponential(work.skips, stream, drawn)
        trial = next_success(trial, work.skips[drawn % _DRAWS], stretch)
        drawn += 1
        if trial >= heavy.size * slots:
            break
        row, slot = _divide(trial, slots)
        point, other = heavy.first + row, light.first + slot
        if not whole:
            steps, slot = _divide(slot, depth)
            strip = 0
            for axis in range(d - 1):
                steps, step = _divide(steps, across)
                strip = strip * side + wrap(
                    window(positions[point, axis], radius, side)[0] + step, side
                )
            first = window(positions[point, d - 1], radius, length)[0]
            start, stop, restart, end = cell_runs(starts, strip, length, first, along)
            wrapped = restart + slot - (stop - start)
            other = start + slot if start + slot < stop else wrapped * (wrapped < end)
        work.pairs[np.uint64(filled)] = _pair(point, other)
        prefetch(positions, other * d)
        prefetch(positions, other * d + d - 1)
        prefetch(grid.reach, other)
        filled += other > point  # an empty slot has 0
        if filled == _BATCH:
            _judge(grid, shell, work, filled, judged)
            filled, judged = 0, judged + filled
    _judge(grid, shell, work, filled, judged)


@inline
def _divide(number: int, divisor: int) -> tuple[np.int64, np.int64]:
    quotient = np.int64(np.uint64(number) // np.uint64(divisor))
    return quotient, number - quotient * divisor


@subroutine
def _judge(grid: Grid, shell: _Shell, work: _Work, filled: int, judged: int) -> None:
    """Turn proposals into arcs, and clear them. A zero stands for the pair after the previous."""
    positions, reach, pairs, values = grid.positions, grid.reach, work.pairs, work.values
    pair, kept = np.uint64(0), 0
    for index in range(filled):
        pair = pairs[index] | (pair + np.uint64(1)) * np.uint64(pairs[index] == 0)
        one, other = _unpair(pair)
        distance = gap(positions[one, 0], positions[other, 0])
        for axis in range(1, positions.shape[1]):
            distance = max(distance, gap(positions[one, axis], positions[other, axis]))
        x = distance / (reach[one] * reach[other])
        pairs[np.uint64(kept)], values[np.uint64(kept)] = pair, x
        kept += (x > shell.inner) & (x <= shell.outer)
    certain = shell.outer <= 1.0 and shell.handicap == 0.0
    if not certain:
        stream, decay = substream(shell.key, 0), min(shell.decay, 1e300)
        for index in range(kept):
            needed = decay * log(max(values[index], 1.0)) + shell.handicap
            values[index] = exponential(stream, judged + index) - needed
    count = work.written[0]
    for index in range(kept):
        one, other = _unpair(pairs[index])
        write_arc(work.arcs, count, grid.names[one], grid.names[other])
        count += certain | (values[index] > 0.0)
    work.written[0] = count
    for index in range(filled + 1):
        pairs[index] = 0
