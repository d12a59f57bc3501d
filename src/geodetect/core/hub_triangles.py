"""The triangles at 64 hubs, summed without visiting any, and the graph that remains.

Each row gets its hubs as the bits of a word. An arc from a to b closes a triangle with each hub in
both words, and tables indexed by the bytes of that word hold the sums over them.
"""

import numpy as np

from geodetect.core.arrays import Floats, Indices, Words
from geodetect.core.jit import inline, kernel
from geodetect.core.rows import Rows, add_at, row_chunks
from geodetect.core.threads import Span, parallel_map, pipeline, threads_for

# The count, W, and the terms of W(a): for the chunk's rows, its arcs' heads, and the hubs.
_ChunkSums = tuple[int, float, Floats, Floats, Floats]

HUBS = 64
_SAMPLED_ARCS = 128
# Costs relative to that of reading one head in the plain search. They steer the speed alone.
_ARC_COST = 25  # of following an arc to its head's row
_PEELING_COST = 10  # for each arc, and for each vertex
_CACHED_VERTICES = 1 << 17  # with more, peeling costs twice as much


def worth_peeling(rows: Rows, low: int) -> bool:
    """Whether the hubs from the rank `low` on cause enough of the work, judged from some arcs."""
    n, m = rows[0].size - 1, rows[2].size
    if m <= 2 * n + 10_000:  # too sparse or too small to gain
        return False
    cost = _PEELING_COST * (m + n) * (1 if n <= _CACHED_VERTICES else 2)
    return bool(_saving_per_arc(rows, low) * m > cost)


def peel_hubs(rows: Rows, weights: Floats, low: int, local: Floats) -> tuple[int, float, Rows]:
    """Take out the triangles at the ranks low:low + 64. No head may be earlier than those.

    Returns their count and W, and the rows without arcs to those hubs. W(a) is added to `local`.
    """
    offsets, tails, heads = rows
    chunks, threads = row_chunks(rows), threads_for(heads.size)
    words, new_offsets = np.zeros(weights.size, np.uint64), np.empty_like(offsets)
    parallel_map(lambda arcs: _note_hubs(rows, *arcs, low, words), chunks, threads)
    _fill_remaining_offsets(offsets, words, new_offsets)
    rest = new_offsets, np.empty(new_offsets[-1], np.uint32), np.empty(new_offsets[-1], np.uint32)
    count, total, tables = 0, 0.0, _sums_by_byte(weights[low : low + HUBS])

    def sum_chunk(arcs: Span) -> tuple[Span, _ChunkSums]:
        _copy_other_arcs(rows, *arcs, low, rest)
        return arcs, _sum_chunk(rows, *arcs, words, weights, tables)

    def add_chunk(result: tuple[Span, _ChunkSums]) -> None:
        nonlocal count, total
        (first, last), (found, weight, at_tails, at_heads, at_hubs) = result
        count, total = count + found, total + weight
        local[tails[first] :][: at_tails.size] += at_tails
        add_at(local, heads[first:last], at_heads)
        local[low : low + HUBS] += at_hubs[: local.size - low]

    pipeline(sum_chunk, add_chunk, chunks, threads)
    return count, total, rest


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
def _fill_remaining_offsets(offsets: Indices, words: Words, remaining: Indices) -> None:
    remaining[0], dropped = 0, 0
    for row in range(words.size):
        dropped += _bit_count(words[row])
        remaining[row + 1] = offsets[row + 1] - dropped


@kernel
def _sums_by_byte(weights: Floats) -> Floats:
    """For each byte of a word, and each of its 256 values, the sum of 1 / w over those hubs."""
    tables = np.zeros(8 * 256)
    for hub in range(weights.size):
        table, bit = 256 * (hub // 8), 1 << (hub % 8)
        inverse = 1.0 / weights[hub] if weights[hub] > 0 else 0.0  # an isolated vertex may have 0
        for byte in range(table, table + bit):
            tables[byte + bit] = tables[byte] + inverse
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
    rows: Rows, first: int, last: int, words: Words, weights: Floats, tables: Floats
) -> _ChunkSums:
    """A triangle adds its part of W, times n / w, to the W(a) of each of its vertices."""
    _, tails, heads = rows
    n, top = weights.size, tails[first]
    at_tails = np.zeros(tails[last - 1] - top + 1 if first < last else 0)
    at_heads, by_byte = np.empty(last - first), np.zeros(8 * 256)
    count, total, of_row, a = 0, 0.0, 0.0, np.uint32(0)
    for i in range(at_heads.size):
        arc = np.uint64(first + i)
        of_row *= tails[arc] == a
        a, b = tails[arc], heads[arc]
        inverse_a, inverse_b = 1.0 / weights[a], 1.0 / weights[b]
        shared, ends, over_hubs = words[a] & words[b], inverse_a * inverse_b, 0.0
        for part in range(8):
            byte = np.uint64(256 * part) + ((shared >> np.uint64(8 * part)) & np.uint64(255))
            over_hubs += tables[byte]
            by_byte[byte] += ends
        term = ends * over_hubs
        count, total, of_row = count + _bit_count(shared), total + term, of_row + term
        at_tails[a - top], at_heads[i] = n * inverse_a * of_row, n * inverse_b * term
    at_hubs = np.zeros(HUBS)
    for hub in range(HUBS):
        table, bit = 256 * (hub // 8), 1 << (hub % 8)
        for byte in range(256):
            at_hubs[hub] += by_byte[table + byte] * ((byte & bit) != 0)
        at_hubs[hub] *= n * tables[table + bit] * tables[table + bit]
    return count, total, at_tails, at_heads, at_hubs
