"""The exact, linear-time sampler of the Chung–Lu graph.

Pairs between two weight layers have nearly one probability. The sampler jumps from success to
success at the largest of them, and keeps each success with the ratio of true to largest.
"""

import itertools
from functools import partial

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers
from geodetect.core.jit import kernel
from geodetect.core.prefetch import prefetch
from geodetect.core.rows import ARCS_PER_BAND, Band, write_arc
from geodetect.core.streams import (
    fill_exponential,
    fill_uniform,
    next_success,
    skip_scale,
    substream,
)
from geodetect.core.threads import Span, threads_for
from geodetect.models.layers import collect_arcs, pair_bounds, weight_layers

_LAYER_RATIO = 1.15
# Stripes of rows keep the later grouping of arcs in cache, and trial numbers exact as floats.
_STRIPE_ROWS = 1 << 15
_BATCH = 128


def sample_chung_lu(
    weights: Floats, scale: float, labels: np.ndarray, factors: tuple[float, float, float], key: int
) -> list[Band]:
    """Join each pair with probability factor * min(scale w_i w_j, 1).

    The `factors` are for a pair with no member, a pair that a community's border divides, and a
    pair inside one community. `weights` must fall. Each band is one piece.
    """
    labels = labels.view(np.int8) if labels.dtype == np.bool_ else labels
    starts, bound = weight_layers(weights, _LAYER_RATIO, scale)
    law = (scale, np.array(factors), max(factors))
    write = partial(_sample, weights, labels, starts, law, key)
    if bound <= ARCS_PER_BAND:
        return [Band(0, collect_arcs(write, [(0, weights.size)], [bound * max(factors)], 1))]
    rows, bounds = _cut_into_bands(weights, starts, scale)
    share = np.count_nonzero(labels) / labels.size
    none, inside = (1 - share) ** 2, share**2 / max(int(labels.max()), 1)
    mean_factor = np.dot(factors, [none, 1 - none - inside, inside])
    pieces = collect_arcs(write, rows, (bounds * mean_factor).tolist(), threads_for(bound))
    return [Band(top, [arcs]) for (top, _), arcs in zip(rows, pieces, strict=True)]


def _cut_into_bands(weights: Floats, starts: Integers, scale: float) -> tuple[list[Span], Floats]:
    """The rows of bands of about equal work, cut between stripes, and bounds on their arcs."""
    tops = np.concatenate([np.arange(*layer, _STRIPE_ROWS) for layer in itertools.pairwise(starts)])
    by_layer = np.r_[0, np.cumsum(pair_bounds(weights, starts, scale).sum(axis=1))]
    firsts = np.unique(np.interp(tops, starts, by_layer) // ARCS_PER_BAND, return_index=True)[1]
    cuts = np.r_[tops[firsts], weights.size]
    return list(itertools.pairwise(cuts.tolist())), np.diff(np.interp(cuts, starts, by_layer))


@kernel
def _sample(
    weights: Floats,
    labels: np.ndarray,
    starts: Integers,
    law: tuple[float, Floats, float],
    key: int,
    rows: Span,
    arcs: Indices,
) -> int:
    """Sample the stripes that start within `rows`. Each has a stream of its own."""
    scale, factors, largest_factor = law
    skips, coins = np.empty(_BATCH), np.empty(_BATCH)
    tails, heads = np.empty(_BATCH, np.uint32), np.empty(_BATCH, np.uint32)
    heaviest = np.empty(starts.size)  # these three go by layer
    ceilings, skip_scales = np.empty(starts.size), np.empty(starts.size)
    count = 0
    for layer in range(starts.size - 1):
        heaviest[layer] = weights[starts[layer]]
        for top in range(starts[layer], starts[layer + 1], _STRIPE_ROWS):
            if not rows[0] <= top < rows[1]:
                continue
            bottom = min(top + _STRIPE_ROWS, starts[layer + 1])
            stream, drawn = substream(key, top), 0
            for other in range(layer + 1):  # ahead of time, so that this loop vectorises
                ceilings[other] = largest_factor * min(scale * weights[top] * heaviest[other], 1.0)
                skip_scales[other] = skip_scale(ceilings[other])
            other, trial = 0, -1
            while other <= layer:
                fill_exponential(skips, stream, drawn)
                fill_uniform(coins, stream, drawn + _BATCH)
                drawn, used, proposed = drawn + 2 * _BATCH, 0, np.uint64(0)
                # Proposing a batch before judging it gives the weights time to load from memory.
                while used < _BATCH and other <= layer:
                    left = starts[other]
                    width = min(starts[other + 1], bottom) - left
                    ceiling, per_skip, per_width = ceilings[other], skip_scales[other], 1.0 / width
                    while used < _BATCH:
                        trial = next_success(trial, skips[np.uint64(used)], per_skip)
                        coins[proposed] = coins[np.uint64(used)] * ceiling
                        used += 1
                        if trial >= (bottom - top) * width:
                            other, trial = other + 1, -1
                            break
                        row = int((trial + 0.5) * per_width)
                        column = left + trial - row * width
                        tails[proposed], heads[proposed] = top + row, column
                        prefetch(weights, column)
                        prefetch(labels, column)
                        proposed += np.uint64(1)
                for index in range(proposed):
                    i, j = tails[index], heads[index]
                    one, two = labels[i], labels[j]
                    factor = factors[np.uint64((one | two) != 0) << np.uint64(one == two)]
                    write_arc(arcs, count, i, j)
                    probability = factor * min(scale * weights[i] * weights[j], 1.0)
                    count += (coins[index] < probability) & (j < i)
    return count
