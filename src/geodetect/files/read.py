"""One way in for every kind of network: a file, or another library's object."""

import io
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from geodetect.core.checks import InputError, check_choice, check_real
from geodetect.files import containers, markup, matrices, metis, pajek, tables
from geodetect.files.content import (
    PACKED_SUFFIXES,
    blaming,
    parsing,
    plain_text,
    read_bytes,
    unpacked,
)
from geodetect.files.edge_list import read_text_table
from geodetect.files.formats import FORMATS, SHAPES, format_of_suffix
from geodetect.files.network import Network, Options
from geodetect.files.objects import from_object

_BINARY_SIGNS = {
    "parquet": rb"PAR1[^ -~]",
    "mat": rb"MATLAB \d\.\d MAT-file",
    "zip": rb"PK(\x03\x04|\x05\x06)|\xd0\xcf\x11\xe0",
    "graphml": rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*<\0?([?!]|graphml|gexf|g\0)",
}
_TEXT_SIGNS = {
    "mtx": matrices.BANNER.pattern,
    "pajek": rb"(\s|%.*\n)*+\*(network|vertices|partition|vector|permutation|cluster)\b",
    "gml": rb"(\s|#.*\n|(creator|version)\b.*\n)*+graph\s*\[",
    "json": rb'\s*(\{\s*"|\[\s*[\[{])',
}
_FOREIGN = {
    "a tar archive: unpack it": rb"(?s:.{257})ustar(\0|  \0)",
    "a NumPy array: load it in Python, and pass it to gd.analyze": rb"\x93NUMPY",
    "DOT: save it as an edge list": rb"(\s|/\*.*\*/|//.*)*+(strict\s+)?(di)?graph\b[^\n]*\{\s",
    "graph6: save it as an edge list": rb">>\w+6<<",
    "DIMACS: save it as an edge list": rb"(c\b.*\n)*+p \w+ \d+ \d+",
    "GDF, DL or LEDA: save it as an edge list or as GraphML": rb"nodedef>|dl[ ,\r\n]+n ?=|LEDA\.",
    "a table in HTML, LaTeX or Markdown: save it as CSV": rb"\s*(<table|\\begin\{|\|.*\n\|[-:]{3})",
}
_TABLE_OPTIONS = ("columns", "header", "bipartite", "threshold", "values")
_OPTIONS = {
    **dict.fromkeys(SHAPES, _TABLE_OPTIONS),
    "parquet": ("columns", "bipartite", "threshold", "values"),
    **dict.fromkeys(("mtx", "npz"), ("bipartite", "threshold")),
    "mat": ("bipartite", "threshold", "part"),
    "pajek": ("part",),
}


def read_network(
    source: Any,
    *,
    format: str | None = None,
    columns: Sequence[str | int] | None = None,
    header: bool | None = None,
    bipartite: bool = False,
    encoding: str | None = None,
    threshold: float | None = None,
    values: str | int | None = None,
    part: str | None = None,
) -> Network:
    """The simple undirected graph in `source`, with its vertex names.

    `source` is a path, an (m, 2) array or a pandas frame of edges, a scipy sparse adjacency matrix,
    or a graph of networkx, igraph or this package. A file's `format`, and any `header`,
    are recognised unless they are given; its `encoding` is UTF-8 unless that is given. `columns`
    picks the two ends in a table, by heading or by number from 1. `bipartite` keeps apart the names
    of the two ends. `threshold` keeps the entries of a matrix that are above it, or the rows whose
    column `values` is. `part` picks a sheet, a member of an archive, a MATLAB variable or a Pajek
    network. An option that does not apply is refused.

    >>> read_network([("ann", "bob"), ("bob", "cy")])
    Network(n=3, m=2, format='array')
    """
    options = Options(
        format=format and check_choice("format", format, FORMATS),
        columns=columns,
        header=None if header is None else bool(header),
        bipartite=bool(bipartite),
        encoding=encoding,
        threshold=None if threshold is None else check_real("threshold", threshold, -1e300),
        values=values,
        part=part,
    )
    if values is not None and threshold is None:
        raise InputError("values names the column for a threshold: give that too")
    if not isinstance(source, str | os.PathLike):
        return from_object(source, options)
    with blaming(source):
        network = _read_content(read_bytes(Path(source)), Path(source), options)
        if network.graph.n == 0:
            raise InputError("the file is empty: it declares no vertices")
    return replace(network, file=os.fspath(source))


def _read_content(
    content: bytes, path: PurePath, options: Options, *, inner: bool = False
) -> Network:
    suffix = (path.with_suffix("") if path.suffix.lower() in PACKED_SUFFIXES else path).suffix
    if options.format is None and (foreign := _recognise(content, _FOREIGN)):
        raise InputError(f"this is {foreign}")
    format = _recognise(content, _BINARY_SIGNS)
    if format == "zip" and b".npy" in content[:60]:
        format = "npz"
    if format == "zip" and not inner:
        return _read_part(content, options)
    if format == "zip":
        raise InputError("this is an archive inside an archive: unpack it")
    if format == "parquet" and options.format in SHAPES[1:]:
        import pandas as pd

        with parsing("Parquet"):
            return from_object(pd.read_parquet(io.BytesIO(content)), options)
    if options.columns is not None and format_of_suffix(suffix) in SHAPES:
        suffix = ""
    if format is None or (format == "graphml" and options.format in SHAPES):
        content = plain_text(content, options.encoding)
        format = options.format or _recognise(content, _TEXT_SIGNS) or format_of_suffix(suffix)
    # An edge list's suffix proves nothing: a file that passes every check of METIS is no edge list.
    if format in (None, "edges") and options == Options(encoding=options.encoding):
        with suppress(InputError):
            if metis.may_be_metis(content):
                return metis.read_metis(content)
    format = format or "edges"
    options.allow(f"the format {format}", "format", "encoding", *_OPTIONS.get(format, ()))
    match format:
        case "parquet":
            return tables.read_parquet(content, options)
        case "mtx":
            return matrices.read_matrix_market(content, options)
        case "npz":
            return containers.read_npz(content, options)
        case "mat":
            return containers.read_mat(content, options)
        case "pajek":
            return pajek.read_pajek(content, options.part)
        case "graphml" | "gexf":
            return markup.read_xml(content)
        case "gml":
            return markup.read_gml(content)
        case "json":
            return markup.read_json(content)
        case "metis":
            return metis.read_metis(content)
    return read_text_table(
        content, options if format == "edges" else replace(options, format=format)
    )


def _read_part(content: bytes, options: Options) -> Network:
    """The network in a sheet of a workbook, or in a member of a zip archive."""
    rest = replace(options, part=None)
    if containers.is_workbook(content):
        name, text = containers.sheet_text(content, options.part)
        with blaming(name):
            network = read_text_table(text, rest)
    else:
        archive = containers.open_zip(content)
        name, member = containers.zip_member(archive, options.part)
        with blaming(name):
            network = _read_content(unpacked(member), PurePath(name), rest, inner=True)
        network = containers.with_nodes(network, archive, name)
    return network.noting(f"The network is that of {name!r}.")


def _recognise(content: bytes, signs: dict[str, bytes]) -> str | None:
    start = content[: 1 << 16]
    return next((name for name, sign in signs.items() if re.match(sign, start, re.I)), None)
