"""From the names at the ends of edges to vertex numbers.

Names are text: 7 and 007 differ. Where all of them are plain integers they are held as such, which
is faster and changes nothing else. Vertices are numbered in the order of their names, so the order
of the rows does not matter. Names that an export may have changed are mended or refused.
"""

import re
import unicodedata
from decimal import Decimal
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geodetect.core.arrays import Integers
from geodetect.core.checks import InputError
from geodetect.files import arrow
from geodetect.files.content import line_at
from geodetect.files.network import object_array

Column: TypeAlias = Integers | pa.Array
Respelled: TypeAlias = tuple[Integers, np.ndarray, list[str]]  # edges, names and notes
NULL_WORDS = r"(?i:[-.?]|na|nan|null|none|n/a|<na>|\\N)"
SPREADSHEET_ERROR = r"#(?:N/A|NAME\?|(?:DIV/0|REF|VALUE|NUM|NULL|DATE)!)"
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
WHOLE = re.compile(r"-?[0-9]+")
_SAFE_DIGITS = 18
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f]")
_NUMERAL = r"-?[0-9]+(?:[.,][0-9]+)?(?:[eE][+-][0-9]+)?"
_FLOAT_FORM = r"-?(?:(?:0|[1-9][0-9]*)\.0+|[0-9](?:\.[0-9]+)?[eE]\+[0-9]{2})"
_SHORT_FLOAT = r"(?:0|-?[1-9][0-9]{0,14})\.0+"  # whole and exact, with no need to compute
_ROUNDED = r"\d[.,]\d{1,5}E\+(?:1[1-9]|[2-9]\d)"  # as Excel saves a long integer
_PRINTED_DIGITS = 6  # %g and awk round to so many


def is_whole(name: str) -> bool:
    return WHOLE.fullmatch(name) is not None


def as_number(text: str) -> float | None:
    """The value of a numeral. Words such as nan and inf are not numerals."""
    try:
        return float(text) if text[-1:].isdigit() and "_" not in text else None
    except ValueError:
        return None


def as_value(cell: str) -> float | None:
    """A number, with a decimal point or comma, or a truth value as 0 or 1."""
    return _TRUTH.get(cell.lower(), as_number(cell.replace(",", ".")))


def counts_up(cells: list[str]) -> bool:
    return set(np.diff([as_number(cell) or 0 for cell in cells])) == {1}


def normal(name: object) -> str:
    """A name as it is compared: one spelling for an accent, and for a space."""
    text = str(name)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ODD_SPACE.sub(" ", text).replace("\u200b", ""))
    return text.strip()


def normalized(texts: pa.Array) -> pa.Array:
    """`normal` for a whole column."""
    accented = pc.invert(pc.string_is_ascii(texts))
    return arrow.rewrite(pc.utf8_trim_whitespace(texts), accented, normal)


def as_texts(column: Column) -> pa.Array:
    is_text = isinstance(column, pa.Array)
    return column if is_text else pc.cast(arrow.from_integers(column), pa.string())


def compact(texts: pa.Array) -> Column:
    """The names as integers, if that loses nothing."""
    if len(texts) == 0:
        return np.empty(0, np.int64)
    bounds, data = arrow.text_buffers(texts)
    lengths, used = np.diff(bounds), data[bounds[0] : bounds[-1]]
    short = 0 < lengths.min() <= (longest := lengths.max()) <= _SAFE_DIGITS
    digits = short and ord("0") <= used.min() and used.max() <= ord("9")
    if not digits or np.any((data.take(bounds[:-1]) == ord("0")) & (lengths > 1)):
        return texts
    return arrow.to_numbers(pc.cast(texts, pa.int32() if longest < 10 else pa.int64()))


def number_vertices(one: list[Column], other: list[Column]) -> tuple[Integers, np.ndarray]:
    """The (m, 2) vertex numbers of the edges between two columns, and the name of each vertex."""
    chunks, rows = one + other, sum(map(len, one))
    small = rows and are_integers(chunks) and min(c.min(initial=0) for c in chunks) >= 0
    if small and (top := max(c.max(initial=0) for c in chunks)) < 8 * rows:
        seen, pairs = np.zeros(top + 1, np.bool_), np.empty((rows, 2), np.int64)
        for chunk in chunks:
            seen[chunk] = True
        ranks = None if seen.all() else np.cumsum(seen, dtype=np.int32) - 1
        row = 0  # the two ends of a row are written together, which spares the cache
        for ends in zip(one, other, strict=True):
            block = np.stack(ends, axis=1)
            pairs[row : (row := row + len(block))] = block if ranks is None else ranks.take(block)
        return pairs, np.flatnonzero(seen)
    codes, distinct = encode(chunks)
    del one, other, chunks
    pa.default_memory_pool().release_unused()
    numbers, names = _sort_names(distinct)
    return np.stack(np.split(numbers[codes], 2), axis=1, dtype=np.int64), names


def are_integers(chunks: list[Column]) -> bool:
    return all(isinstance(chunk, np.ndarray) for chunk in chunks)


def encode(chunks: list[Column]) -> tuple[Integers, pa.Array]:
    """Each name as its place among the distinct ones, which are in the order of their first use."""
    if not any(map(len, chunks)):
        return np.empty(0, np.int64), arrow.from_texts([])
    convert = arrow.from_integers if are_integers(chunks) else as_texts
    encoded = pc.dictionary_encode(pa.chunked_array(list(map(convert, chunks)))).chunks
    return np.concatenate([arrow.to_numbers(c.indices) for c in encoded]), encoded[-1].dictionary


