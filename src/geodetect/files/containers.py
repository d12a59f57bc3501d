"""Files that hold several things: zip archives and workbooks."""

import csv
import io
import re
import shlex
import zipfile
from collections.abc import Sequence
from datetime import date

from geodetect.core.checks import InputError
from geodetect.files.content import check_length, parsing

_ASIDE = re.compile(r"(?i)(^|/)(\.|read.?me|licen[cs]e|(nodes|gprops)\.csv$)|\.(html?|pdf|md)$")
_EDGES = re.compile(r"(?i)(^|/)((edge|link|tie)s?.?(list)?(\.\w+)?$|out\.)")
_IN_WORKBOOKS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
CONTAINER = rb"PK(\x03\x04|\x05\x06)|\xd0\xcf\x11\xe0"


def open_zip(content: bytes) -> zipfile.ZipFile:
    with parsing("zip"):
        archive = zipfile.ZipFile(io.BytesIO(content))
    check_length(sum(member.file_size for member in archive.infolist()))
    return archive


def _choose(names: list[str], part: str | None) -> str:
    likely = [name for name in names if not _ASIDE.search(name)]
    return choose_part(names, list(filter(_EDGES.search, likely)) or likely, part)


def choose_member(content: bytes, part: str | None) -> tuple[str, bytes, bytes]:
    """The name and content of a zip member or a sheet, and of any nodes.csv beside it."""
    archive = open_zip(content) if content.startswith(b"PK") else None
    if archive is None or not _IN_WORKBOOKS.isdisjoint(members := archive.namelist()):
        return *_sheet(content, part), b""
    name = _choose([member for member in members if not member.endswith("/")], part)
    nodes = re.sub(r"[^/]+$", "nodes.csv", name, count=1)
    with parsing("zip"):
        return name, archive.read(name), archive.read(nodes) if nodes in members else b""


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


def choose_part(names: Sequence[str], likely: Sequence[str], part: str | None) -> str:
    """The sheet, member, variable or network to read: the one given, or the only likely one."""
    if part is None and len(likely) == 1:
        return likely[0]
    if part is not None and part in names:
        return part
    choices = ", or ".join(f"--part {shlex.quote(name)}" for name in (likely or names)[:20])
    cause = "the file holds several things" if part is None else f"there is no part {part!r}"
    raise InputError(f"{cause}: give {choices}" if names else "the file holds no network")
