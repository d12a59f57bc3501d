"""Histograms and counting sorts on several threads, around a caller's own kernel."""

from collections.abc import Callable
from functools import reduce
from operator import iadd

import numpy as np

from geodetect.core.arrays import Indices, Integers
from geodetect.core.threads import Span, parallel_map, spans, threads_for

_PADDING = 16  # words, so that no two threads write to one cache line


def _threads(size: int, bins: int) -> int:
    """Each thread needs bins of its own, so there are only as many as the items make worthwhile."""
    return min(threads_for(size), 1 + size // (bins + 1))


def histogram(count: Callable[[Indices, int, int], None], size: int, bins: int) -> Indices:
    """A histogram of `size` items. `count(totals, start, stop)` adds some of them to `totals`."""
    threads = _threads(size, bins)

    def count_span(span: Span) -> Indices:
        count(totals := np.zeros(bins, np.uint32), *span)
        return totals

    return reduce(iadd, parallel_map(count_span, spans(size, threads), threads))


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
