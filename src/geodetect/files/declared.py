"""Networks that declare their vertices, as GML, GraphML, GEXF and JSON do, and their names."""

import csv
import html
import io
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, repeat
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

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
_GML_TEXT = rb'"[^"]*"|(?m:^#.*)'
_ENTITY = re.compile(r"&#?\w+;")


def labelled(pairs: Integers, n: int, labels: Iterable[list[str]], reading: Reading) -> Edges:
    """The names are the first labels that tell all vertices apart, or else numbers from 1."""
    found = Edges(pairs, np.arange(1, n + 1), reading)
    for candidates in labels:
        if len(set(texts := list(map(normal, candidates))) - {""}) == n == len(texts):
            typed = compact(arrow.from_texts(texts))  # as an edge list would hold the same names
            names = object_array(texts) if isinstance(typed, pa.Array) else typed.astype(np.int64)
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


def igraph_pairs(graph: Any) -> Integers:
    return np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int64).reshape(-1, 2)


def _with_igraph(content: bytes, format: str) -> tuple[Any, list[str]]:
    """The graph, and igraph's warnings."""
    import igraph

    with tempfile.TemporaryDirectory() as folder, parsing(format) as caught:
        path = Path(folder, "graph")  # igraph reads only from disk
        path.write_bytes(content)
        graph = getattr(igraph.Graph, f"Read_{format}")(str(path))
    return graph, [re.sub(r"\s*(Location:|at) src/.*", "", f"igraph: {w.message}") for w in caught]


def _from_igraph(graph: Any, labels: Iterable[Any], format: str, notes: list[str]) -> Edges:
    reading = Reading(format, not WEIGHT_KEYS.isdisjoint(graph.es.attributes()), notes=(*notes,))
    return labelled(igraph_pairs(graph), graph.vcount(), labels, reading)


def read_gml(text: bytes) -> Edges:
    if len(re.findall(rb"graph\s*\[", text)) > 1:
        bare = re.sub(_GML_TEXT, b"", text)
        for later in list(re.finditer(rb"\bgraph\s*\[", bare))[1:100]:
            if bare.count(b"[", 0, later.start()) == bare.count(b"]", 0, later.start()):
                raise InputError("the file holds a second graph: save each in its own file")
    ids: dict[bytes, int] = {}  # igraph takes only small integers

    def standard(found: re.Match[bytes]) -> bytes:
        if found[1]:
            return b"%b %d" % (found[1], ids.setdefault(found[2].strip(b'"'), len(ids)))
        return found[0] if found[0][:1] in b'"#' else b".0"

    if re.search(rb'id\s+(?:"|\d{10})', text):
        text = re.sub(rb'\b(id|source|target)\s+("[^"]*"|-?\d+(?!\S))|' + _GML_TEXT, standard, text)
    if re.search(rb"\.[eE\s](?<=\d..)", text, re.DOTALL):  # as in 1.E-05
        text = re.sub(rb"()(?:(?<=\d)\.(?=[eE\s])|" + _GML_TEXT + b")", standard, text)
    # igraph decodes only some entities, so it is handed none.
    graph, warnings = _with_igraph(text.replace(b"&", b"&amp;"), "GML")
    spelled = {str(number): id.decode() for id, number in ids.items()}

    def labels(key: str) -> list[str]:
        found = graph.vs[key] if key in graph.vs.attributes() else []
        if found and not isinstance(found[0], str):  # igraph holds numbers as floats, none as NaN
            found = [f"{value:.17g}".replace("nan", "") for value in found]
        found = [spelled.get(id, "") for id in found] if key == "id" and ids else found
        return [_ENTITY.sub(lambda entity: html.unescape(entity[0]), label) for label in found]

    return _from_igraph(graph, map(labels, ("name", "label", "id")), "gml", warnings)


