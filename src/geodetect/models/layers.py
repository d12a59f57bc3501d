"""What the samplers share: layers of similar weight, and room for an unknown number of edges."""

import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers
from geodetect.core.checks import check_integer
from geodetect.core.jit import kernel
from geodetect.core.rows import MAX_EDGES
from geodetect.core.threads import Span, parallel_map


@kernel
def weight_layers(weights: Floats, ratio: float, scale: float) -> tuple[Integers, float]:
    """Cut falling weights into layers that each span at most `ratio`.

    Returns where the layers start, with the end appended, and an upper bound on the sum of
    min(scale w_i w_j, 1) over all pairs.
    """
    # Floats span less than e^1500, which limits the number of layers.
    starts = np.empty(min(weights.size, int(1500 / (1 - 1 / ratio))) + 1, np.int64)
    starts[0] = 0
    layers, bound = 0, 0.0
    while starts[layers] < weights.size:
        first = starts[layers]
        low, high = first + 1, weights.size
        while low < high:
            middle = (low + high) // 2
            if weights[middle] * ratio >= weights[first]:
                low = middle + 1
            else:
                high = middle
        layers += 1
        starts[layers] = low
        for other in range(layers):
            partners = starts[other + 1] - starts[other]
            pairs = (low - first) * (partners if other < layers - 1 else (partners - 1) / 2)
            bound += pairs * min(scale * weights[first] * weights[starts[other]], 1.0)
    return starts[: layers + 1], bound


def pair_bounds(weights: Floats, starts: Integers, scale: float) -> Floats:
    """That bound for each two layers, the lighter one by row: a guide for sharing out work."""
    sizes, heaviest = np.diff(starts).astype(float), weights[starts[:-1]]
    return np.tril(np.outer(sizes, sizes) * np.minimum(scale * np.outer(heaviest, heaviest), 1))


def collect_arcs(
    write: Callable[[Span, Indices], int],
    pieces: Sequence[Span],
    expected: Sequence[float],
    threads: int,
) -> list[Indices]:
    """Sample some pieces. `write(piece, arcs)` returns its number of arcs, even if not all fitted.

    A piece's random streams are fixed, so a second run with more room draws the same arcs.
    """
    rooms = [min(int(mean + 6 * math.sqrt(mean)), MAX_EDGES) + 1 for mean in expected]
    firsts = [0, *itertools.accumulate(rooms)]
    shared = np.empty((firsts[-1], 2), np.uint32)  # one large array gets faster pages than many

    def sample(piece: int) -> Indices:
        arcs = shared[firsts[piece] : firsts[piece + 1]]
        while (count := write(pieces[piece], arcs)) >= len(arcs):
            check_integer("the number of edges", count, 0, MAX_EDGES)
            arcs = np.empty((count + 1, 2), np.uint32)
        return arcs[:count]

    return parallel_map(sample, range(len(rooms)), threads)
