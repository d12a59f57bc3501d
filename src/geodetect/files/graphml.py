"""GraphML, read through expat."""

from array import array
from functools import partial
from typing import NoReturn
from xml.parsers import expat

import numpy as np
import pyarrow as pa

from geodetect.core.checks import InputError
from geodetect.files import arrow
from geodetect.files.content import last_line
from geodetect.files.markup import WEIGHT_KEYS, best_names
from geodetect.files.names import Column, as_texts, compact, encode
from geodetect.files.network import Network, Reading

_XML_CHUNK = 1 << 20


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
            self.weighted |= meaning in WEIGHT_KEYS and attributes.get("for") != "node"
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
    names, notes = best_names(labels, len(labels[-1]))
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