def _sort_names(distinct: pa.Array) -> tuple[Integers, np.ndarray]:
    """The vertex of each distinct spelling, and the name of each vertex."""
    if distinct.type == pa.int64():
        return np.unique(arrow.to_numbers(distinct), return_inverse=True)[::-1]
    texts, spellings = normalized(distinct), None
    if not texts.equals(distinct):  # some spellings may be one name
        spellings, texts = encode([texts])
    # By length and then by bytes, which puts integers in their usual order.
    keys = pa.Table.from_arrays([pc.binary_length(texts), texts], "ab")
    order = pc.sort_indices(keys, [("a", "ascending"), ("b", "ascending")])
    numbers: np.ndarray = np.empty(len(order), np.int32)
    numbers[arrow.to_numbers(order)] = np.arange(len(order))
    names = object_array(texts.take(order).to_pylist())
    return numbers if spellings is None else numbers[spellings], names


def mend_spelling(text: bytes, trusted: bool, pairs: Integers, names: np.ndarray) -> Respelled:
    """Read 12.0 as 12 where all names are whole numbers, and refuse or point out other oddities.

    A `trusted` table may have a few decimals among whole numbers. Also returns notes.
    """
    texts = arrow.from_texts(names.tolist() if names.dtype == object else [])
    if not len(odd := arrow.select(texts, WHOLE.pattern, matching=False)):
        return pairs, names, []

    def first(pattern: str) -> str:
        return next(map(str, arrow.select(odd, pattern)), "")

    def refusal(name: str, cause: str) -> InputError:
        return InputError(f"{_place(text, name)} {cause}")

    if name := first(f"{SPREADSHEET_ERROR}|{_ROUNDED}"):
        cause = "error or date" if name[0] == "#" else "rounding of a long number"
        raise refusal(name, f"is a spreadsheet's {cause}: export names as text")
    # A word such as NA is a missing value among numbers, and if it alone has no quotes.
    if (name := first(NULL_WORDS)) and re.search(_bare(name, rb'\w"'), text):
        known = arrow.select(texts, NULL_WORDS, matching=False)
        words = arrow.select(known, _NUMERAL, matching=False)[:5]
        if len(known) and all(f'"{word}"'.encode() in text for word in words):
            raise refusal(name, "is a missing end. If it is a name, put it in quotes")
    if (whole := whole_floats(texts, text)) is not None:
        numbers, names = number_vertices([whole], [whole])
        return numbers[pairs, 0], names, [f"Names such as {odd[0]} are read as whole numbers."]
    name = first(_FLOAT_FORM) if len(odd) < len(names) else ""
    if name and Decimal(name) % 1 == 0 and (twin := str(int(Decimal(name)))) in names:
        raise refusal(name, f"and {_place(text, twin)} may be one vertex: write it in one way")
    if 10 * len(odd) > len(names):
        return pairs, names, _note_lookalikes(text, odd)
    if not trusted and (name := first(r"\d+(?:[.,]\d+|\s+#.*)")):
        raise refusal(name, "is not whole, as the other names are, so an end may be missing")
    note = f"{_place(text, str(odd[0]))} is read as a name, though most are numbers."
    return pairs, names, [note]


def number_texts(text: bytes, one: list[str], other: list[str]) -> Respelled:
    """`number_vertices` and `mend_spelling` for two lists of cells from a text."""
    sides = ([compact(arrow.from_texts(side))] for side in (one, other))
    return mend_spelling(text, False, *number_vertices(*sides))


def whole_floats(names: pa.Array, text: bytes = b"") -> Column | None:
    """The names as integers, if all are whole numbers. One that may be rounded is refused."""
    plain = arrow.matches(names, f"{WHOLE.pattern}|{_SHORT_FLOAT}")
    floats = pc.and_not(arrow.matches(names, _FLOAT_FORM), plain)
    long = names.filter(floats).to_pylist()
    for name in long:
        _, digits, omitted = (value := Decimal(name)).as_tuple()
        # R leaves out zeros where that is shorter, as in 1e+05. Other digits must be written.
        shortened = len(digits) < _PRINTED_DIGITS and len(name) < len(str(int(value)))
        if abs(value) >= 2**53 or (int(omitted) > 0 and not shortened):
            cause = "may be a long number after rounding, which merges vertices"
            raise InputError(f"{_place(text, name)} {cause}: export names as integers or text")
    if plain.true_count + len(long) < len(names) or any(Decimal(name) % 1 for name in long):
        return None
    names = arrow.rewrite(names, floats, lambda name: str(int(Decimal(name))))
    return compact(pc.replace_substring_regex(names, r"\.0+$", ""))


def _note_lookalikes(text: bytes, names: pa.Array) -> list[str]:
    """Many ids differ by case alone, so such names stay apart."""
    folded = pc.ascii_rtrim(pc.utf8_lower(pc.utf8_normalize(names, "NFKC")), ".")
    if folded.equals(names) or len((found := encode([folded]))[1]) == len(names):
        return []
    repeat = np.argmax((codes := found[0]) != np.arange(len(names)))
    one, other = (_place(text, str(names[place])) for place in (codes[repeat], repeat))
    return [f"{one} and {other} are read as two vertices."]


def _bare(name: str, beside: bytes) -> bytes:
    """A pattern for a name with none of some characters beside it. It starts so as to be fast."""
    literal = re.escape(name.encode())
    return b"%b(?<![%b]%b)(?![%b])" % (literal, beside, literal, beside)


def _place(text: bytes, name: str) -> str:
    found = re.search(_bare(name, rb'\w."'), text) or re.search(_bare(name, rb"\w."), text)
    return f"{name!r} (line {line_at(text, found.start())})" if found else repr(name)
