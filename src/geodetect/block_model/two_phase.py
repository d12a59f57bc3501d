"""The published estimator of Gaudio, Niu and Wei: propagate from block to block, refine once."""

import math
from typing import NamedTuple

import numpy as np

from geodetect.block_model.evidence import Evidence, best_responses, entry, rows_of
from geodetect.block_model.kernels import Kernel
from geodetect.block_model.labels import Labels
from geodetect.block_model.pairs import Grid
from geodetect.core.arrays import Floats, Integers
from geodetect.core.graph import Graph
from geodetect.core.jit import inline, kernel


class Blocks(NamedTuple):
    """The cubes of a grid on the torus that hold a vertex."""

    corners: Integers  # (blocks, d), in units of a block's side
    starts: Integers  # block b holds the slots members[starts[b]:starts[b + 1]]
    members: Integers
    of_slot: Integers
    parts: int  # per axis
    sight: float  # the informative range, in units of a block's side
    occupancy: int  # a block with fewer vertices waits for the refinement


def cut_into_blocks(grid: Grid, informative_range: float) -> Blocks:
    """The largest blocks at which all pairs of two blocks that share a face are in range."""
    count, d = grid.positions.shape
    reach = max(informative_range / grid.scale, 1e-9)
    parts = math.ceil(math.sqrt(d + 3) / reach)
    corners = np.minimum((grid.positions * parts).astype(np.int64), parts - 1)
    members = np.lexsort(corners.T)
    opens = np.ones(count, np.bool_)
    opens[1:] = np.diff(corners[members], axis=0).any(axis=1)
    of_slot = np.empty(count, np.int64)
    of_slot[members] = np.cumsum(opens) - 1
    starts = np.append(np.flatnonzero(opens), count)
    sight = reach * parts * (1 + 1e-12)
    # The theorem leaves "nearly empty" open. The walk must get around the blocks that it skips,
    # which allows for a single one on the circle, and for a fifth of them otherwise.
    sizes = np.sort(np.diff(starts))
    spare = (1 if d == 1 else parts**d // 5) - (parts**d - sizes.size)
    occupancy = int(sizes[min(max(spare, 0), sizes.size - 1)])
    return Blocks(corners[members[opens]], starts, members, of_slot, parts, sight, occupancy)


def first_block(blocks: Blocks) -> Integers:
    """The slots of the fullest block."""
    block = np.diff(blocks.starts).argmax()
    return blocks.members[blocks.starts[block] : blocks.starts[block + 1]]


def label_by_common_neighbours(
    slots: Integers, graph: Graph, grid: Grid, pair_kernel: Kernel, weights: Floats
) -> Labels:
    """+1 for the first slot, and for those with many neighbours in common with it among `slots`.

    "Many" is above the midpoint of the two means, which is (p + q)² / 4 a vertex for a step kernel.
    A third vertex counts negatively if the kernels cross between its two distances.
    """
    points, own = grid.positions[slots], weights[slots]

    def seen_from(i: int) -> tuple[Floats, Floats, Floats]:
        steps = np.abs(points - points[i])
        distance = np.sqrt((np.minimum(steps, 1 - steps) ** 2).sum(axis=1)) * grid.scale
        distance[i] = grid.radius  # any valid distance: the vertex itself is left out below
        inside, outside = pair_kernel.probabilities(
            np.minimum(distance, grid.radius), np.full(slots.size, own[i]), own
        )
        direction = np.sign(inside - outside)
        direction[i] = 0
        return joined[i], (inside + outside) / 2, direction

    joined = np.zeros((slots.size, slots.size), np.bool_)
    for i, slot in enumerate(slots):
        joined[i] = np.isin(slots, graph.heads[graph.offsets[slot] : graph.offsets[slot + 1]])
    joined |= joined.T
    labels = np.ones(slots.size, np.int8)
    reference = seen_from(0)
    for i in range(1, slots.size):
        common, midpoint, direction = (a * b for a, b in zip(reference, seen_from(i), strict=True))
        labels[i] = 1 if math.fsum(direction * (common - midpoint)) > 0 else -1
    return labels


def propagate_and_refine(
    evidence: Evidence, blocks: Blocks, slots: Integers, first_labels: Labels
) -> Labels:
    """Labels by slot, from those of the first block."""
    labels = np.zeros(blocks.members.size, np.int8)
    labels[slots] = first_labels
    _propagate(evidence, blocks, blocks.of_slot[slots[0]], labels)
    return best_responses(evidence, labels)


@inline
def _visible(blocks: Blocks, one: int, other: int) -> bool:
    """Whether the farthest points of two blocks are in range."""
    square = 0.0
    for axis in range(blocks.corners.shape[1]):
        step = abs(blocks.corners[one, axis] - blocks.corners[other, axis])
        square += (min(step, blocks.parts - step) + 1.0) ** 2
    return square <= blocks.sight * blocks.sight


@kernel
def _propagate(evidence: Evidence, blocks: Blocks, root: int, labels: Labels) -> None:
    """Walk the blocks breadth first, and label each by likelihood against its parent."""
    starts, members, of_slot = blocks.starts, blocks.members, blocks.of_slot
    queue, reached = np.empty(starts.size, np.int64), np.zeros(starts.size, np.bool_)
    queue[0], reached[root] = root, True
    done, queued = 0, 1
    while done < queued:
        parent = queue[done]
        done += 1
        # A visible block is in range of every vertex of the parent, so any one of them finds it.
        for start, stop in rows_of(evidence, members[starts[parent]]):
            for pair in range(start, stop):
                child = of_slot[entry(evidence, pair)[0]]
                full = starts[child + 1] - starts[child] >= blocks.occupancy
                if full and not reached[child] and _visible(blocks, parent, child):
                    queue[queued], reached[child] = child, True
                    queued += 1
                    for slot in members[starts[child] : starts[child + 1]]:
                        labels[slot] = _against_block(evidence, slot, of_slot, parent, labels)


@inline
def _against_block(
    evidence: Evidence, slot: int, of_slot: Integers, block: int, labels: Labels
) -> int:
    total = 0
    for start, stop in rows_of(evidence, slot):
        for pair in range(start, stop):
            other, ratio = entry(evidence, pair)
            total += (of_slot[other] == block) * labels[other] * ratio
    return 1 if total >= 0 else -1
