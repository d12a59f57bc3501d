"""Networks that declare their vertices, and the names that those get."""

import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geodetect.core.arrays import Integers
from geodetect.core.checks import InputError
from geodetect.files import arrow
from geodetect.files.names import compact, normalized
from geodetect.files.network import Edges, Reading, object_array

WEIGHT_KEYS = {"weight", "value"}


def labelled(pairs: Integers, n: int, labels: Iterable[list[str]], reading: Reading) -> Edges:
    """The names are the first labels that tell all vertices apart, or else numbers from 1."""
    names: np.ndarray = np.arange(1, n + 1)
    for candidates in labels:
        texts = normalized(arrow.from_texts(candidates))
        if len(texts) == n and arrow.text_lengths(texts).all() and len(pc.unique(texts)) == n:
            typed = compact(texts)  # as an edge list with the same names would hold them
            names = (
                object_array(typed.to_pylist())
                if isinstance(typed, pa.Array)
                else typed.astype(np.int64)
            )
            break
        reading = replace(reading, notes=(*reading.notes, *note_unused_labels(texts.to_pylist())))
    return Edges(pairs, names, reading)


def from_ids(
    ids: list[str], ends: list[str], labels: Sequence[list[str]], reading: Reading
) -> Edges:
    """`ends` has the two ids of each edge in turn. Without any nodes, the edges declare them."""
    numbers = {id: number for number, id in enumerate(dict.fromkeys(ids or ends))}
    if len(numbers) < len(ids):
        repeats = f"{len(ids) - len(numbers):,} nodes have the id of another, and are that vertex."
        reading, labels = replace(reading, notes=(*reading.notes, repeats)), []
    if "" in numbers or "" in ends:
        raise InputError("a node has no id, or an edge has no source or no target")
    try:
        pairs = np.fromiter(map(numbers.__getitem__, ends), np.int64, len(ends)).reshape(-1, 2)
    except KeyError as error:
        raise InputError(f"there is an edge to {error}, which is not among the nodes") from None
    return labelled(pairs, len(numbers), [*labels, list(numbers)], reading)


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


def choose_part(names: Sequence[str], likely: Sequence[str], part: str | None) -> str:
    """The sheet, member, variable or network to read: the one given, or the only likely one."""
    if part is None and len(likely) == 1:
        return likely[0]
    if part is not None and part in names:
        return part
    choices = ", or ".join(f"--part {shlex.quote(name)}" for name in (likely or names)[:20])
    cause = "the file holds several things" if part is None else f"there is no part {part!r}"
    raise InputError(f"{cause}: give {choices}" if names else "the file holds no network")
