"""Formats that declare their vertices: GML and Pajek through igraph, GraphML through expat."""

import re
import tempfile
import warnings
from array import array
from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NoReturn
from xml.parsers import expat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geodetect.core.checks import InputError
from geodetect.files import arrow
from geodetect.files.content import last_line, line_at, note_open_end
from geodetect.files.names import Column, as_texts, compact, encode, normalized, typed_names
from geodetect.files.network import Network, Reading, check_size

_WEIGHT_KEYS = {"weight", "value"}
_PAJEK_SECTION = re.compile(rb"\*(vertices|edges|arcs|matrix)(?:[ \t]+(\d+))?", re.IGNORECASE)
_XML_CHUNK = 1 << 20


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
    names, passed_over = _best_names(labels, graph.vcount())
    pa.default_memory_pool().release_unused()  # before the edges need their own
    reading = Reading(
        format=format,
        edge_weights_ignored=not _WEIGHT_KEYS.isdisjoint(graph.es.attributes()),
        bipartite=format == "pajek" and "type" in graph.vs.attributes(),
        notes=(*passed_over, *notes),
    )
    return Network.from_pairs(igraph_pairs(graph), names, reading)


def igraph_pairs(graph: Any) -> np.ndarray:
    return np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int64).reshape(-1, 2)


def _best_names(candidates: Iterable[pa.Array], n: int) -> tuple[np.ndarray, list[str]]:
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


class _GraphML:
    """Collects nodes and edges while expat walks the document. Nested graphs are flattened."""

    def __init__(self) -> None:
        self.parser = expat.ParserCreate(namespace_separator=" ", intern=None)
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.EntityDeclHandler = self.refuse_entity
        # A mention is the id of a node, or an end of an edge.
        self.mentions: list[Column] = []
        self.recent: list[str] = []  # the mentions in this chunk
        self.lines = array("q")  # of each node and edge, and negative for a node
        self.labels: dict[int, str] = {}  # by the node's place in `lines`
        self.name_key: str | None = None
        self.open: list[str] = []  # the tags of the elements
        self.nodes: dict[int, int] = {}  # the place of the last node at each depth
        self.graphs, self.weighted, self.in_label = 0, False, False

    def parse(self, content: bytes) -> None:
        """In chunks, after each of which the mentions are packed."""
        for start in range(0, len(content), _XML_CHUNK):
            self.parser.Parse(content[start : start + _XML_CHUNK], False)
            self.mentions.append(compact(arrow.from_texts(self.recent)))
            self.recent.clear()

    def start(self, name: str, attributes: dict[str, str]) -> None:
        tag, parent = name.rpartition(" ")[2], self.open[-1] if self.open else ""
        if tag == "edge" and parent == "graph":
            self.recent.append(attributes.get("source") or self.refuse_missing(tag, "source"))
            self.recent.append(attributes.get("target") or self.refuse_missing(tag, "target"))
            self.lines.append(self.parser.CurrentLineNumber)
        elif tag == "node" and parent == "graph":
            self.recent.append(attributes.get("id") or self.refuse_missing(tag, "id"))
            self.nodes[len(self.open)] = len(self.lines)
            self.lines.append(-self.parser.CurrentLineNumber)
        else:
            self.start_other(tag, parent, attributes)
        self.open.append(tag)

    def start_other(self, tag: str, parent: str, attributes: dict[str, str]) -> None:
        if not self.open and tag != "graphml":
            raise InputError(f"this XML file holds <{tag}>, not GraphML: export it as GraphML")
        if parent == "node" and tag == "data" and attributes.get("key") == self.name_key:
            node = self.nodes[len(self.open) - 1] if self.open[-2] == "graph" else -1
            self.parser.CharacterDataHandler = partial(self.label, node)
            self.in_label = True
        elif tag == "key":
            meaning = attributes.get("attr.name", "").lower()
            self.weighted |= meaning in _WEIGHT_KEYS and attributes.get("for") != "node"
            if meaning == "name" and attributes.get("for") == "node":
                self.name_key = attributes.get("id")
        self.graphs += parent == "graphml" and tag == "graph"
        if tag == "hyperedge" or self.graphs > 1:
            raise InputError(f"line {self.line} starts a hyperedge or a second graph")

    def end(self, name: str) -> None:
        self.open.pop()
        if self.in_label:
            self.parser.CharacterDataHandler, self.in_label = None, False

    def label(self, node: int, text: str) -> None:
        self.labels[node] = self.labels.get(node, "") + text

    def refuse_missing(self, tag: str, key: str) -> NoReturn:
        raise InputError(f"line {self.line}: this <{tag}> has no {key}")

    def refuse_entity(self, *declaration: object) -> None:
        raise InputError(f"line {self.line} declares an XML entity, which GraphML has no use for")

    @property
    def line(self) -> int:
        return self.parser.CurrentLineNumber


def read_graphml(content: bytes) -> Network:
    """Read bytes, not text: XML declares its own encoding."""
    found = _GraphML()
    try:
        found.parse(content)
    except expat.ExpatError as error:
        raise InputError(f"not valid XML: {error}") from None
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        raise InputError(
            f"the encoding that line 1 declares cannot be read ({error}): save the file as UTF-8"
        ) from None
    if found.open or not found.graphs:
        last = last_line(content)
        raise InputError(f"the file is truncated or holds no graph: it ends at line {last}")
    pairs, labels = _number_mentions(found)
    names, notes = _best_names(labels, len(labels[-1]))
    reading = Reading(format="graphml", edge_weights_ignored=found.weighted, notes=tuple(notes))
    return Network.from_pairs(pairs, names, reading)


def _number_mentions(found: _GraphML) -> tuple[np.ndarray, list[pa.Array]]:
    """The edges, with vertices numbered by first mention, and their labels, if any, and ids."""
    vertices, ids = encode(found.mentions)
    ids, lines = as_texts(ids), np.array(found.lines, np.int64)
    widths = np.where(lines < 0, 1, 2)
    lines = lines.repeat(widths)
    declared = np.zeros(len(ids), np.bool_)
    declared[vertices[lines < 0]] = True
    if declared.any() and not declared.all():
        first = np.argmin(declared[vertices])
        name = ids[vertices[first]].as_py()
        raise InputError(
            f"line {lines[first]} has an edge to {name!r}, which is not among the nodes"
        )
    pairs = vertices[lines > 0].astype(np.int64).reshape(-1, 2)
    found.labels.pop(-1, None)  # of nodes outside any graph
    if not found.labels:
        return pairs, [ids]
    labels = [""] * len(ids)
    owners = vertices[np.cumsum(widths)[list(found.labels)] - 1]
    for vertex, label in zip(owners.tolist(), found.labels.values(), strict=True):
        labels[vertex] += label
    return pairs, [arrow.from_texts(labels), ids]
