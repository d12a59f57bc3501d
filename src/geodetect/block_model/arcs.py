"""Flipping whole arcs of the circle, for d = 1.

Where few pairs span a gap, growth crosses it on the word of one vertex, and an error there flips
all that follows. No single change mends that. *Cut* i lies just before slot i, and its *support*
is the evidence, over all pairs that span it, that its two sides are labelled consistently.
"""

import numpy as np

from geodetect.block_model.evidence import Evidence, entry, rows_of
from geodetect.block_model.labels import Labels
from geodetect.core.arrays import Integers, Mask
from geodetect.core.jit import kernel, subroutine


def flip_arcs(evidence: Evidence, labels: Labels, field: Integers) -> bool:
    """Flip the arcs between cuts whose total support is negative, and say if there were any."""
    support, longest = _support(evidence, labels, field)
    doubtful = np.flatnonzero(support < 0)
    if doubtful.size == 0:
        return False
    # Cuts that share no pair have gains that add up, so each choice blocks those near it.
    blocked = np.zeros(labels.size, np.bool_)
    doubtful = doubtful[np.argsort(support[doubtful], kind="stable")]
    cuts = doubtful[_choose_cuts(evidence, doubtful, longest, blocked)]
    if cuts.size % 2:  # a circle needs an even number: add the weakest other, or drop the last
        free = np.flatnonzero(~blocked)
        spare = free[support[free].argmin()] if free.size else None
        worthwhile = spare is not None and support[spare] + support[cuts[-1]] < 0
        cuts = np.append(cuts, spare) if worthwhile else cuts[:-1]  # type: ignore[arg-type]
    signs = np.ones(labels.size, np.int8)
    signs[cuts] = -1
    labels *= np.cumprod(signs, dtype=np.int8)
    return cuts.size > 0


@kernel
def _support(evidence: Evidence, labels: Labels, field: Integers) -> tuple[Integers, int]:
    """The support of each cut, and the most slots that a pair spans, the short way round."""
    count, longest = labels.size, 0
    steps = np.zeros(count + 1, np.int64)  # from each cut's support to the next one's
    for slot in range(count):
        start, stop = rows_of(evidence, slot)[0]
        behind, farthest = 0, np.uint32(slot)
        for pair in range(start, stop):
            other, ratio = entry(evidence, pair)
            behind, farthest = behind + ratio * labels[other], min(farthest, other)
        # Passing a slot, a cut leaves its pairs with earlier slots and enters the others.
        steps[slot + 1] += labels[slot] * (field[slot] - 2 * behind)
        span = slot - int(farthest)
        if 2 * span <= count:
            longest = max(longest, span)
            continue
        for pair in range(start, stop):
            other, ratio = entry(evidence, pair)
            span = slot - other
            longest = max(longest, min(span, count - span))
            if 2 * span > count:  # it spans the cuts outside its ends instead
                agreement = ratio * labels[slot] * labels[other]
                steps[0] += agreement
                steps[other + 1] -= 2 * agreement
                steps[slot + 1] += 2 * agreement
    for cut in range(1, count):
        steps[cut] += steps[cut - 1]
    return steps[:count], longest


@kernel
def _choose_cuts(evidence: Evidence, cuts: Integers, longest: int, blocked: Mask) -> Mask:
    chosen = np.zeros(cuts.size, np.bool_)
    for i in range(cuts.size):
        if not blocked[cuts[i]]:
            chosen[i] = True
            _block_around(evidence, cuts[i], longest, blocked)
    return chosen


@subroutine
def _block_around(evidence: Evidence, cut: int, longest: int, blocked: Mask) -> None:
    """Block every cut that shares a pair with `cut`."""
    count, behind, ahead = blocked.size, 0, 0
    for step in range(longest):
        slot = (cut + step) % count
        for start, stop in rows_of(evidence, slot):
            for pair in range(start, stop):
                other, ratio = entry(evidence, pair)
                span = slot - other + count * (other > slot)
                if step < span <= longest and ratio != 0:
                    behind, ahead = max(behind, span - step - 1), step
    for step in range(-behind, ahead + 1):
        blocked[(cut + step + count) % count] = True
