"""GML, GraphML, GEXF and node-link JSON."""

import html
import io
import json
import re
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from geodetect.core.checks import InputError
from geodetect.files.content import parsing
from geodetect.files.declared import WEIGHT_KEYS, from_ids, igraph_pairs, labelled
from geodetect.files.names import normal
from geodetect.files.network import Edges, Reading

_GML_TEXT = rb'"[^"]*"|(?m:^#.*)'
_ENTITY = re.compile(r"&#?\w+;")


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
