"""Grouping arcs by their tails into *rows*, each of which keeps the order that its arcs came in.

A large graph is sorted one *band* of rows at a time, which suits the cache and threads alike.
Samplers draw their arcs by band. Other arcs are dealt to bands first.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geodetect.core.arrays import Floats, Indices, Integers
from geodetect.core.checks import check_integer
from geodetect.core.counting import counting_sort
from geodetect.core.jit import inline, kernel
from geodetect.core.threads import Span, parallel_map, threads_for

Rows = tuple[Indices, Indices, Indices]  # a graph's offsets, tails and heads

MAX_EDGES = 4 * 10**9  # arcs are numbered in 32 bits
_CACHED_ROWS = 1 << 21  # up to here, dealing does not pay on one thread
ARCS_PER_BAND = 1 << 17  # about what the cache of one core holds
_MOST_BANDS = 512
_GUIDE_BITS = 12
_ARCS_PER_CHUNK = 1 << 17  # fixed, so that sums are taken in one order on any number of threads


class Band(NamedTuple):
    """Arrays of (tail, head) pairs, for the rows from `top` up to the next band's."""

    top: int
    pieces: list[Indices]


@inline
def write_arc(arcs: Indices, row: int, one: int, other: int) -> None:
    """Store an edge as an arc. Rows past the end land on the last row, which must be spare."""
    at = np.uint64(min(row, len(arcs) - 1))
    arcs[at, 0], arcs[at, 1] = max(one, other), min(one, other)


def row_chunks(rows: Rows) -> list[Span]:
    """Cut the arcs into chunks for threads to take, but never inside a row."""
    offsets, tails, _ = rows
    if tails.size <= _ARCS_PER_CHUNK:
        return [(0, tails.size)]
    return list(itertools.pairwise([*offsets[tails[::_ARCS_PER_CHUNK]].tolist(), tails.size]))


@kernel
def add_at(sums: Floats, indices: Indices, terms: Floats) -> None:
    """sums[indices] += terms, in order and with repeats."""
    for i in range(indices.size):
        sums[indices[i]] += terms[i]


def group_by_tail(loose: list[Indices], n: int, bands: Sequence[Band] = ()) -> Rows:
    """Sort the arcs of some bands, which must rise, and then `loose` arcs into n rows.

    It may empty `loose`, so that its memory is free before the rows need their own.
    """
    m = sum(map(len, itertools.chain(loose, *[band.pieces for band in bands])))
    threads = threads_for(check_integer("the number of edges", m, 0, MAX_EDGES))
    rows = np.zeros(n + 1, np.uint32), np.zeros(m, np.uint32), np.empty(m, np.uint32)
    if not bands and (threads > 1 or n > _CACHED_ROWS):
        height = 1 << (n // min(m // ARCS_PER_BAND + 1, _MOST_BANDS)).bit_length()
        bands = [Band(top, []) for top in range(0, n, height)]
    if len(bands) <= 1:
        _sort_band([*bands[0].pieces, *loose] if bands else loose, rows, 0, n, 0)
        return rows
    cuts = [0, *(band.top for band in bands[1:]), n]
    dealt = _deal(loose, np.array(cuts))
    loose.clear()
    pieces = [[*band.pieces, more] for band, more in zip(bands, dealt, strict=True)]
    sizes = [sum(map(len, own)) for own in pieces]
    firsts = [0, *itertools.accumulate(sizes)]
    largest_first = sorted(range(len(bands)), key=lambda band: -sizes[band])
    parallel_map(
        lambda band: _sort_band(pieces[band], rows, cuts[band], cuts[band + 1], firsts[band]),
        largest_first,
        threads,
    )
    return rows


def _sort_band(pieces: Sequence[Indices], rows: Rows, low: int, high: int, first: int) -> None:
    # A row's entry is its length, then its start, and once its arcs are placed its end.
    ends, stop = rows[0][1:], first
    for arcs in pieces:
        _count_tails(arcs, ends)
        stop += len(arcs)
    _lay_out_rows(ends, rows[1][first:stop], low, high, first)
    for arcs in pieces:
        _place_heads(arcs, ends, rows[2])


@kernel
def _count_tails(arcs: Indices, lengths: Indices) -> None:
    for i in range(len(arcs)):
        lengths[arcs[i, 0]] += 1


@kernel
def _lay_out_rows(lengths: Indices, tails: Indices, low: int, high: int, first: int) -> None:
    """Turn row lengths into starts and fill in the tails, with no loop over a short row."""
    before = np.uint64(0)
    for row in range(np.uint64(low), np.uint64(high)):
        if before < np.uint64(tails.size):
            tails[before] += 1  # the number of rows that start here
        lengths[row], before = np.uint64(first) + before, before + lengths[row]
    tail = low - 1
    for arc in range(tails.size):
        tail += tails[arc]
        tails[arc] = tail


@kernel
def _place_heads(arcs: Indices, cursors: Indices, heads: Indices) -> None:
    for i in range(len(arcs)):
        at = cursors[arcs[i, 0]]
        cursors[arcs[i, 0]] = at + 1
        heads[at] = arcs[i, 1]


def _deal(pieces: Sequence[Indices], cuts: Integers) -> list[Indices]:
    """Copy the arcs into one array for each band."""
    firsts = [0, *itertools.accumulate(map(len, pieces))]
    shift = max(int(cuts[-1]).bit_length() - _GUIDE_BITS, 0)
    guide = np.searchsorted(cuts, np.arange(0, cuts[-1], 1 << shift), "right") - 1
    dealt = np.empty((firsts[-1], 2), np.uint32)

    def advance(start: int, stop: int, cursors: Integers, writing: bool) -> None:
        for first, arcs in zip(firsts, pieces, strict=False):
            if start < first + len(arcs) and first < stop:
                part = arcs[max(start - first, 0) : stop - first]
                _advance_cursors(part, (cuts, guide, shift), cursors, dealt, writing)

    return np.split(dealt, counting_sort(advance, len(dealt), cuts.size - 1)[1:-1])


@kernel
def _advance_cursors(
    arcs: Indices,
    bands: tuple[Integers, Integers, int],
    cursors: Integers,
    dealt: Indices,
    writing: bool,
) -> None:
    """Move each arc's band's cursor on. The guide gives a band at or before that of a row."""
    cuts, guide, shift = bands
    for i in range(len(arcs)):
        tail, head = arcs[i, 0], arcs[i, 1]
        band = np.uint64(guide[np.uint64(tail >> shift)])
        while tail >= cuts[band + np.uint64(1)]:
            band += np.uint64(1)
        at = cursors[band]
        cursors[band] = at + 1
        if writing:
            dealt[np.uint64(at), 0], dealt[np.uint64(at), 1] = tail, head
