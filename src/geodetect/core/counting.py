"""Histograms and counting sorts on several threads."""

from collections.abc import Callable
from functools import reduce
from operator import iadd

import numpy as np

from geodetect.core.arrays import Indices, Integers
from geodetect.core.jit import kernel
from geodetect.core.prefetch import prefetch_later
from geodetect.core.threads import Span, parallel_map, spans, threads_for

_PADDING = 16  # words, so that no two threads write to one cache line


def _threads(size: int, bins: int) -> int:
    """Each thread needs bins of its own, so there are only as many as the items make worthwhile."""
    return min(threads_for(size), 1 + size // (bins + 1))


def histogram(values: Indices | Integers, bins: int) -> Indices:
    """How often each number below `bins` occurs."""
    threads = _threads(values.size, bins)

    def count_span(span: Span) -> Indices:
        _count(values[span[0] : span[1]], totals := np.zeros(bins, np.uint32))
        return totals

    return reduce(iadd, parallel_map(count_span, spans(values.size, threads), threads))


@kernel
def _count(values: Indices | Integers, totals: Indices) -> None:
    for i in range(values.size):
        prefetch_later(totals, values, i)
        totals[np.uint64(values[i])] += 1


def counting_sort(
    advance: Callable[[int, int, Integers, bool], None], size: int, keys: int
) -> Integers:
    """Sort `size` items stably, and return where each key starts, with `size` appended.

    `advance(start, stop, cursors, writing)` moves the cursor of each item's key on by one. If
    `writing`, it first puts the item where that cursor points.
    """
    threads = _threads(size, keys)
    parts, cursors = spans(size, threads), np.zeros((threads, keys + _PADDING), np.int64)
    parallel_map(lambda i: advance(*parts[i], cursors[i], False), range(threads), threads)
    cursors[:] = cursors.T.cumsum().reshape(-1, threads).T - cursors
    starts = cursors[0, : keys + 1].copy()
    parallel_map(lambda i: advance(*parts[i], cursors[i], True), range(threads), threads)
    return starts
