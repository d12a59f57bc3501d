"""One shell of the geometric sampler: proposing its pairs, and judging the proposals."""

from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers, Words
from geodetect.core.elementary import log
from geodetect.core.jit import inline, subroutine
from geodetect.core.prefetch import prefetch
from geodetect.core.rows import write_arc
from geodetect.core.streams import (
    exponential,
    fill_exponential,
    next_success,
    skip_scale,
    substream,
)
from geodetect.core.torus import cell_runs, gap, strips_near, widest_window, window, wrap
from geodetect.models.girg_grid import Grid, Layer

BATCH = 1024  # proposals that are judged together
DRAWS = 32
_SLACK = 1e-12  # far more than rounding can move a distance


class Shell(NamedTuple):
    inner: float  # it holds the pairs with inner < x <= outer
    outer: float
    decay: float  # dγ
    handicap: float  # a proposal is kept with probability min(1, x^-dγ) / e^handicap
    key: int
    euclidean: bool  # or else distance is the sup norm


class Work(NamedTuple):
    pairs: Words  # proposals, two points to a word
    values: Floats
    skips: Floats
    strips: Integers
    squares: Floats  # of the distance to each of those strips, if it is Euclidean
    arcs: Indices
    written: Integers  # the number of arcs so far


@inline
def _pair(one: int, other: int) -> np.uint64:
    return (np.uint64(one) << np.uint64(32)) | np.uint64(other)


@inline
def _unpair(pair: np.uint64) -> tuple[np.uint32, np.uint32]:
    return np.uint32(pair >> np.uint64(32)), np.uint32(pair)


@subroutine
def scan_shell(grid: Grid, heavy: Layer, light: Layer, shell: Shell, work: Work) -> None:
    """Propose every pair whose cells are near enough. Only the first of a run is written."""
    positions, starts = grid.positions, grid.starts[light.first_cell :]
    pairs, strips, side, length = work.pairs, work.strips, light.side, light.length
    filled, judged = 0, 0
    for point in range(heavy.first, heavy.first + heavy.size):
        radius = shell.outer * light.reach * grid.reach[point]
        along = positions[point, positions.shape[1] - 1]
        first, width = window(along, radius, length)
        if shell.euclidean:
            count = _strips_in_ball(positions, point, radius, side, strips, work.squares)
        else:
            count = strips_near(positions, point, radius, side, strips)
        for index in range(count):
            if shell.euclidean:
                first, width = window(along, np.sqrt(radius * radius - work.squares[index]), length)
            runs = cell_runs(starts, strips[index], length, first, width)
            for part in range(0, 4 if first + width > length else 2, 2):
                start = max(runs[part], point + 1)  # within one layer, each pair once
                size = max(runs[part + 1] - start, 0)
                while filled + size > BATCH:
                    pairs[filled] = _pair(point, start)
                    start, size = start + BATCH - filled, size - (BATCH - filled)
                    _judge(grid, shell, work, BATCH, judged)
                    filled, judged = 0, judged + BATCH
                pairs[np.uint64(filled)] = _pair(point, start)
                filled += size
    _judge(grid, shell, work, filled, judged)


@inline
def _strips_in_ball(
    positions: Floats, point: int, radius: float, side: int, out: Integers, squares: Floats
) -> int:
    """`strips_near` without the cube's corners, which are most of it in several dimensions."""
    out[0], squares[0], count = 0, 0.0, 1
    for axis in range(positions.shape[1] - 1):
        x, known = positions[point, axis], count
        (first, width), own = window(x, radius, side), min(int(x * side), side - 1)
        for step in range(width):
            part = wrap(first + step, side)
            apart = max(gap(x, (part + 0.5) / side) - 0.5 / side - _SLACK, 0.0)
            for index in range(known * (part != own)):
                out[np.uint64(count)] = out[index] * side + part
                squares[np.uint64(count)] = square = squares[index] + apart * apart
                count += square <= radius * radius
        for index in range(known):
            out[index] = out[index] * side + own
    return count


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
def jump_shell(
    grid: Grid, heavy: Layer, light: Layer, shell: Shell, chance: float, whole: bool, work: Work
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
    scale, stream = skip_scale(chance), substream(shell.key, 1)
    trial, drawn, filled, judged = -1, 0, 0, 0
    while True:
        if drawn % DRAWS == 0:
            fill_exponential(work.skips, stream, drawn)
        trial = next_success(trial, work.skips[drawn % DRAWS], scale)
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
        if filled == BATCH:
            _judge(grid, shell, work, filled, judged)
            filled, judged = 0, judged + filled
    _judge(grid, shell, work, filled, judged)


@inline
def _divide(number: int, divisor: int) -> tuple[np.int64, np.int64]:
    quotient = np.int64(np.uint64(number) // np.uint64(divisor))
    return quotient, number - quotient * divisor


@subroutine
def _judge(grid: Grid, shell: Shell, work: Work, filled: int, judged: int) -> None:
    """Turn proposals into arcs, and clear them. A zero stands for the pair after the previous."""
    positions, reach, pairs, values = grid.positions, grid.reach, work.pairs, work.values
    pair, kept = np.uint64(0), 0
    for index in range(filled):
        pair = pairs[index] | (pair + np.uint64(1)) * np.uint64(pairs[index] == 0)
        one, other = _unpair(pair)
        distance = gap(positions[one, 0], positions[other, 0])
        if shell.euclidean:
            distance *= distance
            for axis in range(1, positions.shape[1]):
                step = gap(positions[one, axis], positions[other, axis])
                distance += step * step
            distance = np.sqrt(distance)
        else:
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
