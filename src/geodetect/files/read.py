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
from geodetect.files import containers, markup, matrices, metis, pajek, tables
from geodetect.files.content import blaming, plain_text, read_bytes, unpacked
from geodetect.files.edge_list import read_text_table
from geodetect.files.formats import FORMATS, SHAPES, format_of_suffix
from geodetect.files.network import Edges, Network, Options, Reading
from geodetect.files.objects import from_object

_BINARY_SIGNS = {
    "parquet": rb"PAR1[^ -~]",
    "mat": rb"MATLAB \d\.\d MAT-file",
    "npz": rb"PK\x03\x04(?s:.{26})\w+\.npy",
    "zip": containers.CONTAINER,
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
_PACKED = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
# Each reader, and the options that it takes.
_READERS: dict[str, Any] = {
    "parquet": (tables.read_parquet, "columns", "bipartite", "threshold", "values"),
    "mtx": (matrices.read_matrix_market, "bipartite", "threshold"),
    "npz": (containers.read_npz, "bipartite", "threshold"),
    "mat": (containers.read_mat, "bipartite", "threshold", "part"),
    "pajek": (pajek.read_pajek, "part"),
    "graphml": (markup.read_xml,),
    "gexf": (markup.read_xml,),
    "gml": (markup.read_gml,),
    "json": (markup.read_json,),
    "metis": (metis.read_metis,),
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
    if isinstance(source, Network | Graph):
        options.allow(f"a {type(source).__name__}")
        if isinstance(source, Graph):
            return Network(source, np.arange(source.n), Reading("graph"), 0, 0)
        return source
    if not isinstance(source, str | os.PathLike):
        return Network.from_pairs(*from_object(source, options))
    with blaming(source):
        found = _read_content(read_bytes(Path(source)), os.fspath(source), options)
        if len(found.names) == 0:
            raise InputError("the file is empty: it declares no vertices")
        return replace(Network.from_pairs(*found), file=os.fspath(source))


def _read_content(content: bytes, name: str, options: Options, depth: int = 0) -> Edges:
    if options.format is None and (foreign := _recognise(content, _FOREIGN)):
        raise InputError(f"this is {foreign}")
    format = _recognise(content, _BINARY_SIGNS)
    if format == "zip":
        return _read_part(content, options, depth)
    if format == "parquet" and options.format in SHAPES[1:]:
        return from_object(tables.parquet_frame(content), options)
    if format is None or (format == "graphml" and options.format in SHAPES):
        content = plain_text(content, options.encoding)
        suffix = "" if options.columns else Path(_PACKED.sub("", name)).suffix
        format = options.format or _recognise(content, _TEXT_SIGNS) or format_of_suffix(suffix)
        # An edge list's suffix proves nothing: what passes every check of METIS is METIS.
        if format in (None, "edges") and options == Options(encoding=options.encoding):
            with suppress(InputError):
                if metis.may_be_metis(content):
                    return metis.read_metis(content)
    if format is None or format in SHAPES:
        options.allow("a table", *set(vars(options)) - {"part"})
        shape = options.format if format == "edges" else format
        return read_text_table(content, replace(options, format=shape))
    reader, *allowed = _READERS[format]
    options.allow(f"the format {format}", "format", "encoding", *allowed)
    return reader(content, options) if allowed else reader(content)


def _read_part(content: bytes, options: Options, depth: int) -> Edges:
    """The network in a sheet of a workbook, or in a member of a zip archive."""
    if depth > 0:
        raise InputError("this is an archive inside an archive: unpack it")
    name, member, nodes = containers.choose_member(content, options.part)
    with blaming(name):
        found = _read_content(unpacked(member), name, replace(options, part=None), depth + 1)
    return containers.with_nodes(found, nodes).noting(f"The network is that of {name!r}.")


def _recognise(content: bytes, signs: dict[str, bytes]) -> str | None:
    start = content[: 1 << 16]
    return next((name for name, sign in signs.items() if re.match(sign, start, re.I)), None)
