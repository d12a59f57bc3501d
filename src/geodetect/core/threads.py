"""Threads for one large graph. No result depends on their number.

Kernels release the interpreter lock, so plain threads serve. They need no second compilation of
each kernel, and leave nothing running that would trouble a later fork.
"""

import collections
import os
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

from geodetect.core.checks import check_integer

Item = TypeVar("Item")
Result = TypeVar("Result")
Span = tuple[int, int]  # start and stop

_VARIABLES = ("GEODETECT_THREADS", "NUMBA_NUM_THREADS", "OMP_NUM_THREADS")
_LEAST_SHARE = 100_000  # of vertices or edges; below it, starting a thread does not pay
_chosen: int | None = None


def set_threads(count: int | None) -> None:
    """Set how many threads work on one large graph. No result depends on it.

    Parameters
    ----------
    count : the number, or None for the default: the first of GEODETECT_THREADS, NUMBA_NUM_THREADS
        and OMP_NUM_THREADS that is set, or else the number of cores that this process may use.

    Examples
    --------
    >>> gd.set_threads(4)
    >>> gd.get_threads()
    4
    >>> gd.set_threads(None)
    """
    global _chosen
    _chosen = None if count is None else check_integer("the number of threads", count, 1, 1024)


def get_threads() -> int:
    """How many threads work on one large graph.

    Examples
    --------
    >>> gd.get_threads() >= 1
    True
    """
    return _chosen or _default_threads()


@cache
def _default_threads() -> int:
    for name in _VARIABLES:
        if text := os.environ.get(name, "").partition(",")[0].strip():
            return check_integer(name, int(text) if text.isdecimal() else text, 1)
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


def threads_for(size: float) -> int:
    """How many threads are worth starting for this many vertices or edges."""
    return 1 if size < 2 * _LEAST_SHARE else min(get_threads(), int(size) // _LEAST_SHARE)


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> list[Result]:
    """Like `map`. Whichever thread is free takes the next item."""
    if threads == 1:
        return [function(item) for item in items]
    results: list[Result] = []
    pipeline(function, results.append, items, threads)
    return results


def pipeline(
    produce: Callable[[Item], Result],
    consume: Callable[[Result], object],
    items: Sequence[Item],
    threads: int,
) -> None:
    """Produce results side by side, and consume them one at a time, in the items' order."""
    if (threads := min(threads, len(items))) <= 1:
        for item in items:
            consume(produce(item))
        return
    from concurrent.futures import ThreadPoolExecutor  # small inputs never need it

    waiting, lock, consumed = iter(enumerate(items)), threading.Lock(), 0
    ready: dict[int, Result] = {}

    def consume_ready() -> None:
        nonlocal consumed
        # A thread that finds another consuming goes on producing, unless that one is far behind.
        if lock.acquire(blocking=len(ready) > 2 * threads):
            try:
                while consumed in ready:
                    consume(ready.pop(consumed))
                    consumed += 1
            finally:
                lock.release()

    def work() -> None:
        try:
            for index, item in waiting:
                ready[index] = produce(item)
                consume_ready()
        finally:  # after an error or an interrupt, the other threads find nothing left to start
            collections.deque(waiting, maxlen=0)

    # The caller works too, which halves the cost of starting.
    with ThreadPoolExecutor(threads - 1) as pool:
        others = [pool.submit(work) for _ in range(threads - 1)]
        work()
    for other in others:
        other.result()
    consume_ready()  # results that arrived as a consumer stopped


def over_spans(function: Callable[[int, int], Result], size: int) -> list[Result]:
    """Call `function(start, stop)` on equal parts of 0:size, with the threads that pay."""
    if (threads := threads_for(size)) == 1:
        return [function(0, size)]
    return parallel_map(lambda span: function(*span), spans(size, threads), threads)


def spans(size: int, parts: int) -> list[Span]:
    """Cut 0:size into equal parts."""
    return [(size * part // parts, size * (part + 1) // parts) for part in range(parts)]
