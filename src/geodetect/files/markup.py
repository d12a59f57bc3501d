"""Formats that declare their vertices: GML and Pajek through igraph, GraphML through expat."""

import re
import tempfile
import warnings
from array import array
from collections import Counter
from itertools import chain, pairwise
from pathlib import Path
from typing import Any
from xml.parsers import expat

import numpy as np

from geodetect.core.checks import InputError
from geodetect.files.content import last_line, line_at, note_open_end
from geodetect.files.names import normal, typed_names
from geodetect.files.network import Network, Reading, check_size

_WEIGHT_KEYS = {"weight", "value"}
_PAJEK_SECTION = re.compile(rb"^[ \t]*\*(vertices|edges|arcs|matrix)", re.IGNORECASE | re.MULTILINE)


def read_gml(text: bytes) -> Network:
    graph = _read_with_igraph(text, "Read_GML", "GML")
    ids = _attribute(graph, "id")
    # igraph leaves numeric entities, in which networkx writes accents.
    labels = (
        [re.sub(r"&#(\d{1,6});", lambda code: chr(int(code[1])), name) for name in names]
        for names in (_attribute(graph, "name"), _attribute(graph, "label"))
    )
    return _from_igraph(graph, "gml", [*labels, ids], [])


def read_pajek(text: bytes) -> Network:
    declared = re.search(rb"^[ \t]*\*vertices[ \t]+(\d+)", text, re.IGNORECASE | re.MULTILINE)
    check_size(int(declared[1]) if declared else 0, 0)
    # A partition or a vector has *Vertices too, but no edges after them.
    starts = [
        one.start()
        for one, after in pairwise(_PAJEK_SECTION.finditer(text))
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


def _attribute(graph: Any, key: str) -> list[str]:
    """A vertex attribute as text. igraph holds every number as a float, and none as NaN."""
    values = graph.vs[key] if key in graph.vs.attributes() else []
    return [
        f"{value:.17g}".replace("nan", "") if isinstance(value, float) else value or ""
        for value in values
    ]


def _from_igraph(graph: Any, format: str, labels: list[list[str]], notes: list[str]) -> Network:
    names, passed_over = _best_names(labels, graph.vcount())
    reading = Reading(
        format=format,
        edge_weights_ignored=not _WEIGHT_KEYS.isdisjoint(graph.es.attributes()),
        bipartite=format == "pajek" and "type" in graph.vs.attributes(),
        notes=(*passed_over, *notes),
    )
    return Network.from_pairs(igraph_pairs(graph), names, reading)


def igraph_pairs(graph: Any) -> np.ndarray:
    return np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int64).reshape(-1, 2)


def _best_names(candidates: list[list[str]], n: int) -> tuple[np.ndarray, list[str]]:
    """The first labels that tell all vertices apart, or else numbers from 1. Also gives notes."""
    notes: list[str] = []
    for labels in candidates:
        if len(set(map(normal, labels)) - {""}) == n:
            return typed_names(labels), notes
        notes += note_unused_labels(list(map(normal, labels)))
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
        self.parser = expat.ParserCreate(namespace_separator=" ")
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.EntityDeclHandler = self.refuse_entity
        self.numbers: dict[str, int] = {}
        self.undeclared: dict[str, int] = {}  # the line of the first edge to each
        self.ends = array("q")
        self.labels: dict[int, str] = {}
        self.name_key: str | None = None
        self.open: list[tuple[str, int]] = []  # each element's tag, and its vertex if it is a node
        self.graphs, self.weighted = 0, False

    def start(self, name: str, attributes: dict[str, str]) -> None:
        tag, vertex = name.rpartition(" ")[2], -1
        parent, owner = self.open[-1] if self.open else ("", -1)
        if not self.open and tag != "graphml":
            raise InputError(f"this XML file holds <{tag}>, not GraphML: export it as GraphML")
        if parent == "graph" and tag == "edge":
            self.ends.extend(self.number(attributes, tag, end) for end in ("source", "target"))
        elif parent == "graph" and tag == "node":
            vertex = self.number(attributes, tag, "id")
            self.undeclared.pop(attributes["id"], None)
        elif parent == "node" and tag == "data" and attributes.get("key") == self.name_key:
            self.parser.CharacterDataHandler = lambda text: self.label(owner, text)
        elif tag == "key":
            meaning = attributes.get("attr.name", "").lower()
            self.weighted |= meaning in _WEIGHT_KEYS and attributes.get("for") != "node"
            if meaning == "name" and attributes.get("for") == "node":
                self.name_key = attributes.get("id")
        self.graphs += parent == "graphml" and tag == "graph"
        if tag == "hyperedge" or self.graphs > 1:
            raise InputError(f"line {self.line} starts a hyperedge or a second graph")
        self.open.append((tag, vertex))

    def end(self, name: str) -> None:
        self.open.pop()
        self.parser.CharacterDataHandler = None

    def label(self, vertex: int, text: str) -> None:
        self.labels[vertex] = self.labels.get(vertex, "") + text

    def number(self, attributes: dict[str, str], tag: str, key: str) -> int:
        if not (name := attributes.get(key)):
            raise InputError(f"line {self.line}: this <{tag}> has no {key}")
        if name not in self.numbers:
            self.numbers[name], self.undeclared[name] = len(self.numbers), self.line
        return self.numbers[name]

    def refuse_entity(self, *declaration: object) -> None:
        raise InputError(f"line {self.line} declares an XML entity, which GraphML has no use for")

    @property
    def line(self) -> int:
        return self.parser.CurrentLineNumber


def read_graphml(content: bytes) -> Network:
    """Read bytes, not text: XML declares its own encoding."""
    found = _GraphML()
    try:
        found.parser.Parse(content, False)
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
    if found.undeclared and len(found.undeclared) < len(found.numbers):
        name, line = next(iter(found.undeclared.items()))
        raise InputError(f"line {line} has an edge to {name!r}, which is not among the nodes")
    n = len(found.numbers)
    labels = [found.labels.get(vertex, "") for vertex in range(n)]
    pairs = np.array(found.ends, np.int64).reshape(-1, 2)
    names, notes = _best_names([labels, list(found.numbers)], n)
    reading = Reading(format="graphml", edge_weights_ignored=found.weighted, notes=tuple(notes))
    return Network.from_pairs(pairs, names, reading)
