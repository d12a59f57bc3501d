"""How far an estimated community is from the true one. Only studies have the truth to call this."""

from typing import Any, NamedTuple

import numpy as np

from geodetect.core.arrays import Floats, Mask


class Confusion(NamedTuple):
    """Counts of vertices."""

    members: int
    flagged: int
    correct: int  # both a member and flagged


def confusion(flagged: Mask, community: Mask) -> Confusion:
    """Compare two masks over the same vertices."""
    masks = (community, flagged, flagged & community)
    return Confusion(*(int(np.count_nonzero(mask)) for mask in masks))


def as_columns(counts: list[Confusion]) -> dict[str, list[int]]:
    return {name: [getattr(count, name) for count in counts] for name in Confusion._fields}


def risks(columns: Any) -> Floats:
    """(3.4) from a table of counts: the symmetric difference over twice the community's size.

    As in (3.8), only the graphs that have members count.
    """
    members, flagged, correct = (np.asarray(columns[name]) for name in Confusion._fields)
    return (members + flagged - 2 * correct)[members > 0] / (2 * members[members > 0])
