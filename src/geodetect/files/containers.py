"""Files that hold several things: zip archives, workbooks, and SciPy's and MATLAB's matrices."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from datetime import date
from typing import Any

from geodetect.core.checks import InputError
from geodetect.files.content import check_length, parsing, plain_text
from geodetect.files.declared import choose_part, from_ids
from geodetect.files.headings import plain
from geodetect.files.matrices import from_matrix
from geodetect.files.network import Edges, Options

_ASIDE = re.compile(r"(?i)(^|/)(\.|read.?me|licen[cs]e|(nodes|gprops)\.csv$)|\.(html?|pdf|md)$")
_EDGES = re.compile(r"(?i)(^|/)((edge|link|tie)s?.?(list)?(\.\w+)?$|out\.)")
_IN_WORKBOOKS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
CONTAINER = rb"PK(\x03\x04|\x05\x06)|\xd0\xcf\x11\xe0"


def _open_zip(content: bytes) -> zipfile.ZipFile:
    with parsing("zip"):
        archive = zipfile.ZipFile(io.BytesIO(content))
    check_length(sum(member.file_size for member in archive.infolist()))
    return archive


def _choose(names: list[str], part: str | None) -> str:
    likely = [name for name in names if not _ASIDE.search(name)]
    return choose_part(names, list(filter(_EDGES.search, likely)) or likely, part)


def choose_member(content: bytes, part: str | None) -> tuple[str, bytes, bytes]:
    """The name and content of a zip member or a sheet, and of any nodes.csv beside it."""
    archive = _open_zip(content) if content.startswith(b"PK") else None
    if archive is None or not _IN_WORKBOOKS.isdisjoint(members := archive.namelist()):
        return *_sheet(content, part), b""
    name = _choose([member for member in members if not member.endswith("/")], part)
    nodes = re.sub(r"[^/]+$", "nodes.csv", name, count=1)
    with parsing("zip"):
        return name, archive.read(name), archive.read(nodes) if nodes in members else b""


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


def _sheet(content: bytes, part: str | None) -> tuple[str, bytes]:
    """The name of a workbook's sheet, and its cells as text."""
    from python_calamine import CalamineWorkbook

    def written(cell: object) -> object:
        if isinstance(cell, date):  # which may have been a name such as MARCH1
            return "#DATE!"
        return int(cell) if isinstance(cell, float) and cell % 1 == 0 and abs(cell) < 1e15 else cell

    with parsing("as a workbook"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {name: book.get_sheet_by_name(name) for name in book.sheet_names}
        name = _choose([name for name, sheet in sheets.items() if sheet.start], part)
        rows = (map(written, row) for row in sheets[name].to_python())
    csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(rows)
    return name, text.getvalue().encode()


def read_npz(content: bytes, options: Options) -> Edges:
    from scipy.sparse import load_npz

    if "format.npy" not in _open_zip(content).namelist():
        raise InputError("these are NumPy arrays: load one in Python, and pass it to gd.analyze")
    with parsing("npz"):
        matrix = _checked(load_npz(io.BytesIO(content)))
    return from_matrix(matrix, options, "npz", 0)


def read_mat(content: bytes, options: Options) -> Edges:
    from scipy.io import loadmat

    if content.startswith(b"MATLAB 7.3"):
        raise InputError("this MATLAB file is of version 7.3: save it with -v7")
    with parsing("MATLAB") as caught:
        matrices = dict(_matrices(loadmat(io.BytesIO(content), simplify_cells=True), ""))
    square = [name for name, matrix in matrices.items() if matrix.shape[0] == matrix.shape[1]]
    name = choose_part(list(matrices), square or list(matrices), options.part)
    if name not in square and not options.bipartite:
        raise InputError(
            f"{name} has the shape {matrices[name].shape}. If it joins two sides, give "
            "--bipartite. If it lists edges, save it as CSV"
        )
    notes = [f"The matrix is {name}.", *(f"SciPy warns: {w.message}" for w in caught)]
    return from_matrix(matrices[name], options, "mat", 1, notes)


def _matrices(variables: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _matrices(value, f"{prefix}{name}.")
        elif getattr(value, "ndim", 0) == 2 and value.dtype.kind in "biufc":
            yield prefix + name, _checked(value)


def _checked(matrix: Any) -> Any:
    """SciPy's kernels trust the indices that a file gives."""
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix
