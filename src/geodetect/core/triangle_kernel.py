"""The plain search: one pass over all triangles, without storing them.

A triangle is found from its last vertex a, as two arcs of a whose heads b and c are joined. Most
arcs of a sparse graph are in none. So each row gets a 64-bit signature of its heads, and only an
arc whose two ends have overlapping signatures is followed.
"""

import threading

import numpy as np

from geodetect.core.arrays import Floats, Indices, Words
from geodetect.core.jit import inline, kernel, subroutine
from geodetect.core.prefetch import prefetch, prefetch_later
from geodetect.core.rows import Rows, add_at, row_chunks
from geodetect.core.threads import Span, parallel_map, pipeline, threads_for

_ARCS_PER_SIEVE = 512
_UNSORTED = np.uint64(1 << 63)  # in a signature: the row's heads do not rise


def search_triangles(rows: Rows, weights: Floats, local: Floats) -> tuple[int, float]:
    """The count and W. W(a) is added to `local`, which goes by rank, as the weights do."""
    n, m = weights.size, rows[2].size
    chunks, threads = row_chunks(rows), threads_for(m)
    signatures = np.zeros(n, np.uint64)
    parallel_map(lambda arcs: _sign_rows(rows, *arcs, signatures), chunks, threads)
    marks_of: dict[int, Indices] = {}
    count, total = 0, 0.0

    def sum_chunk(arcs: Span) -> tuple[int, float, Indices, Floats]:
        if (thread := threading.get_ident()) not in marks_of:
            marks_of[thread] = np.zeros(n, np.uint32)
        return _sum_chunk(rows, *arcs, weights, signatures, marks_of[thread])

    def add_chunk(sums: tuple[int, float, Indices, Floats]) -> None:
        nonlocal count, total
        count, total = count + sums[0], total + sums[1]
        add_at(local, *sums[2:])

    # Each thread has its own marks. Together they take at most 8 bytes a vertex and 8 an edge.
    pipeline(sum_chunk, add_chunk, chunks, min(threads, 2 + 2 * m // (n or 1)))
    return count, total


@inline
def _extended(signature: np.uint64, same_row: bool, head: np.uint32) -> tuple[np.uint64, np.uint64]:
    """The signature of a row's earlier heads, and that with one more."""
    earlier = signature & (np.uint64(0) - np.uint64(same_row))
    return earlier, earlier | (np.uint64(1) << np.uint64(min(int(head) & 63, 62)))


@kernel
def _sign_rows(rows: Rows, first: int, last: int, signatures: Words) -> None:
    _, tails, heads = rows
    signature, tail, head = np.uint64(0), np.uint32(0), np.uint32(0)
    for arc in range(np.uint64(first), np.uint64(last)):
        same_row = tails[arc] == tail
        signature = _extended(signature, same_row, heads[arc])[1]
        signature |= _UNSORTED * np.uint64(same_row & (heads[arc] < head))
        tail, head = tails[arc], heads[arc]
        signatures[tail] = signature


@subroutine
def _sieve(rows: Rows, first: int, last: int, signatures: Words, passed: Indices) -> int:
    """List the arcs from a to b for which a and b may share a head, and fetch what they need."""
    offsets, tails, heads = rows
    count, signature, tail = 0, np.uint64(0), np.uint32(0)
    for arc in range(np.uint64(first), np.uint64(last)):
        earlier, signature = _extended(signature, tails[arc] == tail, heads[arc])
        tail = tails[arc]
        prefetch_later(signatures, heads, arc)
        # A shared head has a lower rank than b, so in a sorted row it comes before b.
        whole = signatures[tail]
        candidates = earlier | (whole & ~_UNSORTED) * (whole >> np.uint64(63))
        passed[np.uint64(count)] = arc
        count += (candidates & signatures[heads[arc]]) != 0
    for turn in range(count):
        b = heads[passed[turn]]
        prefetch(heads, offsets[b])
        prefetch(heads, offsets[b + np.uint32(1)])  # the row's end, often on another cache line
    return count


@kernel
def _sum_chunk(
    rows: Rows, first: int, end: int, weights: Floats, signatures: Words, marks: Indices
) -> tuple[int, float, Indices, Floats]:
    """The count and W of the triangles whose last vertex is in a chunk, and their terms of W(a)."""
    offsets, tails, heads = rows
    one, widest = np.uint32(1), np.uint32(0)
    if first < end:
        for row in range(np.uint64(tails[first]), np.uint64(tails[end - 1] + one)):
            widest = max(widest, np.uint32(offsets[row + one] - offsets[row]))
    passed, hits = np.empty(_ARCS_PER_SIEVE + widest, np.uint32), np.empty(widest + 1, np.uint32)
    inverse = np.empty(widest)  # 1 / w of the j-th head of a
    opposite = np.zeros(widest)  # for each head b of a, the sum of 1 / w_c over triangles abc
    room = (end - first) * 3 // 2 + 1  # a row in a triangle has two arcs or more
    vertices, terms = np.empty(room, np.uint32), np.empty(room)
    count, total, listed = 0, 0.0, np.uint64(0)
    while first < end:
        last = int(np.int64(offsets[tails[min(first + _ARCS_PER_SIEVE, end) - 1] + one]))
        waiting, turn = _sieve(rows, first, last, signatures, passed), 0
        while turn < waiting:
            a = tails[passed[turn]]
            start, stop = np.uint64(offsets[a]), np.uint64(offsets[a + one])
            # Marks are arc numbers, which only grow, so those of earlier rows need no erasing.
            for arc in range(start, stop):
                marks[heads[arc]] = arc + one
            found = 0
            while turn < waiting and passed[turn] < stop:
                b, j_of_b = heads[passed[turn]], passed[turn] - start
                turn += 1
                shared = _marked_heads(heads, offsets[b], offsets[b + one], marks, start, hits)
                if shared == 0:
                    continue
                if found == 0:
                    for j in range(stop - start):
                        inverse[j] = 1.0 / weights[heads[start + j]]
                found += shared
                inverse_b, sum_over_c = inverse[j_of_b], 0.0
                for hit in range(shared):
                    j = hits[hit] - start - one
                    opposite[j] += inverse_b
                    sum_over_c += inverse[j]
                opposite[j_of_b] += sum_over_c
            if found:
                inverse_a, twice_pairs = 1.0 / weights[a], 0.0
                for j in range(stop - start):
                    term, opposite[j] = inverse[j] * opposite[j], 0.0
                    vertices[listed] = heads[start + j]
                    terms[listed] = weights.size * inverse[j] * inverse_a * term
                    listed += np.uint64(term != 0)
                    twice_pairs += term
                vertices[listed] = a
                terms[listed] = weights.size * inverse_a * inverse_a * (0.5 * twice_pairs)
                listed += one
                total += inverse_a * (0.5 * twice_pairs)
                count += found
        first = last
    return count, total, vertices[:listed], terms[:listed]


@inline
def _marked_heads(
    heads: Indices, start: int, stop: int, marks: Indices, stale: int, hits: Indices
) -> int:
    """List the marks above `stale` among some heads. No branch, as none could be predicted."""
    count = 0
    for arc in range(np.uint64(start), np.uint64(stop)):
        mark = marks[heads[arc]]
        hits[np.uint64(count)] = mark
        count += mark > stale
    return count
