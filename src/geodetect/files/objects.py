"""Networks from other libraries' objects."""

from collections.abc import Iterator
from itertools import chain, count
from typing import Any

import numpy as np

from geodetect.core.checks import InputError
from geodetect.files.declared import igraph_pairs, note_unused_labels
from geodetect.files.edge_list import read_text_table
from geodetect.files.matrices import from_matrix
from geodetect.files.network import Edges, Options, Reading, object_array
from geodetect.files.tables import from_frame


def from_object(source: Any, options: Options) -> Edges:
    # By the names of the classes, so that no library need be installed for another's objects.
    libraries = {kind.__module__.partition(".")[0] for kind in type(source).__mro__}
    subject = f"a {type(source).__name__}"
    if libraries & {"networkx", "igraph"}:
        options.allow(subject)
        return _from_networkx(source) if "networkx" in libraries else _from_igraph(source)
    import pandas as pd

    is_frame, shape = isinstance(source, pd.DataFrame), options.format
    if ("scipy" in libraries and hasattr(source, "tocoo")) or (shape == "matrix" and not is_frame):
        options.allow(subject, "bipartite", "threshold", *["format"] * (shape == "matrix"))
        return from_matrix(
            source if "scipy" in libraries else np.asarray(source), options, "matrix", 0
        )
    rows = isinstance(source, list | tuple) and all(isinstance(r, list | tuple) for r in source)
    if not (is_frame or rows or (isinstance(source, np.ndarray) and source.ndim == 2)):
        raise InputError(
            "a network must be a path, an (m, 2) array, a pandas frame, a scipy sparse matrix, "
            f"or a graph of networkx, igraph or geodetect, not {type(source).__name__}"
        )
    frame = pd.DataFrame(source if is_frame or len(source) else np.empty((0, 2), np.int64))
    if shape in ("matrix", "adjlist", "sif", "transposed"):
        labelled = shape == "matrix"
        return read_text_table(frame.to_csv(index=labelled, header=labelled).encode(), options)
    options.allow(subject, "columns", "bipartite", "threshold", "values")
    if not is_frame:
        frame.columns += 1
        if (frame.shape[1] > 3 or frame.shape == (3, 3)) and options.columns is None:
            raise InputError(
                f"edges must have the shape (m, 2), not {frame.shape}. Give format='matrix' for an "
                "adjacency matrix, format='transposed' for two rows of ends, or else columns"
            )
    return from_frame(frame, options, "frame" if is_frame else "array")


def _from_networkx(graph: Any) -> Edges:
    names = list(graph)
    numbers = dict(zip(names, count()))
    # The adjacency's plain dicts are much faster to walk than the view of the edges.
    rows = list(map(dict(graph.adjacency()).__getitem__, names))
    tails = np.repeat(np.arange(len(names)), np.fromiter(map(len, rows), np.int64, len(rows)))
    heads = np.fromiter(map(numbers.__getitem__, chain.from_iterable(rows)), np.int64, len(tails))
    copies = ((tails <= heads) | graph.is_directed()).astype(np.int64)
    attributes = _values(rows)
    if graph.is_multigraph():
        parallel = list(attributes)
        copies *= np.fromiter(map(len, parallel), np.int64, len(parallel))
        attributes = _values(parallel)
    weighted = any("weight" in data for data in filter(None, attributes))
    reading = Reading(format="networkx", edge_weights_ignored=weighted)
    pairs = np.stack([tails, heads], axis=1).repeat(copies, axis=0)
    return Edges(pairs, object_array(names), reading)


def _values(mappings: list[Any]) -> Iterator[Any]:
    return chain.from_iterable(mapping.values() for mapping in mappings)


def _from_igraph(graph: Any) -> Edges:
    labels = graph.vs["name"] if graph.is_named() else []
    named = len(set(labels)) == graph.vcount()
    names = object_array(labels) if named else np.arange(graph.vcount())
    notes = () if named else tuple(note_unused_labels(labels))
    reading = Reading(format="igraph", edge_weights_ignored=graph.is_weighted(), notes=notes)
    return Edges(igraph_pairs(graph), names, reading)
