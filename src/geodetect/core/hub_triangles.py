"""The triangles at 64 hubs, summed without visiting any, and the graph that remains.

Each row gets its hubs as the bits of a word. An arc from a to b closes a triangle with each hub in
both words, and tables indexed by the bytes of that word hold the sums over them.
"""

import numpy as np

from geodetect.core.arrays import Floats, Indices, Words
from geodetect.core.jit import inline, kernel
from geodetect.core.rows import Rows, add_at, row_chunks
from geodetect.core.threads import Span, parallel_map, pipeline, threads_for
from geodetect.core.triangle_kernel import Sums

_ChunkSums = tuple[int, float, Floats, Floats]  # the count, W, W by arc, and W by hub

HUBS = 64
_SAMPLED_ARCS = 128
# Costs relative to that of reading one head in the plain search. They steer the speed alone.
_ARC_COST = 25  # of following an arc to its head's row
_PEELING_COST = 10  # for each arc, and for each vertex


def worth_peeling(rows: Rows, low: int) -> bool:
    """Whether the hubs from the rank `low` on cause enough of the work, judged from some arcs."""
    n, m = rows[0].size - 1, rows[2].size
    return m > 2 * n + 10_000 and _saving_per_arc(rows, low) * m > _PEELING_COST * (m + n)


def peel_hubs(rows: Rows, weights: Floats, low: int) -> tuple[Sums, Rows]:
    """Sum the triangles at the ranks low:low + 64, and drop their arcs. No head may be earlier."""
    offsets, _, heads = rows
    n, chunks, threads = weights.size, row_chunks(rows), threads_for(heads.size)
    words, as_last, as_other = np.zeros(n, np.uint64), np.zeros(n), np.zeros(n + HUBS)
    parallel_map(lambda arcs: _note_hubs(rows, *arcs, low, words), chunks, threads)
    inverse, new_offsets = np.empty(n), np.empty_like(offsets)
    tables = _prepare(offsets, words, weights, low, inverse, new_offsets)
    rest = new_offsets, np.empty(new_offsets[-1], np.uint32), np.empty(new_offsets[-1], np.uint32)
    count, total = 0, 0.0

    def sum_chunk(arcs: Span) -> tuple[Span, _ChunkSums]:
        _copy_other_arcs(rows, *arcs, low, rest)
        return arcs, _sum_chunk(rows, *arcs, (words, inverse, tables), as_last)

    def add_chunk(result: tuple[Span, _ChunkSums]) -> None:
        nonlocal count, total
        (first, last), (found, weight, by_arc, by_hub) = result
        count, total = count + found, total + weight
        add_at(as_other, heads[first:last], by_arc)
        as_other[low : low + HUBS] += by_hub

    pipeline(sum_chunk, add_chunk, chunks, threads)
    return (count, total, (as_last + as_other[:n]) * inverse * n), rest


@kernel
def _saving_per_arc(rows: Rows, low: int) -> float:
    offsets, _, heads = rows
    saving = 0
    for sample in range(_SAMPLED_ARCS):
        b = heads[sample * heads.size // _SAMPLED_ARCS]
        saving += _ARC_COST * (b < low + HUBS)
        for arc in range(np.uint64(offsets[b]), np.uint64(offsets[b + 1])):
            saving += heads[arc] < low + HUBS
    return saving / _SAMPLED_ARCS


@inline
def _bit_count(word: np.uint64) -> np.int64:
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))


@kernel
def _note_hubs(rows: Rows, first: int, last: int, low: int, words: Words) -> None:
    _, tails, heads = rows
    word, tail = np.uint64(0), np.uint32(0)
    for arc in range(np.uint64(first), np.uint64(last)):
        hub = np.uint64(heads[arc] - low)
        word *= np.uint64(tails[arc] == tail)
        word |= np.uint64(hub < HUBS) << (hub & np.uint64(HUBS - 1))
        tail = tails[arc]
        words[tail] = word


@kernel
def _prepare(
    offsets: Indices, words: Words, weights: Floats, low: int, inverse: Floats, new_offsets: Indices
) -> Floats:
    """Fill in 1 / w and the remaining graph's offsets. Returns the sums of 1 / w, by byte."""
    new_offsets[0], dropped = 0, 0
    for row in range(weights.size):
        inverse[row] = 1.0 / weights[row] if weights[row] > 0 else 0.0
        dropped += _bit_count(words[row])
        new_offsets[row + 1] = offsets[row + 1] - dropped
    tables = np.zeros(8 * 256)
    for hub in range(min(HUBS, weights.size - low)):
        table, bit = 256 * (hub // 8), 1 << (hub % 8)
        for byte in range(table, table + bit):
            tables[byte + bit] = tables[byte] + inverse[low + hub]
    return tables


@kernel
def _copy_other_arcs(rows: Rows, first: int, last: int, low: int, rest: Rows) -> None:
    (_, tails, heads), (new_offsets, new_tails, new_heads) = rows, rest
    while last > first and heads[last - 1] < low + HUBS:  # it would land in the next chunk
        last -= 1
    at = np.uint64(new_offsets[tails[first]])
    for arc in range(np.uint64(first), np.uint64(last)):
        new_tails[at], new_heads[at] = tails[arc], heads[arc]
        at += np.uint64(heads[arc] >= low + HUBS)


@kernel
def _sum_chunk(
    rows: Rows, first: int, last: int, known: tuple[Words, Floats, Floats], as_last: Floats
) -> _ChunkSums:
    """Sum the triangles of a chunk's arcs. Their W by tail goes straight to `as_last`."""
    (_, tails, heads), (words, inverse, tables) = rows, known
    by_arc, by_byte = np.empty(last - first), np.zeros(8 * 256)
    count, total, of_row, a = 0, 0.0, 0.0, np.uint32(0)
    for i in range(by_arc.size):
        arc = np.uint64(first + i)
        of_row *= tails[arc] == a
        a, b = tails[arc], heads[arc]
        shared, ends, over_hubs = words[a] & words[b], inverse[a] * inverse[b], 0.0
        for part in range(8):
            byte = np.uint64(256 * part) + ((shared >> np.uint64(8 * part)) & np.uint64(255))
            over_hubs += tables[byte]
            by_byte[byte] += ends
        by_arc[i] = term = ends * over_hubs
        as_last[a] = of_row = of_row + term
        count, total = count + _bit_count(shared), total + term
    by_hub = np.zeros(HUBS)
    for hub in range(HUBS):
        table, bit = 256 * (hub // 8), 1 << (hub % 8)
        for byte in range(256):
            by_hub[hub] += by_byte[table + byte] * ((byte & bit) != 0)
        by_hub[hub] *= tables[table + bit]
    return count, total, by_arc, by_hub