def read_xml(content: bytes) -> Edges:
    """GraphML or GEXF, from bytes: XML declares its own encoding."""
    if b"<!ENTITY" in content.replace(b"\0", b""):
        raise InputError("the file declares an XML entity, which a network has no use for")
    # igraph is twice as fast, but passes over what it does not know. So it must find everything.
    shared_key = re.search(rb"<key(?![^>]*\sfor=.(node|edge|graph))", content)
    if content.count(b"<graph") == 2 and not shared_key and b"&" not in content:
        with suppress(InputError):
            graph, warnings = _with_igraph(content, "GraphML")
            tags = content.count(b"<node"), content.count(b"<edge")
            keys = [key for key in graph.vs.attributes() if key.lower() == "name"]
            names = [graph.vs[key] for key in [*keys[:1], "id"] if graph.vcount()]
            plain = all(isinstance(labels[0], str) for labels in names)
            if tags == (graph.vcount(), graph.ecount()) and plain and not warnings:
                return _from_igraph(graph, names, "graphml", [])
    with parsing("XML"):
        return _walk_xml(content)


def _walk_xml(content: bytes) -> Edges:
    """Nested graphs are flattened."""
    ends: list[str] = []
    ids, labels, keys, weighted, path = [], [], set(), False, [""]
    for event, element in ElementTree.iterparse(io.BytesIO(content), ("start", "end")):
        if event == "start":
            path.append(element.tag.rpartition("}")[2])
            if (format := path[1]) not in ("graphml", "gexf"):
                raise InputError(f"this XML file holds <{format}>: export it as GraphML or GEXF")
            continue
        tag, get = path.pop(), element.get
        if tag == "hyperedge" or (tag == format and element.findall("{*}graph")[1:]):
            raise InputError("the file holds a hyperedge or a second graph")
        if tag == "key":  # which is for everything, unless it says otherwise
            meaning, owner = get("attr.name", "").lower(), get("for", "all")
            weighted |= meaning in WEIGHT_KEYS and owner != "node"
            keys |= {get("id")} if meaning == "name" and owner in ("node", "all") else set()
        elif tag == "node" and path[-1] in ("graph", "nodes"):
            ids.append(get("id", ""))
            data = (child.text or "" for child in element if child.get("key") in keys)
            labels.append(next(data, "") if format == "graphml" else get("label", ""))
            element.clear()
        elif tag == "edge" and path[-1] in ("graph", "edges"):
            ends += get("source", ""), get("target", "")
            weighted |= get("weight") is not None
            element.clear()
    return from_ids(ids, ends, [labels], Reading(format, weighted))


def read_json(text: bytes) -> Edges:
    """Nodes and links, as D3, networkx and Cytoscape write them."""
    with parsing("node-link JSON"):
        found = json.loads(text)
        for key in ("elements", "graph"):
            if isinstance(found, dict) and "nodes" in found.get(key, ()):
                found = found[key]
        keys = [key for key in ("links", "edges") if isinstance(found, dict) and key in found]
        if len(keys) != 1 or not isinstance(found.get("nodes"), list):
            raise InputError("this JSON is not a list of 'nodes' with one of 'links' or 'edges'")
        nodes = [node if isinstance(node, dict) else {"id": node} for node in found["nodes"]]
        nodes, links = ([{**_data(item), **item} for item in x] for x in (nodes, found[keys[0]]))
        ends = [link[side] for link in links for side in ("source", "target")]
    id, name, label = ([_text(n.get(key)) for n in nodes] for key in ("id", "name", "label"))
    if len({json.dumps(node.get("id")) for node in nodes}) > len(set(id)):
        raise InputError("an id occurs both as text and as a number: give the ids one type")
    reading = Reading("json", any(not WEIGHT_KEYS.isdisjoint(link) for link in links))
    # Links name their ends by id or by name. Numbers that are no ids are places in the list.
    numbers, ends = all(type(end) is int for end in ends), list(map(_text, ends))
    words = all(isinstance(node.get("id"), str) for node in nodes) and set(id).isdisjoint(ends)
    if numbers and (words or not any(id)) and max(map(int, ends), default=0) < len(nodes):
        return from_ids(list(map(str, range(len(nodes)))), ends, [id, name, label], reading)
    return from_ids(id if any(id) else name, ends, [name] * any(id), reading)


def _data(item: dict[str, Any]) -> dict[str, Any]:
    return item["data"] if isinstance(item.get("data"), dict) else {}


def _text(value: object) -> str:
    return "" if value is None else normal(value)
