"""Undoing folds on the circle.

In d = 1 a run of vertices cannot pass another by small moves, so a run that lies backwards or in
the wrong place stays so. Here whole runs are mirrored or swapped, if their edges get likelier. The
runs end where few short edges cross, and come in all lengths.
"""

import numpy as np

from geodetect.core.arrays import Indices, Integers
from geodetect.core.jit import kernel, subroutine
from geodetect.core.streams import substream, uniform
from geodetect.core.threads import parallel_map, spans, threads_for
from geodetect.methods.embedding.levels import Points, offset, volume_level
from geodetect.methods.embedding.order import Ordered, inverse

_PART = 20_000  # vertices that one thread takes
_WINDOWS = (4, 128)  # a run ends at the weakest place among this many, from fewest to most
_TRIES = 2  # from each end of a run

Lists = tuple[Integers, Indices]  # where each place's neighbours start, and their places


def unfold(
    ordered: Ordered, degrees: Integers, points: Points, present: Integers, key: int
) -> Points:
    """Better points. `present` has the log-probability of an edge at each level."""
    n = len(points)
    order = np.argsort(points[:, 0] + np.int32(key % 2**31), kind="stable")
    places = inverse(order)
    offsets, heads, crossing = _by_place(
        ordered.offsets, ordered.neighbours, degrees, order, places
    )
    both = np.stack([points.take(order, axis=0)] * 2)
    parallel_map(
        lambda span: _unfold((offsets, heads), both, crossing, present, span, key),
        spans(n, 1 + n // _PART),
        threads_for(heads.size),
    )
    return both[1].take(places, axis=0)


@kernel
def _by_place(
    offsets: Integers, neighbours: Indices, degrees: Integers, order: Integers, places: Integers
) -> tuple[Integers, Indices, Integers]:
    """Neighbour lists in the order along the circle, and how firmly each place holds the last."""
    n = order.size
    starts, heads = np.zeros(n + 1, np.int64), np.empty(degrees.sum(), np.uint32)
    crossing = np.zeros(n + 1, np.int64)
    for place in range(n):
        vertex = order[place]
        starts[place + 1] = starts[place] + degrees[vertex]
        for k in range(degrees[vertex]):
            heads[starts[place] + k] = other = places[neighbours[offsets[vertex] + k]]
            if other > place:
                crossing[place + 1] += (1 << 20) // (other - place + 4)
                crossing[other + 1] -= (1 << 20) // (other - place + 4)
    for place in range(n):
        crossing[place + 1] += crossing[place]
    return starts, heads, crossing


@kernel
def _unfold(
    lists: Lists,
    points: Points,
    crossing: Integers,
    present: Integers,
    own: tuple[int, int],
    key: int,
) -> None:
    """`points[0]` stays as other threads see it, and `points[1]` changes at the places `own`."""
    row, cuts = np.arange(own[0], own[1]), np.empty(own[1] - own[0], np.int64)
    runs = np.zeros(own[1] - own[0] + 1, np.int8)
    window = _WINDOWS[1]
    while window >= _WINDOWS[0]:
        draws, count = substream(substream(key, own[0]), window), 0
        for first in range(int(uniform(draws, 0) * window), row.size - window, window):
            cuts[count] = first
            for at in range(first, first + window):
                if crossing[own[0] + at] < crossing[own[0] + cuts[count]]:
                    cuts[count] = at
            count += 1
        for attempt in range(_TRIES * (count - 1)):
            # Either run spans 1 to 3 windows. Of the four kinds, the first has one run only.
            first, choice = attempt // _TRIES, int(uniform(draws, 1 + attempt) * 36)
            middle = min(first + 1 + choice % 3, count - 1)
            last = min(middle + (1 + choice // 3 % 3) * (choice >= 9), count - 1)
            ends = cuts[first], cuts[middle], cuts[last]
            _try(lists, points, present, own, row, runs, ends, choice // 9)
        window //= 2


@subroutine
def _try(
    lists: Lists,
    points: Points,
    present: Integers,
    own: tuple[int, int],
    row: Integers,
    runs: np.ndarray,
    ends: tuple[int, int, int],
    kind: int,
) -> None:
    """Mirror two adjacent runs of `row` as one; then, by `kind`, mirror either or both back."""
    (offsets, heads), (first, middle, last), live = lists, ends, points[1]
    for at in range(first, last):
        runs[row[at] - own[0]] = 1 + (at >= middle)
    # Each run moves by x -> sign * x + shift.
    start, joint = np.int64(live[row[first], 0]), np.int64(live[row[middle - 1], 0])
    resume, end = np.int64(live[row[min(middle, last - 1)], 0]), np.int64(live[row[last - 1], 0])
    signs = (1, 1 if kind & 1 else -1, 1 if kind & 2 else -1)
    shifts = (
        0,
        end - joint if kind & 1 else start + end,
        start - resume if kind & 2 else start + end,
    )
    gain = 0
    for at in range(first, last):
        place = row[at]
        run, x = runs[place - own[0]], live[place, 0]
        moved = signs[run] * x + shifts[run]
        for arc in range(offsets[place], offsets[place + 1]):
            other = np.int64(heads[np.uint64(arc)])
            mine = (own[0] <= other) & (other < own[1])
            theirs = runs[np.uint64(other - own[0] if mine else runs.size - 1)]
            if theirs < run:
                y = points[np.uint64(mine), np.uint64(other), 0]
                weights = live[place, 1] + points[0, np.uint64(other), 1]
                after = abs(offset(moved, signs[theirs] * y + shifts[theirs]))
                gain += present[np.uint64(volume_level(after, 1) - weights)]
                gain -= present[np.uint64(volume_level(abs(offset(x, y)), 1) - weights)]
    for at in range(first, last):
        run, runs[row[at] - own[0]] = runs[row[at] - own[0]], 0
        if gain > 0:
            live[row[at], 0] = signs[run] * live[row[at], 0] + shifts[run]
    if gain > 0:
        _reverse(row, first, last)
        if kind & 1:
            _reverse(row, first + last - middle, last)
        if kind & 2:
            _reverse(row, first, first + last - middle)


@subroutine
def _reverse(row: Integers, first: int, last: int) -> None:
    for k in range((last - first) // 2):
        row[first + k], row[last - 1 - k] = row[last - 1 - k], row[first + k]
