"""A first map, from waves that wind once round the torus.

Give each vertex a phase, and let it take the mean phase of its neighbours again and again. The
phases settle into a wave that winds round some axis, or into one with vortices, which no local move
would ever undo. At a vortex the neighbours' phases cancel. So of many waves, the one whose local
means are most even in length is taken as an axis, and the next is sought at right angles to it.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from geodetect.core.arrays import Floats, Indices, Integers
from geodetect.core.jit import kernel, subroutine
from geodetect.core.streams import derive_key, uniform
from geodetect.methods.embedding.levels import HALF_TURN, Points
from geodetect.methods.embedding.order import Ordered, inverse

Waves = NDArray[np.float32]  # a row for each vertex: the cosines of all waves, and then the sines

_WAVES = 32
_ROUNDS = 32
_FREE_ROUNDS = 4  # at first the lengths are left free, so that the longest waves grow out of noise


def wave_axes(ordered: Ordered, size: int, hops: int, seed: int) -> Iterator[Points]:
    """One coordinate after another for the first `size` vertices, each evenly spread.

    A vertex averages over `hops` steps at a time.
    """
    trust = 1 / np.sqrt(np.diff(ordered.offsets[: size + 1]))  # an edge to a hub is long
    lists = ordered.offsets, ordered.neighbours, ordered.degrees(size), trust.astype(np.float32)
    basis = np.full((1, size), 1 / np.sqrt(size))
    while True:
        basis = np.vstack([basis, np.empty((2, size))])
        cosines, sines = _next_wave(lists, basis, hops, derive_key(seed, f"axis {len(basis)}"))
        # This rises with the phase, and needs no function that CPUs round differently.
        turns = np.copysign(1 - cosines / (abs(cosines) + abs(sines) + 1e-300), sines)
        ranks = inverse(np.argsort(turns, kind="stable"))
        yield (ranks * (2 * HALF_TURN // size)).astype(np.int32)


Lists = tuple[Integers, Indices, Integers, Waves]  # offsets, neighbours, degrees and trust


@kernel
def _next_wave(lists: Lists, basis: Floats, hops: int, key: int) -> Floats:
    """The best wave at right angles to `basis`, whose last two rows it then fills."""
    n, known = basis.shape[1], basis.shape[0] - 2
    waves, spare = np.empty((n, 2 * _WAVES), np.float32), np.empty((n, 2 * _WAVES), np.float32)
    sums, wave = np.empty(2 * _WAVES, np.float32), np.empty((2, n))
    for vertex in range(n):
        for column in range(2 * _WAVES):
            waves[vertex, column] = uniform(key, 2 * _WAVES * vertex + column) - 0.5
    for turn in range(_ROUNDS):
        for _ in range(hops // 2):
            _average(lists, waves, spare)
            _average(lists, spare, waves)
        _project(waves, basis[:known], sums)
        if turn >= _FREE_ROUNDS:
            _rescale(waves)
    _average(lists, waves, spare)
    _average(lists, spare, waves)
    _project(waves, basis[:known], sums)
    best, evenness = 0, 0.0
    for index in range(_WAVES):
        lengths, squares = 0.0, 1e-300
        for vertex in range(n):
            x, y = waves[vertex, index], waves[vertex, _WAVES + index]
            lengths, squares = lengths + np.sqrt(x * x + y * y), squares + x * x + y * y
        if lengths * lengths / squares > evenness:
            best, evenness = index, lengths * lengths / squares
    for part in range(2):
        for vertex in range(n):
            wave[part, vertex] = basis[known + part, vertex] = waves[vertex, part * _WAVES + best]
        _orthonormalise(basis, known + part)
    return wave


@subroutine
def _average(lists: Lists, waves: Waves, out: Waves) -> None:
    offsets, neighbours, degrees, trust = lists
    for vertex in range(degrees.size):
        row, total = out[vertex], trust[vertex]
        for column in range(row.size):
            row[column] = total * waves[vertex, column]
        for arc in range(offsets[vertex], offsets[vertex] + degrees[vertex]):
            other = neighbours[np.uint64(arc)]
            share, theirs = trust[other], waves[other]
            total += share
            for column in range(2 * _WAVES):
                row[column] += share * theirs[column]
        scale = np.float32(1) / total
        for column in range(row.size):
            row[column] *= scale


@subroutine
def _project(waves: Waves, basis: Floats, overlaps: Waves) -> None:
    """Take out of each column its part along each row of `basis`."""
    for known in range(basis.shape[0]):
        overlaps[:] = 0
        for vertex in range(waves.shape[0]):
            along = np.float32(basis[known, vertex])
            for column in range(overlaps.size):
                overlaps[column] += along * waves[vertex, column]
        for vertex in range(waves.shape[0]):
            along = np.float32(basis[known, vertex])
            for column in range(overlaps.size):
                waves[vertex, column] -= along * overlaps[column]


@subroutine
def _rescale(waves: Waves) -> None:
    """Give each phase the length 1."""
    for vertex in range(waves.shape[0]):
        row = waves[vertex]
        for index in range(_WAVES):
            x, y = row[index], row[_WAVES + index]
            scale = np.float32(1) / np.sqrt(x * x + y * y + np.float32(1e-30))
            row[index], row[_WAVES + index] = x * scale, y * scale


@subroutine
def _orthonormalise(basis: Floats, row: int) -> None:
    for other in range(row + 1):
        overlap = 0.0
        for vertex in range(basis.shape[1]):
            overlap += basis[row, vertex] * basis[other, vertex]
        for vertex in range(basis.shape[1]):
            if other < row:
                basis[row, vertex] -= overlap * basis[other, vertex]
            else:
                basis[row, vertex] /= np.sqrt(overlap + 1e-12)
