"""Networks from other libraries' objects."""

from itertools import count
from typing import Any

import numpy as np

from geodetect.core.checks import InputError
from geodetect.files.declared import igraph_pairs, note_unused_labels
from geodetect.files.edge_list import read_text_table
from geodetect.files.formats import SHAPES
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
        matrix = source if "scipy" in libraries else np.asarray(source)
        return from_matrix(matrix, options, "matrix", 0)
    rows = isinstance(source, list | tuple) and all(isinstance(r, list | tuple) for r in source)
    if not (is_frame or rows or (isinstance(source, np.ndarray) and source.ndim == 2)):
        raise InputError(
            "a network must be a path, an (m, 2) array, a pandas frame, a scipy sparse matrix, "
            f"or a graph of networkx, igraph or geodetect, not {type(source).__name__}"
        )
    frame = pd.DataFrame(source if is_frame or len(source) else np.empty((0, 2), np.int64))
    if shape in SHAPES[1:]:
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
    numbers, ends, weighted = dict(zip(graph, count())), [], False
    for one, other, attributes in graph.edges(data=True):
        ends += numbers[one], numbers[other]
        weighted |= "weight" in attributes
    pairs = np.array(ends, np.int64).reshape(-1, 2)
    return Edges(pairs, object_array(list(graph)), Reading("networkx", weighted))


def _from_igraph(graph: Any) -> Edges:
    labels = graph.vs["name"] if graph.is_named() else []
    named = len(set(labels)) == graph.vcount()
    names = object_array(labels) if named else np.arange(graph.vcount())
    notes = () if named else tuple(note_unused_labels(labels))
    reading = Reading(format="igraph", edge_weights_ignored=graph.is_weighted(), notes=notes)
    return Edges(igraph_pairs(graph), names, reading)
