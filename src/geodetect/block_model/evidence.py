"""What each pair in range says about its two labels: the log-likelihood ratio of "they agree".

Ratios are stored as whole multiples of 2^-20. Sums of them are exact in any order, so a tie is a
tie, and a search that only ever raises the likelihood must end.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from geodetect.block_model.labels import Labels
from geodetect.block_model.pairs import Batch, NearPairs
from geodetect.core.arrays import Indices, Integers, Mask
from geodetect.core.checks import check_memory
from geodetect.core.elementary import log
from geodetect.core.graph import Graph
from geodetect.core.jit import inline, kernel

NAT = 1 << 20
# Stands for the infinite ratio that a probability of 0 or 1 gives. Finite evidence this strong
# points the wrong way with a chance of e^-2000.
CERTAIN = 2000.0
BYTES_PER_PAIR = 16

Entries = NDArray[np.int32]  # rows of (the other slot, the ratio)
Pairs = TypeVar("Pairs", Batch, NearPairs)


class Evidence(NamedTuple):
    """Each pair twice: in the row of its later slot, and in that of its earlier slot."""

    earlier: Integers  # slot s has its pairs with earlier slots in earlier[s]:earlier[s + 1]
    later: Integers
    entries: Entries


def gather_evidence(
    batches: Iterable[Pairs],
    graph: Graph,
    expected_pairs: float,
    write: Callable[[Pairs, Mask, Entries], int],
) -> tuple[Evidence, int]:
    """An entry for every pair, edge or not, and the number of pairs that contradict the kernel.

    `write(batch, joined, out)` fills in a batch's entries and counts its contradictions. Edges
    beyond the radius are added to those. The ranks of `graph` must be the slots.
    """
    starts, counts = np.zeros(graph.n + 1, np.int64), np.zeros(graph.n + 2, np.int64)
    entries = np.empty((int(2.1 * expected_pairs) + 1000, 2), np.int32)
    marks, contradictions = np.zeros(graph.n, np.uint32), graph.m
    for batch in batches:
        used = starts[batch.first]
        if 2 * (used + batch.others.size) > len(entries):
            needed = 2 * BYTES_PER_PAIR * float(used)
            check_memory("recovery", needed, "the points are crowded, so lower the radius")
            roomier = np.empty((3 * (used + batch.others.size), 2), np.int32)
            roomier[:used], entries = entries[:used], roomier
        joined = np.empty(batch.others.size, np.bool_)
        _mark_edges(batch[:3], graph.offsets, graph.heads, marks, joined, counts[2:])
        contradictions += write(batch, joined, entries[used:].reshape(-1))
        contradictions -= int(np.count_nonzero(joined))
        starts[batch.first : batch.first + batch.ends.size] = used + batch.ends
    later = starts[-1] + np.cumsum(counts)
    _transpose(starts, later[1:], entries)
    return Evidence(starts, later[:-1], entries[: later[-1]]), contradictions


def write_ratios(batch: Batch, joined: Mask, entries: Entries) -> int:
    return _weigh(tuple(batch), joined, entries)


@inline
def rows_of(evidence: Evidence, slot: int) -> tuple[tuple[np.uint64, np.uint64], ...]:
    """The start and stop of a slot's pairs with earlier slots, and with later ones."""
    earlier, later, _ = evidence
    return (
        (np.uint64(earlier[slot]), np.uint64(earlier[slot + 1])),
        (np.uint64(later[slot]), np.uint64(later[slot + 1])),
    )


@inline
def entry(evidence: Evidence, pair: np.uint64) -> tuple[np.uint32, np.int64]:
    """The other slot of a pair, and its ratio."""
    return np.uint32(evidence.entries[pair, 0]), np.int64(evidence.entries[pair, 1])


@inline
def flip(evidence: Evidence, labels: Labels, field: Integers, slot: int) -> None:
    """Change a label, and keep `field` equal to `fields(evidence, labels)`."""
    labels[slot] = -labels[slot]
    for start, stop in rows_of(evidence, slot):
        for pair in range(start, stop):
            other, ratio = entry(evidence, pair)
            field[other] += 2 * labels[slot] * ratio


@kernel
def fields(evidence: Evidence, labels: Labels) -> Integers:
    """For each slot, the evidence for +1 from all others. A label of 0 says nothing."""
    totals = np.empty(labels.size, np.int64)
    for slot in range(labels.size):
        total = 0
        for start, stop in rows_of(evidence, slot):
            for pair in range(start, stop):
                other, ratio = entry(evidence, pair)
                total += ratio * labels[other]
        totals[slot] = total
    return totals


def best_responses(evidence: Evidence, labels: Labels) -> Labels:
    """The likelier label of each slot, given `labels` for all others. A tie gives +1."""
    return np.where(fields(evidence, labels) >= 0, np.int8(1), np.int8(-1))


@kernel
def _mark_edges(
    batch: tuple[int, Integers, Indices],
    offsets: Indices,
    heads: Indices,
    marks: Indices,
    joined: NDArray[np.bool_],
    counts: Integers,
) -> None:
    """Find the batch's edges, and count the pairs of each earlier slot."""
    first, ends, others = batch
    for row in range(ends.size - 1):
        slot = np.uint32(first + row)  # slot 0 has no pairs, so a mark of 0 is no mark
        for arc in range(offsets[slot], offsets[slot + 1]):
            marks[heads[np.uint64(arc)]] = slot
        for pair in range(np.uint64(ends[row]), np.uint64(ends[row + 1])):
            other = others[pair]
            joined[pair] = marks[other] == slot
            counts[other] += 1


@kernel
def _weigh(batch: Batch, joined: NDArray[np.bool_], entries: Entries) -> int:
    """Write the batch's entries, flattened, and count the pairs that neither kernel allows."""
    _, _, others, inside, outside = batch
    impossible = 0
    for pair in range(others.size):
        same, different = inside[pair], outside[pair]
        if not joined[pair]:
            same, different = 1.0 - same, 1.0 - different
        ratio = log(min(max(same / different, 1e-300), 1e300))
        ratio = CERTAIN if different == 0.0 else -CERTAIN if same == 0.0 else ratio
        ratio = 0.0 if same + different == 0.0 else ratio
        impossible += same + different == 0.0
        entries[2 * pair], entries[2 * pair + 1] = others[pair], np.int32(np.rint(ratio * NAT))
    return impossible


@kernel
def _transpose(starts: Integers, cursors: Integers, entries: Entries) -> None:
    for slot in range(starts.size - 1):
        for pair in range(np.uint64(starts[slot]), np.uint64(starts[slot + 1])):
            other, ratio = np.uint32(entries[pair, 0]), entries[pair, 1]
            at = np.uint64(cursors[other])
            cursors[other] = at + np.uint64(1)
            entries[at, 0], entries[at, 1] = slot, ratio
