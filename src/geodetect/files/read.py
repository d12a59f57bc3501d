"""One way in for every kind of network: a file, or another library's object."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np

from geodetect.core.checks import InputError, check_choice
from geodetect.core.graph import Graph
from geodetect.files import graphml, markup, matrices, tables
from geodetect.files.content import PACKED_SUFFIXES, blaming, plain_text, read_bytes
from geodetect.files.edge_list import read_edge_list
from geodetect.files.formats import FORMATS, format_of_suffix
from geodetect.files.headings import ColumnChoice
from geodetect.files.network import Network, Reading, object_array

_BINARY_SIGNS = {
    "parquet": rb"PAR1[^ -~]",
    "graphml": rb"(\xef\xbb\xbf)?\s*<(\?xml|!--|!DOCTYPE|graphml|gexf)",
}
_TEXT_SIGNS = {
    "mtx": matrices.BANNER.pattern,
    "pajek": rb"(\s|%.*\n)*+\*(network|vertices)\b",
    "gml": rb"(\s|#.*\n|(creator|version)\b.*\n)*+graph\s*\[",
}
_FOREIGN = {
    "a zip archive or a workbook: unpack it, or save it as CSV": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "a tar archive: unpack it, and give the edge list inside": rb"(?s:.{257})ustar",
    "a NumPy array: load it in Python, and pass it to gd.analyze": rb"\x93NUMPY",
    "JSON: save the network as an edge list or as GraphML": rb'\s*(\{\s*"|\[\s*[\[{])',
    "DOT: save the network as an edge list": rb"\s*(strict\s+)?(di)?graph\b[^\n]*\{\s",
    "DIMACS: save the network as an edge list": rb"(c\b.*\n)*+p \w+ \d+ \d+",
    "GDF or DL: save the network as an edge list or as GraphML": rb"(?i:nodedef>|dl[ ,\r\n]+n ?=)",
}


def read_network(
    source: Any,
    *,
    format: str | None = None,
    columns: ColumnChoice | None = None,
    header: bool | None = None,
    bipartite: bool = False,
    encoding: str | None = None,
) -> Network:
    """The simple undirected graph in `source`, with its vertex names.

    `source` is a path, an (m, 2) array or a pandas frame of edges, a scipy sparse adjacency matrix,
    or a graph of networkx, igraph or this package. `columns` picks the two ends in a table, by
    heading or by number from 1. `bipartite` keeps apart the names of the two ends. A file's
    `format`, and whether it has a `header`, are recognised unless they are given; its `encoding` is
    UTF-8 unless that is given. An option that does not apply to an object is refused.
    """
    if not isinstance(source, str | os.PathLike):
        _refuse_options(source, format=format, header=header, encoding=encoding)
        return _from_object(source, columns, bipartite)
    if format is not None:
        check_choice("format", format, FORMATS)
    with blaming(source):
        network = _read_file(Path(source), format, columns, header, bipartite, encoding)
        if network.graph.n == 0:
            raise InputError("the file is empty: it declares no vertices")
    return replace(network, file=os.fspath(source))


def _read_file(
    path: Path,
    format: str | None,
    columns: ColumnChoice | None,
    header: bool | None,
    bipartite: bool,
    encoding: str | None,
) -> Network:
    content = read_bytes(path)
    if format is None and (foreign := _recognise(content, _FOREIGN)):
        raise InputError(f"this is {foreign}")
    format = format or _recognise(content, _BINARY_SIGNS)
    if format == "parquet":
        return tables.read_parquet(content, columns=columns, bipartite=bipartite)
    if format != "graphml":
        content = plain_text(content, encoding)
        suffix = (path.with_suffix("") if path.suffix.lower() in PACKED_SUFFIXES else path).suffix
        format = format or _recognise(content, _TEXT_SIGNS) or _textual(format_of_suffix(suffix))
    if format is None and columns is None and (metis := _as_metis(content)):
        return metis
    if format in (None, "edges"):
        found = read_edge_list(content, columns=columns, header=header, bipartite=bipartite)
        del content
        return Network.from_pairs(*found)
    if columns is not None or header is not None or (bipartite and format != "mtx"):
        raise InputError(f"columns, header and bipartite are for tables, but this is {format}")
    if format == "mtx":
        return matrices.read_matrix_market(content, bipartite=bipartite)
    readers = {
        "graphml": graphml.read_graphml,
        "gml": markup.read_gml,
        "pajek": markup.read_pajek,
        "metis": matrices.read_metis,
    }
    return readers[format](content)


def _recognise(content: bytes, signs: dict[str, bytes]) -> str | None:
    start = content[: 1 << 16]
    return next((name for name, sign in signs.items() if re.match(sign, start, re.I)), None)


def _textual(format: str | None) -> str | None:
    """What a suffix says about text. An edge list's suffix proves nothing: METIS uses .txt too."""
    return None if format in ("edges", "parquet") else format


