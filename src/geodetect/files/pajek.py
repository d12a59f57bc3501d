"""Pajek networks and projects. Each line of a network's sections is read, or else refused."""

import html
import io
import re

import numpy as np

from geodetect.core.arrays import Integers
from geodetect.core.checks import InputError
from geodetect.files.containers import choose_part
from geodetect.files.content import line_at, note_open_end, parsing, truncated
from geodetect.files.declared import labelled
from geodetect.files.network import Edges, Options, Reading, check_size

_SECTION = re.compile(rb"\n[ \t]*\*[ \t]*([a-zA-Z]+)(.*)")
_NO_NETWORK = (b"partition", b"vector", b"permutation", b"cluster", b"hierarchy")
_VERTEX = re.compile(r'\n[ \t]*([0-9]+)(?:[ \t]+(?:"([^"\n]*)"|(\S+)))?')
# What each line must start with, unless it is empty or a comment.
_LINES = {
    b"vertices": rb'\d{1,9}(?:[ \t]*$|[ \t]+(?:"[^"\n]*"|[^"\s]))',
    b"edges": rb"\d{1,9}[ \t]+\d{1,9}(?!\S)",
    b"edgeslist": rb"(?:-?\d{1,9}(?:[ \t]+|$))+$",
    b"matrix": rb"[-+.\d]",
}


def read_pajek(text: bytes, options: Options) -> Edges:
    marked = b"\n" + text
    heads = list(_SECTION.finditer(marked))
    networks: dict[str, list[tuple[re.Match[bytes], bytes]]] = {}
    title, sections, previous = "", [], b""
    for head, stop in zip(heads, [*(h.start() for h in heads[1:]), None], strict=False):
        kind = head[1].lower()
        if kind == b"network":
            title = head[2].decode().strip()
        elif kind == b"vertices" and previous not in _NO_NETWORK:
            name = title if title and title not in networks else str(len(networks) + 1)
            sections = networks[name] = [(head, marked[head.end() : stop])]
        elif kind != b"vertices" and kind not in _NO_NETWORK:
            if not sections:
                raise InputError(f"line {line_at(marked, head.start())} comes before any *Vertices")
            sections.append((head, marked[head.end() : stop]))
        previous = kind
    sections = networks[choose_part(list(networks), list(networks), options.part)]
    sizes = [int(size) for size in re.findall(rb"\d{1,18}", sections[0][0][2].partition(b"%")[0])]
    if len(sections) < 2 or not sizes:
        raise truncated(text, "no *Edges or *Arcs follow the number of *Vertices")
    n, left = sizes[0], sum(sizes[1:2])
    check_size(n, 0)
    pieces, weighted = [], False
    for head, body in sections:
        kind = head[1].lower().replace(b"arcs", b"edges")
        if kind not in _LINES:
            raise InputError(f"line {line_at(marked, head.start())} starts an unknown section")
        if wrong := re.search(rb"(?m)\n[ \t]*+(?!$|%|" + _LINES[kind] + b")", body):
            line = line_at(marked, head.end() + wrong.start())
            raise InputError(f"line {line} is truncated, or is no line of *{head[1].decode()}")
        if kind != b"vertices" and re.search(rb"\n[ \t]*[^%\s]", body):
            pieces.append(_pairs(kind, body, n, left))
            weighted |= bool(re.search(rb"\n *\d+ +\d+ +\d", body[:9999])) and kind == b"edges"
    pairs = np.concatenate([np.empty((0, 2), np.int64), *pieces])
    vertices = _VERTEX.findall(sections[0][1].decode())
    numbers = np.r_[pairs.ravel(), [int(number) for number, _, _ in vertices]]
    if (outside := numbers[(numbers < 1) | (numbers > n)]).size:
        raise InputError(f"there is no vertex {outside[0]:.0f}: they are numbered from 1 to {n:,}")
    labels = [""] * (n if vertices else 0)
    for number, quoted, bare in vertices:
        labels[int(number) - 1] = html.unescape(quoted) if "&#" in quoted else quoted or bare
    reading = Reading("pajek", weighted, bipartite=left > 0)
    return labelled(pairs - 1, n, [labels], reading).noting(*note_open_end(text))


def _pairs(kind: bytes, body: bytes, n: int, left: int) -> Integers:
    """The edges of a section, from 1. A matrix of two sides has the `left` ones as rows."""
    with parsing("Pajek"):
        if kind == b"edges":
            return np.loadtxt(io.BytesIO(body), np.int64, "%", usecols=(0, 1), ndmin=2)
        rows = [line.split() for line in re.sub(rb"%.*", b"", body).splitlines()]
        if kind == b"matrix":
            matrix = np.array([cell for row in rows for cell in row], float)
            return np.argwhere(matrix.reshape(left or n, n - left)) + np.array([1, left + 1])
        pairs = [(row[0], cell) for row in rows for cell in row[1:]]
        return np.abs(np.array(pairs, np.int64).reshape(-1, 2))
