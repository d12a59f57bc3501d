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


def _with_igraph(content: bytes, format: str) -> tuple[Any, list[str]]:
    """The graph, and igraph's warnings."""
    import igraph

    with tempfile.TemporaryDirectory() as folder, parsing(format) as caught:
        path = Path(folder, "graph")  # igraph reads only from disk
        path.write_bytes(content)
        graph = getattr(igraph.Graph, f"Read_{format}")(str(path))
    return graph, [re.sub(r"\s*(Location:|at) src/.*", "", f"igraph: {w.message}") for w in caught]


def _attribute(graph: Any, key: str) -> list[str]:
    """A vertex attribute as text. igraph holds every number as a float, and none as NaN."""
    values = graph.vs[key] if key in graph.vs.attributes() else []
    if values and not isinstance(values[0], str):
        return [f"{value:.17g}".replace("nan", "") for value in values]
    return values


def _from_igraph(graph: Any, labels: Iterable[Any], format: str, notes: list[str]) -> Edges:
    weighted = not WEIGHT_KEYS.isdisjoint(graph.es.attributes())
    reading = Reading(format=format, edge_weights_ignored=weighted, notes=tuple(notes))
    return labelled(igraph_pairs(graph), graph.vcount(), labels, reading)


def read_gml(text: bytes) -> Edges:
    if len(re.findall(rb"graph\s*\[", text)) > 1:
        depth = graphs = 0
        for token in re.findall(_GML_TEXT + rb"|\bgraph\s*\[|[\[\]]", text):
            graphs += depth == 0 and token.startswith(b"graph")
            depth += token.endswith(b"[") - (token == b"]")
        if graphs > 1:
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
        found = _attribute(graph, key)
        found = [spelled.get(id, "") for id in found] if key == "id" and ids else found
        return list(map(_unescaped, found)) if b"&" in text else found

    return _from_igraph(graph, map(labels, ("name", "label", "id")), "gml", warnings)


def _unescaped(label: str) -> str:
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), label)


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
    ids, labels, keys, weighted, path, graphs = [], [], set(), False, [""], 0
    for event, element in ElementTree.iterparse(io.BytesIO(content), ("start", "end")):
        if event == "start":
            path.append(element.tag.rpartition("}")[2])
            if path[1] not in ("graphml", "gexf"):
                raise InputError(f"this XML file holds <{path[1]}>: export it as GraphML or GEXF")
            continue
        tag, get, format = path[-1], element.get, path[1]
        path.pop()
        graphs += tag == "graph" and len(path) == 2
        if tag == "hyperedge" or graphs > 1:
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
    return from_ids(ids, ends, [labels], Reading(format=format, edge_weights_ignored=weighted))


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
    places, wanted = list(map(str, range(len(nodes)))), set(map(_text, ends))
    # Links name their ends by id or by name. Numbers that are neither are places in the list.
    numbers = all(type(end) is int for end in ends)
    choices = [id] if any(id) else [places] * numbers + [name]
    if numbers and all(isinstance(node.get("id"), str) for node in nodes) and not wanted & set(id):
        choices = [places]
    ids = next((ids for ids in choices if wanted <= set(ids)), choices[0])
    if len({json.dumps(node.get("id")) for node in nodes}) > len(set(id)):
        raise InputError("an id occurs both as text and as a number: give the ids one type")
    weighted = any(not WEIGHT_KEYS.isdisjoint(link) for link in links)
    labels = [id, name, label] if ids is places else [name] * (ids is id)
    reading = Reading(format="json", edge_weights_ignored=weighted)
    return from_ids(ids, list(map(_text, ends)), labels, reading)


def _data(item: dict[str, Any]) -> dict[str, Any]:
    return item["data"] if isinstance(item.get("data"), dict) else {}


def _text(value: object) -> str:
    return "" if value is None else normal(value)
