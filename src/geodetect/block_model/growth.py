"""The default estimator: label the vertex with the strongest evidence next, then refine.

A vertex's *field* is the evidence for +1 from the labelled vertices in range. Unlabelled vertices
wait in a bucket queue, by the size of their field, so that each pair costs a constant.
"""

import numpy as np

from geodetect.block_model.arcs import flip_arcs
from geodetect.block_model.evidence import NAT, Evidence, entry, fields, flip, rows_of
from geodetect.block_model.groups import flip_groups
from geodetect.block_model.labels import Labels
from geodetect.core.arrays import Indices, Integers
from geodetect.core.jit import inline, kernel

# Level 0 holds the vertices without evidence. From level 1 on, each octave of the field has two
# levels. The top one starts at 12 nats, where an error is too rare for the order to matter.
_LOWEST = NAT // 64
_HALF_OCTAVES = [_LOWEST * 2**octave * halves // 2 for octave in range(10) for halves in (2, 3)]
_FLOORS = np.array([0, 1, *_HALF_OCTAVES, 2**62])  # the last is beyond the top, and never reached
_TOP = _FLOORS.size - 2
_LOOK_AHEAD = 64


def grow_and_refine(evidence: Evidence, *, on_circle: bool) -> Labels:
    """Labels by slot, at which no single change raises the likelihood."""
    count = evidence.earlier.size - 1
    labels, field = np.zeros(count, np.int8), np.zeros(count, np.int64)
    _grow(evidence, labels, field, on_circle)
    while True:
        _refine(evidence, labels, field)
        if flip_groups(evidence, labels, field):
            continue
        if not (on_circle and flip_arcs(evidence, labels, field)):
            return labels
        field = fields(evidence, labels)


@inline
def _half_octave(size: int) -> int:
    """A float's exponent and first bit of mantissa, which step up at 1 and 1.5 times 2^i."""
    return int(np.float64(size).view(np.int64) >> 51)


@inline
def _level(field: int) -> int:
    half_octaves = _half_octave(abs(field)) - _half_octave(_LOWEST)
    return min(max(half_octaves + 2, 1 if field else 0), _TOP)


@inline
def _unlink(links: Indices, node: int) -> None:
    before, after = links[node, 0], links[node, 1]
    links[before, 1], links[after, 0] = after, before


@inline
def _append(links: Indices, node: int, head: int) -> None:
    last = links[head, 0]
    links[node, 0], links[node, 1] = last, head
    links[last, 1], links[head, 0] = node, node


@inline
def _move(links: Indices, bar: Integers, slot: int, level: int) -> None:
    _unlink(links, slot)
    _append(links, slot, bar.size + level)
    bar[slot] = _FLOORS[level + 1]


@inline
def _strongest(links: Indices, bar: Integers, field: Integers, highest: int) -> tuple[int, int]:
    """The first slot of the highest level that it still deserves, and that level."""
    while True:
        while links[bar.size + highest, 1] == bar.size + highest:
            highest -= 1
        slot = links[bar.size + highest, 1]
        level = _level(field[slot])
        if level >= highest:
            return slot, highest
        _move(links, bar, slot, level)


@inline
def _sure_one_near(slot: int, way: int, labels: Labels, field: Integers) -> int:
    """A slot of the top level just after or before `slot`, or -1. This reads memory in order."""
    for steps in range(1, min(_LOOK_AHEAD, labels.size - slot if way > 0 else slot + 1)):
        near = np.uint64(slot + way * steps)
        if (labels[near] == 0) & (abs(field[near]) >= _FLOORS[_TOP]):
            return slot + way * steps
    return -1


@kernel
def _grow(evidence: Evidence, labels: Labels, field: Integers, on_circle: bool) -> None:
    count = labels.size
    # A ring for each level, through a head that is numbered after the slots.
    links = np.empty((count + _TOP + 1, 2), np.uint32)
    for head in range(count, len(links)):
        links[head, 0] = links[head, 1] = head
    for slot in range(count):
        _append(links, slot, count)
    bar = np.ones(count, np.int64)  # the field at which a slot moves up; it moves down lazily
    risen = np.empty(count + 1, np.uint32)
    highest, slot, way = 0, 0, 1
    for _ in range(count):
        slot = _sure_one_near(slot, way, labels, field)
        if slot < 0:
            way = -way if on_circle else 1  # a circle has a backward front too
            slot, highest = _strongest(links, bar, field, highest)
        _unlink(links, slot)
        label = 1 if field[slot] >= 0 else -1
        labels[slot], bar[slot] = label, _FLOORS[_TOP + 1]
        # While the top level has work, the order below it is not needed. A slot that moves up
        # then skips to just below the top, and most never have to move down again.
        least = (_TOP - 1) * (links[count + _TOP, 1] != count + _TOP)
        rising = np.uint64(0)
        for start, stop in rows_of(evidence, slot):
            for pair in range(start, stop):
                other, ratio = entry(evidence, pair)
                value = field[other] + label * ratio
                field[other], risen[rising] = value, other
                rising += np.uint64(abs(value) >= bar[other])
        for i in range(rising):
            other = risen[i]
            level = max(_level(field[other]), least)
            _move(links, bar, other, level)
            highest = max(highest, level)


@kernel
def _refine(evidence: Evidence, labels: Labels, field: Integers) -> None:
    """Flip labels that oppose their fields until none does."""
    moved = True
    while moved:
        moved = False
        for slot in range(labels.size):
            if labels[slot] * field[slot] < 0:
                flip(evidence, labels, field, slot)
                moved = True
