"""One way in for every kind of network: a file, or another library's object."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from geodetect.core.checks import InputError, check_choice, check_real
from geodetect.core.graph import Graph
from geodetect.files import declared, matrices, pajek, tables
from geodetect.files.containers import CONTAINER, choose_member
from geodetect.files.content import blaming, plain_text, read_bytes, unpacked
from geodetect.files.edge_list import read_text_table
from geodetect.files.formats import FORMATS, SHAPES, format_of_suffix
from geodetect.files.network import Edges, Network, Options, Reading

_BINARY_SIGNS = {
    "parquet": rb"PAR1[^ -~]",
    "mat": rb"MATLAB \d\.\d MAT-file",
    "npz": rb"PK\x03\x04(?s:.{26})\w+\.npy",
    "zip": CONTAINER,
    "graphml": rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*<\0?([?!]|graphml|gexf|g\0)",
}
_TEXT_SIGNS = {
    "mtx": matrices.BANNER,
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
_PACKED = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
# Each reader, and the options that it takes.
_READERS: dict[str, Any] = {
    "parquet": (tables.read_parquet, "columns", "bipartite", "threshold", "values"),
    "mtx": (matrices.read_matrix_market, "bipartite", "threshold"),
    "npz": (matrices.read_npz, "bipartite", "threshold"),
    "mat": (matrices.read_mat, "bipartite", "threshold", "part"),
    "pajek": (pajek.read_pajek, "part"),
    "graphml": (declared.read_xml,),
    "gexf": (declared.read_xml,),
    "gml": (declared.read_gml,),
    "json": (declared.read_json,),
    "metis": (matrices.read_metis,),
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
    """The simple undirected graph in `source`, as `.graph`, with its vertices' `.names`.

    An option that does not apply is refused.

    Parameters
    ----------
    source : a path; an (m, 2) array, a list of pairs or a pandas frame of edges; a scipy sparse
        adjacency matrix; or a graph of networkx, igraph or this package.
    format, header : a file's format, and whether it has a header. By default they are recognised.
    columns : the two ends in a table, by heading or by number from 1.
    bipartite : whether the two ends have names of their own.
    encoding : of a text file. By default UTF-8.
    threshold, values : keep the entries of a matrix that are above `threshold`, or the rows whose
        column `values` is.
    part : picks a sheet, a member of an archive, a MATLAB variable or a Pajek network.

    Examples
    --------
    >>> gd.read_network([("ann", "bob"), ("bob", "cy")])
    Network(n=3, m=2, format='array')
    """
    format = format and check_choice("format", format, FORMATS)
    header = None if header is None else bool(header)
    threshold = None if threshold is None else check_real("threshold", threshold, -1e300)
    options = Options(format, columns, header, bool(bipartite), encoding, threshold, values, part)
    if values is not None and threshold is None:
        raise InputError("values names the column for a threshold: give that too")
    if isinstance(source, Graph):
        source = Network(source, np.arange(source.n), Reading("graph"), 0, 0)
    if isinstance(source, Network):
        options.allow("a graph that is already read")
        return source
    if not isinstance(source, str | os.PathLike):
        return Network.from_pairs(*tables.from_object(source, options))
    with blaming(source):
        found = _read_content(read_bytes(Path(source)), os.fspath(source), options)
        if len(found.names) == 0:
            raise InputError("the file is empty: it declares no vertices")
        return replace(Network.from_pairs(*found), file=os.fspath(source))


def _read_content(content: bytes, name: str, options: Options, inside: bool = False) -> Edges:
    if options.format is None and (foreign := _recognise(content, _FOREIGN)):
        raise InputError(f"this is {foreign}")
    format = _recognise(content, _BINARY_SIGNS)
    if format == "zip" and inside:
        raise InputError("this is an archive inside an archive: unpack it")
    if format == "zip":
        name, member, nodes = choose_member(content, options.part)
        with blaming(name):
            found = _read_content(unpacked(member), name, replace(options, part=None), inside=True)
        return declared.with_nodes(found, nodes).noting(f"The network is that of {name!r}.")
    if format == "parquet" and options.format in SHAPES[1:]:
        return tables.from_object(tables.parquet_frame(content), options)
    if format is None or (format == "graphml" and options.format in SHAPES):
        content = plain_text(content, options.encoding)
        suffix = "" if options.columns else Path(_PACKED.sub("", name)).suffix
        format = options.format or _recognise(content, _TEXT_SIGNS) or format_of_suffix(suffix)
        # An edge list's suffix proves nothing: what passes every check of METIS is METIS.
        free = format in (None, "edges") and options == Options(encoding=options.encoding)
        if free and matrices.may_be_metis(content):
            with suppress(InputError):
                return matrices.read_metis(content)
    if format is None or format in SHAPES:
        options.allow("a table", *set(vars(options)) - {"part"})
        shape = options.format if format == "edges" else format
        return read_text_table(content, replace(options, format=shape))
    reader, *allowed = _READERS[format]
    options.allow(f"the format {format}", "format", "encoding", *allowed)
    return reader(content, options) if allowed else reader(content)


def _recognise(content: bytes, signs: dict[str, bytes]) -> str | None:
    start = content[: 1 << 16]
    return next((name for name, sign in signs.items() if re.match(sign, start, re.I)), None)
