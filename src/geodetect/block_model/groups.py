"""Flipping small groups of vertices that certain evidence binds together.

Where a kernel is 0 or 1, a pair can prove that two labels agree or differ. If growth gets one of
them wrong, the other follows, and neither can then be flipped alone.
"""

import numpy as np

from geodetect.block_model.evidence import CERTAIN, NAT, Evidence, entry, flip, rows_of
from geodetect.block_model.labels import Labels
from geodetect.core.arrays import Integers
from geodetect.core.jit import kernel, subroutine

_BOND = int(CERTAIN * NAT)
_LARGEST_GROUP = 64


@kernel
def flip_groups(evidence: Evidence, labels: Labels, field: Integers) -> bool:
    """Flip each bound group that the evidence from outside opposes, and say if there was one."""
    group_of, members = np.full(labels.size, -1, np.int64), np.empty(_LARGEST_GROUP, np.int64)
    moved = False
    for slot in range(labels.size):
        # Bonds add whole multiples of _BOND, so the remainder shows if the rest opposes a label.
        opposed = (labels[slot] * field[slot]) % _BOND > _BOND // 2
        if opposed and group_of[slot] < 0:
            size = _collect(evidence, labels, slot, group_of, members)
            if _outside_support(evidence, labels, members[:size], group_of) < 0:
                for member in members[:size]:
                    flip(evidence, labels, field, member)
                moved = True
    return moved


@subroutine
def _collect(
    evidence: Evidence, labels: Labels, first: int, group_of: Integers, members: Integers
) -> int:
    """List the slots that bonds join to `first`. Returns their number, or 0 if they are many."""
    members[0], group_of[first] = first, first
    done, size = 0, 1
    while done < size:
        slot = members[done]
        done += 1
        for start, stop in rows_of(evidence, slot):
            for pair in range(start, stop):
                other, ratio = entry(evidence, pair)
                if ratio * labels[slot] * labels[other] == _BOND and group_of[other] != first:
                    if size == members.size or group_of[other] >= 0:
                        return 0
                    members[size], group_of[other] = other, first
                    size += 1
    return size


@subroutine
def _outside_support(
    evidence: Evidence, labels: Labels, members: Integers, group_of: Integers
) -> int:
    support = 0
    for slot in members:
        for start, stop in rows_of(evidence, slot):
            for pair in range(start, stop):
                other, ratio = entry(evidence, pair)
                if group_of[other] != group_of[slot]:
                    support += ratio * labels[slot] * labels[other]
    return support
