"""A file's content, unpacked and decoded, within a limit on its size."""

import bz2
import codecs
import gzip
import hashlib
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from geodetect.core.checks import InputError

MAX_BYTES = 4 * 10**9
_KEPT_UNMEASURED = 1 << 28
_CHUNK = 1 << 20
_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}
PACKED_SUFFIXES = (".gz", ".bz2", ".xz")


@contextmanager
def blaming(path: object) -> Iterator[None]:
    """Put the file's name before the message of whatever goes wrong with it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or str(error)).lower()}") from None


def read_bytes(path: Path) -> bytes:
    """The content of a file or a pipe, unpacked if it is compressed."""
    with path.open("rb") as file:
        _check_length(path.stat().st_size)
        start = file.peek(8)
        unpack = next((f for magic, f in _UNPACKERS.items() if start.startswith(magic)), None)
        if unpack is None and file.seekable():
            content = file.read()
        else:
            content = _read_stream(unpack(file) if unpack else file, rewinds=file.seekable())
    if not content or content.isspace():
        raise InputError("the file is empty")
    return content


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_stream(stream: IO[bytes], *, rewinds: bool) -> bytes:
    """Read to the end. A long stream is measured first, so that refusing it takes no memory."""
    kept, length = io.BytesIO(), 0
    try:
        while chunk := stream.read(_CHUNK):
            length += len(chunk)
            _check_length(length)
            if length <= _KEPT_UNMEASURED or not rewinds:
                kept.write(chunk)
        if kept.tell() < length:
            stream.seek(kept.tell())
            while chunk := stream.read(_CHUNK):
                kept.write(chunk)
    except EOFError:
        raise InputError(
            "the compressed data stops before its end marker: the file is truncated"
        ) from None
    except (zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
        raise InputError(f"the compressed data is damaged after byte {length:,}: {error}") from None
    return kept.getvalue()


def _check_length(length: int) -> None:
    if length > MAX_BYTES:
        raise InputError(f"the content is longer than the limit of {MAX_BYTES / 1e9:g} GB")


def plain_text(content: bytes, encoding: str | None) -> bytes:
    """The same text in UTF-8, with no byte-order mark, and with every line end a line feed."""
    plain = io.BytesIO()
    try:
        decoder = codecs.getincrementaldecoder(encoding or "utf-8-sig")()
        lines = io.IncrementalNewlineDecoder(decoder, translate=True)
        for start in range(0, len(content), _CHUNK):  # all at once would take thrice the memory
            chunk = content[start : start + _CHUNK]
            plain.write(lines.decode(chunk, start + _CHUNK >= len(content)).encode())
    except (LookupError, TypeError):
        raise InputError(f"there is no text encoding called {encoding!r}") from None
    except UnicodeError as error:
        line = line_at(content, start + getattr(error, "start", 0))
        raise InputError(
            f"line {line} is not {encoding or 'UTF-8'} text: save the file as UTF-8, or name its "
            "encoding, as in --encoding cp1252 or --encoding utf-16"
        ) from None
    text = plain.getvalue()
    if b"\xef" in text:  # files that were joined have further marks
        text = text.replace(codecs.BOM_UTF8, b"")
    if (nul := text.find(b"\0")) >= 0:
        raise InputError(
            f"line {line_at(text, nul)} holds a NUL byte: the file is damaged, or not UTF-8 text"
        )
    return text


def line_at(text: bytes, offset: int) -> int:
    """The number, from 1, of the line that holds a byte."""
    return text.count(b"\n", 0, offset) + 1


def last_line(text: bytes) -> int:
    return line_at(text, len(text) - 1)


def note_open_end(text: bytes) -> list[str]:
    """A file that is cut inside its last number shows nothing but a missing line end."""
    note = "The last line has no line end: check that the file is not truncated."
    return [] if text.endswith(b"\n") else [note]


def line_start(text: bytes, line: int) -> int:
    """Where one of the first lines starts, or the length of the text if there is no such line."""
    offset = 0
    for _ in range(line - 1):
        offset = text.find(b"\n", offset) + 1 or len(text)
    return offset
