"""Networks that declare their vertices, and the names that those get."""

import csv
import io
from collections import Counter
from collections.abc import Iterable
from itertools import chain, repeat
from typing import Any

import numpy as np
import pyarrow as pa

from geodetect.core.arrays import Integers
from geodetect.core.checks import InputError
from geodetect.files import arrow
from geodetect.files.content import parsing, plain_text
from geodetect.files.header import plain
from geodetect.files.names import compact, normal
from geodetect.files.network import Edges, Reading, object_array

WEIGHT_KEYS = {"weight", "value"}


def labelled(pairs: Integers, n: int, labels: Iterable[list[str]], reading: Reading) -> Edges:
    """The names are the first labels that tell all vertices apart, or else numbers from 1."""
    found = Edges(pairs, np.arange(1, n + 1), reading)
    for candidates in labels:
        if len(set(texts := list(map(normal, candidates))) - {""}) == n == len(texts):
            typed = compact(arrow.from_texts(texts))  # as an edge list would hold the same names
            names = object_array(texts) if isinstance(typed, pa.Array) else typed.copy()
            return found._replace(names=names)
        found = found.noting(*note_unused_labels(texts))
    return found


def from_ids(ids: list[str], ends: list[str], labels: list[list[str]], reading: Reading) -> Edges:
    """`ends` has the two ids of each edge in turn. Without any nodes, the edges declare them."""
    numbers = {id: number for number, id in enumerate(dict.fromkeys(ids or ends))}
    if "" in numbers or "" in ends:
        raise InputError("a node has no id, or an edge has no source or no target")
    pairs = np.fromiter(map(numbers.get, ends, repeat(-1)), np.int64, len(ends))
    if pairs.min(initial=0) < 0:
        raise InputError(f"there is an edge to {ends[pairs.argmin()]!r}, which is no node")
    repeats = max(len(ids) - len(numbers), 0)
    notes = [f"{repeats:,} nodes have the id of another, and are that vertex."] * (repeats > 0)
    labels = [*labels * (not repeats), list(numbers)]
    return labelled(pairs.reshape(-1, 2), len(numbers), labels, reading).noting(*notes)


def igraph_pairs(graph: Any) -> Integers:
    return np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int64).reshape(-1, 2)


def note_unused_labels(labels: list[Any]) -> list[str]:
    """Say why labels that do not tell all vertices apart are no names."""
    counts = Counter(label for label in labels if label not in ("", None))
    if not counts:
        return []
    label, uses = counts.most_common(1)[0]
    cause = f"{uses:,} vertices share {label!r}" if uses > 1 else "some vertices have none"
    return [f"The labels do not serve as names, as {cause}."]


def with_nodes(found: Edges, table: bytes) -> Edges:
    """Add the names and the isolated vertices of a table of nodes."""
    with parsing("nodes.csv"):
        lines = io.StringIO(plain_text(table, None).decode())
        rows = filter(None, csv.reader(lines, skipinitialspace=True))
        columns = {plain(heading): cells for heading, *cells in zip(*rows, strict=False)}
    if found.reading.bipartite or not (ids := columns.get("index") or columns.get("id")):
        return found
    labels = [columns.get(key, []) for key in ("name", "label")]
    return from_ids(ids, list(map(str, found.names[found.pairs.ravel()])), labels, found.reading)
