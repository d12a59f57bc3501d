"""METIS adjacency lists."""

import re
from array import array

import numpy as np

from geodetect.core.checks import InputError
from geodetect.files.content import line_at, parsing, truncated
from geodetect.files.network import Edges, Reading, check_size

# After any comments: the numbers of vertices and edges, flags for weights, and weights per vertex.
_HEADER = re.compile(
    rb"(?:\s|%.*)*+(\d{1,18})[ \t]+(\d{1,18})(?:[ \t]+([01]{1,3})(?:[ \t]+(\d{1,18}))?)?[ \t]*\n"
)


def may_be_metis(text: bytes) -> bool:
    """Whether the first row gives a number of vertices, and as many lines follow it."""
    if not (header := _HEADER.match(text)) or int(header[2]) == 0:
        return False
    n, start = int(header[1]), header.end()
    if text.count(b"\n", start, start + 64 * n) > 2 * n + 100:  # spares a pass over most edge lists
        return False
    lines = text.count(b"\n", start) + 1
    return n <= lines and lines - text.count(b"\n%", start - 1) <= n + 10


def read_metis(text: bytes) -> Edges:
    """Adjacency lists, one line for each vertex, which must list each edge from both ends."""
    if not (header := _HEADER.match(text)):
        raise InputError("the first row lacks METIS's sizes. For an edge list, give --format edges")
    check_size(n := int(header[1]), m := int(header[2]))
    sized, weighed, weighted = (flag == ord("1") for flag in (header[3] or b"").zfill(3))
    neighbours = slice(sized + weighed * int(header[4] or 1), None, 1 + weighted)
    numbered = enumerate(text[header.end() :].split(b"\n"), line_at(text, header.end()))
    lines = [(number, line) for number, line in numbered if not line.lstrip().startswith(b"%")]
    promise = f"this METIS file promises {n:,} vertices and {m:,} edges, each listed twice"
    if any(line.strip() for _, line in lines[n:]):
        raise InputError(f"{promise}, but has more lines. For an edge list, give --format edges")
    with parsing("METIS"):
        lists = [array("q", map(int, line.split()[neighbours])) for _, line in lines[:n]]
    if len(lists) < n or sum(degrees := list(map(len, lists))) != 2 * m:
        raise truncated(text, promise)
    one, other = np.repeat(np.arange(n), degrees), np.frombuffer(b"".join(lists), np.int64) - 1
    mutual = (other >= 0) & (other < n) & np.isin(one * n + other, other * n + one)
    for arc in np.flatnonzero(~mutual):
        listed = f"line {lines[one[arc]][0]} of this METIS file lists vertex {other[arc] + 1}"
        raise InputError(f"{listed}, which does not list vertex {one[arc] + 1}")
    pairs = np.stack([one, other], axis=1)[one <= other]
    return Edges(pairs, np.arange(1, n + 1), Reading("metis", weighted))
