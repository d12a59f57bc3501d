"""A set of edges that changes: a hash table, or one bit for each pair where that is smaller.

An edge is a word that holds its larger end above its smaller one. `width` is the number of
vertices for a table of bits, and 0 for a hash table.
"""

import numpy as np

from geodetect.core.arrays import Words
from geodetect.core.jit import inline
from geodetect.core.streams import GOLDEN

_HALF = np.uint64(32)
_LOW = np.uint64(0xFFFFFFFF)
_ONE = np.uint64(1)
_EMPTY = np.uint64(0)  # as an edge it would be a loop


def empty_edge_set(n: int, m: int) -> tuple[Words, np.uint64]:
    """The table for m edges on n vertices, and its `width`."""
    # A sparse table spares mispredicted branches, until it no longer fits in the cache.
    slots, words = 1 << ((8 if m < 1 << 18 else 3) * m + 8).bit_length(), n * n // 64 + 1
    return np.zeros(min(slots, words), np.uint64), np.uint64(n * (words < slots))


@inline
def edge_between(one: np.uint32, other: np.uint32) -> np.uint64:
    return (np.uint64(max(one, other)) << _HALF) | np.uint64(min(one, other))


@inline
def holds(table: Words, width: np.uint64, edge: np.uint64) -> bool:
    if width:
        word, bit = _bit(width, edge)
        return bool(table[word] & bit)
    return bool(table[_find(table, edge)] != _EMPTY)


@inline
def add(table: Words, width: np.uint64, edge: np.uint64) -> None:
    if width:
        word, bit = _bit(width, edge)
        table[word] |= bit
    else:
        table[_find(table, edge)] = edge


@inline
def remove(table: Words, width: np.uint64, edge: np.uint64) -> None:
    if width:
        word, bit = _bit(width, edge)
        table[word] &= ~bit
    else:
        _remove(table, edge)


@inline
def _bit(width: np.uint64, edge: np.uint64) -> tuple[np.uint64, np.uint64]:
    pair = (edge >> _HALF) * width + (edge & _LOW)
    return pair >> np.uint64(6), _ONE << (pair & np.uint64(63))


@inline
def home(table: Words, edge: np.uint64) -> np.uint64:
    mixed = edge * GOLDEN
    return (((mixed ^ (mixed >> _HALF)) * GOLDEN) >> np.uint64(28)) & np.uint64(table.size - 1)


@inline
def _find(table: Words, edge: np.uint64) -> np.uint64:
    """The slot that holds an edge, or the empty one where it would go (linear probing)."""
    slot = home(table, edge)
    while (table[slot] != edge) & (table[slot] != _EMPTY):
        slot = (slot + _ONE) & np.uint64(table.size - 1)
    return slot


@inline
def _remove(table: Words, edge: np.uint64) -> None:
    """Take an edge out, and move later entries up so that no search stops short of them."""
    mask = np.uint64(table.size - 1)
    hole = _find(table, edge)
    slot = (hole + _ONE) & mask
    while table[slot] != _EMPTY:
        if (slot - home(table, table[slot])) & mask >= (slot - hole) & mask:
            table[hole], hole = table[slot], slot
        slot = (slot + _ONE) & mask
    table[hole] = _EMPTY
