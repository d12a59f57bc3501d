"""A file's content, unpacked and decoded, within a limit on its size."""

import bz2
import gzip
import hashlib
import io
import lzma
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from geodetect.core.checks import InputError

MAX_BYTES = 4 * 10**9
_KEPT_UNMEASURED = 1 << 28
_CHUNK = 1 << 20
_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd|[P-_]\*M\x18": partial(pa.CompressedInputStream, compression="zstd"),
}


@contextmanager
def blaming(path: object) -> Iterator[None]:
    """Put the file's name before the message of whatever goes wrong with it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or str(error)).lower()}") from None


@contextmanager
def parsing(format: str) -> Iterator[list[warnings.WarningMessage]]:
    """Around a library's parser: whatever it raises is a refusal, and its warnings are kept."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            yield caught
    except (InputError, MemoryError):
        raise
    except Exception as error:  # on damaged input, parsers raise errors of every type
        cause = " ".join(re.sub(r"^Error at \S+ | -- .*$", "", str(error)).split())
        raise InputError(f"the file is truncated, or not valid {format}: {cause}") from None


def read_bytes(path: Path) -> bytes:
    """The content of a file or a pipe, unpacked if it is compressed."""
    with path.open("rb") as file:
        check_length(path.stat().st_size)
        return unpacked(file.read() if file.seekable() else b"".join(_chunks(file)))


def unpacked(content: bytes) -> bytes:
    """A long stream is measured first, so that refusing it takes no memory."""
    if unpack := next((f for magic, f in _UNPACKERS.items() if re.match(magic, content)), None):
        with parsing("compressed data"):
            for most in (_KEPT_UNMEASURED, MAX_BYTES):
                kept = io.BytesIO()
                for chunk in _chunks(unpack(io.BytesIO(content))):
                    kept.write(chunk if kept.tell() <= most else b"")
                if kept.tell() <= most:
                    break
        content = kept.getvalue()
    if not content or content.isspace():
        raise InputError("the file is empty")
    return content


def _chunks(stream: Any) -> Iterator[bytes]:
    length = 0
    while chunk := stream.read(_CHUNK):
        check_length(length := length + len(chunk))
        yield chunk


def check_length(length: int) -> None:
    if length > MAX_BYTES:
        raise InputError(f"the content is longer than the limit of {MAX_BYTES / 1e9:g} GB")


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def plain_text(content: bytes, encoding: str | None) -> bytes:
    """The same text in UTF-8, with no byte-order mark, and with every line end a line feed."""
    if encoding is None and content.isascii() and b"\r" not in content and b"\0" not in content:
        return content
    plain = io.BytesIO()
    try:
        lines = io.TextIOWrapper(source := io.BytesIO(content), encoding or "utf-8")
        while chunk := lines.read(_CHUNK):  # all at once would take thrice the memory
            plain.write(chunk.replace("\ufeff", "").encode())  # joined files have several marks
    except (LookupError, TypeError):
        raise InputError(f"there is no text encoding called {encoding!r}") from None
    except UnicodeError as error:
        if re.search(rb"[\x01-\x08]|\0\0\0\0", content[:200]):
            raise InputError("this is binary data, in no format that is read here") from None
        unread = len(error.object) - error.start if isinstance(error, UnicodeDecodeError) else 0
        line = line_at(content, source.tell() - unread)
        advice = "save it as UTF-8, or name its encoding, as in --encoding cp1252 or utf-16"
        raise InputError(f"line {line} is not {encoding or 'UTF-8'} text: {advice}") from None
    if (nul := (text := plain.getvalue()).find(b"\0")) >= 0:
        cause = "the file is binary or damaged, or needs --encoding utf-16"
        raise InputError(f"line {line_at(text, nul)} holds a NUL byte: {cause}")
    return text


def line_at(text: bytes, offset: int) -> int:
    """The number, from 1, of the line that holds a byte."""
    return text.count(b"\n", 0, offset) + 1


def last_line(text: bytes) -> int:
    return line_at(text, len(text) - 1)


def truncated(text: bytes, cause: str) -> InputError:
    return InputError(f"the file is truncated: it ends at line {last_line(text)}, but {cause}")


def note_open_end(text: bytes) -> list[str]:
    """A file that is cut inside its last number shows nothing but a missing line end."""
    note = "The last line has no line end: check that the file is not truncated."
    return [] if text.endswith(b"\n") else [note]