def _as_metis(text: bytes) -> Network | None:
    """Read the text as METIS if it passes every check of that format, as no edge list does."""
    try:
        return matrices.read_metis(text) if matrices.may_be_metis(text) else None
    except InputError:
        return None


def _refuse_options(source: Any, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{name} does not apply to a {type(source).__name__}: leave it out")


def _from_object(source: Any, columns: ColumnChoice | None, bipartite: bool) -> Network:
    # By the names of the classes, so that no library need be installed for another's objects.
    libraries = {kind.__module__.partition(".")[0] for kind in type(source).__mro__}
    if isinstance(source, Network | Graph) or libraries & {"networkx", "igraph"}:
        _refuse_options(source, columns=columns, bipartite=bipartite or None)
    if isinstance(source, Network):
        return source
    if isinstance(source, Graph):
        return Network(source, np.arange(source.n), Reading(format="graph"), 0, 0)
    if "networkx" in libraries:
        return _from_networkx(source)
    if "igraph" in libraries:
        return _from_igraph(source)
    if "scipy" in libraries and hasattr(source, "tocoo"):
        _refuse_options(source, columns=columns)
        return matrices.from_matrix(source, bipartite=bipartite, format="matrix", first=0)
    import pandas as pd

    if isinstance(source, pd.DataFrame):
        return tables.from_frame(source, columns=columns, bipartite=bipartite, format="frame")
    rows = isinstance(source, list | tuple) and all(isinstance(r, list | tuple) for r in source)
    if rows or (isinstance(source, np.ndarray) and source.ndim == 2):
        frame = pd.DataFrame(source if len(source) else np.empty((0, 2), np.int64))
        frame.columns += 1
        if (frame.shape[1] > 3 or frame.shape == (3, 3)) and columns is None:
            raise InputError(
                f"edges must have the shape (m, 2), not {frame.shape}. Pass an adjacency matrix as "
                "a scipy sparse matrix, or give columns=(1, 2)"
            )
        return tables.from_frame(frame, columns=columns, bipartite=bipartite, format="array")
    raise InputError(
        "a network must be a path, an (m, 2) array, a pandas frame, a scipy sparse matrix, or a "
        f"graph of networkx, igraph or geodetect, not {type(source).__name__}"
    )


def _from_networkx(graph: Any) -> Network:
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
    return Network.from_pairs(pairs, object_array(names), reading)


def _values(mappings: list[Any]) -> Iterator[Any]:
    return chain.from_iterable(mapping.values() for mapping in mappings)


def _from_igraph(graph: Any) -> Network:
    labels = graph.vs["name"] if graph.is_named() else []
    named = len(set(labels)) == graph.vcount()
    names = object_array(labels) if named else np.arange(graph.vcount())
    notes = () if named else tuple(markup.note_unused_labels(labels))
    reading = Reading(format="igraph", edge_weights_ignored=graph.is_weighted(), notes=notes)
    return Network.from_pairs(markup.igraph_pairs(graph), names, reading)
