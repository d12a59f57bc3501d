"""GML and Pajek, read through igraph, and the names of vertices that a file declares."""

import re
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geodetect.core.checks import InputError
from geodetect.files import arrow
from geodetect.files.content import last_line, line_at, note_open_end
from geodetect.files.names import normalized, typed_names
from geodetect.files.network import Network, Reading, check_size

WEIGHT_KEYS = {"weight", "value"}
_PAJEK_SECTION = re.compile(rb"\*(vertices|edges|arcs|matrix)(?:[ \t]+(\d+))?", re.IGNORECASE)


def read_gml(text: bytes) -> Network:
    graph = _read_with_igraph(text, "Read_GML", "GML")
    labels = (_without_entities(_attribute(graph, key)) for key in ("name", "label", "id"))
    return _from_igraph(graph, "gml", labels, [])


def _without_entities(labels: pa.Array) -> pa.Array:
    """igraph leaves numeric entities, in which networkx writes accents."""
    decode = partial(re.sub, r"&#(\d{1,6});", lambda code: chr(int(code[1])))
    return arrow.rewrite(labels, pc.match_substring(labels, "&#"), decode)


def read_pajek(text: bytes) -> Network:
    # A search for the star skips ahead quickly, as one for the start of a line does not.
    sections = [
        found
        for found in _PAJEK_SECTION.finditer(text)
        if not text[text.rfind(b"\n", 0, found.start()) + 1 : found.start()].strip(b" \t")
    ]
    declared = (int(found[2]) for found in sections if found[1].lower() == b"vertices" and found[2])
    check_size(next(declared, 0), 0)
    # A partition or a vector has *Vertices too, but no edges after them.
    starts = [
        one.start()
        for one, after in pairwise(sections)
        if one[1].lower() == b"vertices" != after[1].lower()
    ]
    if not starts:
        raise InputError(
            f"the file is truncated: it ends at line {last_line(text)} with no *Edges or *Arcs "
            "after *Vertices"
        )
    if len(starts) > 1:
        raise InputError(
            f"line {line_at(text, starts[1])} starts a second network: save each in its own file"
        )
    graph = _read_with_igraph(text.rstrip() + b"\n", "Read_Pajek", "Pajek")
    return _from_igraph(graph, "pajek", [_attribute(graph, "name")], note_open_end(text))


def _read_with_igraph(text: bytes, reader: str, format_name: str) -> Any:
    import igraph

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about attributes, which are not used
        path = Path(folder, "graph")  # igraph reads only from disk
        path.write_bytes(text)
        try:
            return getattr(igraph.Graph, reader)(str(path))
        except igraph.InternalError as error:
            cause = re.sub(r"^Error at \S+ | -- .*$", "", str(error))
            if "end of line" in cause:  # igraph has counted that line already
                cause = re.sub(r"line (\d+)", lambda line: f"line {int(line[1]) - 1}", cause)
            cut = "the file is truncated, or " if "end of file" in cause else ""
            raise InputError(f"{cut}not valid {format_name}: {cause}") from None


def _attribute(graph: Any, key: str) -> pa.Array:
    """A vertex attribute as text. igraph holds every number as a float, and none as NaN."""
    values = graph.vs[key] if key in graph.vs.attributes() else []
    if values and isinstance(values[0], float):
        return arrow.from_texts([f"{value:.17g}".replace("nan", "") for value in values])
    return arrow.from_texts([value or "" for value in values])


def _from_igraph(graph: Any, format: str, labels: Iterable[pa.Array], notes: list[str]) -> Network:
    names, passed_over = best_names(labels, graph.vcount())
    pa.default_memory_pool().release_unused()  # before the edges need their own
    reading = Reading(
        format=format,
        edge_weights_ignored=not WEIGHT_KEYS.isdisjoint(graph.es.attributes()),
        bipartite=format == "pajek" and "type" in graph.vs.attributes(),
        notes=(*passed_over, *notes),
    )
    return Network.from_pairs(igraph_pairs(graph), names, reading)


def igraph_pairs(graph: Any) -> np.ndarray:
    return np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int64).reshape(-1, 2)


def best_names(candidates: Iterable[pa.Array], n: int) -> tuple[np.ndarray, list[str]]:
    """The first labels that tell all vertices apart, or else numbers from 1. Also gives notes."""
    notes: list[str] = []
    for labels in map(normalized, candidates):
        if len(labels) == n and arrow.text_lengths(labels).all() and len(pc.unique(labels)) == n:
            return typed_names(labels), notes
        notes += note_unused_labels(labels.to_pylist())
    return np.arange(1, n + 1), notes


def note_unused_labels(labels: list[Any]) -> list[str]:
    """Say why labels that do not tell all vertices apart are no names."""
    counts = Counter(label for label in labels if label not in ("", None))
    if not counts:
        return []
    label, uses = counts.most_common(1)[0]
    cause = f"{uses:,} vertices share {label!r}" if uses > 1 else "some vertices have none"
    return [f"The labels do not serve as names, as {cause}."]
